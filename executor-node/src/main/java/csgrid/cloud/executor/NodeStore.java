package csgrid.cloud.executor;

import csgrid.cloud.executor.sandbox.Folders;
import csgrid.cloud.executor.sandbox.HostPaths;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.store.ChangeSet;
import csgrid.cloud.protocol.store.Checkout;
import csgrid.cloud.protocol.store.FileStore;
import csgrid.cloud.protocol.store.StoredResult;
import csgrid.cloud.protocol.store.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store as attempts use it: every transfer of a command's files passes through here. */
final class NodeStore {
  private static final Logger LOG = LoggerFactory.getLogger(NodeStore.class);

  private final FileStore store;
  private final StoreRetry retry;
  private final ExecutorService threads;

  NodeStore(FileStore store, StoreRetry retry, ExecutorService threads) {
    this.store = store;
    this.retry = retry;
    this.threads = threads;
  }

  /** Fetches the sandbox and the program together, and waits for both even if one fails. */
  Checkout fetch(Task task, HostPaths paths, Path sandboxFolder, Path programFolder)
      throws IOException, InterruptedException {
    Future<?> program =
        paths.hasSeparateProgram()
            ? threads.submit(() -> checkout(task, task.program(), programFolder, paths.program()))
            : CompletableFuture.completedFuture(null);
    try {
      return checkout(task, task.sandbox(), sandboxFolder, paths.sandbox());
    } finally {
      finish(program);
    }
  }

  ChangeSet storeChanges(Checkout sandbox) throws IOException, InterruptedException {
    return retry.call(sandbox::storeChanges);
  }

  void saveResult(String attemptKey, Outcome outcome, ChangeSet changes)
      throws IOException, InterruptedException {
    retry.call(
        () -> {
          store.saveResult(attemptKey, Messages.encode(outcome), changes);
          return attemptKey;
        });
  }

  /** Tries once, since the store may be what failed and the status carries the same outcome. */
  void saveFailure(String attemptKey, Outcome outcome) {
    try {
      store.saveResult(attemptKey, Messages.encode(outcome), ChangeSet.empty());
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot save the outcome of attempt {}: {}", attemptKey, e.toString());
    }
  }

  /** Empty if there is none, or if this node may not read results. */
  Optional<Outcome> savedOutcome(String attemptKey) {
    try {
      Optional<StoredResult> saved = store.loadResult(attemptKey);
      return saved.isEmpty()
          ? Optional.empty()
          : Optional.of(Messages.decode(saved.get().outcomeJson(), Outcome.class));
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot look for the result of attempt {}: {}", attemptKey, e.toString());
      return Optional.empty();
    }
  }

  private Checkout checkout(Task task, TreePath path, Path folder, Path visibleAt)
      throws IOException, InterruptedException {
    return retry.call(
        () -> {
          // An earlier try or attempt may have left files.
          Folders.delete(folder);
          Files.createDirectories(folder);
          return store.checkout(task.snapshot(), path, folder, visibleAt);
        });
  }

  private static void finish(Future<?> transfer) throws IOException, InterruptedException {
    try {
      transfer.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException fault) {
        throw fault;
      }
      throw new IllegalStateException(e.getMessage(), e);
    }
  }
}
