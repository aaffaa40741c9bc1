package csgrid.cloud.executor.linux;

import java.nio.file.Path;
import java.util.Optional;

/**
 * What a disk has left for a user other than root.
 *
 * @param freeFiles how many more files it can hold, which on some disks has no bound
 */
public record DiskSpace(long freeBytes, long freeFiles) {
  private static final int FIELDS = 32;
  private static final int BLOCK_SIZE = 1;
  private static final int FREE_BLOCKS = 4;
  private static final int FILES = 5;
  private static final int FREE_FILES = 7;

  /** Empty if there is nothing at that path. */
  public static Optional<DiskSpace> at(Path place) {
    long[] facts = new long[FIELDS];
    if (Libc.statvfs(Libc.text(place), facts) != 0) {
      return Optional.empty();
    }
    return Optional.of(
        new DiskSpace(
            facts[FREE_BLOCKS] * facts[BLOCK_SIZE],
            facts[FILES] <= 0 ? Long.MAX_VALUE : facts[FREE_FILES]));
  }
}
