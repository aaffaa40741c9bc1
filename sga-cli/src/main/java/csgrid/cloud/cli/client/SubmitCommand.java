package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.SignalNotice;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.cli.request.RequestOptions;
import csgrid.cloud.cli.users.WebhookOption;
import csgrid.cloud.client.Request;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connection;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "submit",
    description = "Give the server a command, a sweep or a graph.",
    showEndOfOptionsDelimiterInUsageHelp = true,
    abbreviateSynopsis = true,
    sortOptions = false,
    footer = {
      "",
      "Each command runs in a copy of the project, and its changes come back to it.",
      "Prints one command's id a line. A sweep's or graph's own id goes to stderr.",
      "A file that a command deleted is kept in the folder that 'sga status ID' shows.",
      "",
      "Examples:",
      "  sga submit --project . --wait -- make",
      "  sga submit --project . --copies 20 -- sh -c './trial > out-$copy'",
      "  sga submit --project . --sweep n=1,6,9 --cores 2 -- ./fit -n {n} -o fit-{n}",
      "  sga submit --project . --sweep-csv samples.csv --wait -- ./align {sample}",
      "  sga submit --project . --input a --output b -- sort -o b a",
      "  sga submit --project . --graph pipeline.jsonl --reuse --wait",
      "  sga submit --project . --image python:3.12 --gpus 1 -- python train.py",
      "",
      "Exits with 0 if all were accepted, or 125. With --wait, it exits with the first",
      "code that is not 0: 124 at a time limit, 143 if cancelled, 125 if it was lost,",
      "is blocked, lacks an output, or some of its files could not be written."
    })
public final class SubmitCommand implements Callable<Integer> {
  @Mixin RequestOptions options = new RequestOptions();

  @Option(
      names = "--wait",
      description = "Return once the commands have ended and their files are back.")
  boolean wait;

  @Mixin WebhookOption webhook = new WebhookOption();
  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  public static CommandLine parser() {
    return new CommandLine(new SubmitCommand()).setStopAtPositional(true);
  }

  public RequestOptions options() {
    return options;
  }

  @Override
  public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
    Request request = options.request();
    if (request.submission().mode().dryRun()) {
      PlanText.sendAndPrint(request, dir.connect(), json);
      return 0;
    }
    return send(request, dir.connection(), Terminal.own());
  }

  /** Returns the exit code. It uses nothing of this process, so a server can do it for a client. */
  public int send(Request request, Connection server, Terminal terminal)
      throws IOException, InterruptedException, ServiceException {
    CommandService service = server.commands();
    webhook.check(server);
    String kind = request.commands().get(0).line() > 0 ? "Graph" : "Sweep";
    try (Receipt receipt =
        new Receipt(service, terminal, kind, request.commands().size(), json.wanted)) {
      Selection selection;
      SignalNotice notice =
          new SignalNotice(terminal, "Stopped submitting. 'sga status' shows what was accepted");
      try (notice) {
        selection = request.send(service, receipt);
      }
      webhook.register(server, selection);
      if (!wait) {
        return 0;
      }
      int exitCode = Waiting.untilEnded(service, selection, terminal);
      receipt.replaceWith(new CommandPages(service, selection));
      return exitCode;
    }
  }
}
