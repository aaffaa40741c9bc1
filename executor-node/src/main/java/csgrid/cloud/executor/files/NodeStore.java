package csgrid.cloud.executor.files;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.cache.UnpackedTrees;
import csgrid.cloud.executor.files.StoreRetry.StoreCall;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.EncodedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store as attempts use it, through passing faults and a full disk. */
public final class NodeStore {
  private static final Logger LOG = LoggerFactory.getLogger(NodeStore.class);

  private final FileStore store;
  private final NodeCache cache;
  private final WorkDisk disk;
  private final StoreRetry retry;
  private final ResultBundler writer;
  private final Executor threads;

  /** The folder is any on the disk that commands work on. */
  public NodeStore(
      FileStore store, NodeCache cache, Path folder, Duration retryTime, Executor threads) {
    this.store = store;
    this.cache = cache;
    this.disk = new WorkDisk(folder, cache);
    this.retry = new StoreRetry(retryTime);
    this.writer = new ResultBundler(store.results(), retry, ResultBundler.LONGEST_WAIT);
    this.threads = threads;
  }

  FileStore files() {
    return store;
  }

  NodeCache cache() {
    return cache;
  }

  public WorkDisk disk() {
    return disk;
  }

  public LogShipper shipper(Job job, Executor shippers) {
    return new LogShipper(
        Stream.of(job.stdout(), job.stderr())
            .map(log -> store.output().shipment(job.attemptKey(), log))
            .toList(),
        shippers,
        () -> System.nanoTime() / 1_000_000);
  }

  public <T> T retrying(StoreCall<T> call) throws IOException, InterruptedException {
    return retry.call(call);
  }

  /** The backlog is the number of commands that wait on the node. */
  public EncodedResult saveResult(
      String attemptKey, Outcome outcome, ChangeSet changes, IntSupplier backlog)
      throws IOException, InterruptedException {
    EncodedResult result = EncodedResult.of(attemptKey, Messages.encode(outcome), changes);
    writer.save(result, backlog);
    return result;
  }

  /** Tries once, since the store may be what failed and the status carries the same outcome. */
  public void saveFailure(String attemptKey, Outcome outcome) {
    try {
      store.saveResult(attemptKey, Messages.encode(outcome), ChangeSet.empty());
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot save the outcome of attempt {}: {}", attemptKey, e.toString());
    }
  }

  /** Those that are stored, by attempt key. There are none if this node may not read results. */
  public Map<String, Outcome> savedOutcomes(List<String> attemptKeys) {
    Map<String, Outcome> outcomes = new HashMap<>();
    try {
      for (var saved : store.results().loadInterrupted(attemptKeys).entrySet()) {
        outcomes.put(
            saved.getKey(), Messages.decode(saved.getValue().outcomeJson(), Outcome.class));
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot look for the results of unfinished attempts: {}", e.toString());
    }
    return outcomes;
  }

  /** A tree as a folder that nothing may change. It stays until the session is closed. */
  Path unpacked(String tree, UnpackedTrees.Kind kind, NodeCache.Session session)
      throws IOException, InterruptedException {
    TreeStore trees = store.trees();
    return session.unpacked(
        tree,
        kind,
        new UnpackedTrees.Source() {
          @Override
          public long bytes() throws IOException, InterruptedException {
            return checkFits(tree);
          }

          @Override
          public void unpackInto(Path folder) throws IOException, InterruptedException {
            fill(
                folder,
                session,
                () -> {
                  if (kind == UnpackedTrees.Kind.SHARED) {
                    trees.unpack(tree, folder, session);
                  } else {
                    trees.checkout(tree, folder, session);
                  }
                  // The tree says nothing of its top folder, and the executor's umask must not.
                  return Files.setPosixFilePermissions(
                      folder, PosixFilePermissions.fromString("rwxr-xr-x"));
                });
          }
        });
  }

  /** Returns the tree's {@link #leastBytes}, unless no machine of this kind has room for them. */
  long checkFits(String tree) throws IOException, InterruptedException {
    long bytes = retry.call(() -> leastBytes(tree));
    if (disk.cannotHold(bytes)) {
      throw disk.tooSmall();
    }
    return bytes;
  }

  /** A tree's files take at least this much of a disk. */
  long leastBytes(String tree) throws IOException {
    Map<TreePath, FileVersion> files = store.trees().read(tree).versions();
    long bytes = files.values().stream().mapToLong(file -> file.entry().size()).sum();
    // Finding the holes costs requests, so it is done only where they decide.
    if (disk.cannotHold(bytes)) {
      for (Map.Entry<TreePath, FileVersion> file : files.entrySet()) {
        if (file.getValue().entry().size() > ContentHash.CHUNK_BYTES) {
          int holes = store.trees().holes(tree, file.getKey()).cardinality();
          bytes -= (long) ContentHash.CHUNK_BYTES * holes;
        }
      }
    }
    return bytes;
  }

  <T> BackgroundCall<T> fillInBackground(
      Path folder, NodeCache.Session session, StoreCall<T> download) {
    return new BackgroundCall<>(threads, () -> fill(folder, session, download), () -> {});
  }

  /** Downloads into an emptied folder, with the cache's space if it must. */
  <T> T fill(Path folder, NodeCache.Session session, StoreCall<T> download)
      throws IOException, InterruptedException {
    return retry.call(
        () -> {
          try {
            return afresh(folder, download);
          } catch (IOException e) {
            if (!FullDisk.caused(e)) {
              throw e;
            }
            LOG.warn("The disk is full, so the cache makes way for {}", folder);
            session.makeWay(Files.exists(folder) ? folder : requireNonNull(folder.getParent()));
            return afresh(folder, download);
          }
        });
  }

  private static <T> T afresh(Path folder, StoreCall<T> download) throws IOException {
    try {
      if (!folder.toFile().mkdir()) {
        // An earlier try or attempt may have left files.
        FileTrees.delete(folder);
        Files.createDirectories(folder);
      }
      return download.run();
    } catch (IOException e) {
      throw FullDisk.caused(e) ? FullDisk.explain(e) : e;
    }
  }
}
