package csgrid.cloud.ssh.trees;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Where one attempt's files lie on its host, and where they belong in its result. Unless a subclass
 * says otherwise, it works in a copy of a project that is named {@link TreeStore#PROJECT}.
 */
public class HostAttempt {
  protected final String key;
  protected final Task task;
  final String root;
  final Map<String, String> logs;
  final ReturnedFolder staging;

  /**
   * A path on the host is absolute, or relative to its home.
   *
   * @param root the host's folder that holds the {@link #trees}
   * @param logs each log's name in the result, and its path on the host
   */
  public HostAttempt(
      String key, Task task, String root, Map<String, String> logs, ReturnedFolder staging) {
    this.key = key;
    this.task = task;
    this.root = root;
    this.logs = logs;
    this.staging = staging;
  }

  /** Where changes are looked for. None lies in another. */
  protected List<TreePath> trees() {
    return Collections.singletonList(TreeStore.PROJECT);
  }

  /** Stores what has been fetched. */
  protected ChangeSet store(TreeStore store, Returned returned) throws IOException {
    TreePath top = TreeStore.PROJECT;
    if (returned.files().contains(top) || returned.links().containsKey(top.toString())) {
      throw new StoreException(
          "The command put a file or a link in the place of its working folder");
    }
    List<TreePath> folders = new ArrayList<>(returned.folders());
    folders.remove(top);
    return staging.store(
        store, task, ImmutableReturned.copyOf(returned).withFolders(folders), same -> same);
  }
}
