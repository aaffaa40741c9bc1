package csgrid.cloud.store.log;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.TreeRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a log's records add up to. Only single entries may be looked up while another thread applies
 * records.
 */
public final class Listing {
  private final TreePath folder;
  private final NavigableMap<TreePath, Item> items = new TreeMap<>();
  private final NavigableMap<TreePath, Long> finished = new TreeMap<>();

  public Listing(TreePath folder) {
    this.folder = folder;
  }

  public TreePath folder() {
    return folder;
  }

  /** A log counts only while it holds the entry of its own folder. */
  synchronized boolean isLive() {
    return items.containsKey(folder);
  }

  public synchronized int size() {
    return items.size();
  }

  synchronized Optional<Item> find(TreePath path) {
    return Optional.ofNullable(items.get(path));
  }

  public Optional<Long> finishedMillis(TreePath sandbox) {
    return Optional.ofNullable(finished.get(sandbox));
  }

  /** What is at or below {@code path}, parents first. */
  public List<Item> subtree(TreePath path) {
    List<Item> found = new ArrayList<>();
    for (Item item : items.tailMap(path, true).values()) {
      if (!item.path().startsWith(path)) {
        break;
      }
      found.add(item);
    }
    return found;
  }

  /** The small files from a path on, as far as they have some bytes together. */
  synchronized List<Item> smallFilesFrom(TreePath path, long bytes) {
    List<Item> found = new ArrayList<>();
    long left = bytes;
    for (Item item : items.tailMap(path, true).values()) {
      if (left <= 0) {
        break;
      }
      if (isSmall(item)) {
        found.add(item);
        left -= item.entry.size();
      }
    }
    return found;
  }

  static boolean isSmall(Item item) {
    return item.entry.size() > 0 && item.entry.size() <= Layout.MAX_PACKED_BYTES;
  }

  public synchronized void apply(TreeRecord change) {
    if (change instanceof TreeRecord.Put) {
      Item item = ((TreeRecord.Put) change).item;
      Item old = items.put(change.path, item);
      if (old != null && old.isFolder() && !item.isFolder()) {
        remove(change.path);
        items.put(change.path, item);
      }
    } else if (change instanceof TreeRecord.Finish) {
      finished.put(change.path, ((TreeRecord.Finish) change).millis);
    } else {
      remove(change.path);
    }
  }

  /** The shortest list of changes that rebuilds this listing. */
  List<TreeRecord> asChanges() {
    List<TreeRecord> changes = new ArrayList<>();
    items.values().forEach(item -> changes.add(new TreeRecord.Put(item)));
    finished.forEach((sandbox, millis) -> changes.add(new TreeRecord.Finish(sandbox, millis)));
    return changes;
  }

  private void remove(TreePath path) {
    path.removeSubtreeFrom(items.navigableKeySet());
    path.removeSubtreeFrom(finished.navigableKeySet());
  }
}
