package csgrid.cloud.core.policy.simple;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Metronome;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolView;
import java.util.ArrayDeque;
import java.util.Deque;

/** AutoElastic's rule: one machine more or less at a time, by the use of processors alone. */
public final class AutoElasticPolicy implements Policy {
  private static final int READINGS = 3;
  private static final double GROWS_ABOVE = 0.8;
  private static final double SHRINKS_BELOW = 0.4;

  private final Metronome rounds = new Metronome(30_000);
  private final Deque<Double> readings = new ArrayDeque<>();

  @Override
  public Plan plan(PoolView pool) {
    boolean due = rounds.strikes(pool.now());
    boolean waits = pool.waitingCommands() > 0;
    if (pool.ready() == 0) {
      // There is no load to read until there is a machine.
      readings.clear();
      return ImmutablePlan.builder().start(pool.isStranded() ? 1 : 0).build();
    }
    if (!due) {
      return Plan.nothing();
    }
    // The system's load average lags, and a machine with no command has no load of ours.
    readings.addLast(pool.running().isEmpty() ? 0 : pool.cpuLoad());
    if (readings.size() > READINGS) {
      readings.removeFirst();
    }
    if (!pool.starting().isEmpty()) {
      return Plan.nothing();
    }
    double load = readings.stream().mapToDouble(Double::doubleValue).average().orElse(0);
    boolean lastInUse = pool.ready() == 1 && (waits || !pool.running().isEmpty());
    return ImmutablePlan.builder()
        .start(load > GROWS_ABOVE ? 1 : 0)
        .drain(load < SHRINKS_BELOW && !lastInUse ? 1 : 0)
        .build();
  }
}
