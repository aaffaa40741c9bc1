package csgrid.cloud.server.tes;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Striped;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.server.tes.storage.Location;
import csgrid.cloud.server.tes.storage.Location.Version;
import csgrid.cloud.store.TreeBuilder;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Brings inputs into one store, and remembers where it has each file that was read or delivered. A
 * file that has not changed since is not sent again. It is thread-safe.
 */
final class StoredFiles {
  /** The file had the stored content at some moment after {@code checkedMillis}. */
  private record Place(Version version, String tree, TreePath path, long checkedMillis) {}

  private static final int MOST_REMEMBERED = 200_000;
  private static final TreePath TOP = TreePath.of("input");

  private final TreeStore trees;
  private final Striped<Lock> reading = Striped.lazyWeakLock(4096);
  private final Cache<String, Place> places =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();

  /** They expire, since saving a tree again is what mends it. */
  private final Cache<Set<TreePath>, String> bareTrees =
      CacheBuilder.newBuilder().maximumSize(64).expireAfterWrite(Duration.ofSeconds(10)).build();

  StoredFiles(TreeStore trees) {
    this.trees = trees;
  }

  TreeBuilder withFolders(Set<TreePath> parentsFirst) throws IOException {
    TreeBuilder tree = trees.newTree(null);
    for (TreePath folder : parentsFirst) {
      tree.add(Entry.folder(folder, 0755, 0));
    }
    return tree;
  }

  /** The tree of a task that has no inputs. Like tasks that start together share one saving. */
  String onlyFolders(Set<TreePath> parentsFirst) throws IOException {
    String tree = bareTrees.getIfPresent(parentsFirst);
    if (tree == null || !trees.keep(tree)) {
      tree = withFolders(parentsFirst).save();
      bareTrees.put(parentsFirst, tree);
    }
    return tree;
  }

  /** Notes that a file has just been given what a tree holds. */
  void delivered(Version version, String tree, TreePath path) {
    remember(version, tree, path, 0);
  }

  /** The tree of a folder, or one that holds only the file. */
  String treeOf(Location location, long askedMillis) throws IOException {
    TreePath top = Sources.LONE_FILE;
    TreeBuilder read = trees.newTree(null);
    add(location, read, top, askedMillis);
    String tree = read.save();
    return trees.find(tree, top).orElseThrow().isFolder()
        ? trees.newTree(null).copy(tree, top, TreePath.ROOT).save()
        : tree;
  }

  /** Puts at a path of a tree all that a location has held at some time since it was asked for. */
  void add(Location location, TreeBuilder into, TreePath at, long askedMillis) throws IOException {
    // Tasks that start together must not all send the input that they share.
    Lock lock = reading.get(location.urlOf(TreePath.ROOT));
    lock.lock();
    try {
      Reading visit = new Reading(into, at, askedMillis);
      location.read(visit);
      visit.finish();
    } finally {
      lock.unlock();
    }
  }

  private void remember(@Nullable Version version, String tree, TreePath path, long checkedMillis) {
    if (version != null) {
      places.put(version.file(), new Place(version, tree, path, checkedMillis));
    }
  }

  /** Where the store has a file that had the same mark. */
  private @Nullable Place placeOf(@Nullable Version version) throws IOException {
    Place place = version == null ? null : places.getIfPresent(version.file());
    return version != null
            && place != null
            && place.version().mark().equals(version.mark())
            && trees.keep(place.tree())
        ? place
        : null;
  }

  private boolean holds(Place place, Location.Content content) throws IOException {
    FileVersion stored = trees.find(place.tree(), place.path()).orElseThrow();
    try (InputStream in = content.open()) {
      return ContentHash.of(in).equals(stored.hash());
    }
  }

  private final class Reading implements Location.Visitor {
    private final TreeBuilder into;
    private final TreePath at;
    private final long askedMillis;
    private final long beganMillis = System.currentTimeMillis();
    private final Map<TreePath, @Nullable Version> sent = new HashMap<>();
    private @Nullable TreeBuilder fresh;

    Reading(TreeBuilder into, TreePath at, long askedMillis) {
      this.askedMillis = askedMillis;
      this.into = into;
      this.at = at;
    }

    @Override
    public void file(Entry file, @Nullable Version version, Location.Content content)
        throws IOException {
      Place place = placeOf(version);
      // Where marks cannot be trusted, tasks that wait together share one reading.
      if (place != null && (place.version().settled() || place.checkedMillis() > askedMillis)) {
        into.copy(place.tree(), place.path(), below(at, file.path()));
        return;
      }
      Version known = version != null && content.settle() ? version.asSettled() : version;
      if (place != null && holds(place, content)) {
        remember(known, place.tree(), place.path(), beganMillis);
        into.copy(place.tree(), place.path(), below(at, file.path()));
        return;
      }
      if (fresh == null) {
        fresh = trees.newTree(null);
      }
      TreePath path = below(TOP, file.path());
      try (InputStream in = content.open()) {
        if (file.size() < 0) {
          fresh.addFile(path, file.mode(), file.modifiedMillis(), in);
        } else {
          fresh.addFile(file.at(path), in);
        }
      }
      sent.put(file.path(), known);
    }

    @Override
    public void folderOrLink(Entry entry) throws IOException {
      into.add(entry.at(below(at, entry.path())));
    }

    void finish() throws IOException {
      if (sent.isEmpty()) {
        return;
      }
      String tree = requireNonNull(fresh).save();
      for (Map.Entry<TreePath, @Nullable Version> file : sent.entrySet()) {
        TreePath path = below(TOP, file.getKey());
        remember(file.getValue(), tree, path, beganMillis);
        into.copy(tree, path, below(at, file.getKey()));
      }
    }
  }

  private static TreePath below(TreePath folder, TreePath path) {
    return folder.resolve(path.toString());
  }
}
