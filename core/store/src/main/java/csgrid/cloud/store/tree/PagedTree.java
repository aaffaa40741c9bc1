package csgrid.cloud.store.tree;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A stored tree, whose pages are read as they are needed. Paths start with the tree's top. */
public final class PagedTree {
  final Root root;
  private final TreePages pages;
  private final Containers source;

  PagedTree(Root root, TreePages pages, Containers source) {
    this.root = root;
    this.pages = pages;
    this.source = source;
  }

  /** The number of entries that are not folders. */
  public int files() {
    return root.links.stream().mapToInt(link -> link.files).sum();
  }

  public long bytes() {
    return root.links.stream().mapToLong(link -> link.bytes).sum();
  }

  /** The objects that hold its pages. */
  public List<Hash> pageObjects() {
    return root.only != null
        ? Collections.emptyList()
        : root.links.stream().map(link -> link.hash).collect(Collectors.toList());
  }

  public @Nullable Item find(TreePath path) throws IOException {
    List<Item> items = page(root.links.get(pageOf(path))).items;
    int at = Page.ceiling(items, Item::path, path);
    return at < items.size() && items.get(at).path().equals(path) ? items.get(at) : null;
  }

  /** Parents come first, here and in every other list. */
  public List<Item> all() throws IOException {
    return itemsOf(root.links);
  }

  /** What is at or below a path. */
  public List<Item> subtree(TreePath top) throws IOException {
    return range(top, path -> path.startsWith(top));
  }

  /** What a pattern covers. */
  public List<Item> matching(PathPattern pattern) throws IOException {
    List<Item> items =
        range(
            Layout.TREE_TOP.resolve(pattern.lowest()),
            path -> pattern.isInRange(path.relativeTo(Layout.TREE_TOP)));
    items.removeIf(item -> !pattern.covers(item.path().relativeTo(Layout.TREE_TOP)));
    return items;
  }

  public Collection<Item> matching(PathPatterns patterns) throws IOException {
    Map<TreePath, Item> found = new TreeMap<>();
    for (PathPattern pattern : patterns.each()) {
      matching(pattern).forEach(item -> found.put(item.path(), item));
    }
    return found.values();
  }

  /** The items of every page whose object is not among these. */
  public List<Item> outside(Predicate<Hash> knownPages) throws IOException {
    return itemsOf(
        root.links.stream()
            .filter(link -> root.only != null || !knownPages.test(link.hash))
            .collect(Collectors.toList()));
  }

  Page page(PageLink link) throws IOException {
    return root.only != null ? root.only : pages.page(source, link.hash);
  }

  /** The page that would hold a path. */
  int pageOf(TreePath path) {
    int next = Page.ceiling(root.links, link -> link.first, path);
    boolean startsIt = next < root.links.size() && root.links.get(next).first.equals(path);
    return startsIt ? next : Math.max(0, next - 1);
  }

  private List<Item> range(TreePath from, Predicate<TreePath> goesOn) throws IOException {
    int first = pageOf(from);
    int end = first + 1;
    while (end < root.links.size() && goesOn.test(root.links.get(end).first)) {
      end++;
    }
    List<Item> found = new ArrayList<>();
    for (Page page : pages.workers.map(root.links.subList(first, end), this::page)) {
      int at = Page.ceiling(page.items, Item::path, from);
      for (; at < page.items.size() && goesOn.test(page.items.get(at).path()); at++) {
        found.add(page.items.get(at));
      }
    }
    return found;
  }

  private List<Item> itemsOf(List<PageLink> links) throws IOException {
    List<Item> items = new ArrayList<>();
    pages.workers.map(links, this::page).forEach(page -> items.addAll(page.items));
    return items;
  }
}
