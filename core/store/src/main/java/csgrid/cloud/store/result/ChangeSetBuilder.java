package csgrid.cloud.store.result;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.DamageList;
import csgrid.cloud.store.content.Embedding;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.Packer;
import csgrid.cloud.store.content.StreamUpload;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stores a project's changes as they arrive, from streams or local folders. Paths are whole, as in
 * {@code project/a} and {@code logs/b}, and their parents need not be added. One thread may use it.
 */
public final class ChangeSetBuilder {
  private final Containers containers;
  private final Workers workers;
  private final DamageList damage;
  private final Embedding embedding = Embedding.forResult();
  private final StreamUpload streams;
  private final Map<TreePath, Item> items = new TreeMap<>();

  private final List<TreePath> removed = new ArrayList<>();
  private final List<Refusal> refused = new ArrayList<>();
  private final ResultBudget budget = new ResultBudget();
  private Function<TreePath, Area> areaOf = path -> Area.RESULTS;

  public ChangeSetBuilder(Containers containers, Workers workers) {
    this.containers = containers;
    this.workers = workers;
    this.damage = new DamageList(containers.results);
    this.streams = new StreamUpload(sinkFor(Area.RESULTS), workers, Area.RESULTS, embedding);
  }

  /**
   * Stores each temporary output of local files apart, for {@link TreeStore#freeTemporary}.
   *
   * @param outputOf names the temporary output that covers a whole path, if any
   */
  public void temporary(Function<TreePath, @Nullable String> outputOf) {
    String own = UUID.randomUUID().toString();
    areaOf =
        path -> {
          String output = outputOf.apply(path);
          return output == null ? Area.RESULTS : Area.RESULTS.scope(own + output);
        };
  }

  /** Adds a folder, a link or an empty file. */
  public void add(Entry entry) throws StoreException {
    if (entry.size() > 0) {
      throw new IllegalArgumentException("The file '" + entry.path() + "' needs its content");
    } else if (admits(entry)) {
      items.put(entry.path(), new Item(entry, Content.NONE));
    }
  }

  /** Reads as many bytes as the entry says, or none if it is refused. The stream stays open. */
  public void addFile(Entry entry, InputStream content) throws IOException {
    if (entry.size() == 0) {
      add(entry);
    } else if (admits(entry)) {
      items.put(entry.path(), streams.add(entry, content));
    }
  }

  /** Adds a local file or link, or what a local folder holds. A missing one adds nothing. */
  public void addLocal(Path local, TreePath at) throws IOException {
    addLocal(local, at, Collections.emptyMap());
  }

  /** A folder stands for all that it held. */
  public void remove(TreePath path) {
    removed.add(path);
  }

  /** Names something that could not be returned, by its path in the project. */
  public void refuse(String path, String reason) {
    refused.add(ImmutableRefusal.of(path, reason));
  }

  /** Returns once all the content is stored. */
  public ChangeSet build() throws IOException {
    streams.finish();
    items.replaceAll((path, item) -> streams.placed(item));
    for (Item item : items.values()) {
      if (item.content instanceof Content.Embedded
          && item.entry.size() > Layout.MAX_IN_TREE_BYTES) {
        containers.produced(item.content.hash, ((Content.Embedded) item.content).bytes);
      }
    }
    return new ChangeSet(new ArrayList<>(items.values()), removed, refused);
  }

  /** The folders that the base has are passed over, since their local modes mean nothing. */
  public void addLocal(Path local, TreePath at, Map<TreePath, Item> base) throws IOException {
    if (Files.exists(local, NOFOLLOW_LINKS)) {
      RealPath real = RealPath.ofName(local);
      UnreadPaths unread = new UnreadPaths(real.path());
      List<LocalFile> files = FolderScan.exact(real, at, PathFilter.all(), unread);
      files.removeIf(
          file ->
              file.status.isFolder()
                  && (file.entry.path().equals(at)
                      || (base.containsKey(file.entry.path())
                          && base.get(file.entry.path()).isFolder())));
      upload(files, base, unread);
    }
  }

  /** Adds the files that differ from the base, and those that lie in something removed. */
  public void upload(List<LocalFile> files, Map<TreePath, Item> base, UnreadPaths unread)
      throws IOException {
    Set<TreePath> gone = new HashSet<>(removed);
    Map<Area, List<LocalFile>> byArea = new LinkedHashMap<>();
    for (LocalFile file : files) {
      byArea.computeIfAbsent(areaOf.apply(file.entry.path()), area -> new ArrayList<>()).add(file);
    }
    List<Item> stored = new ArrayList<>();
    for (Map.Entry<Area, List<LocalFile>> some : byArea.entrySet()) {
      Area area = some.getKey();
      stored.addAll(
          ContentUpload.ofProject(sinkFor(area), workers, area, base, unread, embedding)
              .run(some.getValue()));
    }
    for (Item item : stored) {
      Item old = base.get(item.path());
      boolean remade =
          !gone.isEmpty()
              && (gone.contains(item.path())
                  || !Collections.disjoint(gone, item.path().ancestors()));
      if (old == null || remade || item.version().differsFrom(old.version())) {
        items.put(item.path(), item);
      }
    }
    refused.addAll(unread.refused);
  }

  private boolean admits(Entry entry) throws StoreException {
    TreePath path = entry.path();
    try {
      Layout.checkDepth(path);
      Layout.checkSize(entry.size());
    } catch (StoreException e) {
      if (path.depth() <= Layout.MAX_DEPTH + 1) {
        refuse(path.below(path.prefix(1)), FileFaults.describe(e));
      }
      return false;
    }
    budget.count(path.toString());
    return true;
  }

  private Packer.Sink sinkFor(Area area) {
    return (hash, bytes) -> containers.put(area, hash, bytes, damage);
  }
}
