package csgrid.cloud.mock.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C and SIGTERM into an interrupt of the main thread, and holds the JVM until that
 * thread has cleaned up. So a signal takes the same way out as any other end.
 */
final class Interruption {
  private static final long CLEAN_UP_MINUTES = 5;

  private final Thread worker = Thread.currentThread();
  private final CountDownLatch finished = new CountDownLatch(1);
  private boolean happened;
  private boolean cleaningUp;

  static Interruption ofSignals() {
    Interruption interruption = new Interruption();
    Runtime.getRuntime().addShutdownHook(new Thread(interruption::onExit, "sga-clean-up"));
    return interruption;
  }

  /** From here on the main thread's waits are left alone. */
  synchronized void beginCleanUp() {
    cleaningUp = true;
    Thread.interrupted();
  }

  synchronized boolean happened() {
    return happened;
  }

  void finished() {
    finished.countDown();
  }

  private void onExit() {
    synchronized (this) {
      happened = true;
      if (!cleaningUp && finished.getCount() > 0) {
        worker.interrupt();
      }
    }
    try {
      if (!finished.await(CLEAN_UP_MINUTES, TimeUnit.MINUTES)) {
        System.err.println("sga: gave up cleaning after " + CLEAN_UP_MINUTES + " minutes");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
