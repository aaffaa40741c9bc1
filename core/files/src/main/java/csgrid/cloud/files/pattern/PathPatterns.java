package csgrid.cloud.files.pattern;

import csgrid.cloud.files.TreePath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Some {@link PathPattern}s. Thousands of plain paths cost a lookup no more than one does. */
public final class PathPatterns {
  private final List<PathPattern> patterns;
  private final Set<TreePath> plain = new HashSet<>();
  private final List<PathPattern> wild = new ArrayList<>();

  private PathPatterns(List<PathPattern> patterns) {
    this.patterns = Collections.unmodifiableList(patterns);
    for (PathPattern pattern : patterns) {
      if (pattern.hasWildcards()) {
        wild.add(pattern);
      } else {
        plain.add(pattern.path());
      }
    }
  }

  /** Throws what {@link PathPattern#of} does. */
  public static PathPatterns of(Collection<String> texts) {
    return new PathPatterns(texts.stream().map(PathPattern::of).collect(Collectors.toList()));
  }

  public static PathPatterns all() {
    return of(Collections.singletonList("."));
  }

  public static PathPatterns none() {
    return of(Collections.emptyList());
  }

  public static boolean isPattern(String text) {
    return Wildcards.occurIn(text);
  }

  public List<PathPattern> each() {
    return patterns;
  }

  public List<String> texts() {
    return patterns.stream().map(PathPattern::toString).collect(Collectors.toList());
  }

  /** Whether the path, or a folder above it, matches any pattern. */
  public boolean matches(TreePath path) {
    TreePath at = path;
    while (at.depth() > 0 && !plain.contains(at)) {
      at = at.parent();
    }
    return plain.contains(at) || wild.stream().anyMatch(pattern -> pattern.covers(path));
  }

  /** False only if no path is matched by both. */
  public boolean mayOverlap(PathPatterns other) {
    return patterns.stream().anyMatch(own -> other.patterns.stream().anyMatch(own::mayOverlap));
  }
}
