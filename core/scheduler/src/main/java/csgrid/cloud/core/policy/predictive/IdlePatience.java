package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.RecentTimes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/**
 * Learns how long to keep an idle machine. A lull lasts from when the work needs one machine fewer
 * until it needs that machine again, whether or not the machine was kept.
 */
final class IdlePatience {
  /** Irregular lulls teach nothing, so keeping must cost at most this share of not keeping. */
  private static final double CLEAR_GAIN = 0.75;

  private final Deque<Long> open = new ArrayDeque<>();
  private final RecentTimes lengths = new RecentTimes();
  private final double boots;
  private int needed;

  /** Takes what a machine released too soon costs, in boot times. */
  IdlePatience(double boots) {
    this.boots = boots;
  }

  void observe(int machines, long now, long boot) {
    long penalty = (long) (boots * boot);
    for (; needed > machines; needed--) {
      open.addLast(now);
    }
    for (; needed < machines && !open.isEmpty(); needed++) {
      lengths.add(now - open.removeLast());
    }
    needed = machines;
    while (!open.isEmpty() && now - open.getFirst() > penalty) {
      open.removeFirst();
      lengths.add(Long.MAX_VALUE);
    }
  }

  /** The idle time that would have cost least over the latest lulls, and those still going on. */
  long patience(long now, long boot) {
    double penalty = boots * boot;
    long best = 0;
    double leastCost = CLEAR_GAIN * penalty * lengths.size();
    double spent = 0;
    int stillIdle = lengths.size() + open.size();
    Iterator<Long> youngestFirst = open.descendingIterator();
    long age = ageOfNext(youngestFirst, now);
    for (int i = 0; i < lengths.size() && lengths.get(i) <= penalty; i++) {
      long length = lengths.get(i);
      for (; age < length; age = ageOfNext(youngestFirst, now)) {
        spent += age;
        stillIdle--;
      }
      spent += length;
      stillIdle--;
      double cost = spent + (double) stillIdle * length + penalty * (lengths.size() - i - 1);
      if (cost < leastCost) {
        leastCost = cost;
        best = length + 1;
      }
    }
    return best;
  }

  private static long ageOfNext(Iterator<Long> lulls, long now) {
    return lulls.hasNext() ? now - lulls.next() : Long.MAX_VALUE;
  }
}
