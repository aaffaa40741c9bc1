package csgrid.cloud.core.scheduler.placing;

import static csgrid.cloud.core.scheduler.placing.Availability.bootOf;
import static csgrid.cloud.core.scheduler.placing.Availability.isFree;

import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.fleet.Scaler;
import csgrid.cloud.core.scheduler.fleet.WaitReasons;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Gang;
import csgrid.cloud.core.scheduler.state.GangClaim;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.core.scheduler.timing.Lease;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a gang all its machines at once, or else reserves those it counts on and claims the rest.
 */
final class GangPlacer {
  private final Limits limits;
  private final ClockAndNames clock;
  private final Fleet fleet;
  private final Scaler scaler;
  private final Reservations reservations;
  private final Availability availability;
  private final List<GangClaim> claims = new ArrayList<>();

  /** Only one gang at a time gathers busy machines, or they would all stand idle together. */
  private boolean gathering;

  GangPlacer(
      Limits limits,
      ClockAndNames clock,
      Fleet fleet,
      Scaler scaler,
      Reservations reservations,
      Predicate<Machine> isKeptForAnother) {
    this.limits = limits;
    this.clock = clock;
    this.fleet = fleet;
    this.scaler = scaler;
    this.reservations = reservations;
    this.availability = new Availability(clock, reservations, isKeptForAnother);
  }

  void beginPass() {
    claims.clear();
    reservations.clear();
    gathering = false;
    availability.forget();
  }

  /** Call it whenever a machine takes a command during a pass. */
  void machineTaken() {
    availability.forget();
  }

  List<GangClaim> claims() {
    return claims;
  }

  /** The machines for the lane's first command, or none if it must wait. */
  List<Machine> machinesFor(Lane lane) {
    Command command = lane.first();
    int nodes = lane.needs.nodes();
    Lease lease = command.lease(limits.gangs().reservation());
    boolean resting = lease.isResting(clock.now());
    List<PoolSplit.Offer> offers = new ArrayList<>();
    for (Group group : lane.groups) {
      long within = clock.now() + (resting ? 0 : bootOf(group));
      long sure = soonest(group, command, nodes, within).count();
      offers.add(new PoolSplit.Offer(group, (int) sure, resting ? 0 : headroom(group)));
    }
    Map<Group, Integer> soon = PoolSplit.over(offers, sharedHeadroom(), nodes);
    List<Machine> free = new ArrayList<>();
    soon.forEach((group, count) -> soonest(group, command, count, 0).forEach(free::add));
    if (free.size() == nodes) {
      return Collections.unmodifiableList(free);
    }
    lane.explain(
        resting
            ? "It could not gather "
                + nodes
                + " machines within sga_gang_reservation, and lets others go first for now"
            : "It waits for " + nodes + " machines to be free together");
    if (!resting && (!soon.isEmpty() || !gathering)) {
      gathering |= soon.isEmpty();
      await(lane, soon.isEmpty() ? inTheEnd(lane) : soon, !soon.isEmpty(), lease);
    }
    return Collections.emptyList();
  }

  /** A further machine for a running gang, best from a pool that it is in. Else it claims one. */
  @Nullable Machine recruit(Gang gang, List<Group> fitting) {
    Command command = gang.whole;
    List<Group> groups = new ArrayList<>(fitting);
    groups.sort(
        Comparator.comparing(
            group -> group.running().stream().noneMatch(part -> part.isPartOf(gang))));
    for (Group group : groups) {
      Machine best =
          availability
              .candidates(group, command)
              .filter(machine -> !gang.isOn(machine) && !reservations.has(machine))
              .filter(machine -> isFree(machine, command) || group.starting.contains(machine))
              .findFirst()
              .orElse(null);
      if (best != null && isFree(best, command)) {
        return best;
      }
      if (best != null) {
        reservations.reserve(best, command.needs(), 0);
        claims.add(new GangClaim(command, group, 1, 0));
        return null;
      }
      if (sharedHeadroom() > 0 && scaler.headroom(group) > promised(group)) {
        claims.add(new GangClaim(command, group, 1, 1));
        if (!group.backoff.isFailing()) {
          return null;
        }
      }
    }
    return null;
  }

  private void await(Lane lane, Map<Group, Integer> counts, boolean soon, Lease lease) {
    Command command = lane.first();
    long now = clock.now();
    List<Machine> held = new ArrayList<>();
    long startsAt = now;
    for (Map.Entry<Group, Integer> count : counts.entrySet()) {
      Group group = count.getKey();
      long within = soon ? now + bootOf(group) : Machine.NEVER;
      List<Machine> own =
          soonest(group, command, count.getValue(), within).collect(Collectors.toList());
      int lacking = count.getValue() - (soon ? own.size() : group.live() + promised(group));
      lacking = makeWay(group, Math.max(0, lacking));
      int waiting = (int) own.stream().filter(machine -> machine.commands.isEmpty()).count();
      claims.add(new GangClaim(command, group, waiting + lacking, lacking));
      held.addAll(own);
      startsAt = Math.max(startsAt, lacking > 0 ? now + bootOf(group) : 0);
      if (group.backoff.isFailing()) {
        lane.explain(WaitReasons.failureOf(group));
      } else if (soon && (lacking > 0 || own.stream().anyMatch(group.starting::contains))) {
        lane.explain(
            "Machines are starting for it; it starts when it has all " + lane.needs.nodes());
      }
    }
    for (Machine machine : held) {
      startsAt = Math.max(startsAt, availability.earliest(machine, command));
    }
    for (Machine machine : held) {
      reservations.reserve(machine, lane.needs, startsAt);
    }
    retryBetterPools(lane, counts);
    lease.note(
        held.stream().anyMatch(machine -> machine.fits(command)),
        counts.keySet().stream().anyMatch(group -> group.backoff.isFailing()),
        now);
  }

  /** Empties other pools' machines where they alone are in the way. Returns how many can start. */
  private int makeWay(Group group, int lacking) {
    int room = Math.max(0, sharedHeadroom());
    List<Machine> inTheWay =
        lacking <= room
            ? Collections.emptyList()
            : scaler
                .rivalsOf(group)
                .flatMap(
                    rival ->
                        Stream.concat(rival.ready.stream(), rival.starting.stream())
                            .filter(machine -> !reservations.has(machine))
                            .sorted(Comparator.comparingLong(reservations::latestFree))
                            .limit(rival.live() - rival.pool.min()))
                .filter(
                    machine ->
                        claims.stream()
                            .noneMatch(
                                claim -> claim.group.equals(machine.group) && claim.lacking > 0))
                .sorted(Comparator.comparingLong(reservations::latestFree))
                .limit(lacking - room)
                .collect(Collectors.toList());
    inTheWay.forEach(reservations::vacate);
    return Math.min(lacking, room + inTheWay.size());
  }

  /** A pool that was passed over for its failures is tried again, as it is for any command. */
  private void retryBetterPools(Lane lane, Map<Group, Integer> chosen) {
    for (Group group : lane.groups) {
      if (chosen.containsKey(group)) {
        return;
      }
      if (group.backoff.isFailing() && group.live() == 0 && sharedHeadroom() > 0) {
        claims.add(new GangClaim(lane.first(), group, 1, 1));
      }
    }
  }

  /** The pools that could hold it once other commands have ended, sound ones first. */
  private Map<Group, Integer> inTheEnd(Lane lane) {
    int budget =
        limits.maxMachines() - limits.catalogue().pools().stream().mapToInt(Pool::min).sum();
    List<PoolSplit.Offer> sound = new ArrayList<>();
    List<PoolSplit.Offer> all = new ArrayList<>();
    for (Group group : lane.groups) {
      int most = group.backoff.isFailing() ? group.live() : group.pool.max();
      int kept = Math.min(most, group.pool.min());
      sound.add(new PoolSplit.Offer(group, kept, most - kept));
      all.add(new PoolSplit.Offer(group, group.pool.min(), group.pool.max() - group.pool.min()));
    }
    Map<Group, Integer> counts = PoolSplit.over(sound, budget, lane.needs.nodes());
    return counts.isEmpty() ? PoolSplit.over(all, budget, lane.needs.nodes()) : counts;
  }

  private Stream<Machine> soonest(Group group, Command command, int most, long within) {
    return availability
        .candidates(group, command)
        .limit(most)
        .filter(machine -> availability.latest(machine, command) <= within);
  }

  private int headroom(Group group) {
    return group.backoff.isFailing() ? 0 : scaler.headroom(group) - promised(group);
  }

  private int sharedHeadroom() {
    return limits.maxMachines()
        - fleet.size()
        - claims.stream().mapToInt(claim -> claim.lacking).sum();
  }

  private int promised(Group group) {
    return claims.stream()
        .filter(claim -> claim.group.equals(group))
        .mapToInt(claim -> claim.lacking)
        .sum();
  }
}
