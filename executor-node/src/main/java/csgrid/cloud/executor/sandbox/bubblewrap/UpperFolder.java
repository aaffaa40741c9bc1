package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import csgrid.cloud.executor.linux.OverlayMarks;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns an overlay's upper folder, which no process uses any more, into plain files. */
final class UpperFolder {
  /** The store refuses what lies deeper, and Linux what is much longer. */
  private static final int DEEPEST = 260;

  private static final int LONGEST_PATH = 3800;
  private static final int KIND = 0170000;
  private static final int FOLDER = 0040000;
  private static final int WHITEOUT = 0020000;

  private final Path snapshot;
  private final Set<TreePath> removed = new HashSet<>();

  private UpperFolder(Path snapshot) {
    this.snapshot = snapshot;
  }

  /** Returns the paths at which the snapshot's own files no longer count. */
  static Set<TreePath> flatten(Path upper, Path snapshot) throws IOException {
    UpperFolder folder = new UpperFolder(snapshot);
    folder.visit(upper, TreePath.ROOT, snapshot, false);
    return folder.removed;
  }

  /**
   * @param lower the folder of the snapshot that showed through this one
   * @param whole whether the snapshot's files at this path are already among the removed
   */
  private void visit(Path upper, TreePath path, @Nullable Path lower, boolean whole)
      throws IOException {
    if (path.depth() > DEEPEST || FileNames.toBytes(upper.toString()).length > LONGEST_PATH) {
      return;
    }
    Set<Path> names = new HashSet<>();
    for (Path child : FileTrees.list(upper)) {
      names.add(child.getFileName());
      TreePath at = path.resolve(FileNames.textOf(child.getFileName()));
      if (settle(child, at, lower, whole) && !whole) {
        removed.add(at);
      }
    }
    if (whole && lower != null) {
      fill(upper, lower, names);
    }
  }

  /** Returns whether the entry hides what the lower folder has under its name. */
  private boolean settle(Path entry, TreePath path, @Nullable Path lower, boolean whole)
      throws IOException {
    int kind = (Integer) Files.getAttribute(entry, "unix:mode", NOFOLLOW_LINKS) & KIND;
    Path usual = lower == null ? null : lower.resolve(entry.getFileName());
    if (kind == FOLDER) {
      Path under = lowerOf(entry, lower);
      boolean replaced = !Objects.equals(under, usual);
      visit(entry, path, under, whole || replaced);
      return replaced && usual != null && Files.exists(usual, NOFOLLOW_LINKS);
    } else if (kind == WHITEOUT) {
      Files.delete(entry);
      return true;
    }
    return usual != null && Files.isDirectory(usual, NOFOLLOW_LINKS);
  }

  private @Nullable Path lowerOf(Path folder, @Nullable Path parentsLower) {
    String origin = OverlayMarks.origin(folder).orElse(FileNames.textOf(folder.getFileName()));
    Path base = origin.startsWith("/") ? snapshot : parentsLower;
    if (base == null || OverlayMarks.isOpaque(folder)) {
      return null;
    }
    Path lower = base.resolve(FileNames.toPath(origin.replaceFirst("^/", "")));
    return Files.isDirectory(lower, NOFOLLOW_LINKS) ? lower : null;
  }

  /** A renamed folder's unchanged files are still only in the snapshot, under the old name. */
  private static void fill(Path upper, Path lower, Set<Path> present) throws IOException {
    for (Path source : FileTrees.list(lower)) {
      if (!present.contains(source.getFileName())) {
        Path copy = upper.resolve(source.getFileName());
        Files.copy(source, copy, NOFOLLOW_LINKS, COPY_ATTRIBUTES);
        if (Files.isDirectory(source, NOFOLLOW_LINKS)) {
          fill(copy, source, Set.of());
        }
      }
    }
  }
}
