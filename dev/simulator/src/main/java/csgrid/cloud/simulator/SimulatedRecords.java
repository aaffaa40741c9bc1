package csgrid.cloud.simulator;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import java.util.Set;

/** Simulated commands in the form that the scheduler takes. */
final class SimulatedRecords {
  static final Outcome EXITED =
      ImmutableOutcome.builder().reason(Outcome.Reason.EXITED).exitCode(0).build();

  static final Set<String> CAPABILITIES =
      Set.of(Capability.PROJECTS, Capability.RESOURCES, Capability.GANGS);

  private static final ImmutableTask TASK =
      ImmutableTask.builder()
          .commandId("simulated")
          .addArgv("true")
          .project(ImmutableProjectFiles.builder().path("/simulated").build())
          .build();

  private SimulatedRecords() {}

  static CommandRecord queued(Submission command, long now) {
    return CommandRecord.queued(TASK.withCommandId(command.id()), command.needs(), now);
  }

  /** A command that ended a day before time zero. */
  static CommandRecord past(Submission command, CloudModel cloud) {
    long ended = Timeline.ORIGIN - 86_400_000;
    long began = ended - command.runMillis() - cloud.overheadMillis();
    return ImmutableCommandRecord.copyOf(queued(command, began))
        .withPhase(CommandPhase.FINISHED)
        .withReported(true)
        .withAttempts(
            ImmutableAttempt.builder()
                .key(command.id())
                .addPlacements("earlier")
                .assignedAt(began)
                .endedAt(ended)
                .outcome(EXITED)
                .build());
  }
}
