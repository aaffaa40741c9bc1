package csgrid.cloud.core.policy.predictive;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.policy.GraphAhead;
import csgrid.cloud.core.policy.GraphAhead.Goal;
import csgrid.cloud.core.policy.GraphAhead.Step;
import csgrid.cloud.core.policy.PoolView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Plays graphs forward as the scheduler would run them, the longest path first, on no more than a
 * given number of machines. Times are in milliseconds from now.
 */
final class Rehearsal {
  /** A plan has one number of machines for this many boot times, and another for the rest. */
  private static final int EARLY_BOOTS = 2;

  private static final int INDEX_BITS = 16;
  private static final double SLACK = 1e-6;

  private final long now;
  private final long boot;
  private final long earlyEnd;
  private final int ready;
  private final double others;

  /** When each starting machine should be ready, soonest first. */
  private final long[] arrivals;

  /** The longest path first. The arrays below follow this order. */
  private final List<Step> steps;

  private final int[][] children;
  private final int[] parents;
  private final int[] goalOf;
  private final List<Goal> goals;

  /** Hears each change in the number of machines in use. */
  interface Watcher {
    void inUse(long time, int machines);
  }

  Rehearsal(GraphAhead graph, PoolView pool, long boot) {
    this.now = pool.now();
    this.boot = boot;
    this.earlyEnd = EARLY_BOOTS * boot;
    this.ready = pool.ready();
    // While commands wait, the gaps on busy machines are evidently too small for them.
    double gaps = pool.ready() - pool.runningShare() - PoolForecast.roomIn(pool);
    this.others = graph.others + Math.max(0, gaps);
    this.arrivals =
        pool.starting().stream()
            .mapToLong(machine -> Math.max(0, machine.since() + boot - now))
            .sorted()
            .toArray();
    this.steps = new ArrayList<>(graph.steps);
    steps.sort(Comparator.comparingLong(step -> -step.path));
    Map<Step, Integer> indexes = new HashMap<>();
    steps.forEach(step -> indexes.put(step, indexes.size()));
    Map<Goal, Integer> goalIndexes = new LinkedHashMap<>();
    children = new int[steps.size()][];
    parents = new int[steps.size()];
    goalOf = new int[steps.size()];
    for (int i = 0; i < steps.size(); i++) {
      children[i] =
          steps.get(i).children.stream()
              .mapToInt(child -> requireNonNull(indexes.get(child)))
              .toArray();
      Arrays.stream(children[i]).forEach(child -> parents[child]++);
      goalOf[i] = goalIndexes.computeIfAbsent(steps.get(i).goal, goal -> goalIndexes.size());
    }
    goals = new ArrayList<>(goalIndexes.keySet());
  }

  List<Step> steps() {
    return steps;
  }

  /** The fewest machines on which every step can run. */
  int fewestMachines() {
    return PoolView.machinesFor(
        others + steps.stream().mapToDouble(step -> step.share).max().orElse(0));
  }

  /**
   * What the run would cost, in milliseconds of a machine, plus a price on its length. The price is
   * such that 1% off a pipeline's whole time is worth {@code haste} percent of its work.
   */
  double score(long[] millis, int early, int late, double haste, Watcher watcher) {
    Run run = new Run(millis, early, late, watcher);
    run.play();
    double allWork = Arrays.stream(run.work).sum();
    double score = run.cost;
    for (int i = 0; i < goals.size(); i++) {
      double weight = run.work[i] * (allWork + boot) / Math.max(1, allWork);
      score += haste * weight * Math.log(1.0 + now - goals.get(i).startedAt + run.ends[i]);
    }
    return score;
  }

  private final class Run {
    final long[] millis;
    final int early;
    final int late;
    final Watcher watcher;
    final int[] parentsLeft = parents.clone();
    final BitSet waiting = new BitSet();

    /** Each holds a time and, in its last bits, a step. */
    final PriorityQueue<Long> endings = new PriorityQueue<>();

    final long[] ends = new long[goals.size()];
    final double[] work = goals.stream().mapToDouble(goal -> goal.workDone).toArray();

    /** For each machine, when it was last in use. */
    final long[] lastUsed = new long[PoolView.machinesFor(others) + steps.size() + 1];

    double used = others;
    double cost;
    long time;
    int machines;
    int arrived;

    Run(long[] millis, int early, int late, Watcher watcher) {
      this.millis = millis;
      this.early = early;
      this.late = late;
      this.watcher = watcher;
    }

    void play() {
      for (int i = 0; i < parents.length; i++) {
        if (parents[i] == 0) {
          release(i);
        }
      }
      while (!endings.isEmpty() || !waiting.isEmpty()) {
        while (!endings.isEmpty() && endings.element() >> INDEX_BITS <= time) {
          end((int) (endings.remove() & ((1 << INDEX_BITS) - 1)));
        }
        double room = capacity() + SLACK;
        for (int i = waiting.nextSetBit(0);
            i >= 0 && used + steps.get(i).share <= room;
            i = waiting.nextSetBit(i)) {
          waiting.clear(i);
          start(i);
        }
        count(PoolView.machinesFor(used));
        long next = endings.isEmpty() ? Long.MAX_VALUE : endings.element() >> INDEX_BITS;
        next = waiting.isEmpty() ? next : Math.min(next, nextGrowth());
        if (next == Long.MAX_VALUE) {
          return;
        }
        cost += Math.max(0, machines - others) * (next - time);
        time = next;
      }
    }

    private void release(int index) {
      Step step = steps.get(index);
      if (step.share == 0 || step.isRunning()) {
        start(index);
      } else {
        waiting.set(index);
      }
    }

    private void start(int index) {
      Step step = steps.get(index);
      used += step.share;
      work[goalOf[index]] +=
          step.share * (millis[index] + (step.isRunning() ? now - step.startedAt : 0));
      endings.add((time + Math.max(1, millis[index])) << INDEX_BITS | index);
    }

    private void end(int index) {
      Step step = steps.get(index);
      used -= step.share;
      ends[goalOf[index]] = Math.max(ends[goalOf[index]], time + step.beyond);
      for (int child : children[index]) {
        if (--parentsLeft[child] == 0) {
          release(child);
        }
      }
    }

    /** Between two uses a machine is kept, or replaced if a boot costs less. */
    private void count(int inUse) {
      if (inUse != machines) {
        watcher.inUse(time, inUse);
      }
      for (; machines < inUse; machines++) {
        cost += Math.min(boot, time - lastUsed[machines]);
      }
      while (machines > inUse) {
        lastUsed[--machines] = time;
      }
    }

    private int capacity() {
      while (arrived < arrivals.length && arrivals[arrived] <= time) {
        arrived++;
      }
      return time < boot ? Math.min(early, ready + arrived) : time < earlyEnd ? early : late;
    }

    private long nextGrowth() {
      if (time < boot) {
        return arrived < arrivals.length ? arrivals[arrived] : boot;
      }
      return time < earlyEnd ? earlyEnd : Long.MAX_VALUE;
    }
  }
}
