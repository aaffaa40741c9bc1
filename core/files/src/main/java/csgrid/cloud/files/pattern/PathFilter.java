package csgrid.cloud.files.pattern;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which of a project's paths a snapshot takes. Nothing below a folder that is left out is taken.
 */
public interface PathFilter {
  /** The path is relative to the project. */
  boolean takes(TreePath path, boolean isFolder) throws IOException;

  static PathFilter all() {
    return (path, isFolder) -> true;
  }

  /**
   * Takes the inputs, and below them what the patterns take. No inputs means the whole project.
   *
   * @throws IOException with a message for the user, if an input cannot be taken
   */
  static PathFilter of(Path project, List<TreePath> inputs, PathFilter patterns)
      throws IOException {
    if (inputs.isEmpty()) {
      return patterns;
    }
    Set<TreePath> named = new HashSet<>(inputs);
    Set<TreePath> onTheWay = new HashSet<>();
    for (TreePath input : inputs) {
      for (TreePath at = input; at.depth() > 0; at = at.parent()) {
        Path local = project.resolve(FileNames.toPath(at.toString()));
        if (!Files.exists(local, NOFOLLOW_LINKS)) {
          throw new IOException("The input '" + input + "' does not exist in " + project);
        } else if (!at.equals(input) && Files.isSymbolicLink(local)) {
          throw new IOException(
              "The input '"
                  + input
                  + "' lies behind the link '"
                  + at
                  + "', and links are not followed. Name the link, and the path that it leads to");
        }
        onTheWay.add(at);
      }
    }
    return (path, isFolder) -> {
      if (onTheWay.contains(path)) {
        return true;
      }
      TreePath at = path;
      while (at.depth() > 0 && !named.contains(at)) {
        at = at.parent();
      }
      return named.contains(at) && patterns.takes(path, isFolder);
    };
  }

  default PathFilter without(TreePath leftOut) {
    return (path, isFolder) -> !path.startsWith(leftOut) && takes(path, isFolder);
  }
}
