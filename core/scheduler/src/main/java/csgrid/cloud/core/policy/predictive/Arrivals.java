package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.RecentTimes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** The commands of the last boot time, which are the guess for the next one. */
final class Arrivals {
  /** Commands that came together. The last of them stands for the rest. */
  static final class Clump {
    final long at;
    String program = "";
    double share;
    int commands;

    Clump(long at) {
      this.at = at;
    }
  }

  private static final int MOST_CLUMPS = 32;

  /** A silence of this many usual gaps ends a stream. One random gap in twenty is as long. */
  private static final int SILENT_GAPS = 3;

  /** A spell that has just begun is expected to bring at most this many times what it has. */
  private static final int YOUNG_SPELL_GROWTH = 2;

  /** Commands within this time, or this part of a boot time, are one burst and not a trend. */
  private static final long SHORTEST_BURST_MILLIS = 10_000;

  private static final int BURSTS_PER_BOOT = 8;

  private final Deque<Clump> clumps = new ArrayDeque<>();

  /** How many commands came in each earlier spell, which a boot time with none ends. */
  private final RecentTimes spells = new RecentTimes();

  private final double daring;
  private long inSpell;
  private long spellBegan;

  /** Takes the accepted chance that a spell ends before the commands expected of it have come. */
  Arrivals(double daring) {
    this.daring = daring;
  }

  void add(PoolCommand job, long now, long boot) {
    forget(now, boot);
    if (inSpell++ == 0) {
      spellBegan = now;
    }
    Clump last = clumps.peekLast();
    if (last == null || now - last.at > boot / MOST_CLUMPS) {
      last = new Clump(now);
      clumps.addLast(last);
    }
    last.program = job.program();
    last.share += job.share();
    last.commands++;
  }

  /** How many machines the next boot time's commands would fill. */
  double expected(long now, long boot) {
    forget(now, boot);
    if (clumps.size() < 2) {
      return 0;
    }
    long latest = clumps.getLast().at;
    if (now - latest > SILENT_GAPS * (latest - clumps.getFirst().at) / (clumps.size() - 1)) {
      return 0;
    }
    int commands = 0;
    double sum = 0;
    for (Clump clump : clumps) {
      commands += clump.commands;
      sum += clump.share;
    }
    // One burst is no sign of another, so the largest counts only as much as the next largest.
    long burst = Math.max(SHORTEST_BURST_MILLIS, boot / BURSTS_PER_BOOT);
    List<Clump> others = new ArrayList<>(clumps);
    double largest = removeLargestBurst(others, burst);
    if (others.isEmpty()) {
      return 0;
    }
    double second = removeLargestBurst(others, burst);
    double pace = Math.min(YOUNG_SPELL_GROWTH, Math.max(1, (double) boot / (now - spellBegan)));
    return Math.min((sum - largest + second) * pace, likelyToFollow() * sum / commands);
  }

  /** Takes out the clumps that bring the most work within a time, and returns that work. */
  private static double removeLargestBurst(List<Clump> from, long millis) {
    List<Clump> burst = from.subList(0, 0);
    double largest = 0;
    double share = 0;
    for (int first = 0, last = 0; last < from.size(); last++) {
      share += from.get(last).share;
      while (from.get(last).at - from.get(first).at > millis) {
        share -= from.get(first++).share;
      }
      if (share > largest) {
        largest = share;
        burst = from.subList(first, last + 1);
      }
    }
    burst.clear();
    return largest;
  }

  /** Judges by the earlier spells that grew as large as this one. With none, there is no limit. */
  private double likelyToFollow() {
    int first = spells.upTo(inSpell - 1);
    int rank = first + (int) (daring * (spells.size() - first + 1));
    return rank < spells.size() ? spells.get(rank) - inSpell : Double.POSITIVE_INFINITY;
  }

  private void forget(long now, long boot) {
    while (!clumps.isEmpty() && now - clumps.getFirst().at >= boot) {
      clumps.removeFirst();
    }
    if (clumps.isEmpty() && inSpell > 0) {
      spells.add(inSpell);
      inSpell = 0;
    }
  }

  Collection<Clump> recent() {
    return clumps;
  }
}
