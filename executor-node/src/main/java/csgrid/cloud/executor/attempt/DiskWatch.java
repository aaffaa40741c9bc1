package csgrid.cloud.executor.attempt;

import csgrid.cloud.executor.files.FullDisk;
import csgrid.cloud.executor.files.WorkDisk;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.DiskUnit;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one command from filling the disk under the others. When under a tenth is left, it ends the
 * command that has taken the most beyond what it asked for.
 */
final class DiskWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);
  private static final int PAUSE_FACTOR = 10;

  private final WorkDisk disk;
  private final Executor threads;
  private volatile boolean measuring;
  private volatile long dueAt = System.nanoTime();

  DiskWatch(WorkDisk disk, Executor threads) {
    this.disk = disk;
    this.threads = threads;
  }

  /** A command that others left no space may have missed a failed write, and must run again. */
  static Reason afterFullDisk(
      Reason reason, CommandProcess ended, Sandbox.Place place, WorkDisk disk, OutcomeDraft draft)
      throws IOException {
    boolean stands = reason != Reason.EXITED || filledItself(ended, disk);
    // Storing the files may take long, and the neighbours need the space now.
    long before = disk.freeBytes();
    FileTrees.delete(place.temporaryFolder());
    draft.remark(FullDisk.remark(disk.freeBytes() - before));
    return stands ? reason : Reason.NODE_FAULT;
  }

  /** Whether an ended command holds so much that the disk would have been full on any node. */
  private static boolean filledItself(CommandProcess ended, WorkDisk disk) throws IOException {
    for (DiskUnit unit : DiskUnit.values()) {
      if (ended.taken(unit) >= disk.capacity(unit) / 2) {
        return true;
      }
    }
    return false;
  }

  /** One thread calls it, and is not held up. */
  void look(Collection<Attempt> attempts) {
    if (attempts.isEmpty() || measuring || System.nanoTime() - dueAt < 0) {
      return;
    }
    Optional<DiskUnit> scarce = disk.scarce();
    if (scarce.isPresent()) {
      measuring = true;
      threads.execute(() -> measure(attempts, scarce.get()));
    }
  }

  private void measure(Collection<Attempt> attempts, DiskUnit unit) {
    long start = System.nanoTime();
    try {
      endTheLargest(attempts, unit);
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("Cannot tell which command is filling the disk: {}", e.toString());
    } finally {
      long now = System.nanoTime();
      dueAt = now + PAUSE_FACTOR * (now - start);
      measuring = false;
    }
  }

  /** One that has already ended counts too, since its space is about to come back. */
  private void endTheLargest(Collection<Attempt> attempts, DiskUnit unit) throws IOException {
    CommandProcess largest = null;
    long taken = 0;
    // To end a smaller one would gain little, and something else may be filling the disk.
    long mostExcess = disk.capacity(unit) / 10;
    for (Attempt attempt : attempts) {
      CommandProcess process = attempt.process();
      long own = process == null ? 0 : process.taken(unit);
      long askedMb = unit == DiskUnit.BYTES ? attempt.assignment().diskLimitMb() : 0;
      long excess = own - (Math.min(askedMb, own >> 20) << 20);
      if (excess > mostExcess) {
        largest = process;
        taken = own;
        mostExcess = excess;
      }
    }
    if (largest != null && !largest.hasEnded() && disk.scarce().isPresent()) {
      // With less, it may well fit where it has other neighbours.
      boolean forGood = taken > disk.capacity(unit) / 5 * 4;
      largest.endForDisk(
          forGood,
          "The command was ended, because its machine's disk was nearly full and it had the most"
              + " there: "
              + unit.describe(taken)
              + ". Ask for the disk that it needs, or use machines with a larger disk.");
    }
  }
}
