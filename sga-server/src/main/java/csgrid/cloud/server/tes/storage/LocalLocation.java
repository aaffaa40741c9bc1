package csgrid.cloud.server.tes.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.MappedWrites;
import csgrid.cloud.files.disk.RealPath;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** A path on the server. Its links are resolved once, and none is followed after that. */
final class LocalLocation implements Location {
  private static final int DEEPEST = 200;

  private final MappedWrites mapped = new MappedWrites();
  private final RealPath real;
  private final Path granted;
  private final Function<TreePath, String> urls;

  /**
   * Throws unless the path lies in a granted folder, and says the same whether or not it exists.
   *
   * @param folders real paths. They are not resolved again, since a user may own their parents
   */
  LocalLocation(Path path, List<Path> folders, Function<TreePath, String> urls) throws IOException {
    Path resolved = resolveLinks(path);
    this.real = RealPath.exact(resolved);
    this.urls = urls;
    this.granted =
        folders.stream()
            .filter(resolved::startsWith)
            .findFirst()
            .filter(folder -> resolved.getParent() != null)
            .orElseThrow(
                () ->
                    new IOException(
                        "it is not in a folder that you have been granted. The administrator"
                            + " grants one with sga user set NAME --folder DIR"));
  }

  @Override
  public void read(Visitor visitor) throws IOException {
    visit(real, TreePath.ROOT, visitor);
  }

  @Override
  public Version write(Entry file, InputStream content) throws IOException {
    RealPath target = real.resolve(file.path());
    if (target.path().equals(granted)) {
      throw new IOException("it is a folder, and the output is a file");
    }
    LocalOutputs.makeFolders(target.parent(), granted);
    LocalOutputs.replace(target, content, (file.mode() & 0100) != 0);
    return versionOf(target, target.status());
  }

  @Override
  public void makeFolder(TreePath path) throws IOException {
    LocalOutputs.makeFolders(real.resolve(path), granted);
  }

  @Override
  public String urlOf(TreePath path) {
    return urls.apply(path);
  }

  private void visit(RealPath path, TreePath at, Visitor visitor) throws IOException {
    FileStatus found = path.status();
    long time = found.modifiedMillis();
    if (found.isFile()) {
      Entry file = Entry.file(at, found.size(), (found.mode() & 0100) != 0 ? 0755 : 0644, time);
      visitor.file(file, versionOf(path, found), new LocalContent(path, found));
    } else if (found.isFolder() && at.depth() < DEEPEST) {
      visitor.folderOrLink(Entry.folder(at, 0755, time));
      for (RealPath child : path.list()) {
        visit(child, at.resolve(FileNames.textOf(child.name())), visitor);
      }
    } else if (found.isLink() && at.depth() > 0) {
      String target = FileNames.textOf(path.inFolder(Files::readSymbolicLink));
      visitor.folderOrLink(Entry.link(at, target, time));
    } else {
      throw new IOException(
          path + " is a dangling link, a FIFO, a socket or a device, or lies too deep");
    }
  }

  private static Version versionOf(RealPath path, FileStatus status) throws IOException {
    ByteArrayOutputStream mark = new ByteArrayOutputStream();
    status.write(new DataOutputStream(mark));
    return new Version(path.toString(), mark.toString(ISO_8859_1), false);
  }

  private static Path resolveLinks(Path path) throws IOException {
    Path existing = path;
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    int depth = existing.getNameCount();
    return depth == path.getNameCount()
        ? path.toRealPath()
        : existing.toRealPath().resolve(path.subpath(depth, path.getNameCount())).normalize();
  }

  private final class LocalContent implements Content {
    private final RealPath file;
    private final FileStatus status;

    LocalContent(RealPath file, FileStatus status) {
      this.file = file;
      this.status = status;
    }

    @Override
    public InputStream open() throws IOException {
      return file.read();
    }

    /** A write through a memory map changes a file's times only after the file has been synced. */
    @Override
    public boolean settle() throws IOException {
      if (!status.showsWritesAfter(System.currentTimeMillis())
          || !mapped.areStamped(file.path(), status)) {
        return false;
      }
      try (Handle open = file.open()) {
        open.sync();
        return true;
      }
    }
  }
}
