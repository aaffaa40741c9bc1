package csgrid.cloud.executor.cache;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trees of the store as ordinary folders, which commands share and nothing changes. Each is
 * unpacked once, and is never removed while it is held. Thread-safe.
 */
public final class UnpackedTrees {
  private static final Logger LOG = LoggerFactory.getLogger(UnpackedTrees.class);
  private static final String FOLDER = "unpacked-trees";

  /** What a tree is for. The kinds are unpacked differently, so neither stands in for the other. */
  public enum Kind {
    /** An image or a mount. */
    SHARED(64),
    /** A project's snapshot. Each submission may bring a new one, so few are worth keeping. */
    PROJECT(8);

    private final int mostIdle;

    Kind(int mostIdle) {
      this.mostIdle = mostIdle;
    }
  }

  /** Brings a tree that is not here. */
  public interface Source {
    /** What it takes of the disk, at least. */
    long bytes() throws IOException, InterruptedException;

    /** The folder's parent exists. Whatever the folder holds is to be replaced. */
    void unpackInto(Path folder) throws IOException, InterruptedException;
  }

  private record Key(String tree, Kind kind) {}

  /** One tree. Each {@link #hold} of it must be followed by a {@link #release}. */
  static final class Entry {
    final Path folder;
    private final Key key;
    private final Lock unpacking = new ReentrantLock();
    private int holders;
    private volatile long bytes = -1;

    private Entry(Key key, Path folder) {
      this.key = key;
      this.folder = folder;
    }

    long bytes() {
      return Math.max(0, bytes);
    }

    private boolean isReady() {
      return bytes >= 0;
    }
  }

  private final Path root;
  private final long capacity;
  private final Lock trimming = new ReentrantLock();

  /** The least recently used comes first. */
  private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * Removes what an earlier executor left, since no hash guards an unpacked file against a crash.
   *
   * @param size the most that idle trees take, or empty for a size that suits the disk
   */
  UnpackedTrees(Path workFolder, Optional<Long> size) {
    root = workFolder.resolve(FOLDER);
    delete(root);
    capacity = size.orElseGet(() -> Math.max(0, LevelFolder.spareBytesOf(workFolder) / 4));
  }

  synchronized Entry hold(String tree, Kind kind) {
    // A new name each time, so that a folder which is still being deleted is not in the way.
    Entry entry =
        entries.computeIfAbsent(
            new Key(tree, kind), key -> new Entry(key, root.resolve(UUID.randomUUID().toString())));
    entry.holders++;
    return entry;
  }

  /** Returns false if the tree was here, or was brought by another command meanwhile. */
  boolean ensureUnpacked(Entry entry, Source source) throws IOException, InterruptedException {
    entry.unpacking.lockInterruptibly();
    try {
      if (entry.isReady() && Files.isDirectory(entry.folder)) {
        return false;
      }
      entry.bytes = -1;
      long bytes = source.bytes();
      PrivateFiles.folder(root);
      evictWhile(idle -> LevelFolder.spareBytesOf(root) < bytes);
      source.unpackInto(entry.folder);
      entry.bytes = bytes;
      return true;
    } finally {
      entry.unpacking.unlock();
    }
  }

  void release(Entry entry) {
    boolean broken;
    synchronized (this) {
      broken = --entry.holders == 0 && !entry.isReady();
      if (broken) {
        entries.remove(entry.key);
      }
    }
    if (broken) {
      delete(entry.folder);
    }
    evictWhile(this::isOneTooMany);
  }

  /** Gives space back to a disk that is short of it. */
  void trim() {
    if (trimming.tryLock()) {
      try {
        evictWhile(idle -> LevelFolder.spareBytesOf(root) < 0);
      } finally {
        trimming.unlock();
      }
    }
  }

  /** Removes all that no command holds. */
  void vacate() {
    evictWhile(idle -> true);
  }

  synchronized Set<String> hashes() {
    return entries.values().stream()
        .filter(Entry::isReady)
        .map(entry -> entry.key.tree())
        .collect(Collectors.toSet());
  }

  synchronized long idleBytes() {
    return idle().stream().mapToLong(Entry::bytes).sum();
  }

  private boolean isOneTooMany(Entry candidate) {
    Kind kind = candidate.key.kind();
    return capacity == 0
        || idleBytes() > capacity
        || idle().stream().filter(entry -> entry.key.kind() == kind).count() > kind.mostIdle;
  }

  private void evictWhile(Predicate<Entry> mustGo) {
    for (Optional<Entry> next = takeOut(mustGo); next.isPresent(); next = takeOut(mustGo)) {
      delete(next.get().folder);
    }
  }

  private synchronized Optional<Entry> takeOut(Predicate<Entry> mustGo) {
    Optional<Entry> oldest = idle().stream().filter(mustGo).findFirst();
    oldest.ifPresent(entry -> entries.remove(entry.key));
    return oldest;
  }

  private synchronized List<Entry> idle() {
    return entries.values().stream().filter(entry -> entry.holders == 0).toList();
  }

  private static void delete(Path folder) {
    try {
      FileTrees.delete(folder);
    } catch (IOException e) {
      LOG.warn("Cannot remove {}: {}", folder, e.toString());
    }
  }
}
