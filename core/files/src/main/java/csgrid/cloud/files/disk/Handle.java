package csgrid.cloud.files.disk;

import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/**
 * An open file or folder. Its {@link #path} leads to it alone, even if someone has since put a link
 * in its place or above it. No such path may be used once the handle is closed.
 */
public final class Handle implements Closeable {
  private static final int OTHERS_MAY_WRITE = 0022;

  private final Path path;
  private final @Nullable FileChannel channel;

  /** Stays open for the sake of something in it that could not be opened itself. */
  private @Nullable Handle parent;

  /** A path that should have led through folders alone did not. */
  public static final class LinkException extends FileSystemException {
    private static final long serialVersionUID = 1L;

    LinkException(Path link) {
      super(link.toString(), null, "it is a link, and nothing is read or written through one");
    }
  }

  private Handle(Path path, @Nullable FileChannel channel) {
    this.path = path;
    this.channel = channel;
  }

  /** Opens a folder by its whole path, and then makes sure that no link led there. */
  static Handle folder(Path real) throws IOException {
    if (!Descriptors.ARE_SHOWN || real.getParent() == null) {
      if (!real.toRealPath().equals(real)) {
        throw new LinkException(real);
      }
      return new Handle(real, null);
    }
    Handle found = null;
    try {
      // The dot makes a FIFO fail at once, where opening it would wait for a writer.
      found = of(FileChannel.open(real.resolve("."), READ));
      if (found != null && Files.readSymbolicLink(found.path).equals(real)) {
        return found;
      }
    } catch (FileSystemException e) {
      // The longer way finds the part of the path that is at fault.
    }
    if (found != null) {
      found.close();
    }
    return inParent(real, true);
  }

  /** Opens a file or folder by its name in its parent. */
  static Handle inParent(Path real, boolean onlyFolder) throws IOException {
    Handle parent = folder(requireNonNull(real.getParent()));
    Handle found = null;
    try {
      found = parent.open(requireNonNull(real.getFileName()), onlyFolder);
      return found;
    } catch (IOException e) {
      throw FileFaults.named(e);
    } finally {
      if (found != null && found.channel == null) {
        found.parent = parent;
      } else {
        parent.close();
      }
    }
  }

  /** Opens a file or folder in this folder, which must stay open as long. */
  public Handle open(Path name) throws IOException {
    return open(name, false);
  }

  private Handle open(Path name, boolean onlyFolder) throws IOException {
    Path here = path.resolve(name);
    FileStatus status = FileStatus.of(here);
    if (status.isLink()) {
      throw new LinkException(Paths.get(Descriptors.named(path.toString())).resolve(name));
    } else if (onlyFolder && !status.isFolder()) {
      throw new NotDirectoryException(here.toString());
    } else if (!status.isFolder() && !status.isFile()) {
      throw new FileSystemException(here.toString(), null, "it is a FIFO, socket or device");
    } else if (!Descriptors.ARE_SHOWN) {
      return new Handle(here, null);
    }
    try {
      Handle found = of(FileOpener.read(here));
      if (found != null) {
        return found;
      }
    } catch (AccessDeniedException unreadable) {
      // Java can hold only what it may read. The name will do where nobody else can change it.
    }
    if (othersMayWrite()) {
      throw new AccessDeniedException(here.toString());
    }
    return new Handle(here, null);
  }

  /** Gives a file in this folder to work that follows links. It is held if it could be swapped. */
  public <T extends @Nullable Object> T on(Path name, RealPath.Work<T> work) throws IOException {
    if (!othersMayWrite()) {
      return work.on(path.resolve(name));
    }
    try (Handle file = open(name)) {
      try {
        return work.on(file.path);
      } catch (IOException e) {
        throw FileFaults.named(e);
      }
    }
  }

  /** Calls on this path must follow links, since it is one. */
  public Path path() {
    return path;
  }

  /** Where it is now, which is elsewhere if someone has moved it. */
  public RealPath place() throws IOException {
    return RealPath.exact(channel == null ? path.toRealPath() : Files.readSymbolicLink(path));
  }

  /** Whether any account but this one and root can change what this folder holds. */
  public boolean othersMayWrite() throws IOException {
    return othersMayWriteIn(path);
  }

  static boolean othersMayWriteIn(Path folder) throws IOException {
    FileStatus status = FileStatus.of(folder.resolve("."));
    return (status.mode() & OTHERS_MAY_WRITE) != 0
        || (status.owner() != 0
            && Descriptors.ARE_SHOWN
            && status.owner() != FileStatus.of(Paths.get("/proc/self/.")).owner());
  }

  /** Waits until its bytes or names are on the disk. One that may not be read cannot be synced. */
  public void sync() throws IOException {
    if (channel != null) {
      channel.force(true);
    } else if (Files.isReadable(path)) {
      DurableFiles.sync(path);
    }
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    } else if (parent != null) {
      parent.close();
    }
  }

  private static @Nullable Handle of(FileChannel channel) throws IOException {
    Path path = Descriptors.pathOf(channel);
    if (path == null) {
      channel.close();
      return null;
    }
    return new Handle(path, channel);
  }
}
