package csgrid.cloud.core.daemon;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.log.Snapshot;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sgaidl.COMMAND_EXECUTION_OUTPUT_PATH;
import sgaidl.COMMAND_EXECUTION_PATH;
import sgaidl.InvalidPathException;
import sgaidl.MissingParameterException;
import sgaidl.PathNotFoundException;
import sgaidl.SGAPath;

/** The files as the host names them: by absolute paths below {@code csbase_csfs_root_dir}. */
final class RemoteFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteFiles.class);

  private final String root;
  private final CommandFiles files;

  RemoteFiles(String root, CommandFiles files) {
    this.root = root;
    this.files = files;
  }

  /**
   * Checks a submission and locates its files.
   *
   * @throws IllegalArgumentException for a path that a command may not use
   */
  Task prepare(
      @Nullable String commandLine, @Nullable String commandId, Map<String, String> parameters)
      throws MissingParameterException, IOException {
    Map<String, @Nullable String> needed = new LinkedHashMap<>();
    needed.put("command", commandLine);
    needed.put("cmdId", commandId);
    needed.put(COMMAND_EXECUTION_PATH.value, parameters.get(COMMAND_EXECUTION_PATH.value));
    needed.put(
        COMMAND_EXECUTION_OUTPUT_PATH.value, parameters.get(COMMAND_EXECUTION_OUTPUT_PATH.value));
    needed.values().removeIf(value -> value != null && !value.trim().isEmpty());
    if (!needed.isEmpty()) {
      throw new MissingParameterException(
          "The command lacks " + String.join(", ", needed.keySet()),
          needed.keySet().toArray(new String[0]));
    }
    TreePath program = parse(requireNonNull(parameters.get(COMMAND_EXECUTION_PATH.value)));
    TreePath output = parse(requireNonNull(parameters.get(COMMAND_EXECUTION_OUTPUT_PATH.value)));
    TreePath sandbox = HostLayout.sandbox(output);
    if (sandbox.segments().isEmpty() || program.segments().isEmpty()) {
      throw new IllegalArgumentException(
          "A command's sandbox and program must lie below "
              + root
              + ", or it would see every user's files");
    }
    Task task =
        ImmutableTask.builder()
            .commandId(requireNonNull(commandId))
            .commandLine(requireNonNull(commandLine))
            .rootFolder(root)
            .sandbox(sandbox)
            .program(program)
            .outputFolder(output)
            .snapshot(Snapshot.empty())
            .build();
    return files.locate(task, parameters);
  }

  SGAPath describe(@Nullable String path) throws InvalidPathException, PathNotFoundException {
    return toSgaPath(find(path));
  }

  SGAPath[] list(@Nullable String path) throws InvalidPathException, PathNotFoundException {
    Entry folder = find(path);
    if (folder.kind() != Entry.Kind.FOLDER) {
      throw new InvalidPathException(path + " is not a folder");
    }
    try {
      return files.children(folder.path()).stream().map(this::toSgaPath).toArray(SGAPath[]::new);
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  private Entry find(@Nullable String path) throws InvalidPathException, PathNotFoundException {
    if (path == null || path.isEmpty()) {
      throw new InvalidPathException("The path is empty. Give one below " + root);
    }
    try {
      return files
          .stat(parse(path))
          .orElseThrow(() -> new PathNotFoundException(path + " does not exist"));
    } catch (IllegalArgumentException e) {
      throw new InvalidPathException(e.getMessage());
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  /** A relative path is taken from the root. */
  private TreePath parse(String path) {
    String tidy = path.replaceAll("/+", "/");
    if (!tidy.startsWith("/")) {
      return TreePath.of(tidy);
    }
    if (!(tidy + "/").startsWith(root + "/")) {
      throw new IllegalArgumentException(
          path + " is outside csbase_csfs_root_dir, which is " + root);
    }
    return TreePath.of(tidy.substring(root.length()));
  }

  private SGAPath toSgaPath(Entry entry) {
    List<String> segments = entry.path().segments();
    SGAPath path = new SGAPath();
    path.path = segments.isEmpty() ? root : root + "/" + String.join("/", segments);
    path.exists = true;
    path.sizeKB = entry.size() / 1024.0;
    path.isDir = entry.kind() == Entry.Kind.FOLDER;
    path.isSymbolicLink = entry.kind() == Entry.Kind.LINK;
    path.linkPath = Objects.toString(entry.linkTarget(), "");
    path.readable = (entry.mode() & 0400) != 0;
    path.writable = (entry.mode() & 0200) != 0;
    path.executable = (entry.mode() & 0100) != 0;
    return path;
  }

  /** The contract has no exception for an outage, and "not found" would be a wrong answer. */
  private static InvalidPathException unreadable(@Nullable String path, IOException cause) {
    LOG.error("Cannot read {}", path, cause);
    return new InvalidPathException("Cannot read " + path + ": " + cause.getMessage());
  }
}
