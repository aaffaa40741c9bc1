package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.protocol.message.Outcome;
import java.util.Optional;
import org.immutables.value.Value;

/** What follows from a poll: the command's record, to be saved, and what to ask of Slurm. */
@Value.Immutable
public interface Decision {
  CommandRecord command();

  /** Whether it surely has no job, and so goes back to the backlog. */
  @Value.Default
  default boolean needsJob() {
    return false;
  }

  Optional<JobAction> action();

  /** How its job ended, if the job's files must be stored before anything more is decided. */
  Optional<Outcome> toCollect();

  /** Empty while it has no job. */
  @Value.Default
  default String jobId() {
    return "";
  }

  @Value.Default
  default String whyWaiting() {
    return "";
  }

  /** Whether Slurm has looked at it, and found that it must wait. */
  @Value.Default
  default boolean keptWaiting() {
    return false;
  }

  /** How long it has run, or -1. */
  @Value.Default
  default long usedMillis() {
    return -1;
  }

  static ImmutableDecision to(CommandRecord command) {
    return ImmutableDecision.builder().command(command).build();
  }
}
