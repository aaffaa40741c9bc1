package csgrid.cloud.core.policy.simple;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.PoolView;

/**
 * Gama's rule of 2015, flaw included: busy machines count as free, so long commands starve the
 * queue.
 */
public final class DissertationPolicy implements Policy {
  private static final long IDLE_MILLIS = 60_000;
  private static final long LONGEST_SLEEP = 60_000;

  private final double factor;
  private long wakesAt;

  public DissertationPolicy(double factor) {
    this.factor = factor;
  }

  @Override
  public void arrived(PoolView pool, PoolCommand job) {
    wakesAt = pool.now();
  }

  @Override
  public Plan plan(PoolView pool) {
    boolean due = pool.now() >= wakesAt || pool.isStranded();
    if (due) {
      wakesAt = pool.now() + LONGEST_SLEEP;
    }
    int lacking = PoolView.machinesFor(pool.waitingShare()) - pool.ready() - pool.starting().size();
    return ImmutablePlan.builder()
        .start(due && !pool.isCreating() ? PoolView.machinesFor(lacking * factor) : 0)
        .release(pool.idleFor(IDLE_MILLIS))
        .build();
  }

  @Override
  public boolean usesLongestIdleFirst() {
    return true;
  }
}
