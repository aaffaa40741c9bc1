package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.policy.RecentTimes;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The machines that gangs have spoken for in one decision. They are dealt out afresh each time, in
 * the queue's order, so no two gangs can each hold what the other needs.
 */
final class Reservations {
  private static final double MARGIN = 1.25;

  private final ClockAndNames clock;
  private final Map<Machine, Hold> holds = new HashMap<>();

  private static final class Hold {
    /** Null for a machine that is to be emptied and deleted, to make way for another pool's. */
    final @Nullable Needs needs;

    final long startsAt;

    Hold(@Nullable Needs needs, long startsAt) {
      this.needs = needs;
      this.startsAt = startsAt;
    }
  }

  Reservations(ClockAndNames clock) {
    this.clock = clock;
  }

  void clear() {
    holds.keySet().forEach(machine -> machine.awaitsGang = false);
    holds.clear();
  }

  boolean has(Machine machine) {
    return holds.containsKey(machine);
  }

  /** The time is the earliest that the gang could start. */
  void reserve(Machine machine, Needs needs, long startsAt) {
    machine.awaitsGang = true;
    holds.putIfAbsent(machine, new Hold(needs, startsAt));
  }

  void vacate(Machine machine) {
    holds.put(machine, new Hold(null, 0));
  }

  /** Whether a command that fits there would leave the gang its room, or end before it starts. */
  boolean allow(Command command, Machine machine) {
    Hold hold = holds.isEmpty() ? null : holds.get(machine);
    if (hold == null) {
      return true;
    }
    return (hold.needs != null && machine.fitsBoth(command.needs(), hold.needs))
        || longestRun(command, machine.group) <= hold.startsAt - clock.now();
  }

  /** When a machine's commands should all have ended. {@link Machine#NEVER} if nothing tells. */
  long latestFree(Machine machine) {
    long latest = 0;
    for (Command command : machine.commands) {
      long run = longestRun(command, machine.group);
      boolean unknown = run == Machine.NEVER || command.since() + run < clock.now();
      latest = Math.max(latest, unknown ? Machine.NEVER : command.since() + run);
    }
    return latest;
  }

  /** When the first of a machine's commands might end. */
  long earliestFree(Machine machine) {
    return machine.commands.stream()
        .mapToLong(
            command ->
                command.since()
                    + runsOf(command, machine.group).map(RecentTimes::shortest).orElse(0L))
        .min()
        .orElse(0);
  }

  private static long longestRun(Command command, Group group) {
    long limit = command.needs().wallLimitMillis();
    return Math.min(
        limit == 0 ? Machine.NEVER : limit,
        runsOf(command, group).map(runs -> (long) (MARGIN * runs.longest())).orElse(Machine.NEVER));
  }

  private static Optional<RecentTimes> runsOf(Command command, Group group) {
    return group.experience().runsOf(command.program());
  }
}
