package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableCommandView;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One unreported command's record, and what is known of it only since the SGA started. */
final class Command {
  CommandRecord record;
  @Nullable Usage usage;

  /** When its node last spoke of it, or was last sent it. */
  long lastNews;

  /** Whether the link has taken an order that the node has not answered. */
  boolean orderLeft;

  final Stopwatch ignored = new Stopwatch();
  final Stopwatch inPhase = new Stopwatch();

  Command(CommandRecord record) {
    this.record = record;
  }

  CommandPhase phase() {
    return record.phase();
  }

  Attempt attempt() {
    return record
        .lastAttempt()
        .orElseThrow(() -> new IllegalStateException("Command " + record.id() + " has no attempt"));
  }

  boolean isOn(String attemptKey) {
    return phase().isOnNode() && attempt().key().equals(attemptKey);
  }

  long faults() {
    return record.attempts().stream()
        .map(Attempt::outcome)
        .filter(outcome -> outcome != null && outcome.reason() == Outcome.Reason.NODE_FAULT)
        .count();
  }

  void enter(CommandPhase phase) {
    record = ImmutableCommandRecord.copyOf(record).withPhase(phase);
  }

  void changeAttempt(UnaryOperator<ImmutableAttempt> change) {
    List<Attempt> attempts = new ArrayList<>(record.attempts());
    attempts.set(attempts.size() - 1, change.apply(ImmutableAttempt.copyOf(attempt())));
    record = ImmutableCommandRecord.copyOf(record).withAttempts(attempts);
  }

  CommandView view() {
    return usage == null ? CommandView.atRest(record) : ImmutableCommandView.of(record, usage);
  }
}
