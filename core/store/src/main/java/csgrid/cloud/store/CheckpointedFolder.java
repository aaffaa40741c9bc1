package csgrid.cloud.store;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.DamageList;
import csgrid.cloud.store.content.Embedding;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Saves some paths of a working folder as an attempt's checkpoint, and restores them from one. A
 * checkpoint is a set of changes to the command's snapshot. One thread at a time may use this.
 */
public final class CheckpointedFolder {
  private final Containers containers;
  private final Workers workers;
  private final Manifest base;
  private final Path folder;
  private final String attemptKey;
  private final Paths paths;
  private final Consumer<Collection<TreePath>> onRestore;
  private @Nullable ChangeSet saved;
  private Map<TreePath, Item> stored = new HashMap<>();

  private static final class Paths implements OutputFilter {
    private final List<TreePath> all;

    Paths(List<TreePath> all) {
      this.all = all;
    }

    @Override
    public boolean covers(TreePath path) {
      return all.stream().anyMatch(path::startsWith);
    }

    @Override
    public boolean reaches(TreePath path) {
      return covers(path) || all.stream().anyMatch(named -> named.startsWith(path));
    }
  }

  /** The listener hears the relative paths that a restore is about to change. */
  CheckpointedFolder(
      Containers containers,
      Workers workers,
      Manifest base,
      Path folder,
      String attemptKey,
      List<TreePath> paths,
      Consumer<Collection<TreePath>> onRestore) {
    this.containers = containers;
    this.workers = workers;
    this.base = base;
    this.folder = folder;
    this.attemptKey = attemptKey;
    this.paths = new Paths(paths);
    this.onRestore = onRestore;
  }

  /**
   * Sends the content that is new, and only then replaces the checkpoint. Nothing may write to the
   * folder meanwhile. Returns false if nothing had changed since the last one.
   */
  public boolean save() throws IOException {
    OutputScan scan = new OutputScan(folder, base, paths);
    Map<TreePath, Item> previous = new HashMap<>();
    for (LocalFile file : scan.files) {
      TreePath path = file.entry.path();
      Item known = stored.getOrDefault(path, base.items.get(path));
      if (known != null) {
        previous.put(path, known);
      }
    }
    DamageList damage = new DamageList(containers.results);
    List<Item> items =
        new ArrayList<>(
            ContentUpload.ofProject(
                    (hash, bytes) -> containers.put(Area.RESULTS, hash, () -> bytes, damage),
                    workers,
                    Area.RESULTS,
                    previous,
                    scan.unread,
                    Embedding.none())
                .run(scan.files));
    if (!scan.unread.lost.isEmpty()) {
      throw new StoreException("it would lack " + scan.unread.lost.get(0));
    }
    items.removeIf(item -> !differs(item, base.items));
    List<TreePath> removed = scan.removedFromCopy();
    if (saved != null
        && saved.removed().equals(removed)
        && stored.size() == items.size()
        && items.stream().noneMatch(item -> differs(item, stored))) {
      return false;
    }
    ChangeSet changes = new ChangeSet(items, removed, new ArrayList<>());
    // After a failure nobody knows which of the two the store holds.
    saved = null;
    new Results(containers.results).saveCheckpoint(attemptKey, changes);
    saved = changes;
    stored = Item.byPath(items);
    return true;
  }

  /**
   * Makes a checkpoint's changes in the folder.
   *
   * @param aside a folder for the files that it replaces
   * @throws StoreException if it cannot be had whole. The folder must then be filled again
   */
  public void restore(ChangeSet checkpoint, Path aside) throws IOException {
    Changes changes =
        StoredContents.changes(
            containers,
            workers,
            base,
            StoredContents.checked(base, checkpoint, base.top),
            base.top);
    onRestore.accept(changes.paths());
    ApplyReport report = changes.forceOnto(folder, aside);
    if (!report.isComplete()) {
      throw new StoreException(report.describe().get(0));
    }
    stored = Item.byPath(checkpoint.items());
  }

  private static boolean differs(Item item, Map<TreePath, Item> from) {
    Item old = from.get(item.path());
    return old == null || item.version().differsFrom(old.version());
  }
}
