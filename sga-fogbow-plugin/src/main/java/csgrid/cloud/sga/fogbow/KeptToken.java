package csgrid.cloud.sga.fogbow;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;

/** A command's own token, as it is stored. */
@Value.Immutable
@JsonDeserialize(as = ImmutableKeptToken.class)
interface KeptToken {
  @Value.Redacted
  String token();

  /** Milliseconds since the epoch. */
  long firstSeen();
}
