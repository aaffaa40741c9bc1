package csgrid.cloud.server.api;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.GitPatterns;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.files.pattern.PathPatterns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which of a project's paths a submission's snapshot takes, on a server or on a remote client. */
public final class ProjectSelection {
  private final PathFilter ignoreRules;

  /** Named paths and their folders, which are taken even if a rule would leave them out. */
  private final Set<TreePath> onTheWay = new HashSet<>();

  private final Set<TreePath> named = new HashSet<>();

  /** By the folder in which each one's first wildcard lies. */
  private final Map<TreePath, List<PathPattern>> patterns = new HashMap<>();

  private ProjectSelection(PathFilter ignoreRules) {
    this.ignoreRules = ignoreRules;
  }

  /** An input that does not exist is passed over, since an earlier command may make it. */
  public static PathFilter of(Path project, Submission submission) throws IOException {
    ProjectSelection selection =
        new ProjectSelection(GitPatterns.of(project, submission.excludes()));
    for (String input : submission.inputs().isEmpty() ? List.of(".") : submission.inputs()) {
      selection.add(project, input);
    }
    return selection::takes;
  }

  private void add(Path project, String input) throws IOException {
    TreePath path;
    try {
      path = TreePath.parse(input);
    } catch (IllegalArgumentException e) {
      throw new IOException("--input " + input + " is not a file or folder in " + project, e);
    }
    TreePath fixed = path;
    while (PathPatterns.isPattern(fixed.toString())) {
      fixed = fixed.parent();
    }
    if (fixed.equals(path) || Files.exists(local(project, path), NOFOLLOW_LINKS)) {
      named.add(path);
      onTheWay.add(path);
    } else {
      patterns
          .computeIfAbsent(fixed, key -> new ArrayList<>())
          .add(PathPattern.of(path.toString()));
    }
    for (TreePath folder : path.ancestors()) {
      if (onTheWay.add(folder) && Files.isSymbolicLink(local(project, folder))) {
        throw new IOException(
            "The input '%s' lies behind the link '%s', and links are not followed. Name the link, and the path that it leads to"
                .formatted(input, folder));
      }
    }
  }

  private boolean takes(TreePath path, boolean isFolder) throws IOException {
    if (onTheWay.contains(path)) {
      return true;
    }
    for (TreePath at = path.parent(); ; at = at.parent()) {
      if (named.contains(at)
          || patterns.getOrDefault(at, List.of()).stream()
              .anyMatch(pattern -> isFolder ? pattern.reaches(path) : pattern.covers(path))) {
        return ignoreRules.takes(path, isFolder);
      } else if (at.depth() == 0) {
        return false;
      }
    }
  }

  private static Path local(Path project, TreePath path) {
    return project.resolve(FileNames.toPath(path.toString()));
  }
}
