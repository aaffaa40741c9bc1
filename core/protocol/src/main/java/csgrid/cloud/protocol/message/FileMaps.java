package csgrid.cloud.protocol.message;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.files.TreePath;
import java.util.Map;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** The files and folders that an SGA copies itself. A key is an absolute path on the server. */
@Value.Immutable
@JsonDeserialize(as = ImmutableFileMaps.class)
public interface FileMaps {
  Map<String, TreePath> inputs();

  Map<String, TreePath> outputs();

  /** The inputs as they were at submission. Absent in a task that an earlier version accepted. */
  @Nullable String tree();
}
