package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.MappedWrites;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.TreeWriter;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A local copy of a project's snapshot, which can tell what a command has since changed in it. */
public final class TreeCheckout {
  private static final int MOST_CLOCK_WAITS = 20;
  private static final int FEW_FILES = 16;
  private static final long FEW_BYTES = 256 << 10;

  private final Containers containers;
  private final Workers workers;
  private final Manifest manifest;
  private final Path folder;

  /** The files that need not be read again while their status stays the same. */
  private final Map<TreePath, FileStatus> settled = new HashMap<>();

  TreeCheckout(Containers containers, Workers workers, Manifest manifest, Path folder) {
    this.containers = containers;
    this.workers = workers;
    this.manifest = manifest;
    this.folder = folder;
  }

  /**
   * Sends new and changed files to the results container, and describes every change.
   *
   * @param logs a folder outside the project. All that it holds is returned too
   */
  public ChangeSet storeChanges(Path logs) throws IOException {
    return storeChanges(logs, OutputFilter.EVERYTHING).changes();
  }

  /** The same, for only the changes that a filter takes. */
  public StoredOutputs storeChanges(Path logs, OutputFilter wanted) throws IOException {
    OutputScan scan = new OutputScan(folder, manifest, wanted);
    ChangeSet changes = store(scan, scan.removedFromCopy(), logs, wanted);
    return new StoredOutputs(changes, scan.unread.lost, scan::paths);
  }

  /**
   * The same, for a folder that holds only what the command added to the snapshot or replaced in
   * it, as an overlay's upper folder does. Its cost does not grow with the snapshot.
   *
   * @param hidden the paths that the command removed, with all below them, before it added any
   */
  public StoredOutputs storeAdditions(Set<TreePath> hidden, Path logs, OutputFilter wanted)
      throws IOException {
    OutputScan scan = new OutputScan(folder, manifest, wanted);
    Set<TreePath> removed = new TreeSet<>(scan.removedUnderOverlay(hidden));
    return new StoredOutputs(
        store(scan, removed, logs, wanted),
        scan.unread.lost,
        () ->
            Stream.concat(
                scan.paths(),
                manifest.tree.versions().keySet().stream()
                    .filter(path -> !removed.contains(scan.whole(path)))));
  }

  /** The paths are relative to the folder. */
  public CheckpointedFolder checkpoints(String attemptKey, List<TreePath> paths) {
    return new CheckpointedFolder(
        containers,
        workers,
        manifest,
        folder,
        attemptKey,
        paths,
        restored -> restored.forEach(path -> settled.remove(manifest.top.resolve(path))));
  }

  /** Takes the files as still unchanged. It is for a caller that has given them a new owner. */
  public void noteUnchanged() throws IOException {
    settle(new ArrayList<>(settled.keySet()));
  }

  private ChangeSet store(
      OutputScan scan, Collection<TreePath> removed, Path logs, OutputFilter wanted)
      throws IOException {
    List<LocalFile> suspects = new ArrayList<>(scan.files);
    suspects.removeIf(file -> file.status.isSameAs(settled.get(file.entry.path())));
    ChangeSetBuilder changes = new ChangeSetBuilder(containers, workers);
    changes.temporary(
        path ->
            path.startsWith(manifest.top) ? wanted.temporaryOutputOf(scan.relative(path)) : null);
    changes.upload(suspects, manifest.items, scan.unread);
    removed.forEach(changes::remove);
    changes.addLocal(logs, TreeStore.LOGS);
    return changes.build();
  }

  private void settle(Collection<TreePath> files) throws IOException {
    // These files are new, so no map of them is writable yet.
    MappedWrites mapped = new MappedWrites();
    for (TreePath file : files) {
      Path local = local(file);
      FileStatus status = FileStatus.of(local);
      if (mapped.areStamped(local, status)) {
        settled.put(file, status);
      }
    }
    if (!settled.isEmpty()) {
      distrustTheLatest();
    }
  }

  void fill() throws IOException {
    TreeWriter.fill(containers, workers, manifest.items.values(), folder, false);
    List<Item> files = new ArrayList<>(manifest.items.values());
    files.removeIf(item -> item.entry.kind() != Entry.Kind.FILE);
    // Reading a few small files again is quicker than waiting for the disk's clock to tick.
    if (files.size() > FEW_FILES
        || files.stream().mapToLong(item -> item.entry.size()).sum() > FEW_BYTES) {
      settle(files.stream().map(Item::path).collect(Collectors.toList()));
    }
  }

  /** A write in the same tick of the file system's clock could leave a status as it is. */
  private void distrustTheLatest() throws IOException {
    FileTime latest =
        settled.values().stream()
            .map(FileStatus::changed)
            .max(Comparator.naturalOrder())
            .orElse(FileTime.fromMillis(0));
    FileTime now = diskTime();
    for (int waits = 0; now.compareTo(latest) <= 0 && waits < MOST_CLOCK_WAITS; waits++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      now = diskTime();
    }
    FileTime limit = now;
    settled.values().removeIf(status -> status.changed().compareTo(limit) >= 0);
  }

  private FileTime diskTime() throws IOException {
    Files.setLastModifiedTime(folder, FileTime.from(Instant.now()));
    return FileStatus.of(folder).changed();
  }

  private Path local(TreePath path) {
    return folder.resolve(FileNames.toPath(path.below(manifest.top)));
  }
}
