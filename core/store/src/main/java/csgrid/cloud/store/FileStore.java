package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.content.CachedContainers;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ContentCache;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.DamageList;
import csgrid.cloud.store.content.Download;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.content.Packer;
import csgrid.cloud.store.content.SandboxMirror;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Edit;
import csgrid.cloud.store.log.LogRules;
import csgrid.cloud.store.log.LogTree;
import csgrid.cloud.store.log.LogTreeWriter;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.log.Snapshots;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Results;
import csgrid.cloud.store.result.StoredResult;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A tree of files kept by content in two containers; docs/internals/store.md describes the format.
 * It is thread-safe, and any number of instances in any number of processes may share the
 * containers. Every change is durable and visible to all of them when its call returns.
 *
 * <p>Methods throw {@link StoreException} for a fault that a retry cannot mend. After any other
 * {@link IOException}, repeating the call is safe and resumes the work.
 */
public final class FileStore implements Closeable {
  private final Workers workers = new Workers();
  private final Containers containers;
  final LogTree tree;
  private final LogTreeWriter writer;
  private final Snapshots snapshots;
  private final Results results;
  private final TreeStore trees;

  public FileStore(ObjectStore files, ObjectStore results) {
    this(files, results, LogRules.usual());
  }

  FileStore(ObjectStore files, ObjectStore results, LogRules rules) {
    this.containers = new Containers(files, results);
    this.tree = new LogTree(containers, workers, rules);
    this.writer = new LogTreeWriter(tree, workers);
    this.snapshots = new Snapshots(containers, tree, workers);
    this.results = new Results(results);
    this.trees = new TreeStore(containers, workers, snapshots);
  }

  /** The snapshots of projects. */
  public TreeStore trees() {
    return trees;
  }

  public Results results() {
    return results;
  }

  /** The container of what the server stores. */
  public ObjectStore files() {
    return containers.files;
  }

  public Optional<Entry> stat(TreePath path) throws IOException {
    return tree.find(path).map(item -> item.entry);
  }

  /** What a folder holds directly, in order; nothing if the path is not a folder. */
  public List<Entry> children(TreePath folder) throws IOException {
    return Item.entries(tree.children(folder));
  }

  /** What is at or below a path, parents first; nothing if it does not exist. */
  public List<Entry> walk(TreePath path) throws IOException {
    return Item.entries(tree.walk(path));
  }

  /** Makes a folder and its missing parents. */
  public void createFolder(TreePath folder) throws IOException {
    Layout.checkDepth(folder);
    writer.apply(Edit.of(Collections.singletonList(Item.newFolder(folder))));
  }

  /** Removes a path and all below it. A path that does not exist is no fault. */
  public void remove(TreePath path) throws IOException {
    if (path.depth() == 0) {
      throw new StoreException("The remote root cannot be removed; name a path below it");
    }
    writer.remove(path);
  }

  /** Copies a file, link or folder up. A folder merges, and missing parents are made. */
  public void upload(Path local, TreePath remote) throws IOException {
    List<LocalFile> files =
        FolderScan.forHost(SandboxMirror.source(local, remote), remote, LocalFile.FAIL);
    LocalFile top = files.get(0);
    boolean isFolder = top.entry.kind() == Entry.Kind.FOLDER;
    if (!isFolder && top.entry.size() <= Layout.MAX_INLINE_BYTES) {
      writer.apply(Edit.of(Collections.singletonList(embed(top))));
      return;
    }
    // One append meets a conflict before it changes anything. Several logs need a look first.
    boolean spansLogs = isFolder && remote.depth() < Layout.SHARD_DEPTH;
    Map<TreePath, Item> previous =
        !spansLogs && tree.seemsAbsent(remote)
            ? Collections.emptyMap()
            : Item.byPath(tree.walk(remote));
    for (LocalFile file : files) {
      Item old = previous.get(file.entry.path());
      if (old != null && old.isFolder() != (file.entry.kind() == Entry.Kind.FOLDER)) {
        throw Edit.conflict(old);
      }
    }
    ContentUpload upload =
        ContentUpload.ofSandbox(containers, workers, Area.FILES, previous, LocalFile.FAIL);
    Edit edit = Edit.of(upload.run(files));
    edit.resent.addAll(upload.resent);
    writer.apply(edit);
  }

  /**
   * Copies a file, link or folder down. A folder merges, and missing parents are made. Nothing is
   * written through a link below {@code local}, nor in the end of it that mirrors a sandbox.
   */
  public void download(TreePath remote, Path local) throws IOException {
    download(existing(remote), local);
  }

  void download(List<Item> items, Path local) throws IOException {
    Item top = items.get(0);
    new Download(containers, workers, top.path(), SandboxMirror.target(local, top)).run(items);
  }

  /**
   * Copies a file, link or folder inside the store. A folder merges. Only the smallest files' bytes
   * move, out of their log and into packs that further copies share.
   */
  public void copy(TreePath from, TreePath to) throws IOException {
    List<Item> copies = new ArrayList<>();
    Packer packer = new Packer(Area.FILES, (hash, pack) -> containers.put(Area.FILES, pack));
    for (Item item : existing(from)) {
      Item copy = item.at(to.resolve(item.path().relativeTo(from)));
      Layout.checkDepth(copy.path());
      copies.add(copy);
      if (item.content instanceof Content.Inline) {
        packer.add(item.content.hash, containers.chunk(item, containers.chunks(item), 0));
      }
    }
    packer.flush();
    copies.replaceAll(
        item ->
            item.content instanceof Content.Inline
                ? new Item(item.entry, packer.contentOf(item.content.hash))
                : item);
    writer.apply(Edit.of(copies));
  }

  /** Pins the folders as they are now. Deep ones take one round of parallel requests. */
  public Snapshot snapshot(List<TreePath> folders) throws IOException {
    return snapshots.take(folders);
  }

  /**
   * Fills a local folder with a sandbox. A path absent from the snapshot gives an empty folder.
   * Files inside its log are left out of the cache, since no other command shares the log.
   *
   * @param visibleFolder where the command sees the folder; its absolute links to there are
   *     returned as relative ones
   */
  public Checkout checkout(
      Snapshot snapshot, TreePath path, Path localFolder, Path visibleFolder, ContentCache cache)
      throws IOException {
    Containers source = new CachedContainers(containers, cache, false);
    return checkout(source, snapshot, path, localFolder, visibleFolder);
  }

  /** Fills a local folder with a program from a snapshot, every file of it through a cache. */
  public void fetchProgram(Snapshot snapshot, TreePath path, Path localFolder, ContentCache cache)
      throws IOException {
    Containers source = new CachedContainers(containers, cache, true);
    checkout(source, snapshot, path, localFolder, localFolder);
  }

  /** Stores an attempt's result. The first write for a key wins. */
  public void saveResult(String attemptKey, byte[] outcomeJson, ChangeSet changes)
      throws IOException {
    results.save(attemptKey, outcomeJson, changes);
  }

  /**
   * The objects that a node's cache would hold for these folders, and the bytes each stands for.
   */
  public Map<String, Long> cacheableObjects(Snapshot snapshot, List<TreePath> folders)
      throws IOException {
    List<Item> items = new ArrayList<>();
    for (TreePath folder : folders) {
      items.addAll(snapshots.walk(snapshot, folder));
    }
    return Item.bytesByObject(items);
  }

  public AttemptOutput output() {
    return new AttemptOutput(containers, results);
  }

  public Optional<StoredResult> loadResult(String attemptKey) throws IOException {
    return results.load(attemptKey);
  }

  /**
   * Makes a command's changes visible in its sandbox, and marks the sandbox as finished. It is safe
   * to repeat, and changes nothing if any path or link would leave the sandbox.
   *
   * @param extraFiles the server's own files, of at most 4 MiB each, by their whole path
   */
  public void publish(TreePath sandbox, ChangeSet changes, Map<TreePath, byte[]> extraFiles)
      throws IOException {
    List<Item> extras = new ArrayList<>();
    long now = System.currentTimeMillis();
    for (Map.Entry<TreePath, byte[]> extra : extraFiles.entrySet()) {
      Entry entry = Entry.file(extra.getKey(), extra.getValue().length, 0644, now);
      extras.add(new Item(entry, store(entry, extra.getValue())));
    }
    writer.apply(Publication.plan(sandbox, changes, extras));
  }

  /** When results were last published to a sandbox, in milliseconds. */
  public Optional<Long> finishedMillis(TreePath sandbox) throws IOException {
    return tree.log(sandbox.prefix(Layout.SHARD_DEPTH))
        .read(listing -> listing.finishedMillis(sandbox));
  }

  /** Ends the store's threads. The containers stay open. */
  @Override
  public void close() {
    workers.close();
  }

  private List<Item> existing(TreePath remote) throws IOException {
    List<Item> items = tree.walk(remote);
    if (items.isEmpty()) {
      throw new StoreException("The remote path '" + remote + "' does not exist");
    }
    return items;
  }

  private Checkout checkout(
      Containers source, Snapshot snapshot, TreePath path, Path localFolder, Path visibleFolder)
      throws IOException {
    List<Item> items = snapshots.walk(snapshot, path);
    if (!items.isEmpty() && !items.get(0).isFolder()) {
      throw new StoreException("Cannot check out '" + path + "': it is not a folder");
    }
    RealPath folder = RealPath.of(Files.createDirectories(localFolder));
    new Download(source, workers, path, folder).run(items);
    return new Checkout(source, workers, path, folder.path(), visibleFolder.normalize(), items);
  }

  void prefetch(List<Item> files) throws IOException {
    if (!files.isEmpty()) {
      containers.prefetch(files, workers);
    }
  }

  /** Stores entries that carry their bytes. Those too large for a log go in packs. */
  void storeTogether(List<Item> items) throws IOException {
    Map<Hash, byte[]> packs = new HashMap<>();
    Packer packer = new Packer(Area.FILES, packs::put);
    List<Item> packed = new ArrayList<>(items);
    packed.removeIf(item -> item.entry.size() <= Layout.MAX_INLINE_BYTES);
    for (Item item : packed) {
      packer.add(item.content.hash, ((Content.Embedded) item.content).bytes);
    }
    packer.flush();
    DamageList damage = new DamageList(containers.results);
    workers.forEach(
        packs.entrySet(),
        pack -> containers.put(Area.FILES, pack.getKey(), pack.getValue(), damage));
    Edit edit = Edit.of(items);
    packed.forEach(item -> edit.put(new Item(item.entry, packer.contentOf(item.content.hash))));
    writer.apply(edit);
  }

  static Item embed(LocalFile file) throws IOException {
    if (file.entry.size() == 0) {
      return new Item(file.entry, Content.NONE);
    }
    try {
      return new Item(file.entry, new Content.Embedded(file.readWhole()));
    } catch (IOException e) {
      throw LocalFiles.naming("read", file.file, e);
    }
  }

  private Content store(Entry entry, byte[] bytes) throws IOException {
    if (bytes.length > Layout.CHUNK_BYTES) {
      throw new StoreException("The added file '" + entry.path() + "' is larger than 4 MiB");
    } else if (bytes.length <= Layout.MAX_INLINE_BYTES) {
      return new Content.Embedded(bytes);
    }
    Hash hash = containers.put(Area.FILES, bytes);
    return new Content.Slice(hash, Area.FILES, hash, 0);
  }
}
