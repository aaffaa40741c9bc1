package csgrid.cloud.protocol.store;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import org.immutables.value.Value;

/** The first {@code length} bytes of one generation of a folder's log. They never change. */
@Value.Immutable
@Value.Style(allParameters = true)
@JsonSerialize(as = ImmutableLogPosition.class)
@JsonDeserialize(as = ImmutableLogPosition.class)
public interface LogPosition {
  TreePath folder();

  String generation();

  long length();
}
