package csgrid.cloud.server.results;

import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.server.state.Attachments;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An ended task's result, read and ready to be recorded.
 *
 * @param command with its ending, or as its next run if its SGA has handed it back
 * @param changes those of a command that is in no graph
 * @param layer that of a command that is in one
 * @param recipes by which later commands may reuse it
 * @param fresh its small logs, which may not be on the disk yet
 * @param receipt what its stager said
 */
record ReadResult(
    StoredCommand command,
    @Nullable Changes changes,
    @Nullable Layer layer,
    List<String> recipes,
    Attachments.@Nullable FreshOutput fresh,
    @Nullable String receipt) {
  static ReadResult of(StoredCommand command) {
    return new ReadResult(command, null, null, List.of(), null, null);
  }

  /** Stores what goes with the command's record, in the same transaction. */
  void saveAttachments(ServerState state) throws IOException {
    long number = command.number();
    for (String recipe : recipes) {
      state.commands().addRecipe(number, recipe);
    }
    if (fresh != null) {
      state.attachments().saveFreshOutput(number, state.mark(), fresh);
    }
    if (receipt != null) {
      state.attachments().saveReceipt(number, receipt);
    }
  }
}
