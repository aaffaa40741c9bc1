package csgrid.cloud.core.policy.simple;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Metronome;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.policy.WaitingCommands;

/**
 * The rule of COMPSs for clouds (Lordan, 2011). It compares the work at hand with what the machines
 * can do in one boot time.
 */
public final class CompssPolicy implements Policy {
  private static final double SHRINKS_BELOW = 0.2;
  private static final double FULLEST_AFTER_SHRINKING = 0.5;

  private final Metronome rounds = new Metronome(10_000);
  private final double threshold;
  private boolean submitted;

  public CompssPolicy(double threshold) {
    this.threshold = threshold;
  }

  @Override
  public void arrived(PoolView pool, PoolCommand job) {
    submitted = true;
  }

  @Override
  public Plan plan(PoolView pool) {
    if (!rounds.strikes(pool.now()) && !submitted && !pool.isStranded()) {
      return Plan.nothing();
    }
    submitted = false;
    double boot = Math.max(1, pool.experience().bootMillis(pool.pool()));
    double load = 0;
    for (PoolCommand job : pool.running()) {
      load += loadOf(job, pool, boot);
    }
    for (WaitingCommands backlog : pool.waiting()) {
      load += backlog.count() * loadOf(backlog, pool, boot);
    }
    int live = pool.ready() + pool.starting().size();
    if (pool.waitingCommands() > 0) {
      int wanted = Math.max(1, PoolView.machinesFor(load / threshold));
      int usable = pool.ready() + PoolView.machinesFor(pool.waitingShare());
      return ImmutablePlan.builder().start(Math.max(0, Math.min(wanted, usable) - live)).build();
    }
    boolean shrinks =
        load < SHRINKS_BELOW * pool.ready() && load < FULLEST_AFTER_SHRINKING * (pool.ready() - 1);
    return ImmutablePlan.builder()
        .cancel(pool.starting().size())
        .drain(shrinks || pool.running().isEmpty() ? 1 : 0)
        .build();
  }

  /** In boot times. However long a command is, it fills no more than its own place. */
  private double loadOf(PoolCommand job, PoolView pool, double boot) {
    double boots =
        pool.experience().runsOf(job.program()).map(runs -> runs.mean() / boot).orElse(threshold);
    return job.share() * Math.min(boots, threshold);
  }
}
