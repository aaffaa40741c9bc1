package csgrid.cloud.files.apply;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Set;

/** Takes in what leaves the project, at the path that it had there. It overwrites nothing. */
final class AsideFolder {
  private final Path root;
  private final Set<Path> unsynced = new HashSet<>();

  AsideFolder(Path root) {
    this.root = root;
  }

  /** {@code local} is the file in its open folder. */
  void take(TreePath path, RealPath file, Path local) throws IOException {
    Path target = freePlace(path);
    Path folder = DurableFiles.folder(requireNonNull(target.getParent()));
    try {
      Files.move(local, target, StandardCopyOption.ATOMIC_MOVE);
      unsynced.add(folder);
    } catch (AtomicMoveNotSupportedException otherDisk) {
      copy(file, target);
      DurableFiles.sync(folder);
      file.delete();
    }
  }

  void sync() throws IOException {
    for (Path folder : unsynced) {
      DurableFiles.sync(folder);
    }
  }

  /** A second version of a path goes below {@code again-2}, and so on. */
  private Path freePlace(TreePath path) throws IOException {
    try (ProjectView view = new ProjectView(RealPath.of(DurableFiles.folder(root)))) {
      TreePath place = path;
      for (int n = 2; !isFree(view, place); n++) {
        place = TreePath.of("again-" + n, path.toString());
      }
      return view.real(place).path();
    }
  }

  private static boolean isFree(ProjectView view, TreePath place) throws IOException {
    for (TreePath folder : place.ancestors()) {
      if (!view.isFolder(folder) && view.status(folder) != null) {
        return false;
      }
    }
    return view.status(place) == null;
  }

  /** A FIFO, socket or device holds nothing to keep. */
  private static void copy(RealPath from, Path to) throws IOException {
    FileStatus status = from.status();
    if (status.isFolder()) {
      PrivateFiles.folder(to);
      for (RealPath child : from.list()) {
        copy(child, to.resolve(child.name()));
      }
      DurableFiles.sync(to);
    } else if (status.isFile()) {
      try (Handle file = from.open()) {
        Files.copy(file.path(), to, StandardCopyOption.COPY_ATTRIBUTES);
      }
      DurableFiles.sync(to);
    } else if (status.isLink()) {
      Files.createSymbolicLink(to, from.inFolder(Files::readSymbolicLink));
    }
  }
}
