package csgrid.cloud.server.work;

import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;

/**
 * Counts the brief calls that are under way, so that large work can leave the processors to them.
 */
public final class BriefCalls {
  private int underWay;

  public synchronized void begin() {
    underWay++;
  }

  public synchronized void end() {
    if (--underWay == 0) {
      notifyAll();
    }
  }

  /** Begins one piece of large work. */
  public Pace pace() {
    return new Pace();
  }

  private synchronized void awaitNone(long deadline) throws InterruptedException {
    while (underWay > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Large work waits for at most a third of its time, so that brief calls cannot starve it. */
  public final class Pace {
    private final long began = System.nanoTime();
    private long waited;

    private Pace() {}

    /** Call it between steps, and outside any transaction. */
    public void giveWay() throws InterruptedIOException {
      long now = System.nanoTime();
      try {
        awaitNone(now + (now - began - waited) / 2 - waited);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("The server is stopping");
      }
      waited += System.nanoTime() - now;
    }
  }
}
