package csgrid.cloud.files.pattern;

import csgrid.cloud.files.TreePath;

/**
 * A file, a folder with all that it holds, or a pattern for them. As in a shell, {@code *}, {@code
 * ?} and {@code [a-z]} match within a name, and {@code **} stands for any number of folders. A name
 * that is spelt just like the pattern matches too.
 */
public final class PathPattern {
  private final TreePath path;
  private final boolean hasWildcards;

  /** The text that every matching path starts with. */
  private final String start;

  private PathPattern(TreePath path) {
    String text = path.toString();
    this.path = path;
    this.hasWildcards = Wildcards.occurIn(text);
    this.start = hasWildcards ? text.split("[*?\\[\\\\]", 2)[0].replaceAll("\\.+$", "") : text;
  }

  /** Throws {@link IllegalArgumentException}, with a message for the user, if no path can match. */
  public static PathPattern of(String text) {
    if (text.startsWith("/")) {
      throw new IllegalArgumentException("The path '" + text + "' must be relative to the project");
    }
    return new PathPattern(TreePath.parse(text));
  }

  public boolean hasWildcards() {
    return hasWildcards;
  }

  /** Whether the path, or a folder above it, matches. */
  public boolean covers(TreePath other) {
    return hasWildcards
        ? Wildcards.compare(path.toString(), other) == Wildcards.Match.COVERED
        : other.startsWith(path);
  }

  /** Whether something in this folder could be covered, or the folder itself is. */
  public boolean reaches(TreePath folder) {
    return hasWildcards
        ? Wildcards.compare(path.toString(), folder) != Wildcards.Match.NONE
        : folder.startsWith(path) || path.startsWith(folder);
  }

  /** False only if no path is covered by both. */
  public boolean mayOverlap(PathPattern other) {
    if (!hasWildcards) {
      return other.reaches(path);
    }
    return other.hasWildcards
        ? start.startsWith(other.start) || other.start.startsWith(start)
        : reaches(other.path);
  }

  /** No covered path comes before this one in order. */
  public TreePath lowest() {
    return TreePath.parse(start);
  }

  /** For a path from {@link #lowest} on: whether it or a later one can still be covered. */
  public boolean isInRange(TreePath other) {
    return hasWildcards
        ? other.toString().startsWith(start) || other.equals(lowest())
        : other.startsWith(path);
  }

  TreePath path() {
    return path;
  }

  @Override
  public String toString() {
    return path.depth() == 0 ? "." : path.toString();
  }
}
