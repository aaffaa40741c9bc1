package csgrid.cloud.link.storage;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.ssh.trees.ReturnedFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the server keeps of one attempt until its command has ended. Its parent is private. */
public final class AttemptFolder extends ReturnedFolder {
  /** The machine's files before the command started. */
  public final Path inventory;

  /** Where the released plugin noted what it had fetched and not yet published. */
  final Path releasedManifest;

  private final Path keepMark;

  AttemptFolder(Path path) {
    super(path);
    this.inventory = path.resolve("inventory");
    this.releasedManifest = path.resolve("returned.json");
    this.keepMark = path.resolve("keep");
  }

  public void write(Path file, byte[] content) throws IOException {
    DurableFiles.folder(path);
    DurableFiles.write(file, content);
  }

  /** For an attempt with files that could not be placed. An administrator removes them. */
  public void keep() throws IOException {
    write(keepMark, new byte[0]);
  }

  public void discard() throws IOException {
    if (!Files.exists(keepMark)) {
      FileTrees.delete(path);
    }
  }
}
