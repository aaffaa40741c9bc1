package csgrid.cloud.local;

import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The sole use of a folder by one running cloud. */
final class CloudFolder implements AutoCloseable {
  private static final String LOCK_FILE = "cloud.lock";

  /** What a start empties or overwrites. */
  private static final List<String> REPLACED =
      List.of("machines", "disks", "tls", "azure.properties", "executor.properties");

  /**
   * Closing a second channel on a locked file would drop this process's lock, so none is opened.
   */
  private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

  private final Path dir;
  private final FileChannel lock;

  private CloudFolder(Path dir, FileChannel lock) {
    this.dir = dir;
    this.lock = lock;
  }

  /** The cloud will also write the files {@code beside} its folder. */
  static CloudFolder claim(Path dir, Path... beside) throws IOException {
    Path real;
    try {
      real = (Files.isDirectory(dir) ? dir : PrivateFiles.folder(dir)).toRealPath();
    } catch (IOException e) {
      throw new IOException("Cannot make the folder " + dir + ". Choose another.", e);
    }
    if (!CLAIMED.add(real)) {
      throw inUse(dir);
    }
    try {
      refuseForeignFiles(real, beside);
      return new CloudFolder(real, lock(real));
    } catch (IOException e) {
      CLAIMED.remove(real);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    CLAIMED.remove(dir);
  }

  /** The lock file stays after a run, and so marks the folder as a cloud's. */
  private static void refuseForeignFiles(Path dir, Path... beside) throws IOException {
    if (Files.exists(dir.resolve(LOCK_FILE))) {
      return;
    }
    for (Path file :
        Stream.concat(REPLACED.stream().map(dir::resolve), Stream.of(beside)).toList()) {
      if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        throw new IOException(
            "The local cloud would replace %s, which it did not write. Move it, or choose another folder."
                .formatted(file));
      }
    }
  }

  private static FileChannel lock(Path dir) throws IOException {
    FileChannel channel =
        FileChannel.open(
            dir.resolve(LOCK_FILE),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    if (channel.tryLock() == null) {
      channel.close();
      throw inUse(dir);
    }
    return channel;
  }

  private static IOException inUse(Path dir) {
    return new IOException(
        "A local cloud is already running in " + dir + ". Stop it, or choose another folder.");
  }
}
