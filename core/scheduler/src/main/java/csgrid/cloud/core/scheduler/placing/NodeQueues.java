package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.scheduler.attempts.Dispatch;
import csgrid.cloud.core.scheduler.attempts.Placements;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.fleet.Scaler;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends brief commands to wait on busy machines, so that no core stands idle while messages travel.
 * It takes them back when their machine stalls or falls behind, or when another has room.
 */
public final class NodeQueues {
  /** Well above the work that is sent ahead, so it passes only if the run times were misjudged. */
  private static final long LONGEST_WAIT_MILLIS = 10_000;

  private final ClockAndNames clock;
  private final WaitingLine line;
  private final Fleet fleet;
  private final Scaler scaler;
  private final Dispatch dispatch;
  private final Placements placements;

  public NodeQueues(
      ClockAndNames clock,
      WaitingLine line,
      Fleet fleet,
      Scaler scaler,
      Dispatch dispatch,
      Placements placements) {
    this.clock = clock;
    this.line = line;
    this.fleet = fleet;
    this.scaler = scaler;
    this.dispatch = dispatch;
    this.placements = placements;
  }

  /** Call it after the scaler, which must see the whole demand. Nobody goes out of turn. */
  public void fill() {
    while (fleet.groups().stream().anyMatch(group -> !group.wantingMore.isEmpty())
        && !fleet.isSavingMoney()) {
      Lane lane = line.ranked().stream().filter(each -> each.allotted > 0).findFirst().orElse(null);
      Machine machine = lane == null ? null : shortestQueueFor(lane);
      if (lane == null || machine == null) {
        return;
      }
      Command command = lane.first();
      lane.allotted--;
      lane.servedAt = clock.now();
      line.remove(command);
      dispatch.sendAhead(command, machine);
      placements.addAhead(command, machine);
    }
  }

  /** Call it several times a second. */
  public void review() {
    boolean nobodyWaits = line.lanes().stream().allMatch(lane -> lane.allotted == 0);
    Map<Group, Machine> longest = new LinkedHashMap<>();
    for (Machine machine : fleet.machines()) {
      if (machine.turnsOver && machine.hasStalled(clock.now())) {
        machine.turnsOver = false;
        machine.group.file(machine);
      }
      if (machine.ahead.isEmpty()) {
        continue;
      }
      if (machine.draining || machine.hasStalled(clock.now()) || isOverdue(machine.ahead.get(0))) {
        machine.ahead.forEach(dispatch::recall);
      } else if (nobodyWaits && machine.ahead.stream().noneMatch(Dispatch::isRecalled)) {
        longest.merge(
            machine.group, machine, (one, other) -> one.workAhead >= other.workAhead ? one : other);
      }
    }
    longest.values().forEach(this::share);
  }

  /** The node says that a command waits. If it should hold room, a later one has overtaken it. */
  public void heardWaiting(Command command, Machine machine) {
    if (machine.hasStalled(clock.now())) {
      dispatch.recall(command);
    }
  }

  private boolean isOverdue(Command waiting) {
    return clock.now() - waiting.attempt().assignedAt() >= LONGEST_WAIT_MILLIS;
  }

  private void share(Machine busy) {
    Command last = busy.ahead.get(busy.ahead.size() - 1);
    if (busy.group.withRoom.stream().anyMatch(free -> free.fits(last) && !free.awaitsGang)) {
      busy.ahead.subList(busy.ahead.size() / 2, busy.ahead.size()).forEach(dispatch::recall);
    }
  }

  private @Nullable Machine shortestQueueFor(Lane lane) {
    Command command = lane.first();
    // An attempt that is lost while it waits is not counted, so only a command's first may wait.
    if (!Dispatch.mayWait(command)
        || !command.record.attempts().isEmpty()
        || clock.now() < command.surveyDeadline) {
      return null;
    }
    for (Group group : lane.groups) {
      Optional<Machine> best =
          group.wantingMore.stream()
              .filter(machine -> takes(machine, command))
              .min(Comparator.comparingLong(machine -> machine.workAhead + machine.ahead.size()));
      if (best.isPresent() || scaler.canGrow(group)) {
        return best.orElse(null);
      }
    }
    return null;
  }

  private boolean takes(Machine machine, Command command) {
    return command.isBrief(machine.group.experience())
        && !machine.hasStalled(clock.now())
        && !machine.awaitsGang
        && !machine.lacksAnyOf(command.capabilities)
        && machine.commands.stream()
            .allMatch(other -> Dispatch.mayWait(other) && !other.hasGivenWay());
  }
}
