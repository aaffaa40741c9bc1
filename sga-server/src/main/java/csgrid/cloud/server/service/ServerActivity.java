package csgrid.cloud.server.service;

import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether the server takes commands, and the place at which threads wait for commands to end. */
final class ServerActivity {
  private boolean draining;
  private boolean closed;
  private int submitting;
  private long changes;
  private @Nullable String halt;

  /** How many commands are open. */
  interface OpenCount {
    long get() throws IOException;
  }

  synchronized void beginSubmission() throws ServiceException {
    if (draining) {
      throw new ServiceException(
          Kind.REFUSED, "The server is draining and takes no commands. See 'sga drain --undo'");
    }
    submitting++;
  }

  synchronized void endSubmission() {
    submitting--;
    changed();
  }

  synchronized void setDraining(boolean wanted) throws ServiceException {
    if (closed && !wanted) {
      throw new ServiceException(
          Kind.REFUSED, "The server is already stopping. Start it again with 'sga serve'");
    }
    draining = wanted;
    changed();
  }

  synchronized boolean isDraining() {
    return draining;
  }

  /** Refuses commands for good, and returns how many submissions are still under way. */
  synchronized int close() {
    draining = true;
    closed = true;
    changed();
    return submitting;
  }

  synchronized void halted(String reason) {
    halt = reason;
    changed();
  }

  synchronized void changed() {
    changes++;
    notifyAll();
  }

  synchronized long changes() {
    return changes;
  }

  /**
   * Returns whether anything has changed since {@code seen}, before the deadline in nanoseconds.
   */
  synchronized boolean awaitChange(long seen, long deadline) throws InterruptedException {
    while (changes == seen && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return changes != seen && deadline - System.nanoTime() > 0;
  }

  /** Closes for good as soon as the server is draining and has no work. */
  synchronized void awaitDrained(OpenCount open) throws IOException, InterruptedException {
    while (halt == null && !(draining && submitting == 0 && open.get() == 0)) {
      wait();
    }
    if (halt != null) {
      throw new IOException(halt);
    }
    closed = true;
  }
}
