package csgrid.cloud.core.daemon;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files that the host has copied to the content-addressed store. */
final class StoredFiles implements CommandFiles {
  private final FileStore store;

  StoredFiles(FileStore store) {
    this.store = store;
  }

  @Override
  public Task locate(Task task, Map<String, String> parameters) throws IOException {
    TreePath program = task.program();
    TreePath sandboxes = task.sandbox().prefix(Math.max(1, task.sandbox().depth() - 3));
    if (sandboxes.startsWith(program)
        || (program.startsWith(sandboxes) && !program.startsWith(task.sandbox()))) {
      throw new IOException(
          "csbase_command_path lies among other commands' sandboxes. Let the host set it");
    }
    String copy = parameters.get(HostLayout.PROJECT_COPY);
    if (copy != null) {
      store.copy(HostLayout.projectCopy(task, copy), task.sandbox());
    }
    return ImmutableTask.copyOf(task)
        .withSnapshot(store.snapshot(Arrays.asList(task.sandbox(), task.program())));
  }

  @Override
  public boolean copiesProjects() {
    return true;
  }

  @Override
  public Optional<Entry> stat(TreePath path) throws IOException {
    return store.stat(path);
  }

  @Override
  public List<Entry> children(TreePath folder) throws IOException {
    return store.children(folder);
  }
}
