package csgrid.cloud.core.model;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;

/** What a command asks of the SGA, beyond its files. */
@Value.Immutable
@JsonDeserialize(as = ImmutableNeeds.class)
public interface Needs {
  /** How long it may run. Zero is no limit of its own. */
  @Value.Default
  default long wallLimitMillis() {
    return 0;
  }

  static Needs none() {
    return ImmutableNeeds.builder().build();
  }
}
