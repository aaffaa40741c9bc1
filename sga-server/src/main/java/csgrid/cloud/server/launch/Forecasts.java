package csgrid.cloud.server.launch;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.graph.Estimate;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.Plan;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.graph.Views;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.PlannedTask;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.EdgeTable;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells SGAs what a graph will ask of them, and works out what a graph would take. */
public final class Forecasts {
  private static final Set<CommandState> HELD = Set.of(CommandState.WAITING, CommandState.READY);

  private final ServerState state;
  private final Supplies supplies;
  private final Dispatcher dispatcher;
  private final Views views;
  private final Reuse reuse;
  private final Lifecycle lifecycle;

  /** For each submission, the number of the last command that its SGA has heard of. */
  private final Map<String, Long> told = new ConcurrentHashMap<>();

  private record Destination(Sga sga, Demands demands) {}

  public Forecasts(
      ServerState state,
      Supplies supplies,
      Dispatcher dispatcher,
      Views views,
      Reuse reuse,
      Lifecycle lifecycle) {
    this.state = state;
    this.supplies = supplies;
    this.dispatcher = dispatcher;
    this.views = views;
    this.reuse = reuse;
    this.lifecycle = lifecycle;
  }

  /** The next call tells of all the submission's commands again. */
  public void forget(String submission) {
    told.remove(submission);
  }

  /** Tells of the commands that are new since the last call, if any of them has to wait. */
  void tell(StoredSubmission submission) throws IOException {
    Filter held = Filter.ofSweep(submission.id()).in(HELD);
    if (state.commands().count(held).getOrDefault(CommandState.WAITING, 0L) == 0) {
      return;
    }
    Map<Object, Optional<Destination>> destinations = new HashMap<>();
    while (true) {
      long after = told.computeIfAbsent(submission.id(), id -> 0L);
      List<CommandRow> page =
          state
              .commands()
              .page(held, CommandQuery.Order.SUBMITTED, after, ApiLimits.COMMANDS_PER_CALL);
      if (page.isEmpty()) {
        return;
      }
      Map<Sga, List<PlannedTask>> tasks = new LinkedHashMap<>();
      for (CommandRow row : page) {
        plan(submission, row.command(), destinations, tasks);
      }
      tasks.forEach(Sga::expect);
      told.replace(submission.id(), after, page.get(page.size() - 1).command().number());
    }
  }

  /** Goes through a graph's drafts as its run would, and starts nothing. */
  public Plan dryRun(StoredSubmission submission) throws IOException {
    Filter drafts = Filter.ofSweep(submission.id()).in(Set.of(CommandState.DRAFT));
    Map<Object, Optional<Destination>> destinations = new HashMap<>();
    Map<Sga, List<PlannedTask>> tasks = new LinkedHashMap<>();
    List<Integer> reused = new ArrayList<>();
    int place = 0;
    for (long after = 0; ; ) {
      List<CommandRow> page =
          state
              .commands()
              .page(drafts, CommandQuery.Order.SUBMITTED, after, ApiLimits.COMMANDS_PER_CALL);
      if (page.isEmpty()) {
        return estimate(reused, tasks);
      }
      Map<Object, String> shared = new HashMap<>();
      for (CommandRow row : page) {
        if (submission.request().mode().reuse() && wouldReuse(submission, row.command(), shared)) {
          reused.add(place);
        } else {
          plan(submission, row.command(), destinations, tasks);
        }
        place++;
        after = row.command().number();
      }
    }
  }

  private boolean wouldReuse(
      StoredSubmission submission, StoredCommand command, Map<Object, String> shared)
      throws IOException {
    Sga sga = dispatcher.likeliest(submission, command);
    PlacedTree view =
        views
            .compose(submission, command, sga, shared)
            .map(found -> found.launch().view())
            .orElse(null);
    Reuse.Match match =
        view == null ? null : reuse.find(submission, command, view, sga).orElse(null);
    if (match != null) {
      StoredCommand given = command.endedWith(Ending.without(Ending.Reason.REUSED, ""));
      lifecycle.changeWithoutWaiting(change -> change.keep(given, match.layer()));
    }
    return match != null;
  }

  private void plan(
      StoredSubmission submission,
      StoredCommand command,
      Map<Object, Optional<Destination>> destinations,
      Map<Sga, List<PlannedTask>> tasks)
      throws IOException {
    Object kind = Supplies.kindOf(command);
    if (!destinations.containsKey(kind)) {
      destinations.put(kind, destination(submission, command));
    }
    List<String> parents =
        state.edges().parentsOf(command.number()).stream()
            .filter(edge -> !edge.met())
            .map(EdgeTable.Edge::parentTask)
            .toList();
    requireNonNull(destinations.get(kind))
        .ifPresent(
            to ->
                tasks
                    .computeIfAbsent(to.sga(), sga -> new ArrayList<>())
                    .add(new PlannedTask(command.taskId(), to.demands(), parents)));
  }

  private Optional<Destination> destination(StoredSubmission submission, StoredCommand command)
      throws IOException {
    try {
      return Optional.of(
          new Destination(
              dispatcher.likeliest(submission, command), supplies.demands(submission, command)));
    } catch (CannotStartException whenItsTurnComes) {
      return Optional.empty();
    }
  }

  /** SGAs work side by side, so the longest sets the time. */
  private static Plan estimate(List<Integer> reused, Map<Sga, List<PlannedTask>> tasks)
      throws IOException {
    List<Estimate> estimates = new ArrayList<>();
    for (Map.Entry<Sga, List<PlannedTask>> share : tasks.entrySet()) {
      Optional<Estimate> estimate = share.getKey().estimate(share.getValue());
      if (estimate.isEmpty()) {
        return new Plan(reused, null, null, 0, 0);
      }
      estimates.add(estimate.get());
    }
    return new Plan(
        reused,
        estimates.stream().mapToLong(Estimate::millis).max().orElse(0) / 1000.0,
        estimates.stream().mapToDouble(Estimate::cost).sum(),
        estimates.stream().mapToInt(Estimate::machines).sum(),
        estimates.stream().mapToInt(Estimate::guessed).sum());
  }
}
