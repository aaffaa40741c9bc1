package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.message.NodeFigures;
import org.jspecify.annotations.Nullable;

/** One machine's record, and what is known of it only since the SGA started. */
final class Machine {
  static final long NEVER = Long.MAX_VALUE;

  MachineRecord record;
  @Nullable NodeFigures figures;

  /** The command it runs. */
  @Nullable String commandId;

  /** Whether it has spoken since the SGA started. Until then it gets no new work. */
  boolean heard;

  long lastHeard;
  long idleSince;

  long lastProbeAt;

  /** How long it has ignored probes while the link worked. */
  final Stopwatch unanswered = new Stopwatch();

  /** When its create call ended, after which a listing must show it. */
  long existsSince = NEVER;

  long deleteDueAt = NEVER;

  /** A delete that began before the create ended may have missed it, and is repeated. */
  boolean deleteIsFinal;

  Machine(MachineRecord record, long now) {
    this.record = record;
    this.lastHeard = now;
    this.idleSince = now;
  }

  String name() {
    return record.name();
  }

  boolean is(MachineRecord.State state) {
    return record.state() == state;
  }

  boolean isCreating() {
    return existsSince == NEVER;
  }
}
