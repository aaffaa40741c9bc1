package csgrid.cloud.store;

import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileTree;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.content.CachedContainers;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.ContentCache;
import csgrid.cloud.store.content.ItemStream;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.content.TreeWriter;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Holes;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.log.Snapshots;
import csgrid.cloud.store.object.BoundedCache;
import csgrid.cloud.store.object.Pages;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.project.LocalReceiver;
import csgrid.cloud.store.project.ProjectMemory;
import csgrid.cloud.store.project.ProjectUpload;
import csgrid.cloud.store.project.UserStorage;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import csgrid.cloud.store.result.ReturnedFiles;
import csgrid.cloud.store.tree.PagedTree;
import csgrid.cloud.store.tree.TreePages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Trees of files, each named by a hash, and commands' changes against them. A tree stays for the
 * retention after it was made or kept, and while it is pinned. Paths are relative to a tree's top.
 * It is thread-safe, and throws what {@link FileStore} does.
 */
public final class TreeStore {
  /** Where a result has the changes to a project. */
  public static final TreePath PROJECT = Layout.TREE_TOP;

  /** Where a result has the logs of a command that works in a project. */
  public static final TreePath LOGS = TreePath.of("logs");

  private static final int ENTRIES_IN_MEMORY = 200_000;

  /** What an empty tree counts for, so that a cache of tiny ones is bounded too. */
  private static final int LEAST_ENTRIES = 100;

  private final Containers containers;
  private final Workers workers;
  private final Snapshots snapshots;
  private final TreePages pages;
  private final BoundedCache<String, Manifest> manifests =
      new BoundedCache<>(ENTRIES_IN_MEMORY, manifest -> LEAST_ENTRIES + manifest.size());
  private final BoundedCache<RealPath, ProjectMemory> projects =
      new BoundedCache<>(ENTRIES_IN_MEMORY, memory -> LEAST_ENTRIES + memory.size());
  private final Map<String, UserStorage> users = new ConcurrentHashMap<>();

  TreeStore(Containers containers, Workers workers, Snapshots snapshots) {
    this.containers = containers;
    this.workers = workers;
    this.snapshots = snapshots;
    this.pages = new TreePages(containers, workers);
  }

  /**
   * Stores what a selection takes of a local folder. Only new content is sent, and only the files
   * that have changed since this store last saw the folder are read.
   */
  public StoredTree snapshot(RealPath project, PathFilter selection) throws IOException {
    return snapshot(project, project.path(), selection);
  }

  /** The project's own path may lead through links. */
  public StoredTree snapshot(Path project, PathFilter selection) throws IOException {
    return snapshot(RealPath.ofFolder(project), project, selection);
  }

  private StoredTree snapshot(RealPath project, Path given, PathFilter selection)
      throws IOException {
    ProjectUpload upload = new ProjectUpload(project, given, new LocalReceiver(pages), workers);
    ProjectMemory last = projects.find(project);
    ProjectMemory sent = upload.run(selection, last == null ? ProjectMemory.NONE : last);
    return TreeSender.describe(projects.keep(project, sent), upload.warnings());
  }

  /** The server's end of {@link TreeSender}. */
  public UserStorage receiverFor(String user) {
    return users.computeIfAbsent(user, name -> new UserStorage(pages, name));
  }

  /** Starts from a tree, or from nothing. */
  public TreeBuilder newTree(@Nullable String base) throws IOException {
    return new TreeBuilder(pages, base);
  }

  /** The tree of what patterns match, and of the folders that lead there. */
  public String select(String tree, PathPatterns patterns) throws IOException {
    return newTree(null).copy(tree, patterns).save();
  }

  /** The tree that an image's layers add up to. The lowest comes first. */
  public String stack(List<String> layers) throws IOException {
    TreeBuilder image = newTree(null);
    for (String layer : layers) {
      image.addLayer(layer);
    }
    return image.save();
  }

  /** Gives another store the same tree, by the same name. Only what it lacks is sent. */
  public void copyTo(String tree, FileStore other) throws IOException {
    pages.copy(tree, other.trees().pages);
  }

  /** Starts a tree's retention again, and tells whether the store still has it. */
  public boolean keep(String tree) throws IOException {
    return pages.keep(tree);
  }

  public StoredTree describe(String tree) throws IOException {
    PagedTree paged = pages.open(tree);
    return ImmutableStoredTree.builder()
        .hash(tree)
        .files(paged.files())
        .bytes(paged.bytes())
        .build();
  }

  /** All of a tree. The trees that were used last are kept in memory. */
  public FileTree read(String tree) throws IOException {
    return manifest(containers, tree).tree;
  }

  public Optional<FileVersion> find(String tree, TreePath path) throws IOException {
    return Optional.ofNullable(pages.open(tree).find(PROJECT.resolve(path)))
        .map(item -> item.versionBelow(PROJECT));
  }

  /** What patterns match, parents first. */
  public List<FileVersion> list(String tree, PathPatterns patterns) throws IOException {
    return pages.open(tree).matching(patterns).stream()
        .map(item -> item.versionBelow(PROJECT))
        .collect(Collectors.toList());
  }

  /** The patterns that match nothing. */
  public List<String> unmatched(String tree, PathPatterns patterns) throws IOException {
    PagedTree paged = pages.open(tree);
    List<String> unmatched = new ArrayList<>();
    for (PathPattern pattern : patterns.each()) {
      if (!pattern.covers(TreePath.ROOT) && paged.matching(pattern).isEmpty()) {
        unmatched.add(pattern.toString());
      }
    }
    return unmatched;
  }

  /** A hash of the paths, kinds, modes and content of what patterns match. Times play no part. */
  public String contentKey(String tree, PathPatterns patterns) throws IOException {
    MessageDigest digest = Hash.newDigest();
    for (Item item : pages.open(tree).matching(patterns)) {
      Entry entry = item.entry;
      String facts =
          entry.kind() + " " + entry.mode() + " " + entry.size() + " " + item.content.hash;
      digest.update(FileNames.toBytes(entry.path() + "\0" + facts + entry.linkTarget() + "\0"));
    }
    return Hash.of(digest).toString();
  }

  public InputStream open(String tree, TreePath file) throws IOException {
    return new ItemStream(containers, file(tree, file), 0);
  }

  /** Reads a file that a command wrote, by its whole path in the result. */
  public InputStream open(ChangeSet result, TreePath file) throws IOException {
    for (Item item : result.items()) {
      if (item.path().equals(file)
          && item.entry.kind() == Entry.Kind.FILE
          && item.content.isInResults()) {
        return new ItemStream(containers, item, 0);
      }
    }
    throw new StoreException("The command wrote no file '" + file + "'");
  }

  /** Which of a file's chunks of {@link ContentHash#CHUNK_BYTES} are all zeros. */
  public BitSet holes(String tree, TreePath file) throws IOException {
    Item item = file(tree, file);
    return Holes.among(containers.chunks(item), item.entry.size());
  }

  /** The objects that a node's cache would hold for a tree, and the bytes each stands for. */
  public Map<String, Long> cacheableObjects(String tree) throws IOException {
    return Item.bytesByObject(pages.open(tree).all());
  }

  /**
   * Deletes the whole of each temporary output of which patterns match any file. No tree can give
   * those files afterwards. It is safe to repeat.
   */
  public void freeTemporary(String tree, PathPatterns patterns) throws IOException {
    for (Area area : temporaryAreas(tree, patterns)) {
      workers.forEach(
          Pages.all(containers.results, area.prefix()),
          object -> containers.results.delete(object.name(), object.etag()));
    }
  }

  /** Fills a local folder, which must be empty or missing. */
  public TreeCheckout checkout(String tree, Path folder) throws IOException {
    return checkout(containers, tree, folder);
  }

  /** The same, through a node's cache, which is also offered what the command produces. */
  public TreeCheckout checkout(String tree, Path folder, ContentCache cache) throws IOException {
    return checkout(new CachedContainers(containers, cache, false), tree, folder);
  }

  /** For a folder that shows a tree already, as an overlay does. Nothing is written to it. */
  public TreeCheckout at(String tree, Path folder, ContentCache cache) throws IOException {
    Containers source = new CachedContainers(containers, cache, false);
    return new TreeCheckout(source, workers, manifest(source, tree), folder.toRealPath());
  }

  /** Fills a folder that nobody will change. Equal large files in it become hard links. */
  public void unpack(String tree, Path folder, ContentCache cache) throws IOException {
    Containers source = new CachedContainers(containers, cache, false);
    try {
      TreeWriter.fill(source, workers, pages.open(tree, source).all(), realFolder(folder), true);
    } catch (FileSystemException e) {
      throw LocalFiles.isTooLong(e) ? LocalFiles.naming("fetch", tree, e) : e;
    }
  }

  public ChangeSetBuilder newChanges() {
    return new ChangeSetBuilder(containers, workers);
  }

  /** Stores changes that a server has fetched, just as a node would have. */
  public ChangeSet storeChanges(String tree, ReturnedFiles returned) throws IOException {
    ChangeSetBuilder changes = newChanges();
    returned.removed().forEach(path -> changes.remove(PROJECT.resolve(path)));
    changes.addLocal(returned.changed(), PROJECT, manifest(containers, tree).items);
    for (Map.Entry<TreePath, Integer> folder : returned.folderModes().entrySet()) {
      TreePath path = PROJECT.resolve(folder.getKey());
      changes.add(Entry.folder(path, folder.getValue(), System.currentTimeMillis()));
    }
    changes.addLocal(returned.logs(), LOGS);
    returned.refused().forEach(refusal -> changes.refuse(refusal.path(), refusal.reason()));
    return changes.build();
  }

  /**
   * Makes the part of a result that lies below a folder ready to be applied.
   *
   * @param tree what that folder held before the command, or null for nothing
   */
  public Changes changes(@Nullable String tree, ChangeSet result, TreePath below)
      throws IOException {
    return changes(Manifest.around(pages.open(tree), result, below), result, below);
  }

  /** The same, for a sandbox that CSGrid filled. */
  public Changes changesInSandbox(Snapshot snapshot, ChangeSet result, TreePath sandbox)
      throws IOException {
    return changes(new Manifest(sandbox, snapshots.walk(snapshot, sandbox)), result, sandbox);
  }

  /** What patterns match in a tree, as if a command had written it all in an empty project. */
  public Changes changesAdding(String tree, PathPatterns patterns) throws IOException {
    PagedTree paged = pages.open(tree);
    ChangeSet matched =
        new ChangeSet(
            new ArrayList<>(paged.matching(patterns)),
            Collections.emptyList(),
            Collections.emptyList());
    List<Item> withFolders =
        new ArrayList<>(Manifest.around(paged, matched, PROJECT).items.values());
    return StoredContents.changes(
        containers,
        workers,
        new Manifest(PROJECT, Collections.emptyList()),
        new ChangeSet(withFolders, Collections.emptyList(), Collections.emptyList()),
        PROJECT);
  }

  private Changes changes(Manifest base, ChangeSet result, TreePath below) throws StoreException {
    return StoredContents.changes(
        containers, workers, base, StoredContents.checked(base, result, below), below);
  }

  private TreeCheckout checkout(Containers source, String tree, Path folder) throws IOException {
    Manifest manifest = manifest(source, tree);
    TreeCheckout checkout = new TreeCheckout(source, workers, manifest, realFolder(folder));
    try {
      checkout.fill();
    } catch (FileSystemException e) {
      throw LocalFiles.isTooLong(e) ? LocalFiles.naming("fetch", "the project", e) : e;
    }
    return checkout;
  }

  private static Path realFolder(Path folder) throws IOException {
    return (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
  }

  private Set<Area> temporaryAreas(String tree, PathPatterns patterns) throws IOException {
    return pages.open(tree).matching(patterns).stream()
        .map(item -> item.content.area())
        .filter(area -> area.inResults && area.isScope())
        .collect(Collectors.toSet());
  }

  private Item file(String tree, TreePath path) throws IOException {
    Item item = pages.open(tree).find(PROJECT.resolve(path));
    if (item == null || item.entry.kind() != Entry.Kind.FILE) {
      throw new StoreException("The snapshot has no file '" + path + "'");
    }
    return item;
  }

  private Manifest manifest(Containers source, String tree) throws IOException {
    Manifest known = manifests.find(tree);
    return known != null
        ? known
        : manifests.keep(tree, new Manifest(PROJECT, pages.open(tree, source).all()));
  }
}
