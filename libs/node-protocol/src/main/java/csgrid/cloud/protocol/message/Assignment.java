package csgrid.cloud.protocol.message;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;

/** One attempt at a task. A node may receive it many times and runs it once. */
@Value.Immutable
@JsonDeserialize(as = ImmutableAssignment.class)
public interface Assignment {
  /** Unique for all time, and made of letters, digits and dashes. It names the stored result. */
  String attemptKey();

  Task task();
}
