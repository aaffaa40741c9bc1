package csgrid.cloud.files;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a folder held at one moment, by paths relative to it. It never changes. */
public final class FileTree {
  private final NavigableMap<TreePath, FileVersion> versions = new TreeMap<>();

  /** Each path's folders must be listed too, and the root must not be. */
  public FileTree(Collection<FileVersion> all) {
    all.forEach(version -> versions.put(version.entry().path(), version));
  }

  /** Parents come first. */
  public NavigableMap<TreePath, FileVersion> versions() {
    return Collections.unmodifiableNavigableMap(versions);
  }

  public @Nullable FileVersion find(TreePath path) {
    return versions.get(path);
  }

  /** The paths at or below one. */
  public List<TreePath> subtree(TreePath top) {
    List<TreePath> found = new ArrayList<>();
    for (TreePath path : versions.tailMap(top).keySet()) {
      if (!path.startsWith(top)) {
        break;
      }
      found.add(path);
    }
    return found;
  }
}
