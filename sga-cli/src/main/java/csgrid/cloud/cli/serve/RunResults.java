package csgrid.cloud.cli.serve;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.client.CommandPages;
import csgrid.cloud.cli.client.JsonCommands;
import csgrid.cloud.cli.client.StatusText;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.TemporaryFolder;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.results.OutputFolders;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Hands over what the commands of {@code sga run} have left, before their server goes. */
final class RunResults {
  private final CommandService service;
  private final Submission submission;
  private final Display display;
  private final JsonOption json;
  private final CommandPages ended;
  private @Nullable CommandInfo first;

  RunResults(CommandService service, Submission submission, Display display, JsonOption json) {
    this.service = service;
    this.submission = submission;
    this.display = display;
    this.json = json;
    ended = new CommandPages(service, Selection.ALL.only(Selection.State.ENDED));
  }

  /** Returns the first exit code that is not 0. */
  int handOver(TemporaryFolder temporary) throws IOException, ServiceException {
    ended.forEach(this::print);
    CommandInfo command = first;
    if (command == null) {
      return Failure.EXIT_CODE;
    }
    int exitCode = ended.exitCode();
    String id = requireNonNullElse(command.sweep(), command.id());
    KeptFiles kept =
        new KeptFiles(ServerFolder.standard(System.getenv()).resolve("runs"), id, display);
    try {
      boolean unfetched = ended.tally().unfetched() > 0;
      kept.keepFromOutput(ended, Path.of(submission.project()));
      if (json.wanted) {
        printJson(command, exitCode, unfetched || kept.exists() ? kept.folder() : null);
      }
      if (unfetched) {
        kept.keepUnfetched(service);
      }
    } catch (IOException | ServiceException e) {
      temporary.keep();
      display.event(
          "Cannot keep the run's spare files in %s (%s). They stay below %s"
              .formatted(kept.folder(), Failure.describe(e), temporary.path()));
      return exitCode == 0 ? Failure.EXIT_CODE : exitCode;
    }
    return exitCode;
  }

  private void print(CommandInfo command) throws ServiceException {
    first = requireNonNullElse(first, command);
    replay(command, LogRequest.Output.STDOUT, json.wanted ? System.err : System.out);
    replay(command, LogRequest.Output.STDERR, System.err);
    String own = (command.name() + " " + StatusText.values(command)).strip();
    String label = submission.sweep() ? (own.isEmpty() ? command.id() : own) + ": " : "";
    StatusText.ending(command).forEach(line -> display.event(label + line));
  }

  private void replay(CommandInfo command, LogRequest.Output stream, PrintStream out)
      throws ServiceException {
    long offset = 0;
    byte[] piece;
    do {
      piece = service.log(new LogRequest(command.id(), 0, stream, offset)).bytes();
      out.write(piece, 0, piece.length);
      offset += piece.length;
    } while (piece.length > 0 && !out.checkError());
  }

  private void printJson(CommandInfo command, int exitCode, @Nullable Path kept)
      throws IOException, ServiceException {
    ObjectNode answer = JsonOption.document().put("exit_code", exitCode);
    answer.put("kept_in", kept == null ? null : kept.toString());
    if (submission.sweep()) {
      JsonCommands.print(answer.put("sweep", command.sweep()), ended, System.out);
      return;
    }
    answer.put("id", command.id()).put("summary", command.summary());
    answer.putPOJO("warnings", command.warnings()).putPOJO("unfetched", command.unfetched());
    Path result = Path.of(command.outputFolder(), OutputFolders.RESULT);
    answer.set("result", Files.exists(result) ? ApiJson.MAPPER.readTree(result.toFile()) : null);
    JsonOption.print(answer, System.out);
  }
}
