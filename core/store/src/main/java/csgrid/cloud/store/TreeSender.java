package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.project.ProjectMemory;
import csgrid.cloud.store.project.ProjectUpload;
import csgrid.cloud.store.project.TreeReceiver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Takes a snapshot for a server that cannot see this disk. */
public final class TreeSender {
  private TreeSender() {}

  /**
   * Sends what the receiver lacks. After a failure, calling again carries on.
   *
   * @param memoryFile saves reading unchanged files next time. It serves one project, one receiver
   *     and one user, and may be deleted at any time
   */
  public static StoredTree send(
      Path project, PathFilter selection, TreeReceiver receiver, Path memoryFile)
      throws IOException {
    try (Workers workers = new Workers()) {
      ProjectUpload upload =
          new ProjectUpload(RealPath.ofFolder(project), project, receiver, workers);
      ProjectMemory last = ProjectMemory.load(memoryFile);
      ProjectMemory sent = upload.run(selection, last);
      List<String> warnings = upload.warnings();
      try {
        if (sent != last) {
          sent.save(memoryFile);
        }
      } catch (IOException e) {
        warnings.add("The next submission will read every file again: " + FileFaults.describe(e));
      }
      return describe(sent, warnings);
    }
  }

  static StoredTree describe(ProjectMemory sent, List<String> warnings) {
    return ImmutableStoredTree.builder()
        .hash(sent.tree())
        .warnings(warnings)
        .files((int) sent.entries().filter(entry -> entry.kind() != Entry.Kind.FOLDER).count())
        .bytes(sent.entries().mapToLong(Entry::size).sum())
        .build();
  }
}
