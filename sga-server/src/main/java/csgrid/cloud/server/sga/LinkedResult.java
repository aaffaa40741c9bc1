package csgrid.cloud.server.sga;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.core.result.StoredChanges;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result of a task that one of our own back ends ran on a tree. */
final class LinkedResult implements TaskResult {
  /** Logs up to this size may lie in the server's database for a while. */
  private static final int SMALL_BYTES = 16 << 10;

  private final FileStore store;
  private final CommandRecord command;
  private final StoredChanges stored;
  private @Nullable CommandResult loaded;

  LinkedResult(FileStore store, CommandRecord command) throws IOException {
    this.store = store;
    this.command = command;
    this.stored = StoredChanges.load(store, command);
  }

  @Override
  public void saveOutput(Path folder) throws IOException {
    result().saveLogs(folder);
  }

  @Override
  public Optional<Changes> changes() throws IOException {
    Stored own = stored().orElse(null);
    if (own == null) {
      return Optional.of(result().changes());
    }
    // Its pin is about to go, and a later fetch needs it for as long as the result.
    store.trees().keep(own.tree());
    return Optional.of(store.trees().changes(own.tree(), own.changes(), TreeStore.PROJECT));
  }

  @Override
  public Optional<Stored> stored() {
    return Optional.ofNullable(command.task().project())
        .map(ProjectFiles::tree)
        .map(tree -> new Stored(store, tree, stored.changes()));
  }

  @Override
  public Optional<Map<String, byte[]>> smallOutput() throws IOException {
    TreePath folder = command.task().outputFolder();
    List<Entry> logs =
        stored.changes().changed().stream()
            .filter(entry -> entry.path().startsWith(folder) && !entry.path().equals(folder))
            .toList();
    Map<String, byte[]> files = new HashMap<>();
    for (LogRequest.Output stream : LogRequest.Output.values()) {
      files.put(LogFiles.name(stream), new byte[0]);
    }
    boolean onlyTheTwo =
        logs.size() == files.size()
            && logs.stream()
                .allMatch(
                    log ->
                        log.kind() == Entry.Kind.FILE
                            && log.size() <= SMALL_BYTES
                            && files.containsKey(log.path().below(folder)));
    if (!command.attempts().isEmpty() && !(command.publishesFiles() && onlyTheTwo)) {
      return Optional.empty();
    }
    for (Entry log : logs) {
      if (log.size() > 0) {
        try (InputStream in = store.trees().open(stored.changes(), log.path())) {
          files.put(log.path().name(), in.readAllBytes());
        }
      }
    }
    files.put(ResultFile.NAME, stored.resultJson());
    return Optional.of(files);
  }

  @Override
  public Optional<CommandRecord> record() {
    return Optional.of(command);
  }

  private CommandResult result() throws IOException {
    if (loaded == null) {
      loaded = CommandResult.load(store, command);
    }
    return loaded;
  }
}
