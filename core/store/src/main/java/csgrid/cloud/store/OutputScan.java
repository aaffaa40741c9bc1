package csgrid.cloud.store;

import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.result.UnreadPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One look at what a filter takes of a working folder. Paths are whole, unless it says otherwise.
 */
final class OutputScan {
  final UnreadPaths unread;

  /** What is covered, and the new folders that lead to it. */
  final List<LocalFile> files = new ArrayList<>();

  private final Manifest base;
  private final OutputFilter wanted;
  private final List<LocalFile> found;
  private final Set<TreePath> present = new HashSet<>();

  OutputScan(Path folder, Manifest base, OutputFilter wanted) throws IOException {
    this.base = base;
    this.wanted = wanted;
    unread = new UnreadPaths(folder);
    found =
        unread.inFolder(
            FolderScan.exact(
                RealPath.exact(folder),
                base.top,
                (path, isFolder) -> wanted.reaches(path),
                unread));
    Set<TreePath> taken = new HashSet<>();
    for (LocalFile file : found) {
      TreePath path = file.entry.path();
      present.add(path);
      if (!path.equals(base.top) && wanted.covers(relative(path))) {
        taken.add(path);
        TreePath above = path.parent();
        while (!above.equals(base.top) && !wasFolder(above) && taken.add(above)) {
          above = above.parent();
        }
      }
    }
    found.stream().filter(file -> taken.contains(file.entry.path())).forEach(files::add);
  }

  /** The snapshot's covered paths that a whole copy of it no longer has. */
  List<TreePath> removedFromCopy() {
    return removedAmong(base.items.keySet());
  }

  /**
   * The same, for a folder that holds only what was added to the snapshot.
   *
   * @param hidden the relative paths that were removed, with all below them
   */
  List<TreePath> removedUnderOverlay(Collection<TreePath> hidden) {
    Set<TreePath> tops = new TreeSet<>(hidden);
    found.stream()
        .filter(file -> !file.status.isFolder() && wasFolder(file.entry.path()))
        .forEach(file -> tops.add(relative(file.entry.path())));
    Set<TreePath> gone = new TreeSet<>();
    for (TreePath top : tops) {
      for (FileVersion old : base.tree.versions().tailMap(top).values()) {
        TreePath path = old.entry().path();
        if (!path.startsWith(top) || !gone.add(whole(path))) {
          break;
        }
      }
    }
    return removedAmong(gone);
  }

  /** The relative paths of {@link #files}. */
  Stream<TreePath> paths() {
    return files.stream().map(file -> relative(file.entry.path()));
  }

  TreePath relative(TreePath path) {
    return path.relativeTo(base.top);
  }

  TreePath whole(TreePath relative) {
    return base.top.resolve(relative);
  }

  private List<TreePath> removedAmong(Collection<TreePath> old) {
    return unread.removed(old, present, base.top).stream()
        .filter(path -> wanted.covers(relative(path)))
        .collect(Collectors.toList());
  }

  private boolean wasFolder(TreePath path) {
    return base.items.containsKey(path) && base.items.get(path).isFolder();
  }
}
