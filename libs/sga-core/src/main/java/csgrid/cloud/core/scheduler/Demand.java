package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.policy.Backlog;

/** The part of a lane that waits for one pool. */
final class Demand implements Backlog {
  private final Lane lane;
  private final double share;
  private final int count;

  Demand(Lane lane, double share, int count) {
    this.lane = lane;
    this.share = share;
    this.count = count;
  }

  @Override
  public String program() {
    return lane.needs.program();
  }

  @Override
  public double share() {
    return share;
  }

  @Override
  public long since() {
    return lane.first().since;
  }

  @Override
  public int count() {
    return count;
  }
}
