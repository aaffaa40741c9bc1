package csgrid.cloud.executor.files;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.linux.DiskSpace;
import csgrid.cloud.executor.process.DiskUnit;
import java.io.File;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The disk that a node's commands share: what it can hold, and when it was full. Thread-safe. */
public final class WorkDisk {
  /** A write that failed can leave a little space unused. */
  private static final long NEARLY_NOTHING_BYTES = 1 << 20;

  private static final long FEW_FILES = 8;

  /** A disk that never had this much free, nor half its size, is itself at fault. */
  private static final long SOUND_BYTES = 1 << 30;

  /** A smaller disk is left to fill, since a tenth of it would be written between two looks. */
  private static final long SMALLEST_WATCHED_BYTES = 2L << 30;

  private final File folder;
  private final NodeCache cache;
  private final AtomicLong mostRoom = new AtomicLong();
  private final AtomicLong mostFiles = new AtomicLong();
  private final AtomicLong timesFull = new AtomicLong();

  WorkDisk(Path folder, NodeCache cache) {
    this.folder = folder.toFile();
    this.cache = cache;
    capacity();
    freeFiles();
  }

  public long freeBytes() {
    return folder.getUsableSpace();
  }

  /** Looks at the disk of {@code place}, and returns how often one was found full so far. */
  public long look(Path place) {
    boolean full =
        DiskSpace.at(place)
            .filter(left -> left.freeBytes() < NEARLY_NOTHING_BYTES || left.freeFiles() < FEW_FILES)
            .isPresent();
    return full ? timesFull.incrementAndGet() : timesFull.get();
  }

  /** That of which less than a tenth is left, even if the cache gave its space back. */
  public Optional<DiskUnit> scarce() {
    long bytes = capacity();
    if (bytes >= SMALLEST_WATCHED_BYTES && freeBytes() + cache.spareBytes() < bytes / 10) {
      return Optional.of(DiskUnit.BYTES);
    }
    return freeFiles() < mostFiles.get() / 10 ? Optional.of(DiskUnit.FILES) : Optional.empty();
  }

  /** The most that commands have ever had here. */
  public long capacity(DiskUnit unit) {
    return unit == DiskUnit.FILES ? mostFiles.get() : capacity();
  }

  /** Whether a command would have less than this even on an empty machine of this kind. */
  boolean cannotHold(long bytes) {
    return bytes > freeBytes() && bytes > capacity() && isSound();
  }

  /** Whether other commands take so little that they cannot be why files did not fit. */
  boolean isNearlyEmpty() {
    return freeBytes() >= capacity() / 10 * 9 && isSound();
  }

  /** The fault of a command whose files no machine of this kind can hold. */
  IllegalArgumentException tooSmall() {
    return new IllegalArgumentException(
        "they do not fit on a node, whose disk has room for "
            + (capacity() >> 20)
            + " MiB. Send fewer files, or use machines with a larger disk");
  }

  private long freeFiles() {
    long free = DiskSpace.at(folder.toPath()).map(DiskSpace::freeFiles).orElse(mostFiles.get());
    mostFiles.accumulateAndGet(free, Math::max);
    return free;
  }

  private boolean isSound() {
    return capacity() >= Math.min(SOUND_BYTES, folder.getTotalSpace() / 2);
  }

  /** The most room that commands have ever had here, with what the cache would give back. */
  private long capacity() {
    long room = freeBytes() + cache.spareBytes();
    return mostRoom.accumulateAndGet(Math.min(room, folder.getTotalSpace()), Math::max);
  }
}
