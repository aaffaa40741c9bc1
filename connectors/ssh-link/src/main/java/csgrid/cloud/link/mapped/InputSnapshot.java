package csgrid.cloud.link.mapped;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.StoredTree;
import csgrid.cloud.store.TreeBuilder;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stored tree of a CSGrid command's inputs, each at its path below the machine's root. */
public final class InputSnapshot {
  /** The one file of the tree that is no input. It has the {@link FileMarks} of the outputs. */
  public static final TreePath MARKS = TreePath.of(".sga-marks");

  private static final Logger LOG = LoggerFactory.getLogger(InputSnapshot.class);

  private InputSnapshot() {}

  /** The task's tree. One that an earlier version accepted has none, and gets one now. */
  public static String of(TreeStore trees, Task task) throws IOException {
    String tree = requireNonNull(task.fileMaps()).tree();
    return tree == null ? take(trees, task) : tree;
  }

  static String take(TreeStore trees, Task task) throws IOException {
    // The marks come first, so that no edit is taken for a version that the command has seen.
    byte[] marks = FileMarks.encode(OutputMap.of(task).serverPaths());
    List<Map.Entry<String, TreePath>> inputs =
        new ArrayList<>(requireNonNull(task.fileMaps()).inputs().entrySet());
    inputs.sort(Map.Entry.comparingByValue());
    TreeBuilder tree = trees.newTree(null);
    for (Map.Entry<String, TreePath> input : inputs) {
      Path source = existing(input.getKey());
      if (Files.isDirectory(source)) {
        StoredTree folder = trees.snapshot(source, (path, isFolder) -> require(source, path));
        folder.warnings().forEach(said -> LOG.warn("Command {}: {}", task.commandId(), said));
        String placed =
            trees.newTree(null).copy(folder.hash(), TreePath.ROOT, input.getValue()).save();
        tree.copy(placed, PathPatterns.all());
      } else {
        tree.addLocal(source, input.getValue());
      }
    }
    return tree.addFile(MARKS, 0600, 0, new ByteArrayInputStream(marks)).save();
  }

  static byte[] marksIn(TreeStore trees, String tree) throws IOException {
    try (InputStream marks = trees.open(tree, MARKS)) {
      return IOUtils.toByteArray(marks);
    }
  }

  /** A snapshot would leave such a file out, and CSGrid has no way to tell its user. */
  private static boolean require(Path folder, TreePath path) throws IOException {
    Path file = folder.resolve(FileNames.toPath(path.toString()));
    FileStatus status = FileStatus.ifPresent(file);
    if (status == null || status.isLink()) {
      return true;
    }
    boolean plain = status.isFile() || status.isFolder();
    if (!plain || (!Files.isReadable(file) && Files.exists(file))) {
      throw new StoreException(
          "The input "
              + FileNames.printable(FileNames.textOf(file))
              + (plain
                  ? " may not be read. Give the server that right"
                  : " is a FIFO, socket or device. Remove it")
              + ", and submit the command again");
    }
    return true;
  }

  private static Path existing(String input) throws StoreException {
    try {
      return Paths.get(input).toRealPath();
    } catch (IOException e) {
      throw new StoreException(
          "The input "
              + FileNames.printable(input)
              + " is gone or unreadable. Put it in place, and submit the command again",
          e);
    }
  }
}
