package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How soon each machine could take a part of a gang. */
final class Availability {
  private static final Comparator<Machine> FULLEST_THEN_OLDEST =
      Comparator.comparingInt(Machine::freeCores)
          .thenComparingLong(machine -> machine.record.requestedAt());

  private final ClockAndNames clock;
  private final Reservations reservations;
  private final Predicate<Machine> isKeptForAnother;

  /** The same for every waiting gang, so it is sorted once for them all. */
  private final Map<Group, List<Forecast>> soonestFirst = new HashMap<>();

  private static final class Forecast {
    final Machine machine;
    final long emptyBy;

    Forecast(Machine machine, long emptyBy) {
      this.machine = machine;
      this.emptyBy = emptyBy;
    }
  }

  Availability(
      ClockAndNames clock, Reservations reservations, Predicate<Machine> isKeptForAnother) {
    this.clock = clock;
    this.reservations = reservations;
    this.isKeptForAnother = isKeptForAnother;
  }

  /** Call it when time has passed or a machine has taken a command. */
  void forget() {
    soonestFirst.clear();
  }

  /** The machines that nobody ahead has spoken for, soonest first. */
  Stream<Machine> candidates(Group group, Command command) {
    Stream<Machine> free =
        group.withRoom.stream()
            .filter(machine -> machine.fits(command) && reservations.allow(command, machine))
            .sorted(FULLEST_THEN_OLDEST);
    Stream<Machine> later =
        soonestFirst.computeIfAbsent(group, this::rank).stream()
            .map(forecast -> forecast.machine)
            .filter(machine -> !reservations.has(machine) && !isFree(machine, command));
    return Stream.concat(free, later).filter(isKeptForAnother.negate());
  }

  static boolean isFree(Machine machine, Command command) {
    return machine.group.withRoom.contains(machine) && machine.fits(command);
  }

  long latest(Machine machine, Command command) {
    return isFree(machine, command) ? 0 : emptyBy(machine);
  }

  long earliest(Machine machine, Command command) {
    if (isFree(machine, command)) {
      return 0;
    }
    return isStarting(machine) ? bootEnd(machine) : reservations.earliestFree(machine);
  }

  static long bootOf(Group group) {
    return Math.max(1, group.experience().bootMillis(group.pool));
  }

  private List<Forecast> rank(Group group) {
    return Stream.concat(group.ready.stream(), group.starting.stream())
        .map(machine -> new Forecast(machine, emptyBy(machine)))
        .sorted(Availability::compare)
        .collect(Collectors.toList());
  }

  private static int compare(Forecast one, Forecast other) {
    int byTime = Long.compare(one.emptyBy, other.emptyBy);
    return byTime != 0
        ? byTime
        : Integer.compare(one.machine.freeCores(), other.machine.freeCores());
  }

  private long emptyBy(Machine machine) {
    return Math.max(
        clock.now() + 1, isStarting(machine) ? bootEnd(machine) : reservations.latestFree(machine));
  }

  private static boolean isStarting(Machine machine) {
    return machine.group.starting.contains(machine);
  }

  private static long bootEnd(Machine machine) {
    return machine.record.requestedAt() + bootOf(machine.group);
  }
}
