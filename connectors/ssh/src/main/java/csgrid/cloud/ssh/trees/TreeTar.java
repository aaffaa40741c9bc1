package csgrid.cloud.ssh.trees;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.ssh.tar.TarUpload;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Some or all of a stored tree, on its way from the store into a tar. */
final class TreeTar {
  /** Small files cost little, and are equal by chance. */
  private static final int SMALLEST_LINKED = 64 << 10;

  private static final int ENTRY_WEIGHT = 4096;

  private final TreeStore store;
  private final String tree;
  private final boolean shown;
  private final Map<TreePath, FileVersion> versions;

  /** A tree that is only {@code shown} has its equal files linked, and all open to their owner. */
  TreeTar(TreeStore store, String tree, boolean shown) throws IOException {
    this(store, tree, shown, new TreeMap<>(store.read(tree).versions()));
    versions.remove(TreePath.ROOT);
  }

  private TreeTar(
      TreeStore store, String tree, boolean shown, Map<TreePath, FileVersion> versions) {
    this.store = store;
    this.tree = tree;
    this.shown = shown;
    this.versions = versions;
  }

  /** The room that it takes, less its holes. */
  long dataBytes() throws IOException {
    Set<Object> seen = new HashSet<>();
    long bytes = 0;
    for (FileVersion version : versions.values()) {
      if (!isLinkable(version) || seen.add(identity(version))) {
        bytes +=
            Math.max(
                0,
                version.entry().size()
                    - (long) holes(version.entry()).cardinality() * ContentHash.CHUNK_BYTES);
      }
    }
    return bytes;
  }

  /** About what it costs to send. */
  long weight() {
    return versions.values().stream()
        .mapToLong(version -> ENTRY_WEIGHT + version.entry().size())
        .sum();
  }

  /** What must go from a copy of another tree before the rest of this one is added. */
  List<TreePath> staleIn(Map<TreePath, FileVersion> old) {
    List<TreePath> stale = new ArrayList<>();
    for (Map.Entry<TreePath, FileVersion> was : new TreeMap<>(old).entrySet()) {
      FileVersion now = versions.get(was.getKey());
      boolean stays =
          isSame(now, was.getValue())
              || (now != null && now.isFolder() && was.getValue().isFolder());
      boolean inStale = !stale.isEmpty() && was.getKey().startsWith(stale.get(stale.size() - 1));
      if (!stays && !inStale && was.getKey().depth() > 0) {
        stale.add(was.getKey());
      }
    }
    return stale;
  }

  TreeTar without(Map<TreePath, FileVersion> old) {
    return only(path -> !isSame(old.get(path), requireNonNull(versions.get(path))));
  }

  TreeTar only(Predicate<TreePath> part) {
    Map<TreePath, FileVersion> rest = new TreeMap<>(versions);
    rest.keySet().removeIf(part.negate());
    return new TreeTar(store, tree, shown, rest);
  }

  TarUpload upload(boolean withHoles) throws IOException {
    TarUpload upload = withHoles ? new TarUpload().withHoles() : new TarUpload();
    Map<Object, TreePath> firsts = new HashMap<>();
    for (Map.Entry<TreePath, FileVersion> next : versions.entrySet()) {
      Entry entry = opened(next.getValue().entry().at(next.getKey()));
      TreePath first =
          isLinkable(next.getValue())
              ? firsts.putIfAbsent(identity(next.getValue()), entry.path())
              : null;
      if (first != null) {
        upload.addHardLink(entry, first);
      } else {
        upload.add(entry, !holes(entry).isEmpty(), () -> store.open(tree, entry.path()));
      }
    }
    return upload;
  }

  private Entry opened(Entry entry) {
    if (!shown || entry.kind() == Entry.Kind.LINK) {
      return entry;
    }
    return entry.kind() == Entry.Kind.FOLDER
        ? Entry.folder(entry.path(), entry.mode() | 0700, entry.modifiedMillis())
        : Entry.file(entry.path(), entry.size(), entry.mode() | 0400, entry.modifiedMillis());
  }

  private BitSet holes(Entry entry) throws IOException {
    return entry.size() > ContentHash.CHUNK_BYTES ? store.holes(tree, entry.path()) : new BitSet();
  }

  private boolean isLinkable(FileVersion version) {
    return shown && version.entry().size() >= SMALLEST_LINKED;
  }

  private static Object identity(FileVersion version) {
    return Arrays.asList(version.hash(), version.entry().mode(), version.entry().modifiedMillis());
  }

  private static boolean isSame(@Nullable FileVersion one, FileVersion other) {
    return one != null && one.hash().equals(other.hash()) && one.entry().equals(other.entry());
  }
}
