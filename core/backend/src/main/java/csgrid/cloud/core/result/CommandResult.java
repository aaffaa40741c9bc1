package csgrid.cloud.core.result;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.ObjectPart;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * All that a server hands to the user of an ended command. A {@link StoreException} means that it
 * can never be had; after any other {@link IOException}, the call can be repeated.
 */
public final class CommandResult {
  private static final List<String> LOGS = Arrays.asList("sga-stdout.log", "sga-stderr.log");
  private static final int READ_BYTES = 4 << 20;

  /** Where CSGrid keeps a command's script and logs, inside the sandbox. */
  private static final TreePath HOST_FOLDER = TreePath.of(".cmds");

  private final FileStore store;
  private final CommandRecord command;
  private final StoredChanges stored;
  private final Changes changes;

  private CommandResult(
      FileStore store, CommandRecord command, StoredChanges stored, Changes changes) {
    this.store = store;
    this.command = command;
    this.stored = stored;
    this.changes = changes;
  }

  public static CommandResult load(FileStore store, CommandRecord ended) throws IOException {
    StoredChanges stored = StoredChanges.load(store, ended);
    return new CommandResult(
        store, ended, stored, changesToProject(store.trees(), ended, stored.changes()));
  }

  /** What it changed, by paths relative to its project. */
  public Changes changes() {
    return changes;
  }

  /** What it left that its node could not return. */
  public List<Refusal> refused() {
    return stored.changes().refused();
  }

  /** The bytes of {@code sga-result.json}. */
  public byte[] resultJson() throws IOException {
    return stored.resultJson();
  }

  /**
   * Fills a private folder with its two logs, {@code sga-result.json} and whatever a gang's nodes
   * add. An attempt that left no result gives what it had shipped. It is safe to repeat.
   */
  public void saveLogs(Path folder) throws IOException {
    DurableFiles.folder(folder);
    TreePath output = command.task().outputFolder();
    ApplyReport report = store.trees().changes(null, stored.changes(), output).writeInto(folder);
    for (String name : LOGS) {
      Path log = folder.resolve(name);
      // The server will read these, so a node may not make one a link.
      if (!command.publishesFiles() || !Files.isRegularFile(log, NOFOLLOW_LINKS)) {
        FileTrees.delete(log);
        saveShipped(name, log);
      }
      PrivateFiles.file(log);
    }
    DurableFiles.write(folder.resolve(ResultFile.NAME), resultJson());
    if (!report.failures().isEmpty()) {
      throw new StoreException("The logs are incomplete: " + String.join("; ", report.describe()));
    }
  }

  private static Changes changesToProject(TreeStore trees, CommandRecord command, ChangeSet result)
      throws IOException {
    Task task = command.task();
    ProjectFiles project = task.project();
    String tree = project == null ? null : project.tree();
    if (tree != null) {
      // Its pin is about to go, and a later fetch or retry needs it for as long as the result.
      trees.keep(tree);
    }
    if (!result.touches(task.sandbox()) || (project != null && tree == null)) {
      return trees.changes(null, ChangeSet.empty(), task.sandbox());
    }
    return project != null
        ? trees.changes(tree, result, task.sandbox())
        : trees.changesInSandbox(task.snapshot(), result, task.sandbox()).without(HOST_FOLDER);
  }

  private void saveShipped(String name, Path log) throws IOException {
    Attempt attempt = command.lastAttempt().orElse(null);
    try (FileChannel out = PrivateFiles.create(log)) {
      while (attempt != null) {
        byte[] bytes =
            store
                .output()
                .readShipped(attempt.key(), name, out.position(), READ_BYTES)
                .map(ObjectPart::bytes)
                .orElse(new byte[0]);
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
          out.write(rest);
        }
        if (bytes.length < READ_BYTES) {
          out.force(true);
          break;
        }
      }
    }
  }
}
