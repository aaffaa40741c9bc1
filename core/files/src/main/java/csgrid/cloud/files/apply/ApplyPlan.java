package csgrid.cloud.files.apply;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Step.Action;
import csgrid.cloud.files.apply.Step.Clearing;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares the snapshot's, the command's and the project's version of each path. It only reads. */
final class ApplyPlan {
  static final String CHANGED = "it has changed in the project since the command was submitted";

  final NavigableMap<TreePath, Step> steps = new TreeMap<>();
  final ApplyReport report = new ApplyReport();
  private final ProjectView project;
  private final boolean force;
  private final long replacesUpToMillis;

  /** Where no folder can be had, so that nothing below can be written. */
  private final Set<TreePath> blocked = new HashSet<>();

  private ApplyPlan(ProjectView project, boolean force, long replacesUpToMillis) {
    this.replacesUpToMillis = replacesUpToMillis;
    this.project = project;
    this.force = force;
  }

  /** The unavailable paths are those that cannot be written. */
  static ApplyPlan of(
      Changes changes, ProjectView project, boolean force, Map<TreePath, String> unavailable) {
    project.refresh();
    ApplyPlan plan = new ApplyPlan(project, force, changes.replacesUpToMillis);
    for (PathChange change : changes.byPath.values()) {
      try {
        plan.decide(change);
      } catch (IOException e) {
        plan.drop(change.path, FileFaults.describe(FileFaults.named(e)));
      }
    }
    unavailable.forEach(plan::drop);
    for (Step step : new ArrayList<>(plan.steps.descendingMap().values())) {
      if (step.clearing == Clearing.REMOVE_EMPTY_FOLDER) {
        plan.checkEmptied(step);
      }
    }
    plan.keepRepositoriesWhole();
    return plan;
  }

  /** The {@code .git} folder that a path is or lies in, if any. */
  static @Nullable TreePath repositoryOf(TreePath path) {
    int depth = path.toString().contains(".git") ? path.segments().indexOf(".git") : -1;
    return depth < 0 ? null : path.prefix(depth + 1);
  }

  private void decide(PathChange change) throws IOException {
    FileVersion after = change.after;
    if (after != null
        && !blocked.isEmpty()
        && !Collections.disjoint(blocked, change.path.ancestors())) {
      return;
    }
    FileStatus now = project.status(change.path);
    if (after == null) {
      delete(change, now);
    } else if (after.isFolder()) {
      makeFolder(change, now, after.entry());
    } else if (change.keepsContent() && (change.keepsMode() || (now != null && now.isFile()))) {
      touch(change, now, after);
    } else if (now != null && project.holds(change.path, now, after)) {
      adjust(change, now, after.entry(), true);
    } else {
      write(change, now, after.entry());
    }
  }

  private void delete(PathChange change, @Nullable FileStatus now) throws IOException {
    if (now == null) {
      return;
    }
    boolean unchanged = project.holds(change.path, now, change.before);
    if (unchanged && now.isFolder()) {
      add(change.path, now, Clearing.REMOVE_EMPTY_FOLDER, Action.NOTHING, null);
    } else if (unchanged || force) {
      add(change.path, now, Clearing.KEEP_ASIDE, Action.NOTHING, null);
    } else {
      report.clash(change.path, "the command deleted it, but " + CHANGED);
    }
  }

  private void makeFolder(PathChange change, @Nullable FileStatus now, Entry folder)
      throws IOException {
    if (now != null && now.isFolder()) {
      adjustFolder(change, now, folder);
    } else if (change.wasFolder() || !hasFolder(change.path.parent())) {
      // A new mode for a folder that has gone loses nothing. What is written in it is a clash.
      return;
    } else if (now == null || force || project.holds(change.path, now, change.before)) {
      add(
          change.path,
          now,
          now == null ? Clearing.NONE : Clearing.KEEP_ASIDE,
          Action.MAKE_FOLDER,
          folder);
    } else {
      block(change.path, reasonFor(change, now));
    }
  }

  /** A folder is open to its owner while it is filled, and a crash may have left it so. */
  private void adjustFolder(PathChange change, FileStatus now, Entry folder) {
    int old = change.wasFolder() ? requireNonNull(change.before).entry().mode() : folder.mode();
    boolean follows =
        (force && change.wasFolder())
            || (now.mode() | 0700) == (old | 0700)
            || now.mode() == (folder.mode() | 0700);
    if (follows && now.mode() != folder.mode()) {
      add(change.path, now, Clearing.NONE, Action.ADJUST, folder);
    }
  }

  /** The command left the content alone, so the project's content stays, whatever it is now. */
  private void touch(PathChange change, @Nullable FileStatus now, FileVersion after)
      throws IOException {
    if (now == null || !now.isFile()) {
      return;
    }
    int mode = after.entry().mode();
    boolean rivalMode =
        now.mode() != mode && now.mode() != requireNonNull(change.before).entry().mode();
    if (!change.keepsMode() && rivalMode && !force) {
      report.clash(
          change.path, "its mode has changed in the project since the command was submitted");
    } else {
      adjust(change, now, after.entry(), project.holds(change.path, now, after));
    }
  }

  private void adjust(PathChange change, FileStatus now, Entry after, boolean sameContent) {
    long time = now.modifiedMillis();
    boolean untouched = change.before != null && change.before.entry().modifiedMillis() == time;
    if (sameContent && (untouched || after.modifiedMillis() > time)) {
      time = after.modifiedMillis();
    }
    int mode = change.keepsKind() || force ? modeFor(change, now, after) : now.mode();
    if (now.isFile() && (mode != now.mode() || time != now.modifiedMillis())) {
      add(
          change.path,
          now,
          Clearing.NONE,
          Action.ADJUST,
          Entry.file(change.path, now.size(), mode, time));
    }
  }

  private void write(PathChange change, @Nullable FileStatus now, Entry after) throws IOException {
    if (!hasFolder(change.path.parent())) {
      return;
    }
    boolean unchanged =
        now == null ? !change.keepsKind() : project.holds(change.path, now, change.before);
    if (!unchanged && !force && !isOutdated(change, now)) {
      report.clash(change.path, reasonFor(change, now));
    } else if (now == null) {
      add(change.path, null, Clearing.NONE, Action.WRITE, after);
    } else if (unchanged && change.keepsKind()) {
      Entry merged =
          now.isFile()
              ? Entry.file(
                  change.path, after.size(), modeFor(change, now, after), after.modifiedMillis())
              : after;
      add(change.path, now, Clearing.NONE, Action.WRITE, merged);
    } else {
      Clearing clearing =
          unchanged && now.isFolder() ? Clearing.REMOVE_EMPTY_FOLDER : Clearing.KEEP_ASIDE;
      add(change.path, now, clearing, Action.WRITE, after);
    }
  }

  private boolean isOutdated(PathChange change, @Nullable FileStatus now) {
    return change.before == null
        && now != null
        && !now.isFolder()
        && now.changed().toMillis() <= replacesUpToMillis;
  }

  /** A mode that the user has set meanwhile stays. */
  private int modeFor(PathChange change, FileStatus now, Entry after) {
    boolean usersOwn = change.before != null && change.before.entry().mode() != now.mode();
    return change.keepsMode() || (usersOwn && !force) ? now.mode() : after.mode();
  }

  /** Whether a real folder is, or will be, at a path. If not, that path is a clash. */
  private boolean hasFolder(TreePath path) throws IOException {
    Step step = steps.get(path);
    if (path.depth() == 0
        || (step != null && step.action == Action.MAKE_FOLDER)
        || project.isFolder(path)) {
      return true;
    } else if (!hasFolder(path.parent())) {
      return false;
    } else if (!force) {
      block(path, "the command wrote in this folder, which is no longer a folder in the project");
      return false;
    }
    FileStatus now = project.status(path);
    Entry folder = Entry.folder(path, 0755, System.currentTimeMillis());
    add(path, now, now == null ? Clearing.NONE : Clearing.KEEP_ASIDE, Action.MAKE_FOLDER, folder);
    return true;
  }

  private void checkEmptied(Step step) {
    try {
      for (RealPath child : project.real(step.path).list()) {
        String name = FileNames.textOf(child.name());
        Step own = steps.get(step.path.resolve(name));
        if (own != null && own.clearing != Clearing.NONE) {
          continue;
        } else if (force) {
          steps.put(step.path, step.clearingBy(Clearing.KEEP_ASIDE));
        } else {
          steps.remove(step.path);
          report.clash(
              step.path,
              "the command removed this folder, but the project has its own '" + name + "' in it");
        }
        return;
      }
    } catch (IOException e) {
      drop(step.path, FileFaults.describe(FileFaults.named(e)));
    }
  }

  /** Half of one commit and half of another would be neither. */
  private void keepRepositoriesWhole() {
    Set<TreePath> repositories = new HashSet<>();
    for (TreePath path : steps.keySet()) {
      Optional.ofNullable(repositoryOf(path)).ifPresent(repositories::add);
    }
    for (TreePath path : report.paths()) {
      Optional.ofNullable(repositoryOf(path)).ifPresent(repositories::add);
    }
    for (TreePath repository : repositories) {
      TreePath lock = repository.resolve("index.lock");
      if (!force && !steps.containsKey(lock) && isPresent(lock)) {
        report.clash(lock, "git is at work in the project");
      }
      if (report.gather(
          repository, "none of the command's changes to this repository were applied")) {
        steps.keySet().removeIf(path -> path.startsWith(repository));
        keepFoldersAbove(repository);
      }
    }
  }

  private boolean isPresent(TreePath path) {
    try {
      return project.status(path) != null;
    } catch (IOException unreadable) {
      return false;
    }
  }

  private void keepFoldersAbove(TreePath repository) {
    for (TreePath folder : repository.ancestors()) {
      Step step = steps.get(folder);
      if (step != null && step.clearing == Clearing.REMOVE_EMPTY_FOLDER) {
        steps.remove(folder);
        report.clash(
            folder, "the command removed this folder, but '" + repository + "' stays in it");
      }
    }
  }

  private static String reasonFor(PathChange change, @Nullable FileStatus now) {
    if (change.before == null) {
      return "the project has its own version, which the command was not given";
    }
    return now == null
        ? "it has been deleted from the project since the command was submitted"
        : CHANGED;
  }

  private void add(
      TreePath path,
      @Nullable FileStatus now,
      Clearing clearing,
      Action action,
      @Nullable Entry wanted) {
    steps.put(path, new Step(path, now, clearing, action, wanted));
  }

  private void block(TreePath path, String reason) {
    blocked.add(path);
    report.clash(path, reason);
  }

  private void drop(TreePath path, String reason) {
    steps.remove(path);
    blocked.add(path);
    report.fail(path, reason);
  }
}
