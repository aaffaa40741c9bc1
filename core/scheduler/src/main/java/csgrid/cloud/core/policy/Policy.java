package csgrid.cloud.core.policy;

/**
 * Decides how many machines one pool should have. Only the deciding thread calls it. Minimums, caps
 * and pauses after failures are applied to whatever it asks for.
 */
public interface Policy {
  /** Called after every event, and at least once a second, so it must be quick. */
  Plan plan(PoolView pool);

  /** A new command is meant for this pool. It is told before {@link #plan}. */
  default void arrived(PoolView pool, PoolCommand job) {}

  /** Otherwise the scheduler is told of no graph, and commands go in the order of arrival. */
  default boolean readsGraphs() {
    return false;
  }

  /** Otherwise the machine that was busy last takes the next command, so that the rest can go. */
  default boolean usesLongestIdleFirst() {
    return false;
  }
}
