package csgrid.cloud.sga.slurm.client;

import java.util.function.LongSupplier;

/** Allows a burst of calls, and then a steady rate. It is thread-safe. */
public final class TokenBucket {
  private final double size;
  private final double perSecond;
  private final LongSupplier millis;
  private double tokens;
  private long refilled;

  public TokenBucket(double size, double perSecond, LongSupplier millis) {
    this.size = size;
    this.perSecond = perSecond;
    this.millis = millis;
    this.tokens = size;
    this.refilled = millis.getAsLong();
  }

  /** How many calls may be made now. */
  public synchronized int available() {
    long now = millis.getAsLong();
    tokens = Math.min(size, tokens + (now - refilled) * perSecond / 1000);
    refilled = now;
    return (int) Math.max(0, tokens);
  }

  /** Calls that could not wait leave a debt, which later ones pay. */
  public synchronized void spend(int calls) {
    available();
    tokens -= calls;
  }
}
