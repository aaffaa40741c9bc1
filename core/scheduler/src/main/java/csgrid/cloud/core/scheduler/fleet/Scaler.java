package csgrid.cloud.core.scheduler.fleet;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.scheduler.accounting.Account;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.GangClaim;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Shares the waiting commands among the pools, and carries out each policy's plan within limits.
 */
public final class Scaler {

  private final Limits limits;
  private final ClockAndNames clock;
  private final Fleet fleet;

  public Scaler(Limits limits, ClockAndNames clock, Fleet fleet) {
    this.limits = limits;
    this.clock = clock;
    this.fleet = fleet;
  }

  /** Whether a command does well to wait for a new machine of this pool. */
  public boolean canGrow(Group group) {
    return !group.backoff.isFailing() && headroom(group) > 0;
  }

  public void resize(List<Lane> lanes, List<GangClaim> claims) {
    int before = fleet.size();
    MoneyLeft funds = fleet.funds();
    for (Group group : allotAll(lanes, claims, funds)) {
      Plan plan = group.policy.plan(group);
      shrink(group, plan, funds);
      int wanted = Math.max(plan.start(), group.pool.min() - group.live());
      int needed = PoolView.machinesFor(group.waitingShare()) - group.starting.size();
      grow(
          group, Math.max(group.lacking, funds.allowsSpares() ? wanted : Math.min(wanted, needed)));
    }
    if (fleet.size() != before) {
      // The new machines change why commands wait.
      allotAll(lanes, claims, fleet.funds());
    }
  }

  /** Returns the pools in the order of their first commands, which is their call on the caps. */
  private Set<Group> allotAll(List<Lane> lanes, List<GangClaim> claims, MoneyLeft funds) {
    Set<Group> inTurn = new LinkedHashSet<>();
    fleet.groups().forEach(Group::clearDemand);
    lanes.forEach(lane -> lane.account.unallotted = lane.account.room());
    claims.forEach(claim -> claim.group.addClaim(claim));
    lanes.forEach(lane -> allot(lane, claims, funds, inTurn));
    inTurn.addAll(fleet.groups());
    return inTurn;
  }

  private void allot(Lane lane, List<GangClaim> claims, MoneyLeft funds, Set<Group> inTurn) {
    Account account = lane.account;
    int withinCap =
        (int) Math.max(0, Math.min(lane.size(), account.unallotted / lane.needs.totalCores()));
    lane.allotted = lane.groups.isEmpty() || withinCap == 0 ? 0 : funds.covers(lane, withinCap);
    if (withinCap == 0 || lane.groups.isEmpty()) {
      lane.explain(limits.misfit(lane.needs).orElse(WaitReasons.USER_CAP));
      return;
    }
    if (lane.allotted == 0) {
      lane.explain(funds.whyNot(lane));
      return;
    }
    funds.setAside(lane, lane.allotted);
    account.unallotted -= (long) lane.allotted * lane.needs.totalCores();
    if (lane.needs.spansNodes()) {
      allotGangs(lane, lane.allotted, claims, inTurn);
    } else if (lane.allotted < withinCap) {
      allotSingles(lane, funds.whyNot(lane), inTurn);
    } else {
      allotSingles(lane, withinCap < lane.size() ? WaitReasons.USER_CAP : "", inTurn);
    }
  }

  /** Takes why the commands beyond those allotted are held back, if there are any. */
  private void allotSingles(Lane lane, String heldBack, Set<Group> inTurn) {
    int left = lane.allotted;
    int starting = 0;
    Group best = lane.groups.get(0);
    String failure = best.backoff.isFailing() ? WaitReasons.failureOf(best) + ". " : "";
    Group waitedFor = best;
    for (int i = 0; i < lane.groups.size() && left > 0; i++) {
      Group group = lane.groups.get(i);
      boolean last = i == lane.groups.size() - 1;
      int taken = last ? left : Math.min(left, places(group, lane.needs));
      if (taken > 0 && !group.backoff.isFailing()) {
        starting += Math.min(taken, placesOn(group.starting.size(), group, lane.needs));
        waitedFor = group;
      }
      // A pool that was passed over still has demand, so that it is tried again.
      group.addDemand(lane, Math.max(taken, 1));
      inTurn.add(group);
      left -= taken;
    }
    String ofRest = heldBack;
    if (ofRest.isEmpty() && starting < lane.size()) {
      ofRest =
          (waitedFor.equals(best) ? "" : failure)
              + WaitReasons.withoutMachine(waitedFor, fleet, limits.maxMachines());
    }
    lane.explain(starting, failure + WaitReasons.STARTING, ofRest);
  }

  /**
   * The first has its claims. Those behind it are the policy's, as far as whole gangs would fit.
   */
  private void allotGangs(Lane lane, int gangs, List<GangClaim> claims, Set<Group> inTurn) {
    int nodes = lane.needs.nodes();
    int behind = gangs - 1;
    for (GangClaim claim : claims) {
      Group group = claim.group;
      if (claim.command.equals(lane.first())) {
        inTurn.add(group);
        int taken = Math.min(behind, places(group, lane.needs) / nodes);
        if (taken > 0 && group.live() + headroom(group) >= nodes) {
          group.addDemand(lane, taken * nodes);
          behind -= taken;
        }
      }
    }
    if (fleet.isSavingMoney()) {
      lane.explain(WaitReasons.SPEND_CAP);
    }
  }

  /** How many more such commands the pool's starting and possible machines would hold. */
  private int places(Group group, Needs needs) {
    double machines = group.starting.size() + (double) headroom(group);
    if (group.backoff.isFailing()) {
      machines = group.starting.stream().filter(machine -> !machine.isCreating()).count();
    }
    return placesOn(machines, group, needs);
  }

  /** How many such commands some machines would hold, after those that wait ahead. */
  private static int placesOn(double machines, Group group, Needs needs) {
    return (int) Math.max(0, (machines - group.waitingShare()) / group.pool.shareOf(needs) + 1e-6);
  }

  public int headroom(Group group) {
    return fleet.affords(group)
        ? Math.max(0, Math.min(group.roomInPool(), limits.maxMachines() - fleet.size()))
        : 0;
  }

  private void grow(Group group, int wanted) {
    if (wanted <= 0 || group.backoff.pauseLeft(clock.now()) > 0) {
      return;
    }
    // One trial at a time, or a full quota would be asked for a whole queue's machines.
    int left = group.backoff.isFailing() ? Math.min(wanted, hasTrial(group) ? 0 : 1) : wanted;
    for (; left > 0 && headroom(group) > 0; left--) {
      fleet.start(group);
    }
    boolean needed =
        group.lacking > 0
            || group.waitingShare() > group.starting.size()
            || group.live() < group.pool.min();
    if (left > 0 && needed && isShutOut(group) && !fleet.isMakingRoom()) {
      rivalsOf(group)
          .flatMap(other -> other.idle.stream())
          .filter(machine -> !machine.awaitsGang)
          .min(Comparator.comparingLong(Machine::since))
          .ifPresent(
              machine -> fleet.release(machine, "pool " + group.pool.name() + " needs its place"));
    }
  }

  /** Whether only the other groups' machines keep this one from growing. */
  public boolean isShutOut(Group group) {
    return (fleet.size() >= limits.maxMachines() || group.roomInPool() <= 0)
        && group.machines() < group.pool.max();
  }

  /** The groups that could make room for one that is shut out. */
  public Stream<Group> rivalsOf(Group group) {
    return fleet.groups().stream()
        .filter(other -> !other.equals(group) && other.live() > other.pool.min())
        .filter(other -> group.roomInPool() > 0 || other.pool.name().equals(group.pool.name()));
  }

  private static boolean hasTrial(Group group) {
    return group.starting.stream().anyMatch(machine -> group.backoff.isTrial(machine.since()));
  }

  private void shrink(Group group, Plan plan, MoneyLeft funds) {
    if (fleet.isSavingMoney() || (!funds.allowsSpares() && group.waitingCommands() == 0)) {
      new ArrayList<>(group.idle)
          .forEach(machine -> fleet.release(machine, "the day's spend is near its cap"));
    }
    int release = limits.idleTimeout() > 0 ? group.idleFor(limits.idleTimeout()) : plan.release();
    if (group.waitingCommands() == 0) {
      spare(group, release, () -> group.idle.stream())
          .forEach(machine -> fleet.release(machine, "it has no work"));
    }
    if (group.claimed > 0) {
      return;
    }
    spare(
            group,
            plan.cancel(),
            () ->
                group.starting.stream().sorted(Comparator.comparingLong(Machine::since).reversed()))
        .forEach(machine -> fleet.release(machine, "it is no longer needed"));
    spare(
            group,
            plan.drain(),
            () ->
                group.ready.stream().sorted(Comparator.comparingInt(Machine::freeCores).reversed()))
        .forEach(fleet::drain);
  }

  private static List<Machine> spare(
      Group group, int wanted, Supplier<Stream<Machine>> candidates) {
    int count = Math.min(wanted, group.live() - group.pool.min());
    return count <= 0
        ? Collections.emptyList()
        : candidates.get().limit(count).collect(Collectors.toList());
  }
}
