package csgrid.cloud.server.graph;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.files.pattern.PathPatterns;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * A command's declared paths and patterns, among which those that overlap another are soon found.
 */
final class DeclaredPaths {
  private static final String ANY_FOLDERS = "**";
  private static final Pattern SPECIAL = Pattern.compile("[*?\\[\\]\\\\]");

  private final NavigableSet<TreePath> plain = new TreeSet<>();
  private final Set<String> patterns = new LinkedHashSet<>();

  DeclaredPaths(List<String> texts) {
    addAll(texts);
  }

  void addAll(List<String> texts) {
    for (String text : texts) {
      if (PathPatterns.isPattern(text)) {
        patterns.add(text);
      } else {
        plain.add(TreePath.parse(text));
      }
    }
  }

  /** False only if no path is covered by both. */
  static boolean overlap(String one, String other) {
    if (!PathPatterns.isPattern(one) || !PathPatterns.isPattern(other)) {
      return PathPattern.of(one).mayOverlap(PathPattern.of(other));
    }
    String[] own = one.split("/", -1);
    String[] theirs = other.split("/", -1);
    for (int at = 0; at < Math.min(own.length, theirs.length); at++) {
      if (own[at].equals(ANY_FOLDERS) || theirs[at].equals(ANY_FOLDERS)) {
        return true;
      } else if (!namesOverlap(own[at], theirs[at])) {
        return false;
      }
    }
    return true;
  }

  /** Whether they take in all that a path or pattern does. */
  boolean include(String text) {
    TreePath path = TreePath.parse(text);
    return patterns.contains(text)
        || plain.contains(path)
        || plain.contains(TreePath.ROOT)
        || path.ancestors().stream().anyMatch(plain::contains)
        || (!PathPatterns.isPattern(text)
            && patterns.stream().anyMatch(own -> PathPattern.of(own).covers(path)));
  }

  /** Those that overlap any of some others. */
  List<String> overlapping(List<String> others) {
    Set<String> found = new LinkedHashSet<>();
    for (String other : others) {
      PathPattern pattern = PathPattern.of(other);
      TreePath lowest = pattern.lowest();
      List<TreePath> near = new ArrayList<>(lowest.ancestors());
      near.add(TreePath.ROOT);
      near.retainAll(plain);
      for (TreePath path : plain.tailSet(lowest)) {
        if (!pattern.isInRange(path)) {
          break;
        }
        near.add(path);
      }
      near.stream()
          .filter(pattern::reaches)
          .forEach(path -> found.add(path.depth() == 0 ? "." : path.toString()));
      patterns.stream().filter(own -> overlap(own, other)).forEach(found::add);
    }
    return List.copyOf(found);
  }

  /** Two names with wildcards are told apart by what they must start and end with. */
  private static boolean namesOverlap(String one, String other) {
    String[] own = SPECIAL.split(one, -1);
    String[] theirs = SPECIAL.split(other, -1);
    if (own.length == 1 && theirs.length == 1) {
      return one.equals(other);
    }
    String ownEnd = own[own.length - 1];
    String theirEnd = theirs[theirs.length - 1];
    return (own[0].startsWith(theirs[0]) || theirs[0].startsWith(own[0]))
        && (ownEnd.endsWith(theirEnd) || theirEnd.endsWith(ownEnd));
  }
}
