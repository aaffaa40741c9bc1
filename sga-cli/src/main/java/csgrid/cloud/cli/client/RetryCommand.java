package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "retry",
    description = "Run commands again that ended without success.",
    sortOptions = false,
    footer = {
      "",
      "Each keeps its id, and gets the project as it is now. Of a sweep, only the",
      "commands that did not succeed run again. The commands that one has blocked",
      "follow it. Attempts go on counting, and the earlier ones' logs stay.",
      "",
      "Examples:",
      "  sga retry CBJ6",
      "  sga retry --failed --wait",
      "",
      "Exits with 0, or 125 if an id is unknown or a command could not be retried.",
      "With --wait, it otherwise exits as 'sga submit --wait' does."
    })
public final class RetryCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "The commands or sweeps.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--failed",
      description = "Those that 'sga status --failed' lists: all of them, or those among the ids.")
  boolean failed;

  @Option(
      names = "--wait",
      description = "Return once they, and those that follow them, have ended.")
  boolean wait;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
    if (!failed && ids.isEmpty()) {
      throw new Failure("Give the ids of the commands to retry, or --failed");
    }
    Selection named = ids.isEmpty() ? Selection.ALL : Selection.of(ids);
    CommandService service = dir.connect();
    Affected retried = service.retry(failed ? named.only(Selection.State.FAILED) : named);
    int exitCode =
        new AffectedText("retried", "was not retried", "There is no command to retry")
            .print(retried, json);
    List<String> again =
        retried.commands().stream()
            .filter(Affected.Entry::changed)
            .map(Affected.Entry::id)
            .toList();
    for (int first = 0; wait && first < again.size(); first += ApiLimits.IDS_PER_CALL) {
      int end = Math.min(again.size(), first + ApiLimits.IDS_PER_CALL);
      int outcome =
          Waiting.untilEnded(service, Selection.of(again.subList(first, end)), Terminal.own());
      exitCode = exitCode == 0 ? outcome : exitCode;
    }
    return exitCode;
  }
}
