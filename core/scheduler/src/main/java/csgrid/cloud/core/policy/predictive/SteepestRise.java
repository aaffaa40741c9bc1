package csgrid.cloud.core.policy.predictive;

import java.util.ArrayDeque;
import java.util.Deque;

/** The most that the work has lately grown within one boot time, in machines. */
final class SteepestRise {
  private static final int BOOTS_REMEMBERED = 30;

  private final Peak lowest = new Peak();
  private final Peak steepest = new Peak();
  private double before;

  double largest(double work, long now, long boot) {
    lowest.add(-before, now, boot);
    before = work;
    double rise = work + lowest.add(-work, now, boot);
    return steepest.add(rise, now, BOOTS_REMEMBERED * boot);
  }

  /** The greatest value in a sliding window. */
  private static final class Peak {
    private final Deque<Long> times = new ArrayDeque<>();
    private final Deque<Double> values = new ArrayDeque<>();

    double add(double value, long now, long window) {
      while (!values.isEmpty() && values.getLast() <= value) {
        values.removeLast();
        times.removeLast();
      }
      values.addLast(value);
      times.addLast(now);
      while (now - times.getFirst() > window) {
        values.removeFirst();
        times.removeFirst();
      }
      return values.getFirst();
    }
  }
}
