package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import csgrid.cloud.server.graph.Layers;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.sga.LogFiles;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.sga.Stager;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.server.state.Attachments;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads an ended task's result from its SGA, and saves its logs. It is safe to repeat. */
public final class ResultReader {
  private static final int MOST_NAMED = 10;

  private final ServerState state;
  private final SgaRegistry sgas;
  private final OutputFolders outputs;
  private final Reuse reuse;
  private final @Nullable Stager stager;

  public ResultReader(
      ServerState state,
      SgaRegistry sgas,
      OutputFolders outputs,
      Reuse reuse,
      @Nullable Stager stager) {
    this.state = state;
    this.sgas = sgas;
    this.outputs = outputs;
    this.reuse = reuse;
    this.stager = stager;
  }

  ReadResult read(StoredSubmission submission, StoredCommand command) throws IOException {
    Sga sga = sgas.get(command.sga());
    TaskResult result = sga.result(command.taskId());
    if (result.handedBack().isPresent()) {
      return ReadResult.of(handedBack(command, result.handedBack().get(), sga));
    } else if (command.spec().document() == null && result.wasCancelledUntried()) {
      // Like one that the server still held, it gets no folder. A cancelled sweep leaves many.
      return ReadResult.of(
          command.endedWith(
              Ending.without(
                  Ending.Reason.CANCELLED, "Terminated on request before it had a machine")));
    }
    Attachments.FreshOutput fresh =
        result
            .smallOutput()
            .map(files -> new Attachments.FreshOutput(command.id(), files))
            .orElse(null);
    Ending ending = saveLogs(command, result, fresh, sga);
    ResultSizes.note(state, command, result, outputs.of(command.id()));
    if (command.spec().document() != null) {
      Stager.Receipt receipt = deliver(submission, command, result, sga);
      Ending last = receipt.failure() == null ? ending : ending.failedBy(receipt.failure());
      return new ReadResult(command.endedWith(last), null, null, List.of(), fresh, receipt.json());
    }
    Layers.Made made = command.view().isPresent() ? Layers.make(command, result) : null;
    if (made != null && ending.succeeded() && !made.missing().isEmpty()) {
      List<String> named = made.missing().subList(0, Math.min(MOST_NAMED, made.missing().size()));
      ending = ending.failedBy("It did not leave its declared output " + String.join(", ", named));
    }
    Layer layer = made == null ? null : made.layer();
    TaskResult.Stored stored = result.stored().orElse(null);
    List<String> recipes =
        stored == null || !ending.succeeded()
            ? List.of()
            : reuse.recipes(
                submission, command, new PlacedTree(stored.tree(), command.sga()), layer, sga);
    Changes changes = layer == null ? result.changes().orElse(null) : null;
    return new ReadResult(command.endedWith(ending), changes, layer, recipes, fresh, null);
  }

  /** The result of a command that matches an earlier success. */
  ReadResult reused(StoredSubmission submission, StoredCommand command, Reuse.Match match)
      throws IOException {
    PlacedTree view = command.view().orElseThrow();
    outputs.copyLogs(match.command().id(), command.id());
    Ending ending =
        Ending.without(Ending.Reason.REUSED, "Reused the outputs of " + match.command().id());
    List<String> recipes =
        reuse.recipes(submission, command, view, match.layer(), sgas.get(view.sga()));
    return new ReadResult(command.endedWith(ending), null, match.layer(), recipes, null, null);
  }

  /** The ending of a command whose result could not be read at all. */
  static Ending unread(Exception cause) {
    return Ending.without(Ending.Reason.UNREAD, "It has ended")
        .withUnfetched(List.of(new PathProblem(PathProblems.WHOLE, FileFaults.describe(cause))));
  }

  private Ending saveLogs(
      StoredCommand command, TaskResult result, Attachments.@Nullable FreshOutput fresh, Sga sga)
      throws IOException {
    byte[] json;
    if (fresh != null) {
      outputs.writeFresh(fresh);
      json = requireNonNull(fresh.files().get(OutputFolders.RESULT));
    } else {
      Path folder = outputs.prepare(command.id());
      result.saveOutput(folder);
      json = Files.readAllBytes(folder.resolve(OutputFolders.RESULT));
    }
    Ending ending = ResultSummary.read(json, command.sga(), sga.history(command.taskId()));
    for (int attempt = 1; attempt < ending.attempts(); attempt++) {
      Path earlier = outputs.ofAttempt(command.id(), command.run().earlierAttempts() + attempt);
      LogFiles.copy(sga, command.taskId(), attempt, earlier);
    }
    return ending;
  }

  private Stager.Receipt deliver(
      StoredSubmission submission, StoredCommand command, TaskResult result, Sga sga)
      throws IOException {
    if (stager == null) {
      throw new StoreException(
          "This server cannot deliver the outputs of a command that has no project");
    }
    CommandRecord record = result.record().orElseThrow();
    String document = state.attachments().document(command.number()).orElse("");
    try {
      return stager.deliver(
          submission.request().user(), document, record.task(), record, sga.store().orElseThrow());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Its next task goes to the SGAs that have not turned it down. */
  private static StoredCommand handedBack(StoredCommand command, String reason, Sga sga)
      throws IOException {
    List<AttemptInfo> history = sga.history(command.taskId());
    Ending none =
        new Ending(
            Ending.Reason.LOST,
            "",
            history.size(),
            Ending.NO_RESULT,
            reason,
            List.of(),
            List.of(),
            history);
    Map<String, String> refusals = new LinkedHashMap<>(command.refusedBy());
    refusals.put(command.sga(), reason);
    return command
        .endedWith(none)
        .nextRun(command.run().generation(), command.run().mustRun())
        .offeredTo("", refusals);
  }
}
