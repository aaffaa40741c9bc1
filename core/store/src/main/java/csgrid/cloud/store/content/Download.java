package csgrid.cloud.store.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileMetadata;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.disk.SparseFiles;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes items to a local folder. Each file appears whole or not at all, and no link is followed.
 */
public final class Download {
  private static final int OWNER_ACCESS = 0700;

  private final Containers containers;
  private final Workers workers;
  private final TreePath source;
  private final RealPath target;

  /** Nothing need be looked for in the folders that this download has made. */
  private final Set<TreePath> made = new HashSet<>();

  public Download(Containers containers, Workers workers, TreePath source, RealPath target) {
    this.containers = containers;
    this.workers = workers;
    this.source = source;
    this.target = target;
  }

  /** The items come parents first, and the target's parent exists. */
  public void run(List<Item> items) throws IOException {
    List<Item> newFolders = new ArrayList<>();
    List<Item> small = new ArrayList<>();
    List<Item> large = new ArrayList<>();
    List<Item> links = new ArrayList<>();
    for (Item item : items) {
      if (item.isFolder()) {
        if (makeFolder(localOf(item))) {
          newFolders.add(item);
          made.add(item.path());
        }
      } else if (item.entry.kind() == Entry.Kind.LINK) {
        links.add(item);
      } else if (item.content instanceof Content.Chunked) {
        large.add(item);
      } else {
        small.add(item);
      }
    }
    workers.forEach(Containers.byRequest(small, item -> item), this::writeSmall);
    writeLarge(large);
    try (OpenFolders folders = new OpenFolders()) {
      for (Item link : links) {
        writeLink(link, folders);
      }
    }
    Collections.reverse(newFolders);
    for (Item folder : newFolders) {
      localOf(folder)
          .inside(
              local -> {
                Files.setLastModifiedTime(
                    local, FileTime.fromMillis(folder.entry.modifiedMillis()));
                return Files.setAttribute(local, "unix:mode", folder.entry.mode() | OWNER_ACCESS);
              });
    }
  }

  /** Makes a real folder unless there is one, and tells whether it did. */
  static boolean makeFolder(RealPath folder) throws IOException {
    if (Files.isDirectory(folder.path(), NOFOLLOW_LINKS)) {
      return false;
    }
    try {
      folder.inFolder(Files::createDirectory);
      return true;
    } catch (FileAlreadyExistsException e) {
      FileStatus found = folder.status();
      if (found.isFolder()) {
        return false;
      }
      String what = found.isLink() ? "a link, and nothing is written through one" : "not a folder";
      throw new StoreException("'" + folder + "' is " + what + "; move it away and copy again", e);
    } catch (FileSystemException e) {
      throw LocalFiles.isTooLong(e) ? LocalFiles.naming("make", folder.name(), e) : e;
    }
  }

  private void writeSmall(List<Item> window) throws IOException {

    try (OpenFolders folders = new OpenFolders()) {
      for (Item item : window) {
        replace(
            item,
            folders,
            (partial, local) -> {
              byte[] bytes = bytesOf(item, folders.reach(local));
              try (FileChannel out =
                  PartialFiles.open(folders.reach(partial), StandardOpenOption.CREATE_NEW)) {
                SparseFiles.writeAll(out, 0, bytes, 0, bytes.length);
              }
              PartialFiles.commit(folders.get(local.parent()), partial, item.entry, local);
            });
      }
    }
  }

  private byte[] bytesOf(Item item, Path old) throws IOException {
    byte[] bytes =
        made.contains(item.path().parent())
            ? null
            : LocalFiles.readIfEqual(old, 0, (int) item.entry.size(), item.content.hash);
    return bytes != null ? bytes : containers.bytesOf(item);
  }

  private void writeLink(Item item, OpenFolders folders) throws IOException {
    replace(
        item,
        folders,
        (partial, local) -> {
          FileMetadata.makeLink(folders.reach(partial), item.entry);
          Files.move(folders.reach(partial), folders.reach(local), StandardCopyOption.ATOMIC_MOVE);
        });
  }

  private void replace(Item item, OpenFolders folders, Writer writer) throws IOException {
    RealPath local = fileOf(item);
    RealPath partial = PartialFiles.unique(local);
    try {
      writer.write(partial, local);
    } catch (IOException e) {
      IOException fault = LocalFiles.naming("fetch", item.path(), FileFaults.named(e));
      try {
        Files.deleteIfExists(folders.reach(partial));
      } catch (IOException stays) {
        fault.addSuppressed(stays);
      }
      throw fault;
    }
  }

  private void writeLarge(List<Item> items) throws IOException {
    List<ChunkedFile> started = new ArrayList<>();
    try (Workers.Batch batch = containers.streams() ? workers.wideBatch() : workers.batch()) {
      for (Item item : items) {
        ChunkedFile file = ChunkedFile.open(containers, item, fileOf(item));
        started.add(file);
        for (int i = 0; i < Layout.chunkCount(item.entry.size()); i++) {
          int index = i;
          batch.submit(() -> file.fill(index));
        }
      }
      batch.await();
    } finally {
      for (ChunkedFile file : started) {
        file.close();
      }
    }
  }

  private RealPath fileOf(Item item) throws StoreException {
    RealPath local = localOf(item);
    // java.io.File answers without an exception when nothing is there, which is the usual case.
    if (!made.contains(item.path().parent())
        && local.path().toFile().isDirectory()
        && !Files.isSymbolicLink(local.path())) {
      throw new StoreException(
          "'"
              + local
              + "' is a folder and '"
              + item.path()
              + "' is not; move it away and copy again");
    }
    return local;
  }

  private RealPath localOf(Item item) throws StoreException {
    return RealPath.exact(target.path().resolve(LocalFiles.path(item.path().below(source))));
  }

  private interface Writer {
    void write(RealPath partial, RealPath local) throws IOException;
  }
}
