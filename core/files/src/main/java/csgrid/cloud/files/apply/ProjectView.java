package csgrid.cloud.files.apply;

import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileOpener;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.MappedWrites;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.RealPath;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the project as it is now, and never looks through a link. */
final class ProjectView implements Closeable {
  private final RealPath root;
  private final OpenFolders open = new OpenFolders();
  private final Map<TreePath, Boolean> folders = new HashMap<>();
  private final MappedWrites mapped = new MappedWrites();

  /** Only the statuses that vouch for their hashes. */
  private final Map<TreePath, FileStatus> hashedAt = new HashMap<>();

  private final Map<TreePath, Hash> hashes = new HashMap<>();

  ProjectView(RealPath root) {
    this.root = root;
  }

  RealPath real(TreePath path) {
    return root.resolve(path);
  }

  /** A path for use at once, by a call that does not follow its last name. */
  Path local(TreePath path) throws IOException {
    return path.depth() == 0 ? open.get(root).path().resolve(".") : reach(real(path));
  }

  Path reach(RealPath file) throws IOException {
    return open.reach(file);
  }

  Handle open(TreePath path) throws IOException {
    return open(real(path));
  }

  Handle open(RealPath file) throws IOException {
    return open.get(file.parent()).open(file.name());
  }

  /** The file is a name in an open folder. */
  static Hash hashOf(Path file) throws IOException {
    try (InputStream in = Channels.newInputStream(FileOpener.read(file))) {
      return ContentHash.of(in);
    }
  }

  /** Starts a new look. The hashes of files that have not changed since are kept. */
  void refresh() {
    folders.clear();
    hashes.keySet().retainAll(hashedAt.keySet());
  }

  /** Lets go of the open folders, which the user may move. The view can be used again. */
  @Override
  public void close() throws IOException {
    open.close();
  }

  /** Null if nothing is there, or if something other than real folders leads there. */
  @Nullable FileStatus status(TreePath path) throws IOException {
    return path.depth() == 0 || isFolder(path.parent()) ? FileStatus.ifPresent(local(path)) : null;
  }

  boolean isFolder(TreePath path) throws IOException {
    Boolean known = folders.get(path);
    if (known == null) {
      FileStatus status = status(path);
      known = status != null && status.isFolder();
      folders.put(path, known);
    }
    return known;
  }

  /** Whether what is there has a version's content. Equal sizes and times would prove nothing. */
  boolean holds(TreePath path, @Nullable FileStatus now, @Nullable FileVersion version)
      throws IOException {
    if (now == null || version == null) {
      return false;
    } else if (version.isFolder()) {
      return now.isFolder();
    } else if (version.entry().kind() == Entry.Kind.LINK) {
      return now.isLink() && version.linksTo(FileNames.textOf(Files.readSymbolicLink(local(path))));
    } else if (!now.isFile() || now.size() != version.entry().size()) {
      return false;
    }
    FileStatus then = hashedAt.get(path);
    if (!hashes.containsKey(path) || (then != null && !now.isSameAs(then))) {
      hashedAt.remove(path);
      boolean vouches =
          now.showsWritesAfter(System.currentTimeMillis())
              && !mapped.expose(Collections.singletonMap(real(path), now)).isEmpty();
      hashes.put(path, hashOf(local(path)));
      if (vouches) {
        hashedAt.put(path, now);
      }
    }
    return version.hash().equals(hashes.get(path));
  }
}
