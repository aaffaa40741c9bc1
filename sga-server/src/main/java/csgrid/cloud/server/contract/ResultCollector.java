package csgrid.cloud.server.contract;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.server.contract.TaskRecord.State;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSetBuilder;
import csgrid.cloud.store.result.ImmutableRefusal;
import csgrid.cloud.store.result.ImmutableReturnedFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Turns what one ended task left into a result in the store. It is safe to repeat. */
final class ResultCollector {
  /** Below a task's returned folder, the mirror of the project. */
  static final String CHANGED = "changed";

  private static final String NO_DELETIONS =
      "The command's folder could not be listed at its end, so files that it deleted stay in the"
          + " project. The command was killed, or its machine lacks GNU find";

  private final TaskRecord task;
  private final Placement at;
  private final FileStore store;
  private final TreeStore trees;
  private final Transfer transfer;
  private final Path returned;
  private final Path changed;
  private final Path own;
  private final TreePath ownPath;
  private final ImmutableReturnedFiles.Builder files = ImmutableReturnedFiles.builder();

  ResultCollector(TaskRecord task, SgaFolder folder, FileStore store, Transfer transfer)
      throws IOException {
    this.task = task;
    this.at = task.placement();
    this.store = store;
    this.trees = store.trees();
    this.transfer = transfer;
    returned = folder.returned(task.id());
    changed = returned.resolve(CHANGED);
    own = worksInPlace() ? folder.ownFolder(at) : returned.resolve("own");
    ownPath = TreePath.parse(at.ownPath());
  }

  void collect() throws IOException {
    if (worksInPlace()) {
      saveLogsOnly();
    } else if (at.delivery() == Delivery.FILE_MAPS) {
      collectMapped();
    } else {
      collectTransferred();
    }
    FileTrees.delete(returned);
  }

  /** The file maps of release 0.1.0 named the project itself. */
  private boolean worksInPlace() {
    return at.tree() == null && at.delivery() != Delivery.TRANSFER_PLUGIN;
  }

  private void saveLogsOnly() throws IOException {
    ChangeSetBuilder logs = trees.newChanges();
    logs.addLocal(makeFolders(own, TreePath.of(Placement.LOGS)), TreeStore.LOGS);
    StoredTaskResult.save(store, task.id(), null, ResultFiles.read(task, own), logs.build());
  }

  /** The SGA has written the changed files already. Only the script can tell what is gone. */
  private void collectMapped() throws IOException {
    Path commands = Files.createDirectories(changed).resolve(Placement.COMMANDS);
    if (Files.isDirectory(commands, NOFOLLOW_LINKS)) {
      if (Files.isDirectory(commands.resolve(ownPath.name()), NOFOLLOW_LINKS)) {
        Files.move(commands.resolve(ownPath.name()), own, ATOMIC_MOVE);
      }
      if (FileTrees.list(commands).isEmpty()) {
        Files.delete(commands);
      }
    }
    ObjectNode result = ResultFiles.read(task, own);
    if (!ResultFiles.hasFiles(result)) {
      saveLogsOnly();
      return;
    }
    FolderListing listing = FolderListing.read(own);
    sent().keySet().stream().filter(listing::showsRemoved).forEach(files::addRemoved);
    if (listing.began() && !listing.isWhole()) {
      ResultFiles.refuse(result, "deletions", NO_DELETIONS);
    }
    addFolders(listing);
    save(requireNonNull(at.tree()), result);
  }

  private void collectTransferred() throws IOException {
    FileTrees.delete(returned);
    SortedMap<TreePath, Long> times = transfer.times(at.sandbox());
    List<TreePath> ownFiles =
        times.keySet().stream().filter(path -> path.startsWith(ownPath)).toList();
    // An empty answer must not pass for a command that deleted everything.
    if (ownFiles.isEmpty() && task.state() == State.COMPLETED) {
      throw new StoreException("Its folder " + at.sandbox() + " is gone from the SGA's side");
    }
    for (TreePath path : ownFiles) {
      times.remove(path);
      if (!TaskSender.OWN_FILES.contains(path.below(ownPath))) {
        fetch(path, own, TreePath.parse(path.below(ownPath)));
      }
    }
    ObjectNode result = ResultFiles.read(task, own);
    Files.createDirectories(changed);
    if (at.tree() == null) {
      if (task.state() == State.COMPLETED) {
        save(fetchForReleased(times), result);
        return;
      }
    } else if (ResultFiles.hasFiles(result)) {
      FolderListing listing = FolderListing.read(own);
      // With no list the script never began, unless the command removed the script's folder.
      if (listing.began() || !ownFiles.contains(ownPath.resolve(TaskSender.SCRIPT))) {
        fetchChanges(times, listing);
      }
      save(at.tree(), result);
      return;
    }
    saveLogsOnly();
  }

  /**
   * Times alone miss a new mode or a file renamed over another, and the script's lists miss what
   * other nodes and late processes did. So a path is unchanged only if both say so.
   */
  private void fetchChanges(SortedMap<TreePath, Long> times, FolderListing listing)
      throws IOException {
    Map<TreePath, FileVersion> sent = sent();
    addFolders(listing);
    for (Map.Entry<TreePath, Long> file : times.entrySet()) {
      TreePath path = file.getKey();
      FileVersion before = sent.get(path);
      boolean sameTime = before != null && before.entry().modifiedMillis() == file.getValue();
      if (sameTime && listing.showsRemoved(path)) {
        files.addRemoved(path);
      } else if (!sameTime || !listing.showsUnchanged(path)) {
        fetchOrRefuse(path, listing);
      }
    }
    sent.forEach(
        (path, before) -> {
          // A plugin lists every file that it was sent, but no folder, and perhaps no link.
          boolean listable =
              before.entry().kind() == Entry.Kind.FILE && (!listing.isWhole() || listing.had(path));
          if (!times.containsKey(path)
              && !Files.exists(local(changed, path), NOFOLLOW_LINKS)
              && (listable || listing.showsRemoved(path))) {
            files.addRemoved(path);
          }
        });
  }

  /**
   * Fetches for a task that has no snapshot, and gives one to compare with. It holds the files that
   * still have the time they were sent with, so any other that the command changed is a clash.
   */
  private String fetchForReleased(SortedMap<TreePath, Long> times) throws IOException {
    Map<String, Long> sentTimes = requireNonNull(at.sentTimes());
    Path project = Path.of(at.project());
    List<TreePath> untouched = new ArrayList<>();
    for (Map.Entry<TreePath, Long> file : times.entrySet()) {
      Long sentTime = sentTimes.get(file.getKey().toString());
      if (!file.getValue().equals(sentTime)) {
        fetch(file.getKey(), changed, file.getKey());
        Path mine = local(project, file.getKey());
        if (sentTime != null
            && Files.exists(mine, NOFOLLOW_LINKS)
            && Files.getLastModifiedTime(mine, NOFOLLOW_LINKS).toMillis() == sentTime) {
          untouched.add(file.getKey());
        }
      }
    }
    Path base = untouched.isEmpty() ? Files.createDirectory(returned.resolve("empty")) : project;
    return trees.snapshot(base, PathFilter.of(base, untouched, PathFilter.all())).hash();
  }

  private void addFolders(FolderListing listing) throws IOException {
    for (Map.Entry<TreePath, Integer> folder : listing.changedFolders().entrySet()) {
      makeFolders(changed, folder.getKey());
      files.putFolderModes(folder.getKey(), folder.getValue());
    }
  }

  /** Any other failure may pass, so it fails the whole try and loses nothing. */
  private void fetchOrRefuse(TreePath path, FolderListing listing) throws IOException {
    try {
      fetch(path, changed, path);
    } catch (IOException e) {
      boolean nameIsText = StandardCharsets.UTF_8.newEncoder().canEncode(path.toString());
      if (nameIsText && !listing.showsUnreadable(path)) {
        throw e;
      }
      String reason = nameIsText ? "its owner may not read it" : "its name is not UTF-8";
      files.addRefused(ImmutableRefusal.of(FileNames.printable(path.toString()), reason));
    }
  }

  private void fetch(TreePath inSandbox, Path root, TreePath below) throws IOException {
    makeFolders(root, below.parent());
    transfer.fetch(at.sandbox() + "/" + inSandbox, local(root, below));
  }

  private void save(String tree, ObjectNode result) throws IOException {
    for (TreePath special : FolderListing.read(own).specialFiles()) {
      ResultFiles.refuse(result, FileNames.printable(special.toString()), "it is a special file");
    }
    new AbsoluteLinks(trees.read(tree), at.project()).removeUnchangedFrom(changed);
    files.changed(changed).logs(makeFolders(own, TreePath.of(Placement.LOGS)));
    StoredTaskResult.save(store, task.id(), tree, result, trees.storeChanges(tree, files.build()));
  }

  private Map<TreePath, FileVersion> sent() throws IOException {
    Map<TreePath, FileVersion> sent =
        new TreeMap<>(trees.read(requireNonNull(at.tree())).versions());
    sent.remove(TreePath.ROOT);
    return sent;
  }

  /** A node names the paths, so none may lead through a link that it has sent. */
  private static Path makeFolders(Path root, TreePath folder) throws IOException {
    Path path = Files.createDirectories(root);
    for (String name : folder.segments()) {
      path = path.resolve(FileNames.toPath(name));
      if (!Files.exists(path, NOFOLLOW_LINKS)) {
        Files.createDirectory(path);
      } else if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
        throw new StoreException(
            "The SGA gave "
                + FileNames.printable(folder.toString())
                + " as a folder and as a file");
      }
    }
    return path;
  }

  private static Path local(Path root, TreePath path) {
    return root.resolve(FileNames.toPath(path.toString()));
  }
}
