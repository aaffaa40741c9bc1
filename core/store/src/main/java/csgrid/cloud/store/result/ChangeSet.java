package csgrid.cloud.store.result;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What a command changed in its sandbox. It refers to content that is already stored. */
public final class ChangeSet {
  private final List<Item> items;
  private final List<TreePath> removed;
  private final List<Refusal> refused;

  public ChangeSet(List<Item> items, List<TreePath> removed, List<Refusal> refused) {
    this.items = Collections.unmodifiableList(new ArrayList<>(items));
    this.removed = Collections.unmodifiableList(new ArrayList<>(removed));
    this.refused = Collections.unmodifiableList(new ArrayList<>(refused));
  }

  public static ChangeSet empty() {
    return new ChangeSet(Collections.emptyList(), Collections.emptyList(), Collections.emptyList());
  }

  /** The new and changed files, folders and links. */
  public List<Entry> changed() {
    return Item.entries(items);
  }

  public List<TreePath> removed() {
    return removed;
  }

  /** What could not be returned, by name and reason. */
  public List<Refusal> refused() {
    return refused;
  }

  /** Whether anything at or below a folder has changed. */
  public boolean touches(TreePath folder) {
    return Stream.concat(items.stream().map(Item::path), removed.stream())
        .anyMatch(path -> path.startsWith(folder));
  }

  public List<Item> items() {
    return items;
  }
}
