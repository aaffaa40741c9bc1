package csgrid.cloud.cli.client;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.client.Request;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandQuery.Order;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.text.Printable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code sga submit} prints of the commands that were accepted: their ids at once, or JSON at
 * the end. That is printed after a failure too, since those commands will run.
 */
final class Receipt implements Request.Listener, Closeable {
  private final CommandService service;
  private final Terminal terminal;
  private final String kind;
  private final int total;
  private final boolean asJson;
  private @Nullable String sweep;
  private @Nullable Draft draft;

  /** The JSON so far. It waits in a file, since a sweep's may not fit in memory. */
  private record Draft(FileChannel file, JsonCommands commands) {}

  Receipt(CommandService service, Terminal terminal, String kind, int total, boolean asJson) {
    this.terminal = terminal;
    this.kind = kind;
    this.service = service;
    this.total = total;
    this.asJson = asJson;
  }

  @Override
  public void accepted(Accepted batch) throws IOException, ServiceException {
    batch.warnings().forEach(text -> Display.warn(text, terminal.err()));
    if (sweep == null && batch.sweep() != null) {
      sweep = batch.sweep();
      Display.print(
          List.of(kind + " " + sweep + " of " + Printable.count(total, "command")), terminal.err());
    }
    if (!asJson) {
      Display.print(batch.ids(), terminal.out());
      return;
    }
    terminal.requireClient();
    if (draft == null) {
      FileChannel file =
          FileChannel.open(Files.createTempFile("sga-", ".json"), READ, WRITE, DELETE_ON_CLOSE);
      draft = new Draft(file, new JsonCommands(head(), Channels.newOutputStream(file)));
    }
    // A graph comes whole, with more ids than one call may name.
    boolean whole = sweep != null && batch.ids().size() == total;
    new CommandPages(service, Selection.of(whole ? List.of(sweep) : batch.ids()))
        .forEach(Order.SUBMITTED, 0, draft.commands::add);
  }

  /** Prints the commands as they are now, in place of the JSON of their acceptance. */
  void replaceWith(CommandPages commands) throws IOException, ServiceException {
    if (draft != null) {
      draft.file.close();
      draft = null;
      JsonCommands.print(head(), commands, terminal.out());
    }
  }

  @Override
  public void close() throws IOException {
    if (draft != null) {
      try (FileChannel file = draft.file) {
        draft.commands.close();
        Channels.newInputStream(file.position(0)).transferTo(terminal.out());
      }
    }
  }

  private ObjectNode head() {
    return JsonOption.document().put("sweep", sweep);
  }
}
