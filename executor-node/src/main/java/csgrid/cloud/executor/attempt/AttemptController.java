package csgrid.cloud.executor.attempt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import csgrid.cloud.executor.attempt.WishInbox.Wanted;
import csgrid.cloud.executor.files.BackgroundCall;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds one attempt to the SGA's wishes, its wall-time limit and its checkpoints' times, on the
 * attempt's own thread.
 */
final class AttemptController {
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(5);
  private static final String EVICTED = "Its machine was evicted, and its checkpoint was saved.";

  /** The cause says why the command ended, and the force whether it had to be killed. */
  record Ending(Reason reason, String cause, String force) {}

  private final WishInbox wishes;
  private final long wallLimitMillis;
  private final Duration grace;
  private final Runnable report;
  private boolean suspended;

  AttemptController(WishInbox wishes, long wallLimitMillis, Duration grace, Runnable report) {
    this.wishes = wishes;
    this.wallLimitMillis = wallLimitMillis;
    this.grace = grace;
    this.report = report;
  }

  /** Waits until the process may start. Returns false if it is never to. */
  boolean awaitStart(BackgroundCall<?> fetch) throws IOException, InterruptedException {
    for (Wanted wanted = wishes.latest(); !wanted.isFinal(); wanted = wishes.latest()) {
      acknowledge(wanted);
      if (fetch.isDone()) {
        // A failure is news even while the attempt is held back.
        fetch.result();
        if (wanted.wish() == Wish.RUN) {
          return true;
        }
      }
      wishes.awaitStir(Long.MAX_VALUE);
    }
    return false;
  }

  /** Waits for a condition whose change stirs the wishes, or for a wish that ends the attempt. */
  void awaitUnlessEnded(BooleanSupplier condition) throws InterruptedException {
    for (Wanted wanted = wishes.latest();
        !wanted.isFinal() && !condition.getAsBoolean();
        wanted = wishes.latest()) {
      acknowledge(wanted);
      wishes.awaitStir(Long.MAX_VALUE);
    }
  }

  /** Returns when the command has ended, by itself or not. Its exit must stir the wishes. */
  Ending follow(CommandProcess process, @Nullable Checkpointer checkpoints)
      throws IOException, InterruptedException {
    while (!process.hasEnded()) {
      Wanted wanted = wishes.latest();
      if (wanted.wish() == Wish.WITHDRAW) {
        process.kill();
        return new Ending(Reason.WITHDRAWN, "", "");
      }
      if (checkpoints != null && checkpoints.hasSavedBeforeEviction()) {
        process.kill();
        return new Ending(Reason.NODE_FAULT, EVICTED, "");
      }
      boolean mustEnd = wanted.isFinal() || nanosLeft(process) <= 0;
      if (mustEnd && process.askToEnd()) {
        return end(process, wanted);
      }
      if (!mustEnd && setSuspended(process, wanted.wish() == Wish.SUSPEND)) {
        acknowledge(wanted);
        awaitNextDuty(process, checkpoints, wanted.wish());
      } else {
        // There was nothing to signal: the command is only just starting, or ending.
        wishes.awaitStir(RETRY_NANOS);
      }
    }
    return new Ending(Reason.EXITED, "", "");
  }

  private void awaitNextDuty(CommandProcess process, @Nullable Checkpointer checkpoints, Wish wish)
      throws IOException, InterruptedException {
    long untilCheckpoint = checkpoints == null ? Long.MAX_VALUE : checkpoints.nanosUntilDue();
    if (checkpoints == null || untilCheckpoint > 0) {
      wishes.awaitStir(Math.min(untilCheckpoint, nanosLeft(process)));
    } else if (suspended) {
      checkpoint(checkpoints, wish);
    } else {
      process.whilePaused(() -> checkpoint(checkpoints, wish));
    }
  }

  /** A new wish does not wait for the store. The checkpoint then stays due. */
  private void checkpoint(Checkpointer checkpoints, Wish wish) throws InterruptedException {
    BackgroundCall<Boolean> call = checkpoints.beginSaving(wishes::stir);
    try {
      for (Wanted wanted = wishes.latest(); wanted.wish() == wish; wanted = wishes.latest()) {
        acknowledge(wanted);
        if (call.isDone()) {
          checkpoints.finishSaving(call);
          report.run();
          return;
        }
        wishes.awaitStir(Long.MAX_VALUE);
      }
    } finally {
      call.dismiss();
    }
  }

  private boolean setSuspended(CommandProcess process, boolean wanted)
      throws IOException, InterruptedException {
    if (wanted && !suspended) {
      suspended = process.suspend();
    } else if (!wanted && suspended) {
      process.resume();
      suspended = false;
    }
    return suspended == wanted;
  }

  private Ending end(CommandProcess process, Wanted wanted)
      throws IOException, InterruptedException {
    if (wishes.close()) {
      report.run();
    }
    String force =
        process.endWithin(grace)
            ? ""
            : "It was killed, because it still ran " + text(grace.toMillis()) + " after SIGTERM.";
    return wanted.isFinal()
        ? new Ending(Reason.TERMINATED, "The command was terminated on request.", force)
        : new Ending(
            Reason.TIMED_OUT,
            "The command reached its wall-time limit of " + text(wallLimitMillis) + ".",
            force);
  }

  private long nanosLeft(CommandProcess process) {
    return wallLimitMillis <= 0 || suspended
        ? Long.MAX_VALUE
        : MILLISECONDS.toNanos(wallLimitMillis) - process.runningNanos();
  }

  private void acknowledge(Wanted wanted) {
    if (wishes.carryOut(wanted)) {
      report.run();
    }
  }

  private static String text(long millis) {
    return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }
}
