package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.graph.Upcoming;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.GraphAhead;
import csgrid.cloud.core.policy.GraphAhead.Step;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.scheduler.graph.CommandGraph;
import csgrid.cloud.core.scheduler.graph.Vertex;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Joins what is known of graphs to the commands that have been submitted. */
public final class Graphs {
  /** A command that is not submitted this long after its parents have ended is not waited for. */
  private static final long LONGEST_GAP = 60_000;

  /** For this long, room is kept for such a command if it is more urgent than those that wait. */
  private static final long ROOM_KEPT_MILLIS = 1000;

  private static final int MOST_IMMINENT = 64;

  private final Limits limits;
  private final boolean wanted;
  private final ClockAndNames clock;
  private final CommandGraph graph;
  private final Map<String, Command> commands;

  /** The commands that have just become ready, and that the server is about to submit. */
  private final List<Vertex> imminent = new ArrayList<>();

  private long changes;

  public Graphs(
      Limits limits, ClockAndNames clock, Experience experience, Map<String, Command> commands) {
    this.limits = limits;
    this.wanted = limits.policies().get().readsGraphs();
    this.clock = clock;
    this.graph = new CommandGraph(experience);
    this.commands = commands;
  }

  /** See {@link csgrid.cloud.core.Backend#expect}. */
  public void expect(List<Upcoming> upcoming) {
    if (!wanted) {
      return;
    }
    List<Upcoming> open = new ArrayList<>();
    Set<String> named = new HashSet<>();
    for (Upcoming next : upcoming) {
      for (String id : next.parents()) {
        Command parent = commands.get(id);
        if (parent != null
            && !parent.phase().isTerminal()
            && graph.find(id) == null
            && named.add(id)) {
          open.add(Upcoming.of(id, parent.needs(), Collections.emptyList()));
        }
      }
      Command own = commands.get(next.id());
      if (own == null || !own.phase().isTerminal()) {
        named.add(next.id());
        open.add(next);
      }
    }
    graph.add(open, clock.now());
    changed();
  }

  /** See {@link csgrid.cloud.core.Backend#forget}. */
  public void forget(Collection<String> ids) {
    for (String id : ids) {
      Vertex vertex = graph.find(id);
      if (vertex != null && !commands.containsKey(id)) {
        graph.remove(vertex, 0, clock.now());
      }
    }
    changed();
  }

  /** Zero while there is no graph. Otherwise it rises with whatever bears on a plan. */
  long changes() {
    return graph.front().isEmpty() ? 0 : changes;
  }

  public void changed() {
    changes++;
  }

  public void submitted(Command command) {
    Set<String> after = command.needs().after();
    if (!after.isEmpty() && command.phase().isWaiting()) {
      expect(
          Collections.singletonList(
              Upcoming.of(command.record.id(), command.needs(), new ArrayList<>(after))));
    }
    Vertex vertex = graph.find(command.record.id());
    if (vertex != null) {
      command.path = vertex.path();
      changed();
    }
  }

  public void ended(Command command) {
    Vertex vertex = graph.find(command.record.id());
    if (vertex != null && command.record.hasSucceeded()) {
      graph.remove(vertex, command.share * command.attempt().heldMillis(), clock.now()).stream()
          .limit(MOST_IMMINENT - imminent.size())
          .forEach(imminent::add);
    } else if (vertex != null) {
      graph.removeWithDescendants(vertex);
    }
  }

  /** Call it before each placing, so that the longest path goes first. */
  public void rank(WaitingLine line, Decisions decisions) {
    imminent.removeIf(
        vertex ->
            commands.containsKey(vertex.id)
                || graph.find(vertex.id) == null
                || clock.now() - vertex.readySince() >= ROOM_KEPT_MILLIS);
    if (graph.rank()) {
      for (Vertex vertex : graph.front()) {
        Command command = commands.get(vertex.id);
        if (command != null && line.reorder(command, vertex.path())) {
          decisions.show(command.view());
        }
      }
    }
  }

  /** Whether the free room is all wanted by more urgent commands that are about to be submitted. */
  public boolean shouldGiveWay(Lane lane) {
    if (imminent.isEmpty() || !lane.inGraph || lane.groups.isEmpty()) {
      return false;
    }
    Group group = lane.groups.get(0);
    int cores =
        imminent.stream()
            .filter(
                vertex ->
                    vertex.path() > lane.first().path
                        && vertex.needs.user().equals(lane.needs.user()))
            .mapToInt(vertex -> vertex.needs.cores())
            .sum();
    return cores > 0
        && !lane.first().isBrief(group.experience())
        && group.withRoom.stream().mapToInt(Machine::freeCores).sum() <= cores;
  }

  /** Empty if the pool has no part in a graph. Commands that a cap holds back are left out. */
  Optional<GraphAhead> aheadOf(Group group) {
    Map<Needs, Double> shares = new HashMap<>();
    ToDoubleFunction<Needs> shareOf =
        needs -> shares.computeIfAbsent(needs, unused -> shareIn(group, needs));
    List<Step> steps = graph.ahead(vertex -> stepFor(vertex, group, shareOf), shareOf);
    if (steps.stream().allMatch(step -> step.share == 0)) {
      return Optional.empty();
    }
    long cores =
        shares.keySet().stream()
            .map(Needs::user)
            .distinct()
            .mapToLong(limits.sharing()::maxCoresOf)
            .sum();
    double others =
        group.runningShare()
            - steps.stream().filter(Step::isRunning).mapToDouble(step -> step.share).sum();
    int most =
        Math.min(
            group.pool.max(), PoolView.machinesFor(others + (double) cores / group.pool.cores()));
    return Optional.of(new GraphAhead(steps, Math.max(0, others), most));
  }

  private @Nullable Step stepFor(Vertex vertex, Group group, ToDoubleFunction<Needs> shareOf) {
    String program = vertex.needs.program();
    double share = shareOf.applyAsDouble(vertex.needs);
    Command command = commands.get(vertex.id);
    if (command == null) {
      return clock.now() - vertex.readySince() < LONGEST_GAP ? Step.waiting(program, share) : null;
    }
    if (command.phase().isWaiting()) {
      return stepFor(command.lane, group);
    }
    if (command.phase() == CommandPhase.PUBLISHING) {
      return Step.ended(program);
    }
    if (command.record.intent() != Intent.RUN) {
      return null;
    }
    Machine machine = command.machine;
    if (group.running().contains(command)) {
      return Step.running(program, command.share, command.since);
    }
    boolean elsewhere = command.gang != null || (machine != null && !group.equals(machine.group));
    return elsewhere
        ? Step.running(program, 0, command.attempt().assignedAt())
        : Step.waiting(program, share);
  }

  private static @Nullable Step stepFor(@Nullable Lane lane, Group group) {
    if (lane == null || lane.allotted < lane.size()) {
      return null;
    }
    boolean here = group.equals(lane.groups.get(0)) && !lane.needs.spansNodes();
    return Step.waiting(lane.needs.program(), here ? group.pool.shareOf(lane.needs) : 0);
  }

  /** Zero unless this is the first pool that it would wait for. A gang claims its own machines. */
  private double shareIn(Group group, Needs needs) {
    List<Pool> pools = limits.catalogue().rank(needs);
    boolean here =
        !pools.isEmpty()
            && pools.get(0).name().equals(group.pool.name())
            && Tenancy.of(needs, limits).equals(group.tenancy)
            && !needs.spansNodes();
    return here ? group.pool.shareOf(needs) : 0;
  }
}
