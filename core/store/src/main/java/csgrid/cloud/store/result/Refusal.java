package csgrid.cloud.store.result;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import org.immutables.value.Value;

/** Something that a command left in its sandbox and that could not be returned. */
@Value.Immutable
@Value.Style(allParameters = true)
@JsonSerialize(as = ImmutableRefusal.class)
@JsonDeserialize(as = ImmutableRefusal.class)
public abstract class Refusal {
  /** The path below the sandbox. It is text, since the name itself may be the fault. */
  public abstract String path();

  public abstract String reason();

  @Override
  public String toString() {
    return path() + ": " + reason();
  }
}
