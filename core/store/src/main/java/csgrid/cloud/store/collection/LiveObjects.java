package csgrid.cloud.store.collection;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.References;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.LogPosition;
import csgrid.cloud.store.log.LogScan;
import csgrid.cloud.store.log.Replay;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.Pages;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.Results;
import csgrid.cloud.store.result.StoredResult;
import csgrid.cloud.store.tree.PagedTree;
import csgrid.cloud.store.tree.TreePages;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds what is live. It keeps whatever was current at any moment since the cutoff, so a writer or
 * snapshot that began since then is safe although it refreshed nothing.
 *
 * <p>References move from pins and results into logs, and from logs into retired logs. They are
 * read in that order, so one that moves meanwhile is still seen.
 */
final class LiveObjects {
  private static final int LARGE_LOG_BYTES = 1 << 20;

  final References live = new References();
  final Set<String> pinnedResults = ConcurrentHashMap.newKeySet();
  final Set<String> pinnedTrees = ConcurrentHashMap.newKeySet();
  final Set<String> pinnedCommands = ConcurrentHashMap.newKeySet();

  /** The roots of the trees that are neither young nor pinned. */
  final List<ListedObject> expiredTrees = new ArrayList<>();

  /** Idle logs that list nothing, with their generations. */
  final Map<ListedObject, String> deadLogs = new ConcurrentHashMap<>();

  /** Folders whose log stays too busy ever to let go of what was overwritten in it. */
  final Set<TreePath> cluttered = ConcurrentHashMap.newKeySet();

  /** What could not be read, and may therefore refer to anything. */
  final Set<String> unreadable = ConcurrentHashMap.newKeySet();

  /** The folders among those whose logs are old. */
  final Set<TreePath> unreadableAndIdle = ConcurrentHashMap.newKeySet();

  private final Set<LogPosition> pinnedPositions = ConcurrentHashMap.newKeySet();
  private final Set<Hash> readPages = new HashSet<>();
  private final Set<Map.Entry<Area, Hash>> readIndexes = ConcurrentHashMap.newKeySet();
  private final TreePages trees;
  private final Containers containers;
  private final Workers workers;
  private final SandboxExpiry expiry;
  final Instant cutoff;
  private final Instant compactBefore;

  LiveObjects(
      Containers containers,
      Workers workers,
      SandboxExpiry expiry,
      Instant cutoff,
      Duration retention) {
    this.containers = containers;
    this.workers = workers;
    this.trees = new TreePages(containers, workers);
    this.expiry = expiry;
    this.cutoff = cutoff;
    // A compaction hides the records' ages, so sandboxes in the log get time to expire first.
    this.compactBefore = cutoff.minus(retention);
  }

  void run() throws IOException {
    readEach(Pages.all(containers.files, Layout.PINS), this::readPin);
    readEach(
        pinnedPositions, position -> live.addAll(Replay.upTo(containers, position).references()));
    Results results = new Results(containers.results);
    // What is in a bundle refers to no content.
    for (String prefix : Arrays.asList(Results.CHECKPOINTS, Layout.RESULTS)) {
      Pages.forEach(
          containers.results,
          prefix,
          page -> readObjects(page, result -> readResult(results, result)));
    }
    Pages.forEach(containers.files, Layout.TREES, this::sortTrees);
    readLogs();
    Pages.forEach(containers.files, Layout.RETIRED, page -> readObjects(page, this::readRetired));
    readIndexes();
  }

  /** Keeps all that some more trees need. */
  void addTrees(Collection<String> hashes) throws IOException {
    readTrees(new ArrayList<>(hashes));
    readIndexes();
  }

  private void readIndexes() throws IOException {
    readEach(
        live.indexes().stream().filter(readIndexes::add).collect(Collectors.toList()),
        index -> readIndex(index.getKey(), index.getValue()));
  }

  boolean isOld(ListedObject object) {
    return object.modified().isBefore(cutoff);
  }

  private void readPin(ListedObject object) throws IOException {
    Pin pin = Pins.read(containers.files, object.name()).orElse(null);
    if (pin != null && pin.tree() != null) {
      pinnedTrees.add(pin.tree());
    } else if (pin != null) {
      pinnedCommands.add(object.name().substring(0, object.name().lastIndexOf('/')));
      expiry.spare(pin.sandbox());
      pin.attemptKeys().forEach(key -> pinnedResults.addAll(Results.prefixesOf(key)));
      for (LogPosition position : pin.snapshot().logs()) {
        pinnedPositions.add(position);
        live.addGeneration(position.generation());
      }
    }
  }

  private void readResult(Results results, ListedObject object) throws IOException {
    if (isOld(object) && !pinnedResults.contains(object.name())) {
      return;
    }
    Optional<StoredResult> result;
    try {
      result = results.load(object.name(), object.name());
    } catch (StoreException refused) {
      // It can never be published, so it holds nothing; nor may a node stop collection this way.
      return;
    }
    result.ifPresent(found -> found.changes().items().forEach(live::add));
  }

  private void sortTrees(List<ListedObject> roots) throws IOException {
    List<String> wanted = new ArrayList<>();
    for (ListedObject root : roots) {
      String hash = root.name().substring(Layout.TREES.length());
      if (isOld(root) && !pinnedTrees.contains(hash)) {
        expiredTrees.add(root);
      } else if (Hash.isHash(hash)) {
        wanted.add(hash);
      }
    }
    readTrees(wanted);
  }

  /** A graph leaves a tree for each command, and a page that they share is read once. */
  private void readTrees(List<String> hashes) throws IOException {
    for (int from = 0; from < hashes.size(); from += Workers.THREADS) {
      List<String> some = hashes.subList(from, Math.min(hashes.size(), from + Workers.THREADS));
      for (Optional<PagedTree> tree : workers.map(some, this::openTree)) {
        if (tree.isPresent()) {
          readPages(tree.get());
        }
      }
    }
  }

  private Optional<PagedTree> openTree(String hash) throws IOException {
    live.addObjects(Collections.singleton(Hash.parse(hash)));
    try {
      return Optional.of(trees.open(hash));
    } catch (StoreException unusable) {
      // No command can start from it, and the snapshot that mends it sends its content too.
      return Optional.empty();
    }
  }

  private void readPages(PagedTree tree) throws IOException {
    try {
      tree.outside(readPages::contains).forEach(live::add);
      readPages.addAll(tree.pageObjects());
      live.addObjects(tree.pageObjects());
    } catch (StoreException unusable) {
      // As for a root that cannot be read.
    }
  }

  /** A log's name hides its folder, so the folders are learnt from the root down. */
  private void readLogs() throws IOException {
    Map<String, ListedObject> unread = new HashMap<>();
    Pages.all(containers.files, Layout.LOGS).forEach(log -> unread.put(log.name(), log));
    Collection<TreePath> level = Collections.singleton(TreePath.ROOT);
    while (!level.isEmpty()) {
      Map<ListedObject, TreePath> logs = new HashMap<>();
      for (TreePath folder : level) {
        Optional.ofNullable(unread.remove(Layout.log(folder)))
            .ifPresent(log -> logs.put(log, folder));
      }
      Set<TreePath> below = ConcurrentHashMap.newKeySet();
      readObjects(logs.keySet(), log -> below.addAll(readLog(log, logs.get(log))));
      level = below;
    }
    readObjects(unread.values(), log -> readLog(log, null));
  }

  /** Returns the subfolders that have logs. The folder is null if no parent lists this log. */
  private List<TreePath> readLog(ListedObject log, @Nullable TreePath folder) throws IOException {
    LogScan scan;
    try {
      scan =
          LogScan.read(containers, folder == null ? TreePath.ROOT : folder, log.name(), cutoff)
              .orElse(null);
    } catch (StoreException e) {
      if (folder != null && isOld(log)) {
        unreadableAndIdle.add(folder);
      }
      throw e;
    }
    if (scan == null) {
      return Collections.emptyList();
    }
    boolean idle = isOld(log) && scan.info.etag().equals(log.etag());
    References current = scan.current();
    live.addAll(current);
    if (!idle) {
      live.addAll(scan.mentioned);
    } else if (scan.listing().size() == 0) {
      deadLogs.put(log, scan.generation());
    }
    if (folder == null) {
      return Collections.emptyList();
    }
    if (!idle && scan.started().isBefore(compactBefore) && !current.includes(scan.mentioned)) {
      cluttered.add(folder);
    }
    expiry.consider(scan, idle);
    return scan.listing().subtree(folder).stream()
        .filter(Item::isFolder)
        .map(Item::path)
        .filter(path -> path.depth() == folder.depth() + 1 && path.depth() <= Layout.SHARD_DEPTH)
        .collect(Collectors.toList());
  }

  private void readRetired(ListedObject log) throws IOException {
    if (!isOld(log) && !isKnownDamaged(log)) {
      LogScan.read(containers, TreePath.ROOT, log.name(), cutoff)
          .ifPresent(
              scan -> {
                live.addAll(scan.current());
                live.addAll(scan.mentioned);
              });
    }
  }

  private boolean isKnownDamaged(ListedObject log) throws IOException {
    return containers
        .files
        .head(log.name())
        .filter(copy -> copy.metadata().containsKey(Layout.DAMAGED_KEY))
        .isPresent();
  }

  private void readIndex(Area area, Hash index) throws IOException {
    try {
      live.addObjects(Hash.split(containers.get(area, index)));
    } catch (StoreException e) {
      // A log that wakes from a long rest still mentions files that were collected meanwhile.
      if (containers.container(area).head(area.nameOf(index)).isPresent()) {
        throw new StoreException("An index cannot be read: " + e.getMessage(), e);
      }
    }
  }

  /** Large objects are read one at a time, which bounds memory. */
  private void readObjects(Collection<ListedObject> objects, Workers.Action<ListedObject> read)
      throws IOException {
    List<ListedObject> small = new ArrayList<>();
    for (ListedObject object : objects) {
      if (object.length() > LARGE_LOG_BYTES) {
        readEach(Collections.singleton(object), read);
      } else {
        small.add(object);
      }
    }
    readEach(small, read);
  }

  private <T> void readEach(Collection<T> things, Workers.Action<T> read) throws IOException {
    workers.forEach(
        things,
        thing -> {
          try {
            read.accept(thing);
          } catch (StoreException e) {
            unreadable.add(String.valueOf(e.getMessage()));
          }
        });
  }
}
