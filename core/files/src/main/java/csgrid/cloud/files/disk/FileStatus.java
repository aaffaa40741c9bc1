package csgrid.cloud.files.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What is at a local path at one moment. No link is followed. */
public final class FileStatus {
  private static final String ATTRIBUTES = "unix:mode,size,lastModifiedTime,ctime,dev,ino,uid,gid";
  private static final int TYPE_BITS = 0170000;
  private static final int REGULAR = 0100000;
  private static final int DIRECTORY = 0040000;
  private static final int SYMBOLIC_LINK = 0120000;
  private static final long FINE_TICK_MILLIS = 100;
  private static final long COARSE_TICK_MILLIS = 3000;
  private static final long LARGE_BYTES = 16 << 10;
  private static final long LONG_WRITE_MILLIS = 40_000;

  private final int mode;
  private final int owner;
  private final int group;
  private final long size;
  private final long device;
  private final long inode;
  private final FileTime modified;
  private final FileTime changed;

  private FileStatus(Map<String, Object> attributes) {
    mode = (Integer) requireNonNull(attributes.get("mode"));
    owner = (Integer) requireNonNull(attributes.get("uid"));
    group = (Integer) requireNonNull(attributes.get("gid"));
    size = (Long) requireNonNull(attributes.get("size"));
    device = (Long) requireNonNull(attributes.get("dev"));
    inode = (Long) requireNonNull(attributes.get("ino"));
    modified = (FileTime) requireNonNull(attributes.get("lastModifiedTime"));
    changed = (FileTime) requireNonNull(attributes.get("ctime"));
  }

  private FileStatus(ByteBuffer in) {
    mode = in.getInt();
    owner = in.getInt();
    group = in.getInt();
    size = in.getLong();
    device = in.getLong();
    inode = in.getLong();
    modified = FileTime.from(in.getLong(), TimeUnit.NANOSECONDS);
    changed = FileTime.from(in.getLong(), TimeUnit.NANOSECONDS);
  }

  /** The inverse of {@link #write}. */
  public static FileStatus read(ByteBuffer in) {
    return new FileStatus(in);
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(mode);
    out.writeInt(owner);
    out.writeInt(group);
    out.writeLong(size);
    out.writeLong(device);
    out.writeLong(inode);
    out.writeLong(modified.to(TimeUnit.NANOSECONDS));
    out.writeLong(changed.to(TimeUnit.NANOSECONDS));
  }

  public static FileStatus of(Path file) throws IOException {
    return new FileStatus(Files.readAttributes(file, ATTRIBUTES, NOFOLLOW_LINKS));
  }

  public static @Nullable FileStatus ifPresent(Path file) throws IOException {
    try {
      return of(file);
    } catch (NoSuchFileException absent) {
      return null;
    }
  }

  public boolean isFile() {
    return (mode & TYPE_BITS) == REGULAR;
  }

  public boolean isFolder() {
    return (mode & TYPE_BITS) == DIRECTORY;
  }

  public boolean isLink() {
    return (mode & TYPE_BITS) == SYMBOLIC_LINK;
  }

  /** The permission bits, at most 0777. */
  public int mode() {
    return mode & 0777;
  }

  public long size() {
    return size;
  }

  public long modifiedMillis() {
    return modified.toMillis();
  }

  /** When anything about it last changed. No program can set this time. */
  public FileTime changed() {
    return changed;
  }

  /**
   * Whether any call that writes to the file after a moment must give it another status. One in the
   * same tick of the file system's clock would not. Nor need one on FAT or sshfs, which have whole
   * seconds and give the modification time as the change time. Nor would a long one that is under
   * way, since it set the times as it began. {@link MappedWrites} are another matter.
   */
  public boolean showsWritesAfter(long millis) {
    boolean isCoarse = changed.to(TimeUnit.MICROSECONDS) % 1_000_000 == 0;
    if (isFile() && size > LARGE_BYTES && changed.toMillis() >= millis - LONG_WRITE_MILLIS) {
      return false;
    }
    return isCoarse
        ? !changed.equals(modified) && changed.toMillis() < millis - COARSE_TICK_MILLIS
        : changed.toMillis() < millis - FINE_TICK_MILLIS;
  }

  /** Whether a call that set its times could still be writing. */
  boolean isRecent() {
    return changed.toMillis() >= System.currentTimeMillis() - LONG_WRITE_MILLIS;
  }

  long device() {
    return device;
  }

  public int owner() {
    return owner;
  }

  public int group() {
    return group;
  }

  /** Whether nothing happened to the file between the two moments, as far as its times tell. */
  public boolean isSameAs(@Nullable FileStatus other) {
    return other != null
        && hasBytesOf(other)
        && mode == other.mode
        && changed.equals(other.changed);
  }

  /** Unlike {@link #isSameAs}, this still holds when another hard link to the file has gone. */
  public boolean hasBytesOf(FileStatus other) {
    return size == other.size
        && device == other.device
        && inode == other.inode
        && modified.equals(other.modified);
  }
}
