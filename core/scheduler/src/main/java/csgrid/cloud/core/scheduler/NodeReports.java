package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.scheduler.attempts.CommandLifecycle;
import csgrid.cloud.core.scheduler.attempts.Dispatch;
import csgrid.cloud.core.scheduler.attempts.Gangs;
import csgrid.cloud.core.scheduler.attempts.Placements;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.placing.NodeQueues;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.util.List;
import java.util.Optional;

/** Acts on what nodes say, and on their loss. */
final class NodeReports {
  /** How long an evicted machine has to save its commands' checkpoints. No cloud gives more. */
  static final long CHECKPOINT_GRACE = 120_000;

  private final ClockAndNames clock;
  private final Fleet fleet;
  private final Dispatch dispatch;
  private final Placements placements;
  private final NodeQueues queues;
  private final Gangs gangs;
  private final CommandLifecycle lifecycle;

  NodeReports(
      ClockAndNames clock,
      Fleet fleet,
      Dispatch dispatch,
      Placements placements,
      NodeQueues queues,
      Gangs gangs,
      CommandLifecycle lifecycle) {
    this.clock = clock;
    this.fleet = fleet;
    this.dispatch = dispatch;
    this.placements = placements;
    this.queues = queues;
    this.gangs = gangs;
    this.lifecycle = lifecycle;
  }

  void take(Machine machine, NodeStatus status) {
    List<Command> commands = machine.allCommands();
    for (AttemptStatus news : status.attempts()) {
      for (Command command : commands) {
        if (command.isOn(news.attemptKey())) {
          take(command, machine, news);
          break;
        }
      }
    }
    String fault = status.leaving();
    if (fault != null && machine.evicted && savesCheckpoints(machine)) {
      machine.givenUpAt = Math.min(machine.givenUpAt, clock.now() + CHECKPOINT_GRACE);
      fleet.drain(machine);
      return;
    }
    for (Command command : commands) {
      if (fault == null && machine.equals(command.machine)) {
        fault = dispatch.missedDeadline(command, machine).orElse(null);
      }
    }
    if (fault != null) {
      fleet.release(machine, fault);
    }
  }

  /** The command's machine is gone. One that was only waiting there loses no attempt by it. */
  void orphaned(Command command, String cause) {
    boolean evicted = command.machine != null && command.machine.evicted;
    Reason reason = command.attempt().sentAhead() ? Reason.WITHDRAWN : Reason.NODE_FAULT;
    placements.remove(command);
    command.changeAttempt(
        attempt ->
            attempt
                .withEvicted(evicted && reason == Reason.NODE_FAULT)
                .withOutcome(ImmutableOutcome.builder().reason(reason).detail(cause).build()));
    lifecycle.moveOn(command, CommandPhase.RECOVERING);
  }

  private void take(Command command, Machine machine, AttemptStatus news) {
    Outcome outcome = news.outcome();
    if (outcome == null) {
      dispatch.advance(command, news);
      Optional.ofNullable(command.part).ifPresent(part -> gangs.heard(part, news));
      if (news.phase() == AttemptStatus.Phase.WAITING) {
        queues.heardWaiting(command, machine);
      }
      return;
    }
    placements.remove(command);
    if (outcome.reason() == Reason.NODE_FAULT) {
      command.changeAttempt(attempt -> attempt.withEvicted(machine.evicted));
      // The next attempt must run elsewhere, but this machine's other commands may be doing well.
      fleet.drain(machine);
    } else {
      fleet.releaseIfDrained(machine);
    }
    if (outcome.reason() == Reason.WITHDRAWN && hasOnlyWaited(command)) {
      lifecycle.takenBack(command);
    } else {
      dispatch.ended(command, news, outcome);
      lifecycle.attemptEnded(command, outcome);
    }
  }

  private static boolean hasOnlyWaited(Command command) {
    return command.phase() == CommandPhase.ASSIGNED
        && command.part == null
        && command.record.intent() == Intent.RUN
        && command.attempt().wish() != Wish.WITHDRAW;
  }

  private static boolean savesCheckpoints(Machine machine) {
    return machine.commands.stream()
        .anyMatch(command -> command.record.task().checkpoints() != null);
  }
}
