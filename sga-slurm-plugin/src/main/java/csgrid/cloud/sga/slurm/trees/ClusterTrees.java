package csgrid.cloud.sga.slurm.trees;

import csgrid.cloud.core.Threads;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.sga.slurm.job.JobFiles;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.trees.HostAttempt;
import csgrid.cloud.ssh.trees.HostTrees;
import csgrid.cloud.ssh.trees.ResultFetcher;
import csgrid.cloud.ssh.trees.ReturnedFolder;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.StoredResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
  private final ResultFetcher results;
  private final Path returns;
  private boolean tidied;

  /** {@code returns} is a folder of its own on the server. */
  public ClusterTrees(
      ScriptHost host, String stateFolder, FileStore store, Path returns, long logLimit)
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
    this.results = new ResultFetcher(host, store, logLimit);
    this.returns = returns;
  }

  /** Ends when the cluster has all the task's trees, and fails if it cannot take them. */
  public CompletableFuture<Void> send(Task task) {
    List<CompletableFuture<Boolean>> all = new ArrayList<>();
    for (String tree : task.sharedTrees()) {
      all.add(sendOnce(HostView.nameOfShown(tree), () -> trees.sendShown(tree)));
    }
    JobFiles.snapshotOf(task)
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
      JobFiles.snapshotOf(task).ifPresent(needed::add);
    }
    // The first call also finds what an earlier start has sent.
    if (sent.keySet().retainAll(needed) || !tidied) {
      tidied = true;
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
    String folder = stateFolder + "/" + key;
    byte[] before =
        host.run(READ.with(folder + "/" + LISTING)).orThrow("read a job's folder").stdout();
    if (before.length == 0 && outcome.reason() == Outcome.Reason.EXITED) {
      throw new StoreException("The job's list of its inputs is gone from " + folder);
    }
    Map<String, String> logs = new HashMap<>();
    for (LiveLogs.Stream stream : LiveLogs.Stream.values()) {
      logs.put(stream.fileName(), folder + "/" + stream.fileName());
    }
    ReturnedFolder local = new ReturnedFolder(PrivateFiles.folder(returns).resolve(key));
    try {
      // A job that was ended before it had its copy has changed nothing.
      return results.fetch(
          new HostAttempt(key, task, folder, logs, local),
          before.length == 0 ? null : before,
          outcome);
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
