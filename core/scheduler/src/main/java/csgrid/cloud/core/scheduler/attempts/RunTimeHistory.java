package csgrid.cloud.core.scheduler.attempts;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Outcome;

/** Learns from commands and machines that are over. */
public final class RunTimeHistory {
  private final Experience experience;
  private final WaitingLine line;
  private final ClockAndNames clock;

  public RunTimeHistory(Experience experience, WaitingLine line, ClockAndNames clock) {
    this.experience = experience;
    this.line = line;
    this.clock = clock;
  }

  public void recall(MachineRecord machine) {
    Long readyAt = machine.readyAt();
    if (readyAt != null) {
      experience.booted(machine.pool(), readyAt - machine.requestedAt());
    }
  }

  public void recall(CommandRecord command) {
    Needs needs = command.needs();
    for (Attempt attempt : command.attempts()) {
      Long endedAt = attempt.endedAt();
      if (endedAt != null) {
        line.accountOf(needs)
            .recall(needs.cores() * needs.nodes(), attempt.assignedAt(), endedAt, clock.now());
        learn(needs, attempt);
      }
    }
  }

  void learn(Needs needs, Attempt attempt) {
    Outcome outcome = attempt.outcome();
    if (outcome == null
        || (outcome.reason() != Outcome.Reason.EXITED
            && outcome.reason() != Outcome.Reason.TIMED_OUT)) {
      return;
    }
    experience.ran(needs.program(), attempt.heldMillis(), attempt.turnMillis());
  }
}
