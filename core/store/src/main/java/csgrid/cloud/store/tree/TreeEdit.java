package csgrid.cloud.store.tree;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Changes to a stored tree. Saving them reads and writes only the pages that they touch. Every
 * item's parents are folders at all times. One thread may use it.
 */
public final class TreeEdit {
  private final TreePages pages;
  private final PagedTree base;
  private final NavigableMap<TreePath, Item> added = new TreeMap<>();

  /** The base's subtrees that have gone. None lies in another. */
  private final NavigableSet<TreePath> removed = new TreeSet<>();

  /** A null base is an empty one. */
  public TreeEdit(TreePages pages, @Nullable String base) throws IOException {
    this.pages = pages;
    this.base = pages.openToBuildOn(base);
  }

  static StoreException tooMany() {
    return new StoreException(
        "There are more than " + Layout.MAX_ENTRIES + " files and folders; put some in an archive");
  }

  public @Nullable Item find(TreePath path) throws IOException {
    Item item = added.get(path);
    return item != null || isRemoved(path) ? item : base.find(path);
  }

  /** A folder merges with a folder. Anything else takes the place of all that was in its way. */
  public void put(Item item) throws IOException {
    TreePath path = item.path();
    Layout.checkDepth(path);
    String target = item.entry.linkTarget();
    if (item.entry.kind() == Entry.Kind.LINK
        && (target.isEmpty()
            || target.length() > TreePath.MAX_LENGTH
            || !FileNames.isPossible(target))) {
      throw new StoreException(
          "The link '" + path.below(Layout.TREE_TOP) + "' has an impossible target");
    } else if (path.equals(Layout.TREE_TOP)) {
      if (item.isFolder()) {
        return;
      }
      throw new StoreException("The top of a tree must be a folder");
    }
    if (!hasFolder(path.parent())) {
      // A fixed time lets the same items give the same tree.
      put(new Item(Entry.folder(path.parent(), 0755, 0), Content.NONE));
    }
    if (!item.isFolder() && hasFolder(path)) {
      remove(path);
    }
    added.put(path, item);
    if (added.size() > Layout.MAX_ENTRIES) {
      throw tooMany();
    }
  }

  public boolean hasFolder(TreePath path) throws IOException {
    if (path.equals(Layout.TREE_TOP)) {
      return true;
    }
    Item item = find(path);
    return item != null && item.isFolder();
  }

  /** Removes a path and all below it. */
  public void remove(TreePath top) {
    top.removeSubtreeFrom(added.navigableKeySet());
    if (!isRemoved(top)) {
      top.removeSubtreeFrom(removed);
      removed.add(top);
    }
  }

  public void remove(PathPatterns patterns) throws IOException {
    List<TreePath> paths =
        added.keySet().stream()
            .filter(path -> patterns.matches(path.relativeTo(Layout.TREE_TOP)))
            .collect(Collectors.toList());
    base.matching(patterns).forEach(item -> paths.add(item.path()));
    paths.forEach(this::remove);
  }

  /** Lets a caller say where the content of the items that it has put went. */
  public void replaceAdded(UnaryOperator<Item> replacement) {
    added.replaceAll((path, item) -> replacement.apply(item));
  }

  public Collection<Item> added() {
    return added.values();
  }

  /** Returns the new tree's hash. */
  public String save() throws IOException {
    List<PageLink> links = base.root.links;
    Set<Integer> touched = touchedPages();
    List<PageLink> needed = touched.stream().map(links::get).collect(Collectors.toList());
    pages.workers.forEach(needed, base::page);
    PageCutter cutter = new PageCutter(pages);
    for (int i = 0; i < links.size(); i++) {
      if (!touched.contains(i) && cutter.isBetweenPages()) {
        cutter.add(links.get(i));
        continue;
      }
      SortedMap<TreePath, Item> from = i == 0 ? added : added.tailMap(links.get(i).first);
      Map<TreePath, Item> items =
          new TreeMap<>(i == links.size() - 1 ? from : from.headMap(links.get(i + 1).first));
      for (Item item : base.page(links.get(i)).items) {
        if (!isRemoved(item.path())) {
          items.putIfAbsent(item.path(), item);
        }
      }
      for (Item item : items.values()) {
        cutter.add(item);
      }
    }
    return pages.save(cutter.finish());
  }

  private Set<Integer> touchedPages() {
    Set<Integer> touched = new HashSet<>();
    added.keySet().forEach(path -> touched.add(base.pageOf(path)));
    removed.forEach(path -> touched.add(base.pageOf(path)));
    for (int i = 0; i < base.root.links.size(); i++) {
      // A page inside the root has no object that another root could link to.
      if (base.root.only != null || isRemoved(base.root.links.get(i).first)) {
        touched.add(i);
      }
    }
    return touched;
  }

  private boolean isRemoved(TreePath path) {
    TreePath top = removed.floor(path);
    return top != null && path.startsWith(top);
  }
}
