package csgrid.cloud.cli.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.SignalNotice;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.LastRun;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.server.client.Connections;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.text.Printable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "drain",
    description = "Let the open commands end, release the machines and stop the server.",
    sortOptions = false,
    footer = {
      "",
      "New commands are refused meanwhile. Ctrl-C ends the wait, not the draining.",
      "",
      "Examples:",
      "  sga drain",
      "  sga cancel --all && sga drain",
      "",
      "Exits with 0, or 125 if there is no server or it did not stop with all ended."
    })
public final class DrainCommand implements Callable<Integer> {
  private static final String UNDONE =
      "The draining was undone, and the server takes commands again";

  @Option(names = "--no-wait", description = "Return at once.")
  boolean noWait;

  @Option(names = "--undo", description = "Take commands again, and keep running.")
  boolean undo;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
    CommandService service = dir.connect();
    DrainState state = service.drain(!undo);
    ObjectNode answer = JsonOption.document().put("draining", state.draining());
    String progress = "Draining, with " + Printable.count(state.open(), "open command");
    if (undo || noWait) {
      json.print(
          answer.put("open", state.open()).put("stopped", false),
          List.of(undo ? "The server takes commands" : progress));
      return 0;
    }
    System.err.println(progress);
    SignalNotice notice =
        new SignalNotice(Terminal.own(), "Stopped waiting. The server still drains: see --undo");
    try (notice) {
      if (dir.connections().isRemote()) {
        awaitEnds(service, state.open());
        json.print(
            answer.put("open", 0).put("stopped", false),
            List.of("Drained. The server is stopping"));
        return 0;
      }
      awaitStop(service, dir.folder());
    }
    json.print(
        answer.put("open", 0).put("stopped", true), List.of("Drained. The server has stopped"));
    return 0;
  }

  /** From afar a server that has stopped looks like a cut, so only its commands are waited for. */
  private static void awaitEnds(CommandService service, long open)
      throws InterruptedException, Failure, ServiceException {
    for (long left = open; left > 0; ) {
      Connections.pause();
      ServerStatus status = service.status();
      if (!status.draining()) {
        throw new Failure(UNDONE);
      }
      left = status.open();
    }
  }

  private static void awaitStop(CommandService service, ServerFolder folder)
      throws IOException, InterruptedException, Failure {
    while (folder.hasServer()) {
      if (isUndone(service, folder)) {
        throw new Failure(UNDONE);
      }
      Connections.pause();
    }
    if (!LastRun.read(folder).map(LastRun::settled).orElse(false)) {
      throw new Failure(
          "The server ended before it was drained, so commands or machines may be left."
              + " Start it again with 'sga serve', and drain it");
    }
  }

  private static boolean isUndone(CommandService service, ServerFolder folder) throws IOException {
    try {
      return folder.address().isPresent() && !service.status().draining();
    } catch (ServiceException stopping) {
      return false;
    }
  }
}
