package csgrid.cloud.cli.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery.Order;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Search;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.text.Printable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "status",
    description = "Show the server's commands, why they wait, and its machines.",
    sortOptions = false,
    footer = {
      "",
      "Examples:",
      "  sga status",
      "  sga status CBJ6          # an id, or four letters of it from after the dot",
      "  sga status --failed",
      "  sga status --wait --json",
      "",
      "Exits with 0, or 125 if there is no server or no such command. With --wait, it",
      "exits as 'sga submit --wait' does."
    })
public final class StatusCommand implements Callable<Integer> {
  private static final int RECENT = 10;

  /** A person cannot use a longer list. */
  private static final int MOST_ROWS = 200;

  @Parameters(paramLabel = "ID", description = "Show these commands in full, or list these sweeps.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--all", description = "List every command. Otherwise a list stops at 200.")
  boolean all;

  @Option(
      names = "--failed",
      description = "List only those that failed, or are lost or unfetched.")
  boolean failed;

  @Option(
      names = "--find",
      paramLabel = "TEXT",
      description = "List only those with this text in their id, name, words or values.")
  @Nullable String text;

  @Option(names = "--wait", description = "Wait for these commands, or all open ones, to end.")
  boolean wait;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
    if (wait && failed) {
      throw new Failure("A command that has failed cannot be waited for. Give --wait or --failed");
    }
    CommandService service = dir.connect();
    Selection named = ids.isEmpty() ? Selection.ALL : Selection.of(ids);
    Search search = new Search(null, null, null, null, Map.of(), text, false);
    if (wait && ids.isEmpty()) {
      int exitCode = await(service, openAt(service.status()).matching(search));
      tellOfEarlierFailures(service, search, exitCode);
      return exitCode;
    } else if (wait) {
      return await(service, named.matching(search));
    } else if (ids.isEmpty() && !failed && text == null) {
      showOverview(service);
    } else {
      show(service, named.matching(search));
    }
    return 0;
  }

  private int await(CommandService service, Selection selection)
      throws IOException, InterruptedException, ServiceException {
    int exitCode = Waiting.untilEnded(service, selection, Terminal.own());
    if (json.wanted) {
      JsonCommands.print(JsonOption.document(), new CommandPages(service, selection), System.out);
    }
    return exitCode;
  }

  /** A quick command may have failed just before the wait began, which would look like success. */
  private static void tellOfEarlierFailures(CommandService service, Search search, int exitCode)
      throws ServiceException {
    long failures = new CommandPages(service, Selection.ALL.matching(search)).tally().failed();
    if (exitCode == 0 && failures > 0) {
      System.err.println(
          Printable.count(failures, "command")
              + " had failed before this wait. See 'sga status --failed'.");
    }
  }

  private void show(CommandService service, Selection named) throws IOException, ServiceException {
    CommandPages commands =
        new CommandPages(service, failed ? named.only(Selection.State.FAILED) : named);
    if (json.wanted) {
      JsonCommands.print(JsonOption.document(), commands, System.out);
      return;
    }
    Tally tally = commands.tally();
    if (!failed && text == null && tally.sweeps().isEmpty()) {
      boolean remote = dir.connections().isRemote();
      List<String> lines = new ArrayList<>();
      commands.forEach(
          command -> {
            lines.addAll(StatusText.details(command, remote));
            lines.add("");
          });
      Display.print(lines.subList(0, Math.max(0, lines.size() - 1)), System.out);
      return;
    }
    CommandTable table = new CommandTable(service.status().sgas().size() > 1);
    list(commands, table::add);
    Display.print(
        tally.total() == 0
            ? List.of(failed ? "No command has failed." : "No command matches.")
            : table.lines(tally.total()),
        System.out);
    if (!tally.sweeps().isEmpty()) {
      String progress = StatusText.progress(new CommandPages(service, named).tally());
      Display.print(List.of("", String.join(", ", tally.sweeps()) + ": " + progress), System.out);
    }
  }

  private void showOverview(CommandService service) throws IOException, ServiceException {
    ServerStatus status = service.status();
    if (json.wanted) {
      ObjectNode head = JsonOption.document().put("draining", status.draining());
      head.put("open", status.open()).put("ended", status.ended()).putPOJO("sgas", status.sgas());
      try (JsonCommands answer = JsonCommands.onStandardOutput(head)) {
        listCurrent(service, status, answer::add);
      }
      return;
    }
    CommandTable table = new CommandTable(status.sgas().size() > 1);
    listCurrent(service, status, table::add);
    long total = status.open() + status.ended();
    Display.print(StatusText.server(status), System.out);
    Display.print(
        total == 0 ? List.of("No commands yet. See 'sga submit --help'.") : table.lines(total),
        System.out);
  }

  /** The last few that have ended and then the open ones, or with {@code --all} every one. */
  private void listCurrent(
      CommandService service, ServerStatus status, CommandPages.Visitor visitor)
      throws IOException, ServiceException {
    CommandPages everything = new CommandPages(service, Selection.ALL);
    if (all) {
      everything.forEach(visitor);
      return;
    }
    List<String> recent =
        everything.first(Order.LAST_ENDED_FIRST, RECENT).stream().map(CommandInfo::id).toList();
    if (!recent.isEmpty()) {
      new CommandPages(service, Selection.of(recent)).forEach(Order.SUBMITTED, 0, visitor);
    }
    list(
        new CommandPages(service, openAt(status)),
        command -> {
          if (!recent.contains(command.id())) {
            visitor.visit(command);
          }
        });
  }

  private void list(CommandPages commands, CommandPages.Visitor visitor)
      throws IOException, ServiceException {
    if (all || json.wanted) {
      commands.forEach(visitor);
      return;
    }
    for (CommandInfo command : commands.first(Order.SUBMITTED, MOST_ROWS)) {
      visitor.visit(command);
    }
  }

  private static Selection openAt(ServerStatus status) {
    return new Selection(null, null, status.now());
  }
}
