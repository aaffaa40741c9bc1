package csgrid.cloud.core.policy;

import csgrid.cloud.core.model.Pool;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** One pool as it stands. Of the future it shows only graphs. Times are in milliseconds. */
public interface PoolView {
  /** A machine. */
  interface Member {
    /** When it was requested, if it is starting, or else when it last became idle. */
    long since();
  }

  long now();

  Pool pool();

  Experience experience();

  /** First requested first. */
  Collection<? extends Member> starting();

  /** Whether the cloud has yet to answer the request for one of them. */
  boolean isCreating();

  /** Longest idle first. */
  Collection<? extends Member> idle();

  /** The machines that take commands, busy or idle. */
  int ready();

  /** The commands on its machines, first placed first. */
  Collection<? extends PoolCommand> running();

  /** The sum of their shares. */
  double runningShare();

  /** The commands that wait for this pool and could run now, next first. */
  List<? extends WaitingCommands> waiting();

  int waitingCommands();

  /** How many machines they would fill. */
  double waitingShare();

  /** The ready machines' mean use of their processors, from 0 to 1. */
  double cpuLoad();

  /** Zero while no graph is under way. Otherwise it rises with whatever bears on a plan for one. */
  long graphChanges();

  /** The nearest commands of the graphs that use this pool. It takes a while to make. */
  Optional<GraphAhead> graphAhead();

  /** Whether some of the waiting commands are not among those. */
  boolean waitsOutsideGraphs();

  /** How many whole machines hold this much work. Sums of shares are not exact. */
  static int machinesFor(double share) {
    return (int) Math.max(0, Math.ceil(share - 1e-6));
  }

  /**
   * Whether commands wait and the pool has no machine. A policy must then ask for one at every
   * call, or another pool may take the place that was cleared for this one.
   */
  default boolean isStranded() {
    return waitingCommands() > 0 && ready() == 0 && starting().isEmpty();
  }

  /** How many machines have been idle for at least this long. */
  default int idleFor(long millis) {
    int count = 0;
    for (Member machine : idle()) {
      if (now() - machine.since() < millis) {
        break;
      }
      count++;
    }
    return count;
  }
}
