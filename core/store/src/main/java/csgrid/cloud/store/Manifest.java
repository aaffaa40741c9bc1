package csgrid.cloud.store;

import csgrid.cloud.files.FileTree;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.tree.PagedTree;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A tree of files in memory, with the place of each one's content. It never changes. */
final class Manifest {
  /** By their paths in the store, parents first, without the top folder. */
  final Map<TreePath, Item> items;

  /** The same, by their paths below the top folder. */
  final FileTree tree;

  final TreePath top;

  Manifest(TreePath top, Collection<Item> all) {
    this.top = top;
    this.items = Item.byPath(all);
    items.remove(top);
    this.tree =
        new FileTree(
            items.values().stream()
                .map(item -> item.versionBelow(top))
                .collect(Collectors.toList()));
  }

  /** Only as much of a stored tree as changes below {@code below} are compared with. */
  static Manifest around(PagedTree tree, ChangeSet changes, TreePath below) throws IOException {
    Map<TreePath, Item> found = new TreeMap<>();
    Set<TreePath> sought = new HashSet<>();
    Map<TreePath, Boolean> replacesAll = new HashMap<>();
    changes.items().forEach(item -> replacesAll.put(item.path(), !item.isFolder()));
    changes.removed().forEach(path -> replacesAll.put(path, true));
    for (Map.Entry<TreePath, Boolean> change : replacesAll.entrySet()) {
      if (change.getKey().startsWith(below)) {
        TreePath path = Layout.TREE_TOP.resolve(change.getKey().relativeTo(below));
        if (change.getValue() && !replacesAll.getOrDefault(change.getKey().parent(), false)) {
          tree.subtree(path).forEach(item -> found.put(item.path(), item));
        }
        for (TreePath at = path; at.depth() > 1 && sought.add(at); at = at.parent()) {
          Optional.ofNullable(tree.find(at)).ifPresent(item -> found.put(item.path(), item));
        }
      }
    }
    return new Manifest(Layout.TREE_TOP, found.values());
  }

  @Nullable Item find(TreePath relative) {
    return items.get(top.resolve(relative));
  }

  int size() {
    return items.size();
  }
}
