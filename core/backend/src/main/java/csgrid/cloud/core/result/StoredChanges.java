package csgrid.cloud.core.result;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.Clash;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.Merger;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** The changes that an ended command's nodes stored, as one set. */
public final class StoredChanges {
  private final CommandRecord command;
  private final ChangeSet changes;
  private final List<Clash> clashes;

  private StoredChanges(CommandRecord command, ChangeSet changes, List<Clash> clashes) {
    this.command = command;
    this.changes = changes;
    this.clashes = clashes;
  }

  /** They are empty for a command that ended with no files. */
  public static StoredChanges load(FileStore store, CommandRecord command) throws IOException {
    Attempt whole = command.publishesFiles() ? command.lastAttempt().orElse(null) : null;
    if (whole == null || whole.members().isEmpty()) {
      return new StoredChanges(
          command,
          whole == null ? ChangeSet.empty() : changesOf(store, whole),
          Collections.emptyList());
    }
    Task task = command.task();
    // A project's logs lie beside it, and not in it.
    Merger merger =
        new Merger(task.project() == null ? task.sandbox() : TreePath.ROOT, task.outputFolder());
    for (Attempt part : whole.contributors()) {
      Outcome outcome = part.outcome();
      // A member that is lost while its gang is being terminated has nothing to give.
      if (part.key().equals(whole.key()) || (outcome != null && outcome.reason().hasFiles())) {
        merger.add(GangResult.rankOf(part, whole), part.node(), changesOf(store, part));
      }
    }
    return new StoredChanges(command, merger.merge(), merger.clashes());
  }

  public ChangeSet changes() {
    return changes;
  }

  /** The bytes of {@code sga-result.json}. */
  public byte[] resultJson() throws IOException {
    return ResultFile.render(command, changes.refused(), clashes);
  }

  private static ChangeSet changesOf(FileStore store, Attempt attempt) throws IOException {
    return store
        .loadResult(attempt.key())
        .orElseThrow(
            () ->
                new StoreException(
                    "The store holds no result for attempt "
                        + attempt.key()
                        + ". Either it is older than sga_storage_retention, or the server and the"
                        + " machines use different storage accounts"))
        .changes();
  }
}
