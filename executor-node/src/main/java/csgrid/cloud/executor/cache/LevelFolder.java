package csgrid.cloud.executor.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * One level's files, each named by its hash. Every read is checked, so a write needs neither a
 * rename nor a sync. Once it is open, a fault of the disk is logged and never thrown.
 */
final class LevelFolder implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(LevelFolder.class);
  private static final String NAME = "sga-cache-v1";
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
  private static final long LARGEST_ENTRY_BYTES = 64 << 20;
  private static final long LARGEST_RESERVE_BYTES = 2L << 30;

  record Found(String hash, int size, long writtenMillis) {}

  private final Path path;
  private final FileChannel lock;
  private volatile boolean failing;

  private LevelFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Takes a folder of its own inside {@code parent}, whose other files it never touches. */
  static LevelFolder open(Path parent) throws IOException {
    Path path = PrivateFiles.folder(parent.resolve(NAME));
    FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
    try {
      if (lock.tryLock() == null) {
        throw new OverlappingFileLockException();
      }
      return new LevelFolder(path, lock);
    } catch (OverlappingFileLockException | IOException e) {
      lock.close();
      throw new IOException("it cannot be locked; another executor may be using it", e);
    }
  }

  Path path() {
    return path;
  }

  /** What an earlier executor left, oldest first. */
  List<Found> scan() {
    List<Found> found = new ArrayList<>();
    try {
      for (Path file : FileTrees.list(path)) {
        String name = file.getFileName().toString();
        if (!HASH.matcher(name).matches()) {
          continue;
        }
        var seen = Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
        if (seen.isRegularFile() && seen.size() <= LARGEST_ENTRY_BYTES) {
          found.add(new Found(name, (int) seen.size(), seen.lastModifiedTime().toMillis()));
        } else {
          delete(name);
        }
      }
    } catch (IOException e) {
      complain("list", e);
    }
    found.sort(Comparator.comparingLong(Found::writtenMillis));
    return found;
  }

  /** Empty if the file is gone, unreadable or damaged. */
  Optional<byte[]> read(String hash, int size) {
    Path file = path.resolve(hash);
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return Optional.empty();
    }
    // Unlike channels, these streams keep no native buffer for each thread.
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] bytes = new byte[size];
      if (in.readNBytes(bytes, 0, size) == size && hashOf(bytes).equals(hash)) {
        return Optional.of(bytes);
      }
      LOG.warn("The cached file {} is damaged and will be fetched again", file);
    } catch (IOException e) {
      complain("read", e);
    }
    return Optional.empty();
  }

  boolean write(String hash, byte[] bytes) {
    delete(hash);
    try (OutputStream out = new FileOutputStream(path.resolve(hash).toFile())) {
      out.write(bytes);
    } catch (IOException e) {
      complain("write to", e);
      delete(hash);
      return false;
    }
    failing = false;
    return true;
  }

  void delete(String hash) {
    try {
      FileTrees.delete(path.resolve(hash));
    } catch (IOException e) {
      complain("delete from", e);
    }
  }

  /** The free space beyond the part that is left for commands. Negative when that part is short. */
  long spareBytes() {
    if (!Files.isDirectory(path)) {
      try {
        PrivateFiles.folder(path);
      } catch (IOException e) {
        complain("restore", e);
        return -1;
      }
    }
    return spareBytesOf(path);
  }

  static long spareBytesOf(Path folder) {
    File file = folder.toFile();
    return file.getUsableSpace() - Math.min(file.getTotalSpace() / 10, LARGEST_RESERVE_BYTES);
  }

  boolean sharesDiskWith(Path other) {
    try {
      return Files.getAttribute(path, "unix:dev").equals(Files.getAttribute(other, "unix:dev"));
    } catch (IOException unknown) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      complain("unlock", e);
    }
  }

  static String hashOf(byte[] bytes) {
    return Hash.of(bytes).toString();
  }

  private void complain(String action, IOException fault) {
    LOG.atLevel(failing ? Level.DEBUG : Level.WARN)
        .log("Cannot {} the cache in {}; commands go on: {}", action, path, fault.toString());
    failing = true;
  }
}
