package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.GraphAhead;
import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.PoolView;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sizes a pool for the graphs under way, and leaves all other work to the policy that it wraps. It
 * finds the number of machines beyond which a shorter run is not worth the price, and asks for each
 * of them one boot time before its first use.
 */
public final class GraphPolicy implements Policy {
  /** With the dial at balanced, 1% off a pipeline's time is worth this many percent of its work. */
  private static final double HASTE = 5;

  /** A machine is started, and kept, unless this share of the rehearsals does without it. */
  private static final double START_SHARE = 0.5;

  private static final double KEEP_SHARE = 0.75;

  /** A machine is kept if it is needed within this many boot times. */
  private static final double KEEP_BOOTS = 1.25;

  private static final int MOST_DRAWS = 8;
  private static final int STEPS_DRAWN = 8000;
  private static final Rehearsal.Watcher UNWATCHED = (time, machines) -> {};

  private final Policy others;
  private final double haste;
  private long plannedFor;
  private long notBefore;
  private long dueAt;
  private boolean planned;
  private int wanted;
  private int kept;

  public GraphPolicy(double dial, Policy others) {
    this.others = others;
    this.haste = HASTE * Math.pow(3, 2 * dial - 1);
  }

  @Override
  public void arrived(PoolView pool, PoolCommand job) {
    others.arrived(pool, job);
  }

  @Override
  public boolean readsGraphs() {
    return true;
  }

  @Override
  public Plan plan(PoolView pool) {
    long changes = pool.graphChanges();
    int live = pool.ready() + pool.starting().size();
    if (changes == 0) {
      planned = false;
      notBefore = 0;
    } else if (pool.waitingCommands() > 0 && live >= pool.pool().max()) {
      return Plan.nothing();
    } else if (pool.now() >= (changes == plannedFor ? dueAt : notBefore)) {
      plannedFor = changes;
      replan(pool);
    }
    if (!planned) {
      return others.plan(pool);
    }
    int start = Math.max(wanted - live, pool.isStranded() ? 1 : 0);
    if (pool.waitsOutsideGraphs()) {
      return ImmutablePlan.builder().start(Math.max(start, others.plan(pool).start())).build();
    }
    // A plan that is out of date gives nothing away.
    boolean current = changes == plannedFor;
    return ImmutablePlan.builder()
        .start(start)
        .release(current ? Math.max(0, pool.ready() - kept) : 0)
        .cancel(current ? Math.max(0, Math.min(pool.starting().size(), live - kept)) : 0)
        .build();
  }

  private void replan(PoolView pool) {
    long boot = Math.max(1, pool.experience().bootMillis(pool.pool()));
    GraphAhead graph = pool.graphAhead().orElse(null);
    int size = graph == null ? 0 : graph.steps.size();
    // A larger graph takes longer to rehearse, and one event means less in it.
    long pause =
        Math.max(500 + size / 2, (long) (boot * Math.max(1 / 24.0, (double) size / STEPS_DRAWN)));
    notBefore = pool.now() + pause;
    dueAt = notBefore;
    Rehearsal rehearsal = graph == null ? null : new Rehearsal(graph, pool, boot);
    planned =
        graph != null && rehearsal != null && rehearsal.fewestMachines() <= graph.mostMachines;
    if (graph == null || rehearsal == null || !planned) {
      return;
    }
    RunTimeDraws times = new RunTimeDraws(rehearsal.steps(), pool.experience(), pool.now(), boot);
    int count = Math.min(MOST_DRAWS, STEPS_DRAWN / size);
    List<long[]> draws =
        IntStream.range(0, count).mapToObj(i -> times.draw(i, count)).collect(Collectors.toList());
    int fewest = rehearsal.fewestMachines();
    int most =
        Math.max(
            fewest,
            follow(rehearsal, draws, graph.mostMachines, graph.mostMachines)
                .peak(Long.MAX_VALUE, 1));
    int late = best(fewest, most, machines -> score(rehearsal, draws, machines, machines));
    int early = best(fewest, most, machines -> score(rehearsal, draws, machines, late));
    MachineUse use = follow(rehearsal, draws, early, late);
    wanted = use.peak(boot + pause, START_SHARE);
    kept = use.peak((long) (KEEP_BOOTS * boot) + pause, KEEP_SHARE);
    if (pool.idle().isEmpty()) {
      dueAt =
          Math.max(
              notBefore,
              pool.now() + Math.min(use.firstAbove(wanted) - boot - pause, use.end() / 20));
    }
  }

  private double score(Rehearsal rehearsal, List<long[]> draws, int early, int late) {
    return draws.stream()
        .mapToDouble(draw -> rehearsal.score(draw, early, late, haste, UNWATCHED))
        .sum();
  }

  private MachineUse follow(Rehearsal rehearsal, List<long[]> draws, int early, int late) {
    MachineUse use = new MachineUse();
    draws.forEach(draw -> rehearsal.score(draw, early, late, haste, use.newRun()));
    return use;
  }

  /** Scores go in steps and have many dips, so it tries a coarse range before it narrows down. */
  private static int best(int fewest, int most, IntToDoubleFunction score) {
    if (fewest == most) {
      return fewest;
    }
    NavigableMap<Integer, Double> scores = new TreeMap<>();
    for (int machines = most; machines >= fewest; machines = machines * 3 / 4) {
      scores.put(machines, score.applyAsDouble(machines));
    }
    scores.computeIfAbsent(fewest, score::applyAsDouble);
    int best = lowest(scores);
    for (int step = Math.max(1, best / 6); step >= Math.max(1, best / 50); step /= 2) {
      scores.computeIfAbsent(Math.max(fewest, best - step), score::applyAsDouble);
      scores.computeIfAbsent(Math.min(most, best + step), score::applyAsDouble);
      best = lowest(scores);
    }
    return best;
  }

  /** Among equals, the fewest machines. */
  private static int lowest(NavigableMap<Integer, Double> scores) {
    return Collections.min(scores.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
