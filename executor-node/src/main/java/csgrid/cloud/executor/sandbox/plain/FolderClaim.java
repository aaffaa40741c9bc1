package csgrid.cloud.executor.sandbox.plain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JacksonException;
import csgrid.cloud.executor.process.ProcessFamily;
import csgrid.cloud.executor.process.ProcessStat;
import csgrid.cloud.executor.sandbox.CsgridPaths;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * One attempt's hold on a real sandbox folder, respected by every executor on the machine. Another
 * command waits for it. Another attempt at the same command takes it over and kills the holder's
 * processes, because the SGA has given that holder up.
 */
final class FolderClaim {
  /** Holds the claims, and marks the root as one whose folders executors may replace. */
  private static final String CLAIMS_FOLDER = ".sga-executor";

  private static final int VERSION = 1;
  private static final long POLL_MILLIS = 20;

  /** A file lock excludes other processes only. */
  private static final Object IN_PROCESS_LOCK = new Object();

  private final Path file;
  private final Holder self;

  record Holder(int version, String commandId, String attemptKey, long pid, long startTicks) {
    boolean executorLives() {
      return ProcessStat.of(pid).filter(process -> process.startTicks() == startTicks).isPresent();
    }
  }

  private FolderClaim(Path file, Holder self) {
    this.file = file;
    this.self = self;
  }

  static FolderClaim acquire(Assignment assignment, CsgridPaths paths)
      throws IOException, InterruptedException {
    ProcessStat executor = ProcessStat.self();
    String name = UUID.nameUUIDFromBytes(paths.sandbox().toString().getBytes(UTF_8)) + ".json";
    FolderClaim claim =
        new FolderClaim(
            claimsFolder(paths.root()).resolve(name),
            new Holder(
                VERSION,
                assignment.task().commandId(),
                assignment.attemptKey(),
                executor.pid(),
                executor.startTicks()));
    while (!claim.locked(claim::tryTake)) {
      Thread.sleep(POLL_MILLIS);
    }
    return claim;
  }

  boolean isHeld() throws IOException {
    return holder().filter(self::equals).isPresent();
  }

  /** Deletes under the lock, so that an attempt that takes over meanwhile loses no files. */
  void deleteAndRelease(Path folder) throws IOException {
    locked(
        () -> {
          if (!isHeld()) {
            return false;
          }
          Files.delete(file);
          FileTrees.delete(folder);
          return true;
        });
  }

  private boolean tryTake() throws IOException {
    Optional<Holder> earlier = holder();
    if (earlier
        .filter(other -> !other.commandId().equals(self.commandId()) && other.executorLives())
        .isPresent()) {
      return false;
    }
    Path draft = Files.write(file.resolveSibling("draft"), Json.MAPPER.writeValueAsBytes(self));
    Files.move(draft, file, ATOMIC_MOVE);
    earlier.ifPresent(other -> ProcessFamily.marked(other.attemptKey(), other.startTicks()).kill());
    return true;
  }

  private Optional<Holder> holder() throws IOException {
    try {
      return Optional.of(Json.MAPPER.readValue(Files.readAllBytes(file), Holder.class));
    } catch (NoSuchFileException | JacksonException freeOrTornByPowerLoss) {
      return Optional.empty();
    }
  }

  private boolean locked(Step step) throws IOException {
    synchronized (IN_PROCESS_LOCK) {
      try (FileChannel lockFile = FileChannel.open(file.resolveSibling("lock"), CREATE, WRITE)) {
        lockFile.lock();
        return step.run();
      }
    }
  }

  private static Path claimsFolder(Path root) throws IOException {
    Path claims = root.resolve(CLAIMS_FOLDER);
    // The mark is made before anything else, so look for it after finding other files.
    if (Files.isDirectory(root) && !FileTrees.list(root).isEmpty() && !Files.isDirectory(claims)) {
      throw new IllegalArgumentException(
          "without bubblewrap the executor replaces folders below "
              + root
              + ", which holds files that it did not put there. Install bubblewrap, or set"
              + " csbase_csfs_root_dir to an empty folder");
    }
    try {
      return Files.createDirectories(claims);
    } catch (FileSystemException e) {
      throw new IOException(
          "without bubblewrap the executor must be able to write in "
              + root
              + ". Install bubblewrap, or give that folder to the executor's user",
          e);
    }
  }

  private interface Step {
    boolean run() throws IOException;
  }
}
