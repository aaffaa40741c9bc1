package csgrid.cloud.server.sga;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** What an ended task left. */
public interface TaskResult {
  /**
   * Writes {@code sga-result.json} and the last attempt's {@code sga-stdout.log} and {@code
   * sga-stderr.log} into a folder that exists. They are on disk on return.
   */
  void saveOutput(Path folder) throws IOException;

  /** What it changed in its copy of the project. Empty if it worked in the project itself. */
  Optional<Changes> changes() throws IOException;

  /** The same changes as the store has them, if it ran on a tree. */
  Optional<Stored> stored();

  /** All that {@link #saveOutput} would write, by name, if that is small and at hand. */
  default Optional<Map<String, byte[]>> smallOutput() throws IOException {
    return Optional.empty();
  }

  /** Its back end's record, if that is one of our own. */
  default Optional<CommandRecord> record() {
    return Optional.empty();
  }

  /** Why the SGA gave it up without running it, so that another may. */
  default Optional<String> handedBack() {
    return record().filter(CommandRecord::wasHandedBack).map(command -> command.outcome().detail());
  }

  /** Whether it is known to have been terminated before any machine was given it. */
  default boolean wasCancelledUntried() {
    return record()
        .filter(command -> command.attempts().isEmpty())
        .filter(command -> command.outcome().reason() == Outcome.Reason.TERMINATED)
        .isPresent();
  }

  /** A result, and the tree that its task was given. */
  record Stored(FileStore store, String tree, ChangeSet changes) {}
}
