package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.accounting.Account;
import csgrid.cloud.core.scheduler.attempts.Gangs;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.fleet.MoneyLeft;
import csgrid.cloud.core.scheduler.fleet.Scaler;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Gang;
import csgrid.cloud.core.scheduler.state.GangClaim;
import csgrid.cloud.core.scheduler.state.Graphs;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives waiting commands, in turn, the machines that suit them best. */
public final class Placer {
  private final ClockAndNames clock;
  private final WaitingLine line;
  private final Fleet fleet;
  private final Scaler scaler;
  private final Preemption preemption;

  private final Reservations reservations;
  private final GangPlacer gangPlacer;
  private final BiConsumer<Command, List<Machine>> assign;

  /** In this pass: machines left to empty, so that small commands cannot starve a large one. */
  private final Map<Group, Machine> reserved = new HashMap<>();

  /** In this pass: needs that found no room. Anything as large need not look again. */
  private final Map<Group, List<Needs>> unplaced = new HashMap<>();

  public Placer(
      Limits limits,
      ClockAndNames clock,
      WaitingLine line,
      Fleet fleet,
      Scaler scaler,
      Preemption preemption,
      BiConsumer<Command, List<Machine>> assign) {
    this.clock = clock;
    this.line = line;
    this.fleet = fleet;
    this.scaler = scaler;
    this.preemption = preemption;

    this.assign = assign;
    this.reservations = new Reservations(clock);
    this.gangPlacer =
        new GangPlacer(limits, clock, fleet, scaler, reservations, reserved::containsValue);
  }

  /** Returns the lanes that still wait, next first. */
  public List<Lane> place(Graphs graphs) {
    preemption.resumeWherePossible();
    reserved.clear();
    unplaced.clear();
    gangPlacer.beginPass();
    List<Lane> lanes = line.ranked();
    lanes.forEach(lane -> lane.stuck = false);
    MoneyLeft funds = fleet.funds();
    // Each placement changes its user's share, and so the order.
    while (!fleet.isSavingMoney() && placeOne(lanes, funds, graphs)) {
      lanes = line.ranked();
    }
    return lanes;
  }

  /** Call it after {@link #place}: commands that wait go before those that want to grow. */
  public List<GangClaim> grow(Gangs gangs, CapabilityCheck capabilities) {
    for (Gang gang : gangs.active()) {
      Needs needs = gang.whole.needs();
      Account account = line.accountOf(needs);
      if (gang.wantsNode && !fleet.isSavingMoney() && needs.cores() <= account.room()) {
        Machine machine = gangPlacer.recruit(gang, capabilities.ablePools(gang.whole));
        if (machine != null) {
          gangs.enlist(gang, machine);
          gangPlacer.machineTaken();
        }
      }
    }
    return gangPlacer.claims();
  }

  /** Whether it matters what the command's inputs are, because there is a choice between caches. */
  public boolean hasChoiceOfCaches(Lane lane) {
    return !lane.needs.spansNodes()
        && lane.groups.stream().anyMatch(group -> hasChoiceOfCaches(lane, group));
  }

  /** Only in a graph do like commands have inputs of their own. */
  private static boolean hasChoiceOfCaches(Lane lane, Group group) {
    return group.withRoom.size() > 1
        && lane.size() <= (lane.inGraph ? (long) group.withRoom.size() * group.pool.cores() : 1)
        && group.withRoom.stream()
            .anyMatch(machine -> machine.cache != null && machine.cache.entries() > 0);
  }

  private boolean placeOne(List<Lane> lanes, MoneyLeft funds, Graphs graphs) {
    boolean room = fleet.groups().stream().anyMatch(group -> !group.withRoom.isEmpty());
    for (Lane lane : lanes) {
      if (!room && !lane.needs.interactive() && !line.hasGangs()) {
        return false;
      }
      if (lane.stuck) {
        continue;
      }
      List<Machine> machines =
          graphs.shouldGiveWay(lane) ? Collections.emptyList() : machinesFor(lane, funds);
      if (!machines.isEmpty()) {
        funds.setAside(lane, 1);
        lane.servedAt = clock.now();
        assign.accept(lane.first(), machines);
        gangPlacer.machineTaken();
        return true;
      }
      lane.stuck = true;
    }
    return false;
  }

  private List<Machine> machinesFor(Lane lane, MoneyLeft funds) {
    if (isHeldBack(lane) || funds.covers(lane, 1) == 0) {
      return Collections.emptyList();
    }
    if (lane.needs.spansNodes()) {
      return gangPlacer.machinesFor(lane);
    }
    Machine machine = machineFor(lane);
    return machine == null ? Collections.emptyList() : Collections.singletonList(machine);
  }

  private boolean isHeldBack(Lane lane) {
    return lane.needs.totalCores() > lane.account.room()
        || clock.now() < lane.first().surveyDeadline;
  }

  private @Nullable Machine machineFor(Lane lane) {
    for (Group group : lane.groups) {
      Machine machine = bestIn(group, lane.first());
      if (machine != null) {
        return machine;
      }
      // A worse pool is for when this one can give no more, or for someone who cannot wait.
      if (!lane.needs.interactive() && scaler.canGrow(group)) {
        break;
      }
    }
    Machine freed = lane.needs.interactive() ? preemption.makeRoom(lane) : null;
    if (freed == null && !lane.groups.isEmpty()) {
      reserveFor(lane);
    }
    return freed;
  }

  private @Nullable Machine bestIn(Group group, Command command) {
    if (group.withRoom.isEmpty()) {
      return null;
    }
    Needs needs = command.needs();
    List<Needs> failed = unplaced.computeIfAbsent(group, unused -> new ArrayList<>());
    if (isAsLargeAsAny(needs, failed, group.pool)) {
      return null;
    }
    Machine best = null;
    long bestCached = -1;
    Map<String, Long> objects =
        group.withRoom.size() > 1 ? command.objects() : Collections.emptyMap();
    boolean shorterMayFit = false;
    for (Machine machine : group.withRoom) {
      if (machine.fits(command) && !reserved.containsValue(machine)) {
        if (!reservations.allow(command, machine)) {
          shorterMayFit = true;
          continue;
        }
        long cached = machine.bytesCached(objects);
        if (best == null
            || cached > bestCached
            || (cached == bestCached && isTighter(machine, best))) {
          best = machine;
          bestCached = cached;
        }
      }
    }
    if (best == null && !shorterMayFit) {
      failed.add(needs);
    }
    return best;
  }

  private static boolean isAsLargeAsAny(Needs needs, List<Needs> others, Pool pool) {
    for (Needs other : others) {
      if (pool.reservationFor(needs).covers(pool.reservationFor(other))) {
        return true;
      }
    }
    return false;
  }

  /** Filling the fullest machine lets the others empty and go. */
  private static boolean isTighter(Machine machine, Machine other) {
    if (machine.freeCores() != other.freeCores()) {
      return machine.freeCores() < other.freeCores();
    }
    return machine.group.policy.usesLongestIdleFirst()
        ? machine.idleSince < other.idleSince
        : machine.idleSince > other.idleSince;
  }

  private void reserveFor(Lane lane) {
    Group group =
        lane.groups.stream().filter(own -> own.live() > 0).findFirst().orElse(lane.groups.get(0));
    if (reserved.containsKey(group) || !group.starting.isEmpty()) {
      return;
    }
    Stream<Group> sources = Stream.of(group);
    if (group.live() == 0 && scaler.isShutOut(group) && !group.backoff.isFailing()) {
      sources = scaler.rivalsOf(group);
    }
    sources
        .flatMap(source -> source.withRoom.stream())
        .filter(machine -> !reservations.has(machine))
        .max(
            Comparator.comparingDouble(
                machine -> (double) machine.freeCores() / machine.group.pool.cores()))
        .ifPresent(machine -> reserved.put(group, machine));
  }
}
