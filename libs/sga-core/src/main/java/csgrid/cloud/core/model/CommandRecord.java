package csgrid.cloud.core.model;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.protocol.message.Task;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** All that the journal keeps of a command. Times are milliseconds since the epoch. */
@Value.Immutable
@JsonDeserialize(as = ImmutableCommandRecord.class)
public interface CommandRecord {
  Task task();

  long submittedAt();

  CommandPhase phase();

  List<Attempt> attempts();

  /** Whether the host has been told how it ended. */
  boolean reported();

  default String id() {
    return task().commandId();
  }

  default Optional<Attempt> lastAttempt() {
    return attempts().isEmpty()
        ? Optional.empty()
        : Optional.of(attempts().get(attempts().size() - 1));
  }

  static CommandRecord queued(Task task, long now) {
    return ImmutableCommandRecord.builder()
        .task(task)
        .submittedAt(now)
        .phase(CommandPhase.QUEUED)
        .reported(false)
        .build();
  }
}
