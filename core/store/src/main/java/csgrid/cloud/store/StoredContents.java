package csgrid.cloud.store;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ItemStream;
import csgrid.cloud.store.content.Unpacker;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Gives {@link Changes} the bytes of a result's files. The node that made it is not trusted. */
final class StoredContents implements Changes.Contents {
  private final Containers containers;
  private final Workers workers;
  private final Map<TreePath, Item> items = new HashMap<>();

  private StoredContents(Containers containers, Workers workers) {
    this.containers = containers;
    this.workers = workers;
  }

  /** The items must have passed {@link #checked}, or come from a stored tree. */
  static Changes changes(
      Containers containers, Workers workers, Manifest base, ChangeSet result, TreePath below)
      throws StoreException {
    StoredContents contents = new StoredContents(containers, workers);
    List<FileVersion> written = new ArrayList<>();
    for (Item item : result.items()) {
      if (item.path().startsWith(below) && !item.path().equals(below)) {
        FileVersion version = item.versionBelow(below);
        written.add(version);
        contents.items.put(version.entry().path(), item);
      }
    }
    List<TreePath> removed =
        result.removed().stream()
            .filter(path -> path.startsWith(below))
            .map(path -> path.relativeTo(below))
            .collect(Collectors.toList());
    try {
      return Changes.of(base.tree, written, removed, contents);
    } catch (IllegalArgumentException e) {
      throw new StoreException("The result cannot be applied, because " + e.getMessage(), e);
    }
  }

  @Override
  public Map<TreePath, String> write(Map<TreePath, Path> targets) throws IOException {
    Map<Path, Item> files = new LinkedHashMap<>();
    targets.forEach((path, file) -> files.put(file, items.get(path)));
    Map<Path, String> faults = new ConcurrentHashMap<>();
    new Unpacker(
            containers,
            workers,
            (file, fault) -> faults.putIfAbsent(file, FileFaults.describe(fault)))
        .write(files);
    Map<TreePath, String> lost = new HashMap<>();
    targets.forEach(
        (path, file) ->
            Optional.ofNullable(faults.get(file)).ifPresent(why -> lost.put(path, why)));
    return lost;
  }

  @Override
  public InputStream open(TreePath path, long offset) {
    return new ItemStream(containers, requireNonNull(items.get(path)), offset) {
      @Override
      public int read(byte[] into, int from, int length) throws IOException {
        try {
          return super.read(into, from, length);
        } catch (StoreException e) {
          throw new Changes.LostException(FileFaults.describe(e), e);
        }
      }
    };
  }

  /** The part of a result below a folder. A file that kept its content points at the base's. */
  static ChangeSet checked(Manifest base, ChangeSet result, TreePath below) throws StoreException {
    List<Item> items = new ArrayList<>();
    for (Item item : result.items()) {
      if (item.path().startsWith(below) && !item.path().equals(below)) {
        Item old = base.find(item.path().relativeTo(below));
        boolean isOld = old != null && old.hasContentOf(item);
        items.add(isOld ? new Item(item.entry, requireNonNull(old).content) : checked(item));
      }
    }
    List<TreePath> removed = new ArrayList<>(result.removed());
    removed.removeIf(path -> !path.startsWith(below));
    return new ChangeSet(items, removed, Collections.emptyList());
  }

  private static Item checked(Item item) throws StoreException {
    String target = item.entry.linkTarget();
    if (!item.content.isInResults()) {
      throw new StoreException(
          "The result cannot be applied, because '"
              + item.path()
              + "' points at uploaded content that its path did not hold");
    } else if (item.entry.kind() == Entry.Kind.LINK
        && (target.isEmpty() || !FileNames.isPossible(target))) {
      throw new StoreException(
          "The result cannot be applied, because the link '"
              + item.path()
              + "' has an impossible target");
    }
    return item;
  }
}
