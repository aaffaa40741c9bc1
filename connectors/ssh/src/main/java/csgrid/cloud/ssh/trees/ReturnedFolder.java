package csgrid.cloud.ssh.trees;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.output.DeclaredOutputs;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A folder of the server that holds one attempt's changed files and logs on their way to the store.
 */
public class ReturnedFolder {
  public final Path path;

  /** The changed files, by their paths on the machine. */
  public final Path files;

  public final Path logs;

  public ReturnedFolder(Path path) {
    this.path = path;
    this.files = path.resolve("files");
    this.logs = path.resolve("logs");
  }

  public static Path below(Path folder, TreePath relative) {
    return folder.resolve(FileNames.toPath(relative.toString()));
  }

  /**
   * Stores what has been fetched, with the logs.
   *
   * @param place where the result has each of the machine's paths
   */
  public ChangeSet store(
      TreeStore trees, Task task, Returned returned, UnaryOperator<TreePath> place)
      throws IOException {
    ChangeSetBuilder changes = trees.newChanges();
    DeclaredOutputs declared = DeclaredOutputs.of(task);
    changes.temporary(
        at ->
            at.startsWith(TreeStore.PROJECT)
                ? declared.temporaryOutputOf(ChangeFetcher.inProject(at))
                : null);
    long now = System.currentTimeMillis();
    for (TreePath folder : returned.folders()) {
      int mode = returned.folderModes().getOrDefault(folder.toString(), 0755);
      changes.add(Entry.folder(place.apply(folder), mode, now));
    }
    for (TreePath file : returned.files()) {
      FileStatus status = FileStatus.of(below(files, file));
      long modified =
          returned.modifiedMillis().getOrDefault(file.toString(), status.modifiedMillis());
      try (InputStream content = Files.newInputStream(below(files, file), NOFOLLOW_LINKS)) {
        changes.addFile(
            Entry.file(place.apply(file), status.size(), status.mode(), modified), content);
      }
    }
    for (Map.Entry<String, String> link : returned.links().entrySet()) {
      changes.add(Entry.link(place.apply(TreePath.parse(link.getKey())), link.getValue(), now));
    }
    returned.removed().forEach(gone -> changes.remove(place.apply(gone)));
    String sandbox = task.sandbox() + "/";
    for (Refusal refusal : returned.refused()) {
      String shown =
          refusal.path().substring(refusal.path().startsWith(sandbox) ? sandbox.length() : 0);
      changes.refuse(FileNames.printable(shown), refusal.reason());
    }
    changes.addLocal(logs, TreeStore.LOGS);
    return changes.build();
  }
}
