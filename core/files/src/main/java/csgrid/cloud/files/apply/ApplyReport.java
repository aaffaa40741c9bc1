package csgrid.cloud.files.apply;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Which changes were not applied, and why. A folder stands for the changes below it. */
public final class ApplyReport {
  private static final int MOST_LINES = 20;

  private final SortedMap<TreePath, String> clashes = new TreeMap<>();
  private final SortedMap<TreePath, String> failures = new TreeMap<>();

  ApplyReport() {}

  public boolean isComplete() {
    return clashes.isEmpty() && failures.isEmpty();
  }

  /** The paths at which the folder's own version stayed. */
  public SortedMap<TreePath, String> clashes() {
    return Collections.unmodifiableSortedMap(clashes);
  }

  /** The paths that could not be written. The root means that the folder itself is missing. */
  public SortedMap<TreePath, String> failures() {
    return Collections.unmodifiableSortedMap(failures);
  }

  /** The clashes and the failures. */
  public SortedSet<TreePath> paths() {
    SortedSet<TreePath> paths = new TreeSet<>(clashes.keySet());
    paths.addAll(failures.keySet());
    return paths;
  }

  /** A few lines for the user, which are safe to print. */
  public List<String> describe() {
    List<String> lines = new ArrayList<>();
    SortedSet<TreePath> paths = paths();
    for (TreePath path : paths) {
      if (lines.size() == MOST_LINES) {
        lines.add("and " + (paths.size() - MOST_LINES) + " more");
        break;
      }
      String reason = failures.getOrDefault(path, clashes.get(path));
      lines.add(FileNames.printable(path.depth() == 0 ? "" + reason : path + ": " + reason));
    }
    return lines;
  }

  void clash(TreePath path, String reason) {
    clashes.putIfAbsent(path, reason);
  }

  void fail(TreePath path, String reason) {
    failures.putIfAbsent(path, reason);
  }

  /**
   * Reports a folder in place of the paths below it, if there are any, and tells whether it did.
   */
  boolean gather(TreePath folder, String why) {
    return gather(failures, folder, why) || gather(clashes, folder, why);
  }

  private boolean gather(SortedMap<TreePath, String> from, TreePath folder, String why) {
    SortedMap<TreePath, String> tail = from.tailMap(folder);
    if (tail.isEmpty() || !tail.firstKey().startsWith(folder)) {
      return false;
    }
    TreePath first = tail.firstKey();
    String reason =
        first.equals(folder) ? tail.get(first) : why + " (" + first + ": " + tail.get(first) + ")";
    failures.keySet().removeIf(path -> path.startsWith(folder));
    clashes.keySet().removeIf(path -> path.startsWith(folder));
    from.put(folder, reason);
    return true;
  }
}
