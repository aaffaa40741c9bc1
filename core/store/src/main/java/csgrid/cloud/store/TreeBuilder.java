package csgrid.cloud.store;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.DamageList;
import csgrid.cloud.store.content.Embedding;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.StreamUpload;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.tree.PagedTree;
import csgrid.cloud.store.tree.TreeEdit;
import csgrid.cloud.store.tree.TreePages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes a tree from another, from parts of others, from results and from streams. No content that
 * is stored already is moved, and the cost follows the change and not the size of the base.
 *
 * <p>Paths are relative to the tree's top. Missing parents are made, a later entry takes the place
 * of whatever is in its way, and no link is followed. One thread may use it.
 */
public final class TreeBuilder {
  private static final TreePath TOP = Layout.TREE_TOP;
  private static final String WHITEOUT = ".wh.";
  private static final String OPAQUE = ".wh..wh..opq";

  private final TreePages pages;
  private final TreeEdit edit;
  private final DamageList damage;
  private final StreamUpload streams;

  /** The files that results carried, and that are too large for a tree to carry. */
  private final Map<Hash, byte[]> unstored = new HashMap<>();

  TreeBuilder(TreePages pages, @Nullable String base) throws IOException {
    this.pages = pages;
    this.edit = new TreeEdit(pages, base);
    this.damage = new DamageList(pages.containers.results);
    this.streams = new StreamUpload(this::send, pages.workers, Area.FILES, Embedding.none());
  }

  /** Removes a path and all below it. One that does not exist is no fault. */
  public TreeBuilder remove(TreePath path) throws IOException {
    edit.remove(inside(path));
    return this;
  }

  public TreeBuilder remove(PathPatterns patterns) throws IOException {
    edit.remove(patterns);
    return this;
  }

  /** Merges in what patterns match in a tree, with the folders that lead to it. */
  public TreeBuilder copy(String tree, PathPatterns patterns) throws IOException {
    PagedTree source = pages.openToBuildOn(tree);
    for (Item item : source.matching(patterns)) {
      copyFolder(source, item.path().parent());
      edit.put(item);
    }
    return this;
  }

  /** Puts a tree's file, link or folder in the place of whatever is at another path. */
  public TreeBuilder copy(String tree, TreePath from, TreePath to) throws IOException {
    List<Item> items = pages.openToBuildOn(tree).subtree(inside(from));
    if (items.isEmpty() && from.depth() > 0) {
      throw new StoreException("The snapshot has nothing at '" + from + "'");
    }
    remove(to);
    if (from.depth() == 0) {
      add(Entry.folder(to, 0755, 0));
    }
    for (Item item : items) {
      edit.put(item.at(inside(to, item.path().relativeTo(TOP).relativeTo(from))));
    }
    return this;
  }

  /**
   * Makes a command's changes to its project.
   *
   * @param ranOn the tree that the command was given, or null for none
   */
  public TreeBuilder apply(@Nullable String ranOn, ChangeSet result) throws IOException {
    Manifest given = Manifest.around(pages.openToBuildOn(ranOn), result, TOP);
    ChangeSet changes = StoredContents.checked(given, result, TOP);
    changes.removed().forEach(edit::remove);
    for (Item item : new TreeMap<>(Item.byPath(changes.items())).values()) {
      if (item.content instanceof Content.Embedded
          && item.entry.size() > Layout.MAX_IN_TREE_BYTES) {
        Hash hash = item.content.hash;
        unstored.put(hash, ((Content.Embedded) item.content).bytes);
        edit.put(new Item(item.entry, new Content.Slice(hash, Area.RESULTS, hash, 0)));
      } else {
        edit.put(item);
      }
    }
    return this;
  }

  /** Adds a folder, a link or an empty file. */
  public TreeBuilder add(Entry entry) throws IOException {
    if (entry.size() > 0) {
      throw new IllegalArgumentException("The file '" + entry.path() + "' needs its content");
    }
    edit.put(new Item(entry.at(inside(entry.path())), Content.NONE));
    return this;
  }

  /** Reads as many bytes as the entry says. The stream stays open. */
  public TreeBuilder addFile(Entry file, InputStream content) throws IOException {
    edit.put(streams.add(file.at(inside(file.path())), content));
    return this;
  }

  /** Reads a stream to its end, and leaves it open. */
  public TreeBuilder addFile(TreePath path, int mode, long modifiedMillis, InputStream content)
      throws IOException {
    edit.put(streams.addAll(Entry.file(inside(path), 0, mode, modifiedMillis), content));
    return this;
  }

  /** Adds a second file or link that equals one which the tree has. */
  public TreeBuilder addHardLink(TreePath path, TreePath target) throws IOException {
    Item item = edit.find(inside(target));
    if (item == null || item.isFolder()) {
      throw new StoreException(
          "'" + path + "' is a hard link to '" + target + "', which is no file");
    }
    edit.put(item.at(inside(path)));
    return this;
  }

  /** Adds a local file, link or folder. Whatever in it cannot be read is a fault. */
  public TreeBuilder addLocal(Path local, TreePath at) throws IOException {
    return addLocal(RealPath.ofName(local), at);
  }

  public TreeBuilder addLocal(RealPath local, TreePath at) throws IOException {
    List<LocalFile> files = FolderScan.exact(local, inside(at), PathFilter.all(), LocalFile.FAIL);
    ContentUpload upload =
        ContentUpload.ofProject(
            this::send,
            pages.workers,
            Area.FILES,
            Collections.emptyMap(),
            LocalFile.FAIL,
            Embedding.none());
    for (Item item : upload.run(files)) {
      edit.put(item);
    }
    return this;
  }

  /** Lays an image's layer on top. Its whiteouts hide only what was there before it. */
  public TreeBuilder addLayer(String layer) throws IOException {
    List<Item> items = pages.openToBuildOn(layer).all();
    for (Item item : items) {
      String name = item.path().name();
      String hidden = name.startsWith(WHITEOUT) ? name.substring(WHITEOUT.length()) : "";
      if (name.equals(OPAQUE)) {
        edit.remove(item.path().parent());
      } else if (!hidden.isEmpty()) {
        // Taken as it is, a name such as ".." matches nothing.
        edit.remove(item.path().parent().child(hidden));
      }
    }
    for (Item item : items) {
      if (!item.path().toString().contains("/" + WHITEOUT)) {
        edit.put(item);
      }
    }
    return this;
  }

  /** Returns the tree's hash once all of it is stored. */
  public String save() throws IOException {
    streams.finish();
    edit.replaceAdded(streams::placed);
    pages.workers.forEach(
        unstored.entrySet(),
        file -> pages.containers.put(Area.RESULTS, file.getKey(), file.getValue(), damage));
    unstored.clear();
    return edit.save();
  }

  private void copyFolder(PagedTree source, TreePath folder) throws IOException {
    if (!edit.hasFolder(folder)) {
      copyFolder(source, folder.parent());
      edit.put(requireNonNull(source.find(folder)));
    }
  }

  private void send(Hash hash, byte[] bytes) throws IOException {
    pages.containers.put(Area.FILES, hash, bytes, damage);
  }

  private static TreePath inside(TreePath path) throws StoreException {
    return inside(path, TreePath.ROOT);
  }

  private static TreePath inside(TreePath folder, TreePath path) throws StoreException {
    try {
      return TOP.resolve(folder).resolve(path);
    } catch (IllegalArgumentException tooLong) {
      throw new StoreException(FileFaults.describe(tooLong), tooLong);
    }
  }
}
