package csgrid.cloud.files.disk;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path that leads through no link. Each use opens its folder and checks that again, so
 * someone who swaps a folder for a link gets a {@link Handle.LinkException}, and never leads a read
 * or a write elsewhere. The last name may be a link, which is not followed.
 */
public final class RealPath {
  private static final int DEEPEST_DELETION = 512;

  private final Path path;

  /** Work on a path that is valid only during the call. */
  public interface Work<T extends @Nullable Object> {
    T on(Path here) throws IOException;
  }

  private RealPath(Path path) {
    this.path = path;
  }

  /** Follows every link in a path, for the last time. */
  public static RealPath of(Path path) throws IOException {
    return new RealPath(path.toRealPath());
  }

  /** The same, but the last name is kept, even if it is a link or does not exist. */
  public static RealPath ofName(Path path) throws IOException {
    Path absolute = path.toAbsolutePath();
    Path parent = absolute.getParent();
    return parent == null || absolute.endsWith(".") || absolute.endsWith("..")
        ? of(absolute)
        : of(parent).child(requireNonNull(absolute.getFileName()));
  }

  /**
   * Resolves a folder. Anything else is taken as it is, for its user to refuse in its own words.
   */
  public static RealPath ofFolder(Path path) throws IOException {
    return Files.isDirectory(path) ? of(path) : exact(path);
  }

  /** What a path leads to, unless that is outside a trusted folder. */
  public static Optional<RealPath> beneath(Path root, Path path) throws IOException {
    Path top = root.toRealPath();
    return Optional.of(of(path)).filter(real -> real.path.startsWith(top));
  }

  /** Takes a path as it is. It need not exist, and its uses fail if it leads through a link. */
  public static RealPath exact(Path path) {
    return new RealPath(path.toAbsolutePath().normalize());
  }

  /** For comparing and showing. Opening it would follow links. */
  public Path path() {
    return path;
  }

  public RealPath resolve(TreePath below) {
    return new RealPath(path.resolve(FileNames.toPath(below.toString())));
  }

  /** The name must be a single one, as a folder's listing gives. */
  public RealPath child(Path name) {
    return new RealPath(path.resolve(name));
  }

  /** The root is its own parent. */
  public RealPath parent() {
    Path parent = path.getParent();
    return parent == null ? this : new RealPath(parent);
  }

  /** Its last name, which is a dot for the root. */
  public Path name() {
    Path name = path.getFileName();
    return name == null ? path.getFileSystem().getPath(".") : name;
  }

  public Handle openFolder() throws IOException {
    return Handle.folder(path);
  }

  /** Opens a file or folder. */
  public Handle open() throws IOException {
    return path.getParent() == null ? openFolder() : Handle.inParent(path, false);
  }

  /** Holds the parent open, and gives this path in it. The work must not follow its last name. */
  public <T extends @Nullable Object> T inFolder(Work<T> work) throws IOException {
    return parent().inside(folder -> work.on(folder.resolve(name())));
  }

  /** Holds this folder open, and gives a path that leads to it. */
  public <T extends @Nullable Object> T inside(Work<T> work) throws IOException {
    try (Handle folder = openFolder()) {
      try {
        return work.on(folder.path());
      } catch (IOException e) {
        throw FileFaults.named(e);
      }
    }
  }

  public FileStatus status() throws IOException {
    try {
      return inFolder(FileStatus::of);
    } catch (AccessDeniedException parentIsClosed) {
      return inside(folder -> FileStatus.of(folder.resolve(".")));
    }
  }

  /** Opens a regular file. */
  public InputStream read() throws IOException {
    return inFolder(
        here -> {
          FileStatus status = FileStatus.of(here);
          if (status.isLink()) {
            throw new Handle.LinkException(path);
          } else if (!status.isFile()) {
            throw new FileSystemException(toString(), null, "it is not a regular file");
          }
          return Channels.newInputStream(FileOpener.read(here));
        });
  }

  /** What this folder holds directly, in order. */
  public List<RealPath> list() throws IOException {
    List<RealPath> children = new ArrayList<>();
    for (Path child : inside(FileTrees::list)) {
      children.add(child(requireNonNull(child.getFileName())));
    }
    return children;
  }

  /** Makes this folder and its missing parents. */
  public RealPath makeFolders() throws IOException {
    try {
      openFolder().close();
    } catch (NoSuchFileException missing) {
      try {
        parent().makeFolders().inside(folder -> Files.createDirectory(folder.resolve(name())));
      } catch (FileAlreadyExistsException raced) {
        openFolder().close();
      }
    }
    return this;
  }

  /** Deletes a file, link or tree. A missing one is no error. */
  public void delete() throws IOException {
    try (Handle folder = parent().openFolder()) {
      delete(folder, name(), 0);
    } catch (NoSuchFileException gone) {
      // So has its folder.
    }
  }

  private static void delete(Handle folder, Path name, int depth) throws IOException {
    Path here = folder.path().resolve(name);
    try {
      Files.deleteIfExists(here);
    } catch (DirectoryNotEmptyException full) {
      if (depth == DEEPEST_DELETION) {
        throw FileFaults.named(full);
      }
      try (Handle inner = folder.open(name)) {
        FileTrees.openToOwner(inner.path());
        for (Path child : FileTrees.list(inner.path())) {
          delete(inner, requireNonNull(child.getFileName()), depth + 1);
        }
      }
      Files.deleteIfExists(here);
    } catch (IOException e) {
      throw FileFaults.named(e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RealPath && path.equals(((RealPath) other).path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
