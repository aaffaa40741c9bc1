package csgrid.cloud.core.policy.simple;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolView;

/** A place for every waiting command at once, and machines kept for a minute after their work. */
public final class EagerPolicy implements Policy {
  private static final long IDLE_MILLIS = 60_000;

  @Override
  public Plan plan(PoolView pool) {
    int spare = pool.starting().size() + pool.idle().size();
    return ImmutablePlan.builder()
        .start(Math.max(0, PoolView.machinesFor(pool.waitingShare()) - spare))
        .release(pool.idleFor(IDLE_MILLIS))
        .build();
  }
}
