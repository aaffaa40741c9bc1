package csgrid.cloud.core.policy.simple;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolView;

/** One machine for each waiting command, and none besides. */
public final class SingleUsePolicy implements Policy {
  @Override
  public Plan plan(PoolView pool) {
    int lacking = pool.waitingCommands() - pool.starting().size() - pool.idle().size();
    return ImmutablePlan.builder()
        .start(Math.max(0, lacking))
        .release(pool.idle().size())
        .cancel(
            Math.max(
                0, pool.starting().size() - Math.max(pool.waitingCommands(), pool.pool().min())))
        .build();
  }
}
