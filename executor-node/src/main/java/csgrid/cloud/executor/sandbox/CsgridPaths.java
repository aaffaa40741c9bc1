package csgrid.cloud.executor.sandbox;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Task;
import java.nio.file.Path;

/** The absolute paths at which a command expects its files. */
public record CsgridPaths(Path root, Path sandbox, Path program, Path output) {
  public CsgridPaths {
    if (!root.isAbsolute() || !root.normalize().equals(root)) {
      throw new IllegalArgumentException(
          "csbase_csfs_root_dir must be a plain absolute path, not " + root);
    }
    if (sandbox.equals(root) || !output.startsWith(sandbox)) {
      throw new IllegalArgumentException(
          "the output folder "
              + output
              + " must lie in a sandbox below "
              + root
              + ", but the sandbox is "
              + sandbox);
    }
  }

  public static CsgridPaths of(Task task) {
    Path root = Path.of(task.rootFolder() + "/");
    return new CsgridPaths(
        root,
        below(root, task.sandbox()),
        below(root, task.program()),
        below(root, task.outputFolder()));
  }

  /** A program inside the sandbox arrives with it, and is as writable as the rest of it. */
  public boolean hasSeparateProgram() {
    return !program.startsWith(sandbox);
  }

  private static Path below(Path root, TreePath path) {
    return root.resolve(String.join("/", path.segments()));
  }
}
