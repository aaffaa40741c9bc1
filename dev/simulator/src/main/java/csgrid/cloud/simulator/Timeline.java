package csgrid.cloud.simulator;

import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Virtual time, and what is due on it. */
final class Timeline implements ClockAndNames {
  /** Time zero on the scheduler's clock: a midnight, with room for a history before it. */
  static final long ORIGIN = 10_000 * 86_400_000L;

  private record Entry(long at, long sequence, Runnable action) {}

  private final PriorityQueue<Entry> entries =
      new PriorityQueue<>(Comparator.comparingLong(Entry::at).thenComparingLong(Entry::sequence));
  private long elapsed;
  private long sequence;
  private long machines;
  private long attempts;

  long elapsed() {
    return elapsed;
  }

  void after(long millis, Runnable action) {
    entries.add(new Entry(elapsed + millis, sequence++, action));
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  long nextAt() {
    return entries.isEmpty() ? Long.MAX_VALUE : entries.element().at();
  }

  /** Moves to a time no later than the next entry's, and runs all that is due then. */
  void advanceTo(long time) {
    elapsed = time;
    while (nextAt() <= time) {
      entries.remove().action().run();
    }
  }

  @Override
  public long now() {
    return ORIGIN + elapsed;
  }

  @Override
  public String newMachineName() {
    return "vm" + ++machines;
  }

  @Override
  public String newAttemptKey() {
    return "a" + ++attempts;
  }
}
