package csgrid.cloud.core.elastic;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.core.result.StoredChanges;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.StoredResult;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The workspace on the content-addressed store. */
public final class StoreWorkspace implements Workspace {
  private static final int INPUTS_COMPARED = 32;

  private static final int TREES_REMEMBERED = 256;

  private final FileStore store;

  /** A sweep asks about one tree for each of its commands. */
  private final Map<String, Map<String, Long>> largestByTree = new ConcurrentHashMap<>();

  public StoreWorkspace(FileStore store) {
    this.store = store;
  }

  @Override
  public Map<String, Long> largestInputs(Task task) throws IOException {
    ProjectFiles project = task.project();
    if (project == null) {
      return largest(
          store.cacheableObjects(task.snapshot(), Arrays.asList(task.sandbox(), task.program())));
    }
    String tree = project.tree();
    if (tree == null) {
      return Collections.emptyMap();
    }
    Map<String, Long> largest = largestByTree.get(tree);
    if (largest == null) {
      largest = largest(store.trees().cacheableObjects(tree));
      if (largestByTree.size() >= TREES_REMEMBERED) {
        largestByTree.clear();
      }
      largestByTree.put(tree, largest);
    }
    return largest;
  }

  @Override
  public Optional<Outcome> storedOutcome(String attemptKey) throws IOException {
    Optional<StoredResult> result = store.loadResult(attemptKey);
    try {
      return result.isPresent()
          ? Optional.of(Messages.decode(result.get().outcomeJson(), Outcome.class))
          : Optional.empty();
    } catch (IOException e) {
      throw new StoreException(
          "The outcome of attempt " + attemptKey + " is unreadable: " + e.getMessage(), e);
    }
  }

  @Override
  public void publish(CommandRecord command) throws IOException {
    Task task = command.task();
    // A project's result stays in the store, for the server to apply.
    if (task.project() == null) {
      StoredChanges stored = StoredChanges.load(store, command);
      store.publish(
          task.sandbox(),
          stored.changes(),
          Collections.singletonMap(
              task.outputFolder().resolve(ResultFile.NAME), stored.resultJson()));
    }
  }

  @Override
  public boolean publishesProjects() {
    return false;
  }

  @Override
  public void remember(String attemptKey, byte[] result) {
    store.results().remember(attemptKey, result);
  }

  private static Map<String, Long> largest(Map<String, Long> objects) {
    return Collections.unmodifiableMap(
        objects.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(INPUTS_COMPARED)
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }
}
