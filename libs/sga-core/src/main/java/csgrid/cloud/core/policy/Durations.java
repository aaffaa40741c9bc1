package csgrid.cloud.core.policy;

import java.util.Arrays;

/** The latest few of a series of times. It is never empty once shown. */
public final class Durations {
  private static final int KEPT = 64;

  private final long[] latest = new long[KEPT];
  private long[] sorted = new long[0];
  private int next;

  void add(long millis) {
    latest[next] = millis;
    next = (next + 1) % KEPT;
    sorted = Arrays.copyOf(latest, Math.min(sorted.length + 1, KEPT));
    Arrays.sort(sorted);
  }

  public long median() {
    return sorted[sorted.length / 2];
  }
}
