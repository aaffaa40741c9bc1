package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One call that cancels commands. */
final class Cancellation {
  private final ServiceParts parts;
  private final ServerState state;
  private final AffectedCommands outcomes;
  private final Map<String, List<StoredCommand>> running = new LinkedHashMap<>();

  private Cancellation(ServiceParts parts, Filter filter) {
    this.parts = parts;
    this.state = parts.state;
    this.outcomes = new AffectedCommands(filter);
  }

  /**
   * The last go first, or each freed machine would start a queued one, and children would be
   * blocked.
   */
  static Affected of(ServiceParts parts, CommandFinder finder, Selection selection)
      throws IOException, ServiceException {
    Filter filter = finder.explicitFilter(selection);
    Cancellation call = new Cancellation(parts, filter);
    finder.forEachPage(filter, CommandQuery.Order.NEWEST_FIRST, call::cancelHeld);
    parts.state.sync();
    // One that an SGA has just given back may be with the next SGA by now.
    while (!call.running.isEmpty()) {
      call.cancelHeld(call.movedOn(call.cancelRunning()));
      parts.state.sync();
    }
    return call.outcomes.toAnswer();
  }

  private void cancelHeld(List<CommandRow> page) throws IOException {
    for (List<CommandRow> slice : Slices.of(page)) {
      giveUpFailures(slice);
      for (Map.Entry<String, List<CommandRow>> ofOne :
          outcomes.pick(slice, row -> !row.state().hasEnded()).entrySet()) {
        // While the lock is held, none of them is on its way to an SGA.
        parts.submissions.holding(
            ofOne.getKey(),
            () -> {
              Iterator<CommandRow> rest = ofOne.getValue().iterator();
              while (rest.hasNext()) {
                parts.lifecycle.changeWithoutWaiting(change -> cancel(rest, change));
              }
              return true;
            });
      }
    }
  }

  private void giveUpFailures(List<CommandRow> rows) throws IOException {
    List<Long> failed =
        rows.stream()
            .filter(
                row ->
                    row.state().hasEnded() && !requireNonNull(row.command().ending()).succeeded())
            .map(row -> row.command().number())
            .toList();
    if (!failed.isEmpty()) {
      state.transact(
          () -> {
            for (long number :
                Stream.concat(failed.stream(), state.edges().blockedBelow(failed).stream())
                    .toList()) {
              state.commands().giveUp(number);
            }
          });
    }
  }

  private void cancel(Iterator<CommandRow> rest, Lifecycle.Change change) throws IOException {
    do {
      CommandRow seen = rest.next();
      boolean same = state.commands().is(seen.command(), seen.state());
      CommandRow row = same ? seen : state.commands().find(seen.command().number()).orElse(seen);
      StoredCommand command = row.command();
      if (row.state().isHeld()) {
        change.cancel(command);
        outcomes.changed(command);
      } else if (row.state() == CommandState.OPEN) {
        running.computeIfAbsent(command.sga(), name -> new ArrayList<>()).add(command);
      }
      if (!command.spec().writes().isEmpty()) {
        state.commands().giveUp(command.number());
      }
    } while (rest.hasNext() && !state.isTurnOver());
  }

  /** Returns those whose tasks had ended already. */
  private List<StoredCommand> cancelRunning() {
    List<StoredCommand> passedOver = new ArrayList<>();
    running.forEach(
        (sga, commands) -> {
          try {
            for (List<StoredCommand> slice : Slices.of(commands)) {
              Set<String> ended =
                  Set.copyOf(
                      parts
                          .sgas
                          .get(sga)
                          .cancel(slice.stream().map(StoredCommand::taskId).toList()));
              for (StoredCommand command : slice) {
                if (ended.contains(command.taskId())) {
                  outcomes.changed(command);
                } else {
                  passedOver.add(command);
                }
              }
            }
          } catch (IOException e) {
            outcomes.problems.add("Cannot cancel the commands of " + sga + ": " + e.getMessage());
          }
        });
    running.clear();
    return passedOver;
  }

  /** Those that have a new task. The others will get none. */
  private List<CommandRow> movedOn(List<StoredCommand> passedOver) throws IOException {
    List<CommandRow> moved = new ArrayList<>();
    parts.lifecycle.changeWithoutWaiting(
        change -> {
          for (StoredCommand command : passedOver) {
            CommandRow row =
                state
                    .commands()
                    .find(command.number())
                    .filter(found -> !found.state().hasEnded())
                    .orElse(null);
            if (row != null && row.command().taskId().equals(command.taskId())) {
              change.cancelIfRequeued(command);
            } else if (row != null) {
              moved.add(row);
            }
          }
        });
    return moved;
  }
}
