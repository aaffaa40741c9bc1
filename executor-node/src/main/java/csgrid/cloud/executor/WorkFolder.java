package csgrid.cloud.executor;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import csgrid.cloud.executor.process.ProcessFamily;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder that one executor keeps its records and its attempts' files in. */
final class WorkFolder implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkFolder.class);

  private final Path root;
  private final FileChannel lock;

  private WorkFolder(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /**
   * Takes the folder for this executor and clears the processes and files that an earlier one left.
   */
  static WorkFolder open(Path folder) throws IOException {
    WorkFolder work;
    try {
      Path root = Files.createDirectories(folder).toRealPath();
      work = new WorkFolder(root, FileChannel.open(root.resolve("executor.lock"), CREATE, WRITE));
    } catch (IOException e) {
      throw new IOException(
          "Cannot use the work folder "
              + folder
              + " ("
              + e
              + "). Name a writable one with --work-dir",
          e);
    }
    if (!work.tryLock()) {
      work.close();
      throw new IOException(
          "Another executor is using the work folder "
              + folder
              + ". Stop it, or name another folder with --work-dir");
    }
    try {
      work.clearScratch();
    } catch (IOException e) {
      LOG.warn("Cannot remove the files of earlier attempts: {}", e.toString());
    }
    PrivateFiles.folder(work.scratch());
    PrivateFiles.folder(work.records());
    return work;
  }

  Path root() {
    return root;
  }

  Path records() {
    return root.resolve("attempt-records");
  }

  Path scratch() {
    return root.resolve("attempt-files");
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  // Processes first: one that still ran could swap a folder for a link while it is being deleted.
  private void clearScratch() throws IOException {
    if (!Files.isDirectory(scratch())) {
      return;
    }
    for (Path attempt : FileTrees.list(scratch())) {
      if (ProcessFamily.marked(attempt.getFileName().toString(), 0).kill()) {
        FileTrees.delete(attempt);
      }
    }
  }

  private boolean tryLock() throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }
}
