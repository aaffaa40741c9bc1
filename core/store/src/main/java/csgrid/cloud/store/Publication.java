package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Edit;
import csgrid.cloud.store.result.ChangeSet;
import java.util.List;
import java.util.TreeMap;

/** Turns a node's changes, which are not trusted, into an edit confined to one sandbox. */
final class Publication {
  private final TreePath sandbox;
  private final Edit edit = new Edit(Edit.Source.COMMAND);

  private Publication(TreePath sandbox) {
    this.sandbox = sandbox;
  }

  /** The server's own files win over whatever the command left in their way. */
  static Edit plan(TreePath sandbox, ChangeSet changes, List<Item> serverFiles)
      throws StoreException {
    Publication publication = new Publication(sandbox);
    Edit edit = publication.edit;
    edit.put(Item.newFolder(sandbox));
    edit.finished.add(sandbox);
    for (Item item : new TreeMap<>(Item.byPath(changes.items())).values()) {
      publication.addFromNode(item);
    }
    for (Item item : serverFiles) {
      publication.addFromServer(item);
    }
    for (TreePath path : changes.removed()) {
      publication.checkInside(path);
      if (!edit.wanted.containsKey(path)) {
        edit.removed.add(path);
      }
    }
    return edit;
  }

  private void addFromNode(Item item) throws StoreException {
    checkInside(item.path());
    if (item.entry.kind() == Entry.Kind.LINK && !Links.isConfined(item.entry, sandbox)) {
      throw refusal(item.path(), "is a link that may leave the sandbox");
    }
    for (TreePath at = item.path().parent(); !at.equals(sandbox); at = at.parent()) {
      if (!edit.wanted.computeIfAbsent(at, Item::newFolder).isFolder()) {
        throw refusal(item.path(), "lies below a file or link");
      }
    }
    // A node may not point at the host's content, except at what its own path already holds.
    if (!item.content.isInResults()) {
      edit.touched.add(item.path());
    }
    edit.put(item);
  }

  private void addFromServer(Item item) throws StoreException {
    checkInside(item.path());
    item.path().removeSubtreeFrom(edit.wanted.navigableKeySet());
    for (TreePath at = item.path().parent(); !at.equals(sandbox); at = at.parent()) {
      Item parent = edit.wanted.get(at);
      if (parent == null || !parent.isFolder()) {
        edit.put(Item.newFolder(at));
        edit.touched.remove(at);
      }
    }
    edit.touched.remove(item.path());
    edit.put(item);
  }

  private void checkInside(TreePath path) throws StoreException {
    if (!path.startsWith(sandbox) || path.equals(sandbox)) {
      throw refusal(path, "is outside the sandbox");
    }
  }

  private StoreException refusal(TreePath path, String reason) {
    return new StoreException(
        "Nothing was published to '" + sandbox + "', because '" + path + "' " + reason);
  }
}
