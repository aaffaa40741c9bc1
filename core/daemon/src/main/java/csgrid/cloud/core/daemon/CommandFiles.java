package csgrid.cloud.core.daemon;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import sgaidl.MissingParameterException;

/** Where one kind of SGA finds the files below {@code csbase_csfs_root_dir}. Thread-safe. */
public interface CommandFiles {
  /** Adds to a new task what is needed to find its files later. */
  Task locate(Task task, Map<String, String> parameters)
      throws MissingParameterException, IOException;

  /** Whether {@link #locate} fills a sandbox from a {@link HostLayout#PROJECT_COPY}. */
  default boolean copiesProjects() {
    return false;
  }

  Optional<Entry> stat(TreePath path) throws IOException;

  List<Entry> children(TreePath folder) throws IOException;
}
