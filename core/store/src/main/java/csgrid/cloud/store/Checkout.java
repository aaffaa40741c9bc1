package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ImmutableRefusal;
import csgrid.cloud.store.result.Refusal;
import csgrid.cloud.store.result.UnreadPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A local copy of a stored folder, which can tell what a command has since changed in it. */
public final class Checkout {
  private final Containers containers;
  private final Workers workers;
  private final TreePath path;
  private final Path folder;
  private final Path visible;
  private final Map<TreePath, Item> original;

  Checkout(
      Containers containers,
      Workers workers,
      TreePath path,
      Path folder,
      Path visible,
      List<Item> items) {
    this.containers = containers;
    this.workers = workers;
    this.path = path;
    this.folder = folder;
    this.visible = visible;
    this.original = Item.byPath(items);
  }

  /** Sends new and changed files to the results container, and describes every change. */
  public ChangeSet storeChanges() throws IOException {
    return storeOutputs().changes();
  }

  /** The same, with what could not be stored. */
  public StoredOutputs storeOutputs() throws IOException {
    UnreadPaths unread = new UnreadPaths(folder);
    List<LocalFile> files =
        unread.inFolder(FolderScan.forHost(RealPath.exact(folder), path, unread));
    Map<TreePath, Item> now =
        Item.byPath(
            ContentUpload.ofSandbox(containers, workers, Area.RESULTS, original, unread)
                .run(files));
    List<Item> changed = new ArrayList<>();
    for (Item item : now.values()) {
      if (!item.path().equals(path) && isChanged(item)) {
        returnable(item, unread.refused).ifPresent(changed::add);
      }
    }
    return new StoredOutputs(
        new ChangeSet(
            changed, unread.removed(original.keySet(), now.keySet(), path), unread.refused),
        unread.lost,
        () -> now.keySet().stream().map(left -> left.relativeTo(path)));
  }

  /** The paths are relative to the folder. */
  public CheckpointedFolder checkpoints(String attemptKey, List<TreePath> paths) {
    Manifest base = new Manifest(path, original.values());
    return new CheckpointedFolder(
        containers, workers, base, folder, attemptKey, paths, restored -> {});
  }

  private boolean isChanged(Item item) {
    Item old = original.get(item.path());
    return old == null
        || !item.hasContentOf(old)
        || (item.entry.kind() == Entry.Kind.FILE && !item.entry.equals(old.entry));
  }

  private Optional<Item> returnable(Item item, List<Refusal> refused) {
    if (item.entry.kind() != Entry.Kind.LINK) {
      return Optional.of(item);
    }
    Entry link = Links.relative(item.entry, path, visible);
    if (Links.isConfined(link, path)) {
      return Optional.of(new Item(link, Content.NONE));
    }
    refused.add(
        ImmutableRefusal.of(
            item.path().below(path),
            "it is a link to '" + item.entry.linkTarget() + "', which may leave the sandbox"));
    return Optional.empty();
  }
}
