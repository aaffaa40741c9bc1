package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether overlays work here, when the first command wants one. Thread-safe. */
final class OverlayTrial implements BooleanSupplier {
  private static final Logger LOG = LoggerFactory.getLogger(OverlayTrial.class);

  private final Path folder;
  private final @Nullable CommandUsers users;
  private final CompletableFuture<Boolean> works = new CompletableFuture<>();
  private final AtomicBoolean begun = new AtomicBoolean();

  /** The folder is made for the trial, on the disk that holds the commands' files. */
  OverlayTrial(Path folder, @Nullable CommandUsers users) {
    this.folder = folder;
    this.users = users;
  }

  @Override
  public boolean getAsBoolean() {
    if (begun.compareAndSet(false, true)) {
      // The trial leaves its thread with mounts of its own.
      new Thread(this::run, "overlay-trial").start();
    }
    return works.join();
  }

  private void run() {
    boolean found = false;
    try {
      FileTrees.delete(folder);
      found = tryIn(Files.createDirectories(folder));
    } catch (IOException e) {
      LOG.debug("The trial of an overlay failed", e);
    } finally {
      works.complete(found);
    }
    if (!found) {
      LOG.warn(
          "Overlays cannot be mounted here, so each command gets copies, which is slow for a large"
              + " image. They need Linux 5.19 and ext4, XFS or Btrfs, and root or bubblewrap 0.11");
    }
  }

  private boolean tryIn(Path trial) throws IOException {
    try {
      if (users == null) {
        return DirectSources.canOverlay(trial);
      }
      try (CommandUsers.Loan user = users.borrow()) {
        return StagedSources.canOverlay(trial, user);
      }
    } finally {
      FileTrees.delete(trial);
    }
  }
}
