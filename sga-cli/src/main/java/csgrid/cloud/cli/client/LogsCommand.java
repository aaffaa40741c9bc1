package csgrid.cloud.cli.client;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.SignalNotice;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.files.LogRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "logs",
    description = "Print a command's output, also while it runs.",
    sortOptions = false,
    footer = {
      "",
      "Its stdout goes to stdout and its stderr to stderr. Ctrl-C leaves it running.",
      "",
      "Examples:",
      "  sga logs --follow \"$(sga submit --project . -- make)\"",
      "  sga logs CBJ6 > out.txt 2> errors.txt",
      "",
      "Exits with 0 whatever the command's own code, or 125 if there is no server or",
      "no such command."
    })
public final class LogsCommand implements Callable<Integer> {
  /** As if SIGPIPE had ended the process, which is how {@code | head} ends other programs. */
  private static final int READER_GONE = 141;

  @Parameters(paramLabel = "ID", description = "The command.")
  String id = "";

  @Option(
      names = {"-f", "--follow"},
      description = "Keep printing until the command has ended and its files are back.")
  boolean follow;

  @Option(
      names = "--attempt",
      paramLabel = "N",
      description = "Which attempt, counted from 1. The default is the latest.")
  @Nullable Integer attempt;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
    if (attempt != null && attempt < 1) {
      throw new Failure("--attempt must be 1 or more. Leave it out for the latest");
    }
    CommandService server = dir.connect();
    int chosen = requireNonNullElse(attempt, 0);
    LogReader out = new LogReader(id, chosen, LogRequest.Output.STDOUT, System.out, json.wanted);
    LogReader err =
        new LogReader(
            id,
            chosen,
            LogRequest.Output.STDERR,
            json.wanted ? System.out : System.err,
            json.wanted);
    SignalNotice notice =
        new SignalNotice(Terminal.own(), "Stopped reading. The command is not affected");
    try (notice) {
      while (!System.out.checkError()) {
        boolean moreOut = out.printNext(server);
        boolean moreErr = err.printNext(server);
        if (!moreOut && !moreErr) {
          if (!follow || (out.isComplete() && err.isComplete())) {
            return 0;
          }
          FolderOption.pause();
        }
      }
    }
    return READER_GONE;
  }
}
