package csgrid.cloud.sga.slurm.trees;

import csgrid.cloud.core.Threads;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.FileTrees;
import csgrid.cloud.files.PrivateFiles;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.trees.ChangeFetcher;
import csgrid.cloud.ssh.trees.HostTrees;
import csgrid.cloud.ssh.trees.ImmutableReturned;
import csgrid.cloud.ssh.trees.Returned;
import csgrid.cloud.ssh.trees.ReturnedFolder;
import csgrid.cloud.store.ChangeSet;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.StoredResult;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves files between the store and the cluster, on threads of its own, so that a large image holds
 * up no other job. It tries again for as long as the cluster is out of reach. One thread calls it.
 */
public final class ClusterTrees implements AutoCloseable {
  /** The list that a job makes of its copy, in its folder, before the command starts. */
  private static final String LISTING = "before";

  private static final Logger LOG = LoggerFactory.getLogger(ClusterTrees.class);
  private static final ShellScript READ = new ShellScript(ClusterTrees.class, "read.sh");
  private static final ShellScript SET_ASIDE = new ShellScript(ClusterTrees.class, "set-aside.sh");
  private static final long RETRY_MILLIS = 2_000;
  private static final int MOST_FETCHES = 5;
  private static final int RECENT_TREES = 8;

  private final Threads sender = new Threads("slurm-send", 1);
  private final Threads fetchers = new Threads("slurm-fetch", 4);
  private final Map<String, CompletableFuture<Boolean>> sent = new HashMap<>();
  private final ScriptHost host;
  private final String stateFolder;
  private final FileStore store;
  private final HostTrees trees;
  private final Path returns;

  /** {@code returns} is a folder of its own on the server. */
  public ClusterTrees(ScriptHost host, String stateFolder, FileStore store, Path returns)
      throws IOException {
    FileTrees.delete(returns);
    this.host = host;
    this.stateFolder = stateFolder;
    this.store = store;
    this.trees =
        new HostTrees(
            host,
            stateFolder + "/" + HostView.TREES,
            store.trees(),
            "set slurm_state_path to a larger disk");
    this.returns = returns;
  }

  /** The snapshot of which the task's job works in a copy, if it does not work in place. */
  public static Optional<String> snapshotOf(Task task) {
    return Optional.ofNullable(task.project()).map(ProjectFiles::tree);
  }

  /** Ends when the cluster has all the task's trees, and fails if it cannot take them. */
  public CompletableFuture<Void> send(Task task) {
    List<CompletableFuture<Boolean>> all = new ArrayList<>();
    for (String tree : task.sharedTrees()) {
      all.add(sendOnce(HostView.nameOfShown(tree), () -> trees.sendShown(tree)));
    }
    snapshotOf(task)
        .ifPresent(
            tree ->
                all.add(sendOnce(tree, () -> trees.sendProject(tree, HostTrees.Use.COPIED_LATER))));
    return CompletableFuture.allOf(all.toArray(new CompletableFuture<?>[0]));
  }

  /** Stores the changes and logs of a job that is over, and gives its outcome as then known. */
  public CompletableFuture<Outcome> collect(String key, Task task, Outcome outcome) {
    CompletableFuture<Outcome> stored = new CompletableFuture<>();
    AtomicInteger tries = new AtomicInteger();
    fetchers.run(
        () -> keepTrying(fetchers, () -> fetchOrSetAside(key, task, outcome, tries), stored));
    return stored.exceptionally(
        fault ->
            ImmutableOutcome.copyOf(outcome)
                .withReason(Outcome.Reason.FAILED)
                .withDetail("Its files cannot be fetched. " + fault.getMessage()));
  }

  /** Removes from the cluster the trees that none of these needs, but for the latest few. */
  public void keepOnly(Collection<Task> tasks) {
    Set<String> needed = new HashSet<>();
    for (Task task : tasks) {
      task.sharedTrees().forEach(tree -> needed.add(HostView.nameOfShown(tree)));
      snapshotOf(task).ifPresent(needed::add);
    }
    if (sent.keySet().retainAll(needed)) {
      sender.run(
          () -> {
            try {
              trees.keepOnly(needed, RECENT_TREES);
            } catch (IOException e) {
              LOG.warn("Old snapshots stay on the cluster: {}", e.getMessage());
            }
          });
    }
  }

  @Override
  public void close() {
    sender.end();
    fetchers.end();
  }

  private CompletableFuture<Boolean> sendOnce(String name, IORunnable sending) {
    CompletableFuture<Boolean> known = sent.get(name);
    if (known != null && !known.isCompletedExceptionally()) {
      return known;
    }
    CompletableFuture<Boolean> arrival = new CompletableFuture<>();
    IOSupplier<Boolean> work =
        () -> {
          sending.run();
          return true;
        };
    sender.run(() -> keepTrying(sender, work, arrival));
    sent.put(name, arrival);
    return arrival;
  }

  /** A shared disk may fail for a moment. The job's folder has the only copy of its outputs. */
  private Outcome fetchOrSetAside(String key, Task task, Outcome outcome, AtomicInteger tries)
      throws IOException {
    try {
      return fetch(key, task, outcome);
    } catch (StoreException | ScriptFailedException | RuntimeException e) {
      if (tries.incrementAndGet() < MOST_FETCHES) {
        throw new IOException(e.getMessage(), e);
      }
      String aside = stateFolder + "/.unfetched/" + key;
      host.run(SET_ASIDE.with(stateFolder + "/" + key, aside)).orThrow("keep the job's files");
      throw new StoreException(e.getMessage() + ". They are kept on the cluster, in " + aside, e);
    }
  }

  private Outcome fetch(String key, Task task, Outcome outcome) throws IOException {
    Optional<StoredResult> earlier = store.loadResult(key);
    if (earlier.isPresent()) {
      return Messages.decode(earlier.get().outcomeJson(), Outcome.class);
    }
    long began = System.nanoTime();
    String folder = stateFolder + "/" + key;
    ReturnedFolder local = new ReturnedFolder(PrivateFiles.folder(returns).resolve(key));
    try {
      ChangeFetcher fetcher =
          new ChangeFetcher(host, folder, Collections.singletonList(TreeStore.PROJECT), local);
      byte[] before =
          host.run(READ.with(folder + "/" + LISTING)).orThrow("read a job's folder").stdout();
      if (before.length == 0 && outcome.reason() == Outcome.Reason.EXITED) {
        throw new StoreException("The job's list of its inputs is gone from " + folder);
      }
      // A job that was ended before it had its copy has changed nothing.
      Returned returned =
          before.length == 0
              ? ImmutableReturned.builder().outcome(outcome).build()
              : fetcher.fetch(before, task, outcome);
      for (LiveLogs.Stream stream : LiveLogs.Stream.values()) {
        fetcher.fetchLog(READ.with(folder + "/" + stream.fileName()), stream.fileName());
      }
      ChangeSet changes = local.storeProject(store.trees(), task, returned);
      Outcome whole =
          ImmutableOutcome.copyOf(returned.outcome())
              .withReturnMillis(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
      store.saveResult(key, Messages.encode(whole), changes);
      return whole;
    } finally {
      FileTrees.delete(local.path);
    }
  }

  private static <T> void keepTrying(
      Threads threads, IOSupplier<T> work, CompletableFuture<T> end) {
    try {
      end.complete(work.get());
    } catch (StoreException | ScriptFailedException | RuntimeException lasting) {
      end.completeExceptionally(lasting);
    } catch (IOException e) {
      LOG.warn("A transfer to or from the cluster is tried again: {}", e.getMessage());
      threads.runAfter(RETRY_MILLIS, () -> keepTrying(threads, work, end));
    }
  }
}
