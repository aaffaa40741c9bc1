package csgrid.cloud.store.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.apply.Staging;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileOpener;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names and reads local files, and puts their faults in words. */
public final class LocalFiles {

  /** For each thread, the JDK keeps a native buffer as large as its largest read or write. */
  private static final int SLICE_BYTES = 128 << 10;

  private LocalFiles() {}

  /** Makes a path, or explains why this JVM cannot. */
  public static Path path(String text) throws StoreException {
    try {
      return Paths.get(text);
    } catch (InvalidPathException e) {
      throw new StoreException(
          "'" + text + "' " + (text.indexOf('\0') >= 0 ? "holds a NUL" : beyondLocale()), e);
    }
  }

  /** The last segment of a path as text that names the same file again. */
  public static String nameOf(Path file) throws StoreException {
    String name = String.valueOf(file.getFileName());
    if (!isExact(name, file.getFileName())) {
      throw new StoreException("The name of '" + file + "' " + beyondLocale());
    }
    return name;
  }

  /** What a folder holds, but for this store's unfinished downloads. */
  public static List<Path> list(Path folder) throws IOException {
    List<Path> children = FileTrees.list(folder);
    children.removeIf(Staging::isStaged);
    return children;
  }

  static String linkText(Path link, Path target) throws StoreException {
    for (Path name : target) {
      // Only bytes outside the locale decode to this character; slashes need not survive.
      if (name.toString().indexOf('\uFFFD') >= 0 && !isExact(name.toString(), name)) {
        throw new StoreException("The target of the link '" + link + "' " + beyondLocale());
      }
    }
    return target.toString();
  }

  /** Reads exactly {@code length} bytes, never through a link. */
  static byte[] read(Path file, long offset, int length) throws IOException {
    return read(file, offset, new byte[length]);
  }

  /** Fills {@code bytes} and returns it. */
  static byte[] read(Path file, long offset, byte[] bytes) throws IOException {
    try (FileChannel channel = FileOpener.read(file)) {
      for (int done = 0; done < bytes.length; ) {
        ByteBuffer slice = ByteBuffer.wrap(bytes, done, Math.min(SLICE_BYTES, bytes.length - done));
        int count = channel.read(slice, offset + done);
        if (count < 0) {
          throw new EOFException("'" + file + "' changed while it was read");
        }
        done += count;
      }
      return bytes;
    }
  }

  /** The bytes of a local file at some place, if they are the wanted ones. */
  static byte @Nullable [] readIfEqual(Path file, long offset, int length, Hash hash) {
    if (!reaches(file, offset + length)) {
      return null;
    }
    try {
      byte[] bytes = read(file, offset, length);
      return Hash.of(bytes).equals(hash) ? bytes : null;
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** Whether a local file has the wanted bytes at some place. It reads them a slice at a time. */
  static boolean holds(Path file, long offset, int length, Hash hash) throws IOException {
    MessageDigest digest = Hash.newDigest();
    return readTo(file, offset, length, digest::update) && Hash.of(digest).equals(hash);
  }

  /** Passes on part of a file in slices, and tells whether all of it could be read. */
  static boolean readTo(Path file, long offset, int length, Workers.Action<byte[]> out)
      throws IOException {
    if (!reaches(file, offset + length)) {
      return false;
    }
    for (int done = 0; done < length; done += SLICE_BYTES) {
      byte[] slice;
      try {
        slice = read(file, offset + done, Math.min(SLICE_BYTES, length - done));
      } catch (IOException unreadable) {
        return false;
      }
      out.accept(slice);
    }
    return true;
  }

  private static boolean reaches(Path file, long end) {
    return file.toFile().length() >= end && Files.isRegularFile(file, NOFOLLOW_LINKS);
  }

  /** Names the file in a fault, keeping whether a retry could mend it. */
  public static IOException naming(String action, Object file, IOException fault) {
    String message = "Cannot " + action + " '" + file + "': " + FileFaults.describe(fault);
    return fault instanceof StoreException || isTooLong(fault)
        ? new StoreException(message, fault)
        : new IOException(message, fault);
  }

  /** Java has no type for this fault, which would be the same on any machine. */
  public static boolean isTooLong(IOException fault) {
    return fault instanceof FileSystemException
        && "File name too long".equals(((FileSystemException) fault).getReason());
  }

  private static boolean isExact(String text, @Nullable Path path) {
    try {
      return Paths.get(text).equals(path);
    } catch (InvalidPathException e) {
      return false;
    }
  }

  private static String beyondLocale() {
    return "cannot be held in this JVM's locale (file names are "
        + System.getProperty("sun.jnu.encoding")
        + "); start the JVM with a UTF-8 locale such as LC_ALL=C.UTF-8, or rename the file";
  }
}
