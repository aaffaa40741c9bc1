package csgrid.cloud.store.project;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.MappedWrites;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.content.ContentUpload;
import csgrid.cloud.store.content.Embedding;
import csgrid.cloud.store.content.FolderScan;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.ChangeWriter;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.format.TreeRecord;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.project.ProjectMemory.Known;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Stores a snapshot of a project in which its user, and other commands' results, go on writing. */
public final class ProjectUpload implements LocalFile.Faults {
  private static final int READINGS = 4;
  private static final int MOST_WARNINGS = 20;

  private final Path given;
  private final Path folder;
  private final List<String> warnings = new ArrayList<>();
  private final List<Path> changing = new ArrayList<>();

  private final TreeReceiver receiver;
  private final Workers workers;

  /** Links that lead to {@code given}, the user's name for the project, count as inside it. */
  public ProjectUpload(RealPath project, Path given, TreeReceiver receiver, Workers workers)
      throws IOException {
    if (!Files.isDirectory(project.path(), NOFOLLOW_LINKS) || !Files.isReadable(project.path())) {
      throw new StoreException("The project '" + given + "' is not a folder that can be read");
    }
    this.given = given.toAbsolutePath().normalize();
    this.folder = project.path();
    this.receiver = receiver;
    this.workers = workers;
  }

  /** Stores a snapshot, and returns what it holds: {@code last} itself, if that needs no change. */
  public ProjectMemory run(PathFilter selection, ProjectMemory last) throws IOException {
    ProjectMemory base = last.tree != null && receiver.keep(last.tree) ? last : ProjectMemory.NONE;
    Map<TreePath, Known> now = read(selection, base.files);
    List<TreeRecord> records = new ArrayList<>();
    for (TreePath path : base.files.keySet()) {
      if (!now.containsKey(path)) {
        records.add(new TreeRecord.Remove(path));
      }
    }
    Map<TreePath, Item> changed = new TreeMap<>();
    boolean learnt = false;
    for (Known known : now.values()) {
      Known old = base.files.get(known.item.path());
      learnt |= old != known;
      if (old == null || (old != known && !isSame(old.item, known.item))) {
        changed.put(known.item.path(), known.item);
      }
    }
    changed.values().forEach(item -> records.add(new TreeRecord.Put(item)));
    String tree = base.tree;
    for (byte[] frame : ChangeWriter.frames(Layout.TREE_TOP, records)) {
      tree = receiver.change(tree, frame);
    }
    if (tree == null) {
      tree = receiver.change(null, Frames.wrap(new byte[0]));
    }
    return learnt || !tree.equals(base.tree) ? new ProjectMemory(tree, now) : base;
  }

  private static boolean isSame(Item one, Item other) {
    return one.entry.equals(other.entry) && one.content.hash.equals(other.content.hash);
  }

  /** Returns when all the content is stored. */
  private Map<TreePath, Known> read(PathFilter selection, Map<TreePath, Known> last)
      throws IOException {
    long started = System.currentTimeMillis();
    Map<TreePath, Known> now = new HashMap<>(2 * last.size());
    List<LocalFile> suspects = new ArrayList<>();
    FolderScan.exact(
        RealPath.exact(folder),
        Layout.TREE_TOP,
        selection,
        this,
        path -> {
          Known known = last.get(path);
          return known == null ? null : known.status;
        },
        file -> {
          Known known = last.get(file.entry.path());
          if (known != null && file.status.isSameAs(known.status)) {
            now.put(known.item.path(), known);
          } else if (!file.entry.path().equals(Layout.TREE_TOP)) {
            suspects.add(file);
          }
          warnIfLinkLeadsOut(file);
        });
    List<LocalFile> files = suspects;
    for (int reading = 1; !files.isEmpty(); reading++) {
      store(files, last, now, started);
      if (reading == READINGS && !changing.isEmpty()) {
        throw LocalFiles.naming(
            "read",
            changing.get(0),
            new StoreException(
                "it is being rewritten all the time. Exclude it, or wait for its writer"));
      }
      files = findAgain(selection, reading == READINGS - 1);
    }
    return now;
  }

  private void store(
      List<LocalFile> files, Map<TreePath, Known> last, Map<TreePath, Known> now, long started)
      throws IOException {
    Map<TreePath, LocalFile> suspects = new LinkedHashMap<>();
    Map<TreePath, Item> previous = new HashMap<>();
    Map<RealPath, FileStatus> quiet = new LinkedHashMap<>();
    for (LocalFile file : files) {
      if (file.entry.size() > 0 && file.status.showsWritesAfter(started)) {
        quiet.put(file.real, file.status);
      }
      TreePath path = file.entry.path();
      suspects.put(path, file);
      Optional.ofNullable(last.get(path)).ifPresent(old -> previous.put(path, old.item));
    }
    Set<RealPath> exposed = new MappedWrites().expose(quiet);
    ContentUpload upload =
        ContentUpload.ofProject(this::send, workers, Area.FILES, previous, this, Embedding.none());
    for (Item item : upload.run(files)) {
      LocalFile file = requireNonNull(suspects.get(item.path()));
      boolean isTrusted =
          file.entry.size() == 0
              ? file.status.showsWritesAfter(started)
              : exposed.contains(file.real);
      Known old = last.get(item.path());
      boolean isNews = isTrusted || old == null || old.status != null || !isSame(old.item, item);
      now.put(
          item.path(),
          isNews ? new Known(item, isTrusted ? file.status : null) : requireNonNull(old));
    }
  }

  private void send(Hash hash, byte[] bytes) throws IOException {
    if (!receiver.has(hash.toString())) {
      receiver.put(hash.toString(), bytes);
    }
  }

  public List<String> warnings() {
    List<String> shown =
        new ArrayList<>(warnings.subList(0, Math.min(warnings.size(), MOST_WARNINGS)));
    if (warnings.size() > MOST_WARNINGS) {
      shown.add("There are " + (warnings.size() - MOST_WARNINGS) + " more paths like these.");
    }
    return shown;
  }

  @Override
  public void accept(Path file, IOException fault) throws IOException {
    if (fault instanceof LocalFile.ChangedException) {
      changing.add(file);
    } else if (fault instanceof AccessDeniedException && !file.equals(folder)) {
      warn(file, "may not be read, and was left out.");
    } else if (!(fault instanceof NoSuchFileException) || file.equals(folder)) {
      LocalFile.FAIL.accept(file, fault);
    }
  }

  @Override
  public void special(Path file) {
    warn(file, "is a FIFO, socket or device, and was left out.");
  }

  /** A log that never stops growing must not stop every submission, so the last try takes it. */
  private List<LocalFile> findAgain(PathFilter selection, boolean last) throws IOException {
    List<LocalFile> files = new ArrayList<>();
    for (Path file : new ArrayList<>(changing)) {
      TreePath name = TreePath.parse(FileNames.textOf(folder.relativize(file)));
      PathFilter below =
          (path, isFolder) -> selection.takes(name.resolve(path.toString()), isFolder);
      for (LocalFile found :
          FolderScan.exact(RealPath.exact(file), Layout.TREE_TOP.resolve(name), below, this)) {
        files.add(last ? found.tolerant() : found);
      }
      if (last) {
        warn(file, "is being written. The command gets what it held when it was read.");
      }
    }
    changing.clear();
    return files;
  }

  private void warnIfLinkLeadsOut(LocalFile file) {
    if (file.status.isLink() && leadsOut(file)) {
      warn(
          file.file,
          "is a link to '"
              + file.entry.linkTarget()
              + "', outside the project. A command finds there only what its machine has.");
    }
  }

  /** Only its own text counts, since a link that it leads to is judged too. */
  private boolean leadsOut(LocalFile link) {
    Path target =
        link.file
            .resolveSibling(FileNames.toPath(link.entry.linkTarget().replaceAll("(?<=.)/+$", "")))
            .normalize();
    return !target.startsWith(folder) && !target.startsWith(given);
  }

  private void warn(Path file, String what) {
    warnings.add(
        FileNames.printable("'" + FileNames.textOf(folder.relativize(file)) + "' " + what));
  }
}
