package csgrid.cloud.files.apply;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Step.Action;
import csgrid.cloud.files.apply.Step.Clearing;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileMetadata;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Carries out an {@link ApplyPlan}. After any one of its steps, a new plan finds what is left. */
final class Applier {
  private final Changes changes;
  private final ProjectView project;
  private final Staging staging;
  private final AsideFolder aside;
  private final boolean force;
  private final Set<TreePath> unsynced = new HashSet<>();

  /** Nothing more is done at or below these. */
  private final Set<TreePath> stopped = new HashSet<>();

  private Map<TreePath, String> unavailable = Collections.emptyMap();
  private NavigableMap<TreePath, Step> steps = new TreeMap<>();
  private ApplyReport report = new ApplyReport();

  Applier(Changes changes, ProjectView project, Staging staging, Path aside, boolean force) {
    this.changes = changes;
    this.project = project;
    this.staging = staging;
    this.aside = new AsideFolder(aside);
    this.force = force;
  }

  /** Many commands may make the same new folder, and need not wait for each other to do so. */
  Set<Path> contested() {
    Set<Path> paths = new HashSet<>();
    for (PathChange change : changes.byPath.values()) {
      TreePath repository = ApplyPlan.repositoryOf(change.path);
      if (repository != null || change.before != null || !change.isFolder()) {
        paths.add(project.real(repository != null ? repository : change.path).path());
      }
    }
    return paths;
  }

  /** Brings the files near their places. */
  void fetch() throws IOException {
    Path name = staging.clearLeftovers(changes.byPath.keySet());
    plan(step -> step.action == Action.ADJUST);
    unavailable = staging.fetch(name, steps.values(), changes.contents);
  }

  /**
   * New things come before any deletion, so that a rename never has neither name.
   *
   * @return the folders whose names have changed
   */
  Set<TreePath> place() throws IOException {
    // Fetching can take long, and the user may have gone on working.
    plan(step -> step.clearing == Clearing.REMOVE_EMPTY_FOLDER);
    for (Step step : steps.values()) {
      if (!step.foundFolder() && step.action != Action.NOTHING) {
        attempt(step, this::perform);
      }
    }
    for (Step step : steps.descendingMap().values()) {
      if (step.action == Action.NOTHING || (step.foundFolder() && step.action == Action.WRITE)) {
        attempt(step, this::perform);
      }
    }
    aside.sync();
    return unsynced;
  }

  /** Gives folders their modes and times, once nothing more is written in them. */
  ApplyReport finish() {
    for (Step step : steps.descendingMap().values()) {
      if (step.action == Action.MAKE_FOLDER
          || (step.foundFolder() && step.action == Action.ADJUST)) {
        attempt(step, this::closeFolder);
      }
    }
    return report;
  }

  /** The command had to open a read-only folder before it could fill or empty it. */
  private void plan(Predicate<Step> opens) {
    ApplyPlan plan = ApplyPlan.of(changes, project, force, unavailable);
    steps = plan.steps;
    report = plan.report;
    for (Step step : steps.values()) {
      if (step.foundFolder() && opens.test(step)) {
        try (Handle folder = project.open(step.path)) {
          FileTrees.openToOwner(folder.path());
        } catch (IOException notOurs) {
          // If this matters, the step that needs it fails by name.
        }
      }
    }
  }

  private void attempt(Step step, Work work) {
    if (!stopped.isEmpty()
        && (stopped.contains(step.path) || !Collections.disjoint(stopped, step.path.ancestors()))) {
      return;
    }
    TreePath repository = ApplyPlan.repositoryOf(step.path);
    TreePath reported = repository != null ? repository : step.path;
    try {
      work.on(step);
    } catch (FileAlreadyExistsException | DirectoryNotEmptyException e) {
      stopped.add(reported);
      report.clash(reported, ApplyPlan.CHANGED);
    } catch (IOException e) {
      stopped.add(reported);
      report.fail(reported, FileFaults.describe(FileFaults.named(e)));
    }
  }

  private void perform(Step step) throws IOException {
    Path local = project.local(step.path);
    RealPath staged = staging.find(step.path);
    if (isOvertaken(step, local) || (step.action == Action.WRITE && staged == null)) {
      throw new FileAlreadyExistsException(local.toString());
    }
    unsynced.add(step.path.parent());
    if (step.clearing == Clearing.KEEP_ASIDE) {
      aside.take(step.path, project.real(step.path), local);

    } else if (step.clearing == Clearing.REMOVE_EMPTY_FOLDER) {
      Files.delete(local);
    }
    if (step.action == Action.MAKE_FOLDER) {
      makeFolder(step, local);
    } else if (step.action == Action.ADJUST) {
      adjust(step);
    } else if (step.action == Action.WRITE) {
      move(step, requireNonNull(staged), local);
    }
  }

  /**
   * Whether the user has got there since the plan was made. A new time or mode destroys nothing.
   */
  private static boolean isOvertaken(Step step, Path local) throws IOException {
    if (step.found == null || step.foundFolder()) {
      return false;
    }
    FileStatus now = FileStatus.ifPresent(local);
    return now == null
        || (step.action == Action.ADJUST ? !now.isFile() : !step.found.hasBytesOf(now));
  }

  private void move(Step step, RealPath staged, Path local) throws IOException {
    Path from = project.reach(staged);
    if (step.wanted().kind() == Entry.Kind.FILE
        && FileStatus.of(from).mode() != step.wanted().mode()) {
      try (Handle file = project.open(staged)) {
        FileMetadata.setMode(file.path(), step.wanted().mode());
      }
    }
    if (step.found != null && step.clearing == Clearing.NONE) {
      Files.move(from, local, StandardCopyOption.ATOMIC_MOVE);
    } else {
      // This is a rename too, but one that replaces nothing.
      Files.move(from, local);
    }
  }

  private void adjust(Step step) throws IOException {
    try (Handle file = project.open(step.path)) {
      Files.setLastModifiedTime(file.path(), FileTime.fromMillis(step.wanted().modifiedMillis()));
      FileMetadata.setMode(file.path(), step.wanted().mode());
      file.sync();
    }
  }

  private void makeFolder(Step step, Path folder) throws IOException {
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
        return;
      }
      throw e;
    }
    try (Handle made = project.open(step.path)) {
      FileMetadata.setMode(made.path(), step.wanted().mode() | 0700);
    }
  }

  private void closeFolder(Step step) throws IOException {
    try (Handle folder = project.open(step.path)) {
      if (step.action == Action.MAKE_FOLDER && (step.wanted().mode() & 0700) == 0700) {
        Files.setLastModifiedTime(
            folder.path(), FileTime.fromMillis(step.wanted().modifiedMillis()));
      } else {
        FileMetadata.setMode(folder.path(), step.wanted().mode());
        folder.sync();
      }
    }
  }

  private interface Work {
    void on(Step step) throws IOException;
  }
}
