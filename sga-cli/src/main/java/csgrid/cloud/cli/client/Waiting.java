package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.SignalNotice;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery.Order;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What {@code --wait} does: it tells of each command as it ends, under a bar if there are many. */
final class Waiting {
  /** Commands that end in quick succession are gathered, so that a large sweep costs few calls. */
  private static final long LONGEST_PAUSE_MILLIS = 300;

  /** The pause shrinks towards the end, so that the last command is seen at once. */
  private static final long MILLIS_PER_OPEN_COMMAND = 1;

  /** A quick command ends within the first call. A long sweep shows its bar after it. */
  private static final int FIRST_WAIT_MILLIS = 500;

  /** Warnings often name a path, so there may be as many as there are commands. */
  private static final int WARNINGS_REMEMBERED = 1_000;

  private final Display display;
  private final Set<String> warnings = new HashSet<>();
  private boolean advised;

  private Waiting(Display display) {
    this.display = display;
  }

  /** Returns once all have ended, with the first exit code that is not 0. */
  static int untilEnded(CommandService service, Selection selection, Terminal terminal)
      throws IOException, InterruptedException, ServiceException {
    Waiting waiting = new Waiting(terminal.progress());
    Display display = waiting.display;
    CommandPages commands = new CommandPages(service, selection);
    Tally tally;
    boolean many;
    SignalNotice notice =
        new SignalNotice(terminal, "Stopped waiting. The commands carry on: see 'sga status'");
    try (notice) {
      tally = service.tally(new TallyRequest(selection, 0, FIRST_WAIT_MILLIS));
      many = tally.total() > 1;
      long cursor = 0;
      while (true) {
        if (tally.ended() > 0) {
          cursor = commands.forEach(Order.ENDED, cursor, command -> waiting.tell(command, many));
        }
        if (tally.open() == 0) {
          break;
        } else if (many) {
          display.status(List.of(StatusText.progress(tally)));
          Thread.sleep(Math.min(tally.open() * MILLIS_PER_OPEN_COMMAND, LONGEST_PAUSE_MILLIS));
        }
        terminal.requireClient();
        tally =
            service.tally(
                new TallyRequest(selection, tally.ended(), ApiLimits.LONGEST_WAIT_MILLIS));
      }
    } finally {
      display.status(List.of());
    }
    if (many) {
      display.line(StatusText.progress(tally));
    }
    if (tally.unfetched() > 0) {
      display.line(StatusText.FETCH_ADVICE);
    }
    if (tally.blocked() > 0) {
      display.line(StatusText.RETRY_ADVICE);
    }
    return tally.succeeded() == tally.total() ? 0 : commands.exitCode();
  }

  /** Under a bar, a plain success needs no line. Each warning is given once. */
  private void tell(CommandInfo command, boolean many) {
    List<String> lines = new ArrayList<>(StatusText.ending(command));
    lines.removeIf(line -> line.startsWith(StatusText.WARNING) && isRepeated(line));
    boolean succeeded = Objects.equals(command.exitCode(), 0);
    if (!many || !display.isLive() || lines.size() > 1 || !succeeded) {
      lines.forEach(line -> display.line(StatusText.title(command) + ": " + line));
    }
    if (!advised
        && !succeeded
        && command.attempts() > 0
        && !command.cancelled()
        && command.unfetched().isEmpty()) {
      advised = true;
      display.line("'sga logs " + command.id() + "' shows what it printed.");
    }
  }

  private boolean isRepeated(String warning) {
    return warnings.size() < WARNINGS_REMEMBERED
        ? !warnings.add(warning)
        : warnings.contains(warning);
  }
}
