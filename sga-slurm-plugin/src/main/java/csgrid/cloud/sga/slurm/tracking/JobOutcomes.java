package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.core.model.Intent;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Usage;
import java.util.Optional;

/** Tells how an attempt ended, from its own result and from what Slurm did to its job. */
final class JobOutcomes {
  private static final int KILLED = 137;

  private JobOutcomes() {}

  /** {@code overTime} says that the SGA itself cancelled the job, at its wall-time limit. */
  static Outcome of(JobObservation seen, Intent intent, boolean overTime) {
    JobFolder folder = seen.folder();
    if (!folder.failure.isEmpty()) {
      return outcome(seen, Reason.FAILED, folder.failure);
    }
    if (endedByItself(seen)) {
      return outcome(seen, Reason.EXITED, memoryNote(seen));
    }
    if (intent == Intent.TERMINATE) {
      return outcome(seen, Reason.TERMINATED, "It was terminated on request.");
    }
    if (overTime || seen.is("TIMEOUT", "DEADLINE") || folder.cause.contains("TIME LIMIT")) {
      return outcome(seen, Reason.TIMED_OUT, "It reached its time limit.");
    }
    Optional<String> fault = nodeFault(seen);
    if (fault.isPresent()) {
      return outcome(seen, Reason.NODE_FAULT, fault.get()).withExitCode(null);
    }
    if (seen.is("CANCELLED") || !folder.cause.isEmpty()) {
      return outcome(seen, Reason.TERMINATED, "Someone cancelled it in Slurm." + state(seen));
    }
    Integer code =
        seen.is("OUT_OF_MEMORY")
            ? Integer.valueOf(KILLED)
            : seen.job().map(row -> row.exitCode).orElse(null);
    return code == null
        ? outcome(
            seen, Reason.FAILED, "It left no result, and Slurm has no exit code." + state(seen))
        : outcome(seen, Reason.EXITED, memoryNote(seen)).withExitCode(code);
  }

  /** Slurm may end a job's steps first, and the command then exits as if by its own choice. */
  private static boolean endedByItself(JobObservation seen) {
    JobFolder folder = seen.folder();
    return folder.exitCode != null
        && folder.cause.isEmpty()
        && !wasPreempted(seen)
        && (folder.exitCode == 0 || !seen.job().filter(QueueRow::wasEndedBySlurm).isPresent());
  }

  private static boolean wasPreempted(JobObservation seen) {
    return seen.job().filter(row -> row.preempted).isPresent()
        || seen.folder().preempted
        || seen.folder().cause.contains("PREEMPTION");
  }

  private static Optional<String> nodeFault(JobObservation seen) {
    JobFolder folder = seen.folder();
    if (wasPreempted(seen)) {
      return Optional.of("Slurm preempted it for another job." + state(seen));
    }
    if (seen.is("NODE_FAIL", "BOOT_FAIL")
        || seen.job().filter(QueueRow::isWaiting).isPresent()
        || folder.cause.matches(".*(NODE FAILURE|REQUEUE).*")) {
      return Optional.of("Its node failed or was taken away." + state(seen));
    }
    if (!folder.cause.isEmpty()) {
      return Optional.empty();
    }
    if (!seen.job().isPresent()) {
      return Optional.of("Slurm no longer knows its job, which left no result.");
    }
    // Slurm cancels a job whose prolog fails. One that a person cancels in the queue has no nodes.
    if (folder.claimant == null && !(seen.is("CANCELLED") && seen.nodes().isEmpty())) {
      return Optional.of(
          "Its job could not start."
              + state(seen)
              + " Check the node's prolog, and that it can write to slurm_state_path.");
    }
    return Optional.empty();
  }

  private static ImmutableOutcome outcome(JobObservation seen, Reason reason, String detail) {
    return ImmutableOutcome.builder()
        .reason(reason)
        .exitCode(seen.folder().exitCode)
        .detail((detail + " " + seen.folder().remark).trim())
        .usage(usage(seen))
        .steps(seen.folder().steps)
        .outOfMemory(seen.is("OUT_OF_MEMORY"))
        .build();
  }

  private static String state(JobObservation seen) {
    return seen.job()
        .map(row -> " Job " + row.jobId + " is " + row.state + " (" + row.reason + ").")
        .orElse("");
  }

  private static String memoryNote(JobObservation seen) {
    return seen.is("OUT_OF_MEMORY") ? "It ran out of memory. Raise sga_memory_mb." : "";
  }

  private static Usage usage(JobObservation seen) {
    JobFolder folder = seen.folder();
    long used = seen.job().filter(row -> !row.isElsewhere()).map(row -> row.usedMillis).orElse(-1L);
    long elapsed = folder.ended - folder.began;
    // The script's figure is finer, but includes any time that Slurm had it suspended.
    boolean finer = folder.hasResult() && (used < 0 || elapsed <= used + 1000);
    return ImmutableUsage.builder()
        .wallMillis(finer ? elapsed : used)
        .userMillis(folder.userMillis)
        .systemMillis(folder.systemMillis)
        .build();
  }
}
