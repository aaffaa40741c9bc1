package csgrid.cloud.files.apply;

import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps the threads of one JVM from changing the same local paths at once. */
final class PathLocks implements AutoCloseable {
  private static final List<PathLocks> HELD = new ArrayList<>();

  private final Set<Path> paths;
  private final Set<Path> above = new HashSet<>();

  private PathLocks(Set<Path> paths) {
    this.paths = paths;
    for (Path path : paths) {
      Path at = path.getParent();
      while (at != null && above.add(at)) {
        at = at.getParent();
      }
    }
  }

  /** Waits until nobody holds any of these real paths, or one above or below them. */
  static PathLocks take(Set<Path> paths) throws InterruptedIOException {
    PathLocks wanted = new PathLocks(paths);
    synchronized (HELD) {
      while (HELD.stream().anyMatch(wanted::overlaps)) {
        try {
          HELD.wait();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException(
              "The wait for another command's changes was interrupted");
        }
      }
      HELD.add(wanted);
    }
    return wanted;
  }

  @Override
  public void close() {
    synchronized (HELD) {
      HELD.remove(this);
      HELD.notifyAll();
    }
  }

  private boolean overlaps(PathLocks other) {
    return meet(paths, other.paths) || meet(paths, other.above) || meet(above, other.paths);
  }

  private static boolean meet(Set<Path> one, Set<Path> other) {
    return one.size() < other.size()
        ? !Collections.disjoint(other, one)
        : !Collections.disjoint(one, other);
  }
}
