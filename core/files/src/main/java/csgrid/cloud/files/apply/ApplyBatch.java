package csgrid.cloud.files.apply;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.DiskWaits;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Applies several commands' changes in order, and waits for the disk once for them all. */
final class ApplyBatch {
  private final List<Changes> members = new ArrayList<>();
  private final List<Path> asides = new ArrayList<>();
  private final Set<TreePath> files = new HashSet<>();
  private final Set<TreePath> newFolders = new HashSet<>();
  private boolean isShared = true;

  private ApplyBatch() {}

  static List<ApplyReport> apply(
      List<Changes> all, RealPath folder, List<Path> asides, boolean force) throws IOException {
    List<ApplyReport> reports = new ArrayList<>();
    ApplyBatch batch = new ApplyBatch();
    for (int i = 0; i < all.size(); i++) {
      if (!batch.admits(all.get(i))) {
        reports.addAll(batch.run(folder, force));
        batch = new ApplyBatch();
      }
      batch.add(all.get(i), asides.get(i));
    }
    reports.addAll(batch.run(folder, force));
    return reports;
  }

  /** All of a batch is fetched before any is placed, so none may depend on an earlier one. */
  private boolean admits(Changes changes) {
    if (members.isEmpty()) {
      return true;
    }
    for (PathChange change : changes.byPath.values()) {
      TreePath parent = change.path.parent();
      if (!onlyWrites(change)
          || files.contains(change.path)
          || (!change.isFolder() && newFolders.contains(change.path))
          || (newFolders.contains(parent) && !changes.byPath.containsKey(parent))) {
        return false;
      }
    }
    return isShared;
  }

  private void add(Changes changes, Path aside) {
    members.add(changes);
    asides.add(aside);
    for (PathChange change : changes.byPath.values()) {
      isShared &= onlyWrites(change);
      (change.isFolder() ? newFolders : files).add(change.path);
    }
  }

  private static boolean onlyWrites(PathChange change) {
    return change.after != null
        && (change.before == null || (change.keepsKind() && !change.isFolder()))
        && ApplyPlan.repositoryOf(change.path) == null;
  }

  private List<ApplyReport> run(RealPath folder, boolean force) throws IOException {
    if (members.stream().allMatch(Changes::isEmpty)) {
      return untouched(folder.path());
    }
    ProjectView project = new ProjectView(folder);
    Staging staging = new Staging(project);
    List<Applier> appliers = new ArrayList<>();
    Set<Path> contested = new HashSet<>();
    for (int i = 0; i < members.size(); i++) {
      appliers.add(new Applier(members.get(i), project, staging, asides.get(i), force));
      contested.addAll(appliers.get(i).contested());
    }
    PathLocks locks = PathLocks.take(contested);
    try {
      return isInPlace(folder) && fetch(appliers, staging, folder)
          ? place(appliers, staging, project)
          : untouched(folder.path());
    } finally {
      try {
        project.close();
        staging.clear();
      } finally {
        locks.close();
      }
    }
  }

  /** Tells whether the project is still there afterwards. */
  private static boolean fetch(List<Applier> appliers, Staging staging, RealPath folder)
      throws IOException {
    try {
      for (Applier applier : appliers) {
        applier.fetch();
      }
      DiskWaits.together(staging.finishing());
    } catch (FileSystemException e) {
      if (isInPlace(folder)) {
        throw e;
      }
      return false;
    }
    return isInPlace(folder);
  }

  /** Another result may have put a link in the place of the folder, or of one above it. */
  private static boolean isInPlace(RealPath folder) throws IOException {
    try {
      folder.openFolder().close();
      return true;
    } catch (NoSuchFileException | NotDirectoryException | Handle.LinkException gone) {
      return false;
    }
  }

  private static void sync(RealPath folder) throws IOException {
    try (Handle open = folder.openFolder()) {
      open.sync();
    }
  }

  private static List<ApplyReport> place(
      List<Applier> appliers, Staging staging, ProjectView project) throws IOException {
    project.close();
    Set<TreePath> changed = new HashSet<>();
    for (Applier applier : appliers) {
      changed.addAll(applier.place());
    }
    staging.clear();
    project.refresh();
    List<DiskWaits.Wait> syncs = new ArrayList<>();
    for (TreePath folder : changed) {
      if (project.isFolder(folder)) {
        syncs.add(() -> sync(project.real(folder)));
      }
    }
    DiskWaits.together(syncs);
    return appliers.stream().map(Applier::finish).collect(Collectors.toList());
  }

  /** Only changes that are empty need no folder. */
  private List<ApplyReport> untouched(Path folder) {
    List<ApplyReport> reports = new ArrayList<>();
    for (Changes changes : members) {
      ApplyReport report = new ApplyReport();
      if (!changes.isEmpty()) {
        report.fail(
            TreePath.ROOT,
            "'" + folder + (Files.exists(folder) ? "' is not a folder" : "' no longer exists"));
      }
      reports.add(report);
    }
    return reports;
  }
}
