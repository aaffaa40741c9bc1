package csgrid.cloud.cli.serve;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.cli.client.StatusText;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandQuery.Order;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.text.Printable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Waits for the commands of {@code sga run}, and shows how they and their machines are doing. */
final class RunProgress {
  /** A command takes as long as it takes. Ctrl-C ends the wait. */
  static final Duration NO_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

  private static final Duration TERMINATION_LIMIT = Duration.ofSeconds(60);
  private static final int REFRESH_MILLIS = 100;

  private final CommandService service;
  private final Display display;
  private Set<String> machines = Set.of();
  private String state = "";
  private String problem = "";

  RunProgress(CommandService service, Display display) {
    this.service = service;
    this.display = display;
  }

  /** Returns whether they all ended in time. */
  boolean await(Duration limit) throws InterruptedException, ServiceException {
    long start = System.nanoTime();
    try {
      Tally tally = service.tally(new TallyRequest(Selection.ALL, 0, 0));
      while (tally.open() > 0 && System.nanoTime() - start < limit.toNanos()) {
        show(tally);
        // The end of the last command cuts the pause short.
        if (tally.open() > 1) {
          Thread.sleep(REFRESH_MILLIS);
        }
        int wait = tally.open() > 1 ? 0 : REFRESH_MILLIS;
        tally = service.tally(new TallyRequest(Selection.ALL, tally.ended(), wait));
      }
      return tally.open() == 0;
    } finally {
      display.status(List.of());
    }
  }

  /** Ends the open commands, and waits for what they have made so far. */
  void terminate() throws InterruptedException, ServiceException {
    Affected open = service.cancel(Selection.ALL.only(Selection.State.OPEN));
    if (!open.commands().isEmpty()) {
      display.event("Terminating " + Printable.count(open.commands().size(), "command"));
    }
    open.problems().forEach(text -> display.event("Warning: " + text));
    if (!await(TERMINATION_LIMIT)) {
      display.event("Warning: a command has not ended. Its machine stays until the SGA next runs");
    }
  }

  private void show(Tally tally) throws ServiceException {
    service.status().sgas().forEach(this::showMachines);
    String now = tally.total() > 1 ? StatusText.progress(tally) : describeOnlyCommand();
    if (!now.equals(state)) {
      display.detail(now);
    }
    state = now;
    display.status(List.of(String.format(Locale.ROOT, "%5.1fs  %s", display.seconds(), now)));
  }

  private String describeOnlyCommand() throws ServiceException {
    CommandInfo command =
        service.commands(new CommandQuery(Selection.ALL, Order.SUBMITTED, 0, 1)).commands().get(0);
    String detail = command.done() ? "" : StatusText.detail(command);
    String joint = command.node().isEmpty() ? ": " : " ";
    return "Command " + command.phase() + (detail.isEmpty() ? "" : joint + detail);
  }

  private void showMachines(SgaInfo sga) {
    Set<String> now =
        sga.machines().stream()
            .map(MachineInfo::name)
            .collect(Collectors.toCollection(TreeSet::new));
    now.stream()
        .filter(name -> !machines.contains(name))
        .forEach(name -> display.event("Machine " + name + " started"));
    machines.stream()
        .filter(name -> !now.contains(name))
        .forEach(name -> display.event("Machine " + name + " released"));
    machines = now;
    // An SGA with no status page cannot list its machines, which is no trouble here.
    String latest = sga.spentToday() == null ? "" : requireNonNullElse(sga.problem(), "");
    if (!latest.isEmpty() && !latest.equals(problem)) {
      display.event("Warning: a machine failed to start, and another will be tried. " + latest);
    }
    problem = latest;
  }
}
