package csgrid.cloud.executor.attempt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import csgrid.cloud.executor.files.BackgroundCall;
import csgrid.cloud.executor.files.NodeStore;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Checkpoints;
import csgrid.cloud.store.CheckpointedFolder;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows when an attempt's next checkpoint is due, and saves it. A failure harms no command. It
 * belongs to the attempt's own thread, but for {@link #savedAt}.
 */
final class Checkpointer {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);
  private static final long AFTER_A_FAILURE_NANOS = MINUTES.toNanos(1);
  private static final long LEAST_PAUSE_NANOS = MILLISECONDS.toNanos(500);

  private final CheckpointedFolder folder;
  private final long intervalNanos;
  private final Executor threads;
  private final BooleanSupplier evicted;
  private long dueAt;
  private long notBefore = System.nanoTime();
  private String failure = "";
  private boolean lastSaved;
  private volatile @Nullable Long savedAt;

  Checkpointer(
      CheckpointedFolder folder, Checkpoints wanted, Executor threads, BooleanSupplier evicted) {
    this.evicted = evicted;
    this.folder = folder;
    this.intervalNanos = MILLISECONDS.toNanos(Math.max(1, wanted.intervalMillis()));
    this.threads = threads;
    this.dueAt = System.nanoTime() + intervalNanos;
  }

  long nanosUntilDue() {
    long now = System.nanoTime();
    return evicted.getAsBoolean() ? notBefore - now : dueAt - now;
  }

  /** Whether the machine is going, and the checkpoint that matters has been saved. */
  boolean hasSavedBeforeEviction() {
    return lastSaved;
  }

  /** Tries once, since the command stands still meanwhile. */
  BackgroundCall<Boolean> beginSaving(Runnable afterwards) {
    return new BackgroundCall<>(threads, folder::save, afterwards);
  }

  void finishSaving(BackgroundCall<Boolean> call) throws InterruptedException {
    try {
      call.result();
      saved();
    } catch (IOException e) {
      failed(e);
    }
  }

  /** Saves what the ended command has left. */
  void saveLast(NodeStore store) throws InterruptedException {
    try {
      store.retrying(folder::save);
      saved();
    } catch (IOException e) {
      failed(e);
    }
  }

  @Nullable Long savedAt() {
    return savedAt;
  }

  /** A sentence for the outcome if the latest checkpoint failed, or nothing. */
  String remark() {
    return failure;
  }

  private void saved() {
    savedAt = System.currentTimeMillis();
    lastSaved = evicted.getAsBoolean();
    failure = "";
    dueAt = System.nanoTime() + intervalNanos;
  }

  private void failed(IOException cause) {
    failure = "Its latest checkpoint could not be saved: " + FileFaults.describe(cause) + ".";
    LOG.warn("{}", failure);
    notBefore = System.nanoTime() + LEAST_PAUSE_NANOS;
    dueAt = System.nanoTime() + Math.min(intervalNanos, AFTER_A_FAILURE_NANOS);
  }
}
