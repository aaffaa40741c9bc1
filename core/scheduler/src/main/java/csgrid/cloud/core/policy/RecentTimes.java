package csgrid.cloud.core.policy;

import java.util.Arrays;

/** The latest few of a series of times. It is never empty once shown. */
public final class RecentTimes {
  private static final int KEPT = 64;

  private final long[] latest = new long[KEPT];
  private long[] sorted = new long[0];
  private int next;
  private double mean;

  public void add(long millis) {
    latest[next] = millis;
    next = (next + 1) % KEPT;
    sorted = Arrays.copyOf(latest, Math.min(sorted.length + 1, KEPT));
    Arrays.sort(sorted);
    mean = Arrays.stream(sorted).average().orElse(0);
  }

  public long median() {
    return sorted[sorted.length / 2];
  }

  public long shortest() {
    return sorted[0];
  }

  public long longest() {
    return sorted[sorted.length - 1];
  }

  public double mean() {
    return mean;
  }

  public int size() {
    return sorted.length;
  }

  /** Shortest first. */
  public long get(int rank) {
    return sorted[rank];
  }

  /** How many are no longer than this. */
  public int upTo(long millis) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] <= millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
