package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Joins the changes that several nodes made to copies of one sandbox. Where they disagree, the node
 * that was added first wins, and the other's version is kept aside. No content is moved.
 */
public final class Merger {
  private static final String ASIDE = "sga-clashes";

  private final TreePath sandbox;
  private final TreePath outputFolder;
  private final NavigableMap<TreePath, Item> kept = new TreeMap<>();
  private final Map<TreePath, String> keptBy = new HashMap<>();
  private final Map<TreePath, String> removedBy = new LinkedHashMap<>();
  private final List<Item> touched = new ArrayList<>();
  private final List<Loss> losses = new ArrayList<>();
  private final List<Clash> clashes = new ArrayList<>();
  private final List<Refusal> refused = new ArrayList<>();

  public Merger(TreePath sandbox, TreePath outputFolder) {
    this.sandbox = sandbox;
    this.outputFolder = outputFolder;
  }

  /** The rank tells a node from itself at another time. */
  public void add(int rank, String node, ChangeSet changes) throws StoreException {
    Map<TreePath, Item> items = new TreeMap<>(Item.byPath(changes.items()));
    for (Item item : items.values()) {
      if (!item.path().startsWith(sandbox) || item.path().equals(sandbox)) {
        throw new StoreException(
            "Nothing was published, because "
                + node
                + " returned '"
                + item.path()
                + "', which is outside the sandbox '"
                + sandbox
                + "'");
      }
      if (!item.content.isInResults()) {
        touched.add(item);
        continue;
      }
      Optional<String> rival = rivalOf(item);
      if (rival.isPresent()) {
        losses.add(new Loss(item, rival.get(), node, rank + "-" + node));
      } else if (kept.putIfAbsent(item.path(), item) == null) {
        keptBy.put(item.path(), node);
      }
    }
    changes.removed().forEach(path -> remove(path, node));
    changes.refused().stream().filter(each -> !refused.contains(each)).forEach(refused::add);
  }

  /** Call it once, after the last {@link #add}. */
  public ChangeSet merge() {
    // A new time or mode alone gives way to any real change.
    for (Item item : touched) {
      if (!rivalOf(item).isPresent()) {
        kept.putIfAbsent(item.path(), item);
      }
    }
    TreePath aside = outputFolder.resolve(ASIDE);
    for (int n = 2; isTaken(aside); n++) {
      aside = outputFolder.resolve(ASIDE + "-" + n);
    }
    for (Loss loss : losses) {
      keepAside(loss, aside);
    }
    return new ChangeSet(
        new ArrayList<>(kept.values()), new ArrayList<>(removedBy.keySet()), refused);
  }

  /** Whole once {@link #merge} has been called. */
  public List<Clash> clashes() {
    return Collections.unmodifiableList(clashes);
  }

  /** The earlier node, if any, whose changes leave no room for this one. */
  private Optional<String> rivalOf(Item item) {
    TreePath path = item.path();
    for (TreePath at = path.parent(); !at.equals(sandbox); at = at.parent()) {
      Item parent = kept.get(at);
      if (parent != null && !parent.isFolder()) {
        return Optional.ofNullable(keptBy.get(at));
      }
    }
    Item same = kept.get(path);
    if (same != null) {
      return same.hasContentOf(item) ? Optional.empty() : Optional.ofNullable(keptBy.get(path));
    }
    TreePath next = kept.higherKey(path);
    if (!item.isFolder() && next != null && next.startsWith(path)) {
      return Optional.ofNullable(keptBy.get(next));
    }
    return Optional.ofNullable(removedBy.get(path));
  }

  /** Publishing spares a removed folder in which another node has put something. */
  private void remove(TreePath path, String node) {
    String keeper = keptBy.get(path);
    if (keeper == null) {
      removedBy.putIfAbsent(path, node);
    } else {
      clashes.add(ImmutableClash.builder().path(path).winner(keeper).loser(node).build());
    }
  }

  private boolean isTaken(TreePath folder) {
    TreePath first = kept.ceilingKey(folder);
    return first != null && first.startsWith(folder);
  }

  private void keepAside(Loss loss, TreePath aside) {
    Entry entry = loss.item.entry;
    String name = entry.path().below(sandbox);
    TreePath copy;
    try {
      copy = aside.resolve(loss.folder, name);
    } catch (IllegalArgumentException tooLong) {
      // The content is what matters, and the clash still names the path.
      copy = aside.resolve(loss.folder + "-long", Integer.toString(clashes.size()));
    }
    kept.put(copy, new Item(entry.at(copy), loss.item.content));
    clashes.add(
        ImmutableClash.builder()
            .path(entry.path())
            .winner(loss.winner)
            .loser(loss.loser)
            .copy(copy)
            .build());
  }

  private static final class Loss {
    final Item item;
    final String winner;
    final String loser;
    final String folder;

    Loss(Item item, String winner, String loser, String folder) {
      this.item = item;
      this.winner = winner;
      this.loser = loser;
      this.folder = folder;
    }
  }
}
