package csgrid.cloud.server.results;

import csgrid.cloud.files.Entry;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** Measures what a command has left, for its user's limit on stored bytes. */
public final class ResultSizes {
  private ResultSizes() {}

  /** Call it once the logs are in the output folder. The owner's own commands are not measured. */
  public static void note(ServerState state, StoredCommand command, TaskResult result, Path output)
      throws IOException {
    if (state.submissions().of(command).request().sender() != null
        && result.record().filter(record -> record.attempts().isEmpty()).isEmpty()) {
      long results =
          result.stored().stream()
              .flatMap(stored -> stored.changes().changed().stream())
              .mapToLong(Entry::size)
              .sum();
      state.attachments().saveSizes(command.number(), PathUtils.sizeOfDirectory(output), results);
    }
  }
}
