package csgrid.cloud.server.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.results.OutputFolders;
import csgrid.cloud.server.sga.LogFiles;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.StoredResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A task's result in the server's own store, in the format that every back end leaves. */
final class StoredTaskResult implements TaskResult {
  private final FileStore store;
  private final Outcome outcome;
  private final ChangeSet changes;

  /** The tree is what the changes are against. A task that worked in place has none. */
  private record Outcome(@Nullable String tree, ObjectNode result) {}

  private StoredTaskResult(FileStore store, Outcome outcome, ChangeSet changes) {
    this.store = store;
    this.outcome = outcome;
    this.changes = changes;
  }

  static String keyOf(String taskId) {
    return UUID.nameUUIDFromBytes(taskId.getBytes(UTF_8)).toString();
  }

  static void save(
      FileStore store, String taskId, @Nullable String tree, ObjectNode result, ChangeSet changes)
      throws IOException {
    changes.refused().forEach(file -> ResultFiles.refuse(result, file.path(), file.reason()));
    byte[] outcome = ApiJson.MAPPER.writeValueAsBytes(new Outcome(tree, result));
    store.saveResult(keyOf(taskId), outcome, changes);
  }

  static Optional<TaskResult> load(FileStore store, String taskId) throws IOException {
    StoredResult stored = store.loadResult(keyOf(taskId)).orElse(null);
    if (stored == null) {
      return Optional.empty();
    }
    Outcome outcome = ApiJson.MAPPER.readValue(stored.outcomeJson(), Outcome.class);
    return Optional.of(new StoredTaskResult(store, outcome, stored.changes()));
  }

  @Override
  public void saveOutput(Path folder) throws IOException {
    ApplyReport report = store.trees().changes(null, changes, TreeStore.LOGS).writeInto(folder);
    if (!report.failures().isEmpty()) {
      throw new IOException("Cannot keep the logs in " + folder + ": " + report.failures());
    }
    for (LogRequest.Output stream : LogRequest.Output.values()) {
      Path log = folder.resolve(LogFiles.name(stream));
      if (!Files.isRegularFile(log, LinkOption.NOFOLLOW_LINKS)) {
        DurableFiles.write(log, new byte[0]);
      }
    }
    DurableFiles.write(
        folder.resolve(OutputFolders.RESULT),
        (outcome.result().toPrettyString() + "\n").getBytes(UTF_8));
  }

  @Override
  public Optional<Stored> stored() {
    return Optional.ofNullable(outcome.tree()).map(tree -> new Stored(store, tree, changes));
  }

  @Override
  public Optional<Changes> changes() throws IOException {
    String tree = outcome.tree();
    return tree == null
        ? Optional.empty()
        : Optional.of(store.trees().changes(tree, changes, TreeStore.PROJECT));
  }
}
