package csgrid.cloud.store.content;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what is at or below a local path, parents first, and follows no link. It reads the disk on
 * several threads, and calls the selection and the faults on the caller's alone.
 */
public final class FolderScan {
  /** Fewer files or folders than these are not worth another thread. */
  private static final int MANY_FILES = 1000;

  private static final int MANY_FOLDERS = 8;
  private static final int FOLDERS_AT_ONCE = 32;
  private final LocalFile.Faults faults;
  private final PathFilter selection;
  private final TreePath top;
  private final boolean anyBytes;
  private final RealPath start;
  private final Consumer<LocalFile> found;
  private Function<TreePath, @Nullable FileStatus> known = path -> null;
  private int count;

  private FolderScan(
      RealPath start,
      TreePath top,
      PathFilter selection,
      LocalFile.Faults faults,
      boolean anyBytes,
      Consumer<LocalFile> found) {
    this.start = start;
    this.found = found;
    this.faults = faults;
    this.selection = selection;
    this.top = top;
    this.anyBytes = anyBytes;
  }

  /** For CSGrid, whose contract can name only the files that this JVM's locale can. */
  public static List<LocalFile> forHost(RealPath file, TreePath path, LocalFile.Faults faults)
      throws IOException {
    List<LocalFile> found = new ArrayList<>();
    new FolderScan(file, path, PathFilter.all(), faults, false, found::add).run();
    return found;
  }

  /** Takes names of any bytes. */
  public static List<LocalFile> exact(
      RealPath file, TreePath path, PathFilter selection, LocalFile.Faults faults)
      throws IOException {
    List<LocalFile> found = new ArrayList<>();
    new FolderScan(file, path, selection, faults, true, found::add).run();
    return found;
  }

  /**
   * For a caller that keeps few of them, which spares the garbage collector the rest.
   *
   * @param known gives, on any thread, the status that an earlier scan found at a path
   */
  public static void exact(
      RealPath file,
      TreePath path,
      PathFilter selection,
      LocalFile.Faults faults,
      Function<TreePath, @Nullable FileStatus> known,
      Consumer<LocalFile> found)
      throws IOException {
    FolderScan scan = new FolderScan(file, path, selection, faults, true, found);
    scan.known = known;
    scan.run();
  }

  private void run() throws IOException {
    Probe first = new Probe(start);
    try {
      first = start.inFolder(here -> look(start, here, null));
    } catch (AccessDeniedException parentIsClosed) {
      try {
        first = start.inside(folder -> look(start, folder.resolve("."), null));
      } catch (IOException e) {
        first.fault = parentIsClosed;
      }
    } catch (IOException e) {
      first.fault = e;
    }
    visit(Collections.singletonList(first));
  }

  /** Takes some siblings, each followed by all that it holds. */
  private void visit(List<Probe> siblings) throws IOException {
    List<Probe> taken = new ArrayList<>();
    List<Probe> folders = new ArrayList<>();
    for (Probe each : siblings) {
      if (each.path == null || each.status == null) {
        taken.add(each);
      } else if (each.path.equals(top) || isSelected(each.path, each.status)) {
        taken.add(each);
        if (each.fault == null && each.status.isFolder()) {
          folders.add(each);
        }
      }
      if (folders.size() == FOLDERS_AT_ONCE) {
        take(taken, folders);
      }
    }
    take(taken, folders);
  }

  private void take(List<Probe> taken, List<Probe> folders) throws IOException {
    streamOf(folders, MANY_FOLDERS).forEach(this::list);
    folders.clear();
    for (Probe each : taken) {
      if (each.fault != null) {
        faults.accept(each.file.path(), each.fault);
      } else if (each.entry == null) {
        faults.special(each.file.path());
      } else {
        add(new LocalFile(each.file, each.entry, requireNonNull(each.status), false));
        if (!each.children.isEmpty()) {
          visit(each.children);
          each.children = Collections.emptyList();
        }
      }
    }
    taken.clear();
  }

  private void add(LocalFile file) throws StoreException {
    found.accept(file);
    if (++count > Layout.MAX_ENTRIES) {
      throw new StoreException(
          "'"
              + start
              + "' holds more than "
              + Layout.MAX_ENTRIES
              + " entries; put some in an archive");
    }
  }

  private void list(Probe folder) {
    try {
      folder.children =
          folder.file.inside(
              open ->
                  streamOf(LocalFiles.list(open), MANY_FILES)
                      .map(
                          here ->
                              look(
                                  folder.file.child(requireNonNull(here.getFileName())),
                                  here,
                                  folder.path))
                      .collect(Collectors.toList()));
    } catch (IOException e) {
      folder.fault = e;
    }
  }

  /** {@code here} is the file in its open folder. */
  private Probe look(RealPath file, Path here, @Nullable TreePath parent) {
    Probe seen = new Probe(file);
    try {
      TreePath path = parent == null ? top : parent.child(nameOf(file.path()));
      FileStatus status = statusOf(file, here, known.apply(path));
      seen.path = path;
      seen.status = status;
      if (status.isFile() || status.isFolder() || status.isLink()) {
        seen.entry = describe(file, here, path, status);
      }
    } catch (IOException | IllegalArgumentException e) {
      seen.fault = lasting(e);
    }
    return seen;
  }

  /**
   * The plain path is quicker, and where it gives a known file's status it has told nothing new.
   */
  private static FileStatus statusOf(RealPath file, Path here, @Nullable FileStatus before)
      throws IOException {
    try {
      if (before != null && before.isFile() && before.isSameAs(FileStatus.of(file.path()))) {
        return before;
      }
    } catch (IOException e) {
      // The open folder gives the answer that counts.
    }
    return FileStatus.of(here);
  }

  private static <T> Stream<T> streamOf(List<T> things, int many) {
    return things.size() < many ? things.stream() : things.parallelStream();
  }

  private String nameOf(Path file) throws StoreException {
    return anyBytes
        ? FileNames.textOf(requireNonNull(file.getFileName()))
        : LocalFiles.nameOf(file);
  }

  private boolean isSelected(TreePath path, FileStatus status) throws StoreException {
    try {
      return selection.takes(path.relativeTo(top), status.isFolder());
    } catch (IOException e) {
      throw new StoreException(FileFaults.describe(e), e);
    }
  }

  private Entry describe(RealPath file, Path here, TreePath path, FileStatus status)
      throws IOException {
    Layout.checkDepth(path);
    if (status.isFolder()) {
      return Entry.folder(path, status.mode(), status.modifiedMillis());
    } else if (status.isLink()) {
      Path target = Files.readSymbolicLink(here);
      String text = anyBytes ? FileNames.textOf(target) : LocalFiles.linkText(file.path(), target);
      return Entry.link(path, text, status.modifiedMillis());
    }
    Layout.checkSize(status.size());
    return Entry.file(path, status.size(), status.mode(), status.modifiedMillis());
  }

  private static IOException lasting(Exception fault) {
    return fault instanceof IOException
        ? FileFaults.named((IOException) fault)
        : new StoreException(FileFaults.describe(fault), fault);
  }

  /** As much as could be learnt of one local path. */
  private static final class Probe {
    final RealPath file;
    @Nullable TreePath path;
    @Nullable FileStatus status;
    @Nullable Entry entry;
    @Nullable IOException fault;
    List<Probe> children = Collections.emptyList();

    Probe(RealPath file) {
      this.file = file;
    }
  }
}
