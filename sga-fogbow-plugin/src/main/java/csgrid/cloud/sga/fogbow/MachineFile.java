package csgrid.cloud.sga.fogbow;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** What it takes to finish ordering a machine, to reach it and to delete it, after a restart. */
@Value.Immutable
@JsonDeserialize(as = ImmutableMachineFile.class)
interface MachineFile {
  String tenant();

  String image();

  int cores();

  int memoryMb();

  int diskGb();

  /** The mark in its orders' name. */
  @Value.Default
  default String mark() {
    return "";
  }

  /** The one being tried, or the one that delivered. */
  @Nullable Site site();

  /** Set before an order leaves, so that without it Fogbow is known to have none. */
  @Value.Default
  default boolean mayBeOrdered() {
    return false;
  }

  /** The last order that Fogbow is known to have taken, or empty. */
  @Value.Default
  default String computeId() {
    return "";
  }

  /** Empty where the first key seen is pinned. */
  @Value.Default
  default String hostKey() {
    return "";
  }

  /** Kept only until the machine is ready. */
  @Value.Default
  @Value.Redacted
  default String privateHostKey() {
    return "";
  }

  /** Empty until the machine is ready. */
  @Value.Default
  default String address() {
    return "";
  }

  @Value.Default
  default boolean deleting() {
    return false;
  }
}
