package csgrid.cloud.core.scheduler.attempts;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.policy.RecentTimes;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.LinkedHashSet;
import java.util.Set;

/** Which commands are on machines, and what that takes from their users' caps and money. */
public final class Placements {
  private final ClockAndNames clock;
  private final WaitingLine line;
  private final Spending spending;
  private final Set<Command> placed = new LinkedHashSet<>();
  private int peers;

  public Placements(ClockAndNames clock, WaitingLine line, Spending spending) {
    this.clock = clock;
    this.line = line;
    this.spending = spending;
  }

  /** With each part of a gang in place of its command. */
  public Set<Command> placed() {
    return placed;
  }

  public int commands() {
    return placed.size() - peers;
  }

  public void add(Command command, Machine machine) {
    placed.add(command);
    hold(command, machine, command.attempt().assignedAt());
  }

  /** The command waits on the machine until there is room. */
  public void addAhead(Command command, Machine machine) {
    placed.add(command);
    command.machine = machine;
    // Returns do not count: results wait for each other on a node while the next commands run.
    command.millisAhead =
        machine
            .group
            .experience()
            .turnsOf(command.program())
            .map(RecentTimes::median)
            .orElse(Machine.STALL_MILLIS);
    machine.ahead.add(command);
    countAhead(command, machine, 1);
    moveUp(machine);
  }

  /** Writes what the attempt has cost into it. */
  public void remove(Command command) {
    Machine machine = command.machine;
    if (machine == null) {
      return;
    }
    placed.remove(command);
    if (machine.ahead.remove(command)) {
      command.machine = null;
      countAhead(command, machine, -1);
    } else {
      spending.charge(command, machine);
      count(command, -1);
      machine.part(command, clock.now());
    }
    moveUp(machine);
  }

  /** The node does the same by itself. Orders may overtake, so its word on who is next holds. */
  private void moveUp(Machine machine) {
    while (!machine.ahead.isEmpty()) {
      Command next =
          machine.ahead.stream()
              .filter(command -> command.phase() != CommandPhase.ASSIGNED)
              .findFirst()
              .orElse(machine.ahead.get(0));
      if (!machine.commands.isEmpty() && !machine.fits(next)) {
        return;
      }
      machine.ahead.remove(next);
      countAhead(next, machine, -1);
      hold(next, machine, clock.now());
    }
  }

  private void hold(Command command, Machine machine, long at) {
    count(command, 1);
    machine.take(command, at);
  }

  private void count(Command command, int more) {
    peers += command.isPeer() ? more : 0;
    line.accountOf(command.needs()).hold(more * command.needs().cores(), clock.now());
  }

  private void countAhead(Command command, Machine machine, int more) {
    line.accountOf(command.needs()).coresAhead += more * command.needs().cores();
    machine.workAhead += more * command.millisAhead * command.needs().cores();
    machine.group.file(machine);
  }
}
