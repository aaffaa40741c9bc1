package csgrid.cloud.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.SandboxMirror;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.CopyRun;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * CSGrid's tree as its server's transfer calls use it. They mean what those of {@link FileStore}
 * do, and every process sees their effects when they return. But a {@link CopyRun} of small files
 * is stored a moment later, and readers wait for that. It is thread-safe.
 */
public final class HostFiles implements Closeable {
  private static final int IDLE_RUNS = 64;

  private final FileStore store;
  private final Map<TreePath, CopyRun> runs = new LinkedHashMap<>(16, 0.75f, true);

  public HostFiles(ObjectStore files, ObjectStore results) {
    this(new FileStore(files, results));
  }

  HostFiles(FileStore store) {
    this.store = store;
  }

  public void upload(Path local, TreePath remote) throws IOException {
    LocalFile file =
        Files.isDirectory(local, NOFOLLOW_LINKS)
            ? null
            : FolderScan.forHost(SandboxMirror.source(local, remote), remote, LocalFile.FAIL)
                .get(0);
    boolean isSmall =
        file != null && !file.status.isFolder() && file.entry.size() <= Layout.MAX_PACKED_BYTES;
    call(
        remote,
        isSmall,
        run ->
            isSmall && run.isOpen() && run.defer(FileStore.embed(requireNonNull(file)))
                ? Optional.of(true)
                : Optional.empty(),
        () -> {
          store.upload(local, remote);
          store.tree.dropAbandonedHolds(remote);
          return true;
        });
  }

  public void download(TreePath remote, Path local) throws IOException {
    call(
        remote,
        true,
        run -> {
          Optional<Item> file = run.file(remote);
          if (file.isPresent()) {
            store.prefetch(run.filesAhead(file.get()));
            store.download(Collections.singletonList(file.get()), local);
          }
          return file.map(found -> true);
        },
        () -> {
          store.download(remote, local);
          return true;
        });
  }

  public void createFolder(TreePath folder) throws IOException {
    Layout.checkDepth(folder);
    call(
        folder,
        false,
        run -> run.defer(Item.newFolder(folder)) ? Optional.of(true) : Optional.empty(),
        () -> {
          store.createFolder(folder);
          return true;
        });
  }

  public void remove(TreePath path) throws IOException {
    call(
        path,
        false,
        run -> Optional.empty(),
        () -> {
          store.remove(path);
          store.tree.dropAbandonedHolds(path);
          return true;
        });
  }

  public boolean exists(TreePath path) throws IOException {
    return call(path, false, run -> run.exists(path), () -> store.stat(path).isPresent());
  }

  /**
   * It shows the host what an unfinished copy lacks, so that copy no longer holds commands back.
   */
  public List<Entry> walk(TreePath path) throws IOException {
    return call(
        path,
        false,
        run -> run.file(path).map(file -> Collections.singletonList(file.entry)),
        () -> {
          List<Entry> entries = store.walk(path);
          store.tree.dropAbandonedHolds(path);
          return entries;
        });
  }

  /** Returns once all that was copied is stored, and no log is held. */
  public void finish() throws IOException {
    IOException failure = null;
    for (CopyRun run : runsAround(TreePath.ROOT)) {
      try {
        run.finish();
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Ends the store's threads. Call {@link #finish} first. */
  @Override
  public void close() {
    store.close();
  }

  /**
   * Answers from a run if it can, and otherwise from the store, once that has what the run took.
   */
  private <T> T call(
      TreePath path,
      boolean isSmallCopy,
      Workers.Mapping<CopyRun, Optional<T>> quickly,
      Call<T> slowly)
      throws IOException {
    try {
      if (path.depth() <= Layout.SHARD_DEPTH) {
        for (CopyRun run : runsAround(path)) {
          run.finish();
        }
        return slowly.run();
      }
      return runIn(Layout.owner(path))
          .during(
              isSmallCopy,
              run -> {
                Optional<T> answer = quickly.apply(run);
                if (answer.isPresent()) {
                  return answer.get();
                }
                run.awaitStored(path);
                return slowly.run();
              });
    } catch (StoreException e) {
      throw afterEmptyingDamagedLogs(path, e);
    }
  }

  /** The call fails all the same, since an empty folder must not pass for a command's results. */
  private StoreException afterEmptyingDamagedLogs(TreePath path, StoreException fault)
      throws IOException {
    List<TreePath> emptied = store.tree.emptyDamaged(path);
    return emptied.isEmpty()
        ? fault
        : new StoreException(
            fault.getMessage()
                + ". The folder '"
                + emptied.get(0)
                + "' has been emptied so that it can be used again; submit the command again",
            fault);
  }

  private synchronized CopyRun runIn(TreePath folder) {
    CopyRun run = runs.get(folder);
    if (run == null) {
      Iterator<CopyRun> oldestFirst = runs.values().iterator();
      while (runs.size() > IDLE_RUNS && oldestFirst.hasNext()) {
        if (oldestFirst.next().isIdle()) {
          oldestFirst.remove();
        }
      }
      run = new CopyRun(store.tree, folder, store::storeTogether);
      runs.put(folder, run);
    }
    return run;
  }

  /** Those whose folder is the path, or lies below it. */
  private synchronized List<CopyRun> runsAround(TreePath path) {
    return runs.entrySet().stream()
        .filter(run -> run.getKey().startsWith(path))
        .map(Map.Entry::getValue)
        .collect(Collectors.toList());
  }

  private interface Call<T> {
    T run() throws IOException;
  }
}
