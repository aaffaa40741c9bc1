package csgrid.cloud.protocol.message;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** How far one attempt has come. */
@Value.Immutable
@JsonDeserialize(as = ImmutableAttemptStatus.class)
public interface AttemptStatus {
  /** An attempt's phases on its node, in order. A failure may skip to the last. */
  enum Phase {
    FETCHING,
    RUNNING,
    RETURNING,
    ENDED
  }

  String attemptKey();

  Phase phase();

  /** The revision of the wish that the node has carried out. The SGA repeats any later one. */
  @Value.Default
  default int revision() {
    return 0;
  }

  /** The latest measurement, once the process has started. */
  @Nullable Usage usage();

  /**
   * Present when the phase is {@code ENDED}. The node has by then saved the same outcome as JSON
   * with {@code FileStore.saveResult}, unless the store could not be reached.
   */
  @Nullable Outcome outcome();
}
