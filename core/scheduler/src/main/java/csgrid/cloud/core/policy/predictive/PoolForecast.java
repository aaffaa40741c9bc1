package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.PoolView;

/**
 * Plays a pool's next few boot times forward, with expected amounts in place of single commands.
 * Amounts are in machines, and time goes in steps.
 */
final class PoolForecast {
  private static final int STEPS_PER_BOOT = 12;

  /** The next kinds of waiting command stand for the rest. */
  private static final int KINDS_SAMPLED = 64;

  private final PoolView pool;
  private final double arrivingPerStep;
  private final double room;
  private final ExpectedEnds endings;

  /** The room that running commands and starting machines add in each step. */
  private final double[] freed;

  /** The part of newly placed work that ends so many steps later. */
  private final double[] lasting;

  private double sampledShare;
  private double sampledCommands;

  PoolForecast(PoolView pool, long boot, double boots, double arriving, Arrivals arrivals) {
    this.pool = pool;
    this.arrivingPerStep = arriving / STEPS_PER_BOOT;
    this.room = roomIn(pool);
    this.lasting = new double[(int) Math.ceil(boots * STEPS_PER_BOOT)];
    this.endings =
        new ExpectedEnds(pool.experience(), (double) boot / STEPS_PER_BOOT, lasting.length);
    this.freed = endings.ofRunning(pool);
    for (PoolView.Member machine : pool.starting()) {
      endings.spread(freed, Math.max(0, machine.since() + boot - pool.now()), 1);
    }
    pool.waiting().stream()
        .limit(KINDS_SAMPLED)
        .forEach(kind -> sample(kind.program(), kind.share() * kind.count(), kind.count()));
    if (arriving > 0) {
      arrivals.recent().forEach(clump -> sample(clump.program, clump.share, clump.commands));
    }
    for (int step = 0; step < lasting.length && sampledShare > 0; step++) {
      lasting[step] /= sampledShare;
    }
  }

  /** While commands wait, the gaps on busy machines are evidently too small for them. */
  static double roomIn(PoolView pool) {
    return pool.waitingCommands() > 0
        ? pool.idle().size()
        : Math.max(pool.idle().size(), pool.ready() - pool.runningShare());
  }

  /** The most machines to start now such that each saves this many boot times of waiting. */
  int worthStarting(double boots) {
    int low = 0;
    int high = PoolView.machinesFor(pool.waitingShare() + arrivingPerStep * STEPS_PER_BOOT);
    while (low < high) {
      // The usual answer is none, so that is tried first.
      int middle = low == 0 ? 1 : (low + high + 1) >>> 1;
      if (savedBy(middle, 0) >= boots) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** The boot times of waiting that the last of the machines started saves. */
  double savedBy(int started, int released) {
    return play(started - 1, released).waited - play(started, released).waited;
  }

  /** What follows if so many machines are started and released now. */
  Course play(int started, int released) {
    Course course = new Course();
    double[] coming = freed.clone();
    coming[STEPS_PER_BOOT] += started;
    double queue = pool.waitingShare();
    double free = room - released;
    double longestQueue = Double.POSITIVE_INFINITY;
    for (int step = 0; step < coming.length; step++) {
      queue += step == 0 ? 0 : arrivingPerStep;
      free += coming[step];
      // Commands shorter than a step use the same room several times in it.
      double placed = Math.min(queue, free / (1 - lasting[0]));
      // Growth after one boot time is for machines that are started later.
      placed = Math.max(placed, queue - longestQueue);
      queue -= placed;
      free = Math.max(0, free - placed * (1 - lasting[0]));
      for (int later = 1; placed > 0 && step + later < coming.length; later++) {
        coming[step + later] += placed * lasting[later];
      }
      course.waited += queue;
      if (step <= STEPS_PER_BOOT) {
        course.leastRoom = Math.min(course.leastRoom, free);
      }
      if (step == STEPS_PER_BOOT) {
        course.roomAfterBoot = free - queue;
        longestQueue = queue;
      }
    }
    course.waited *= sampledShare == 0 ? 0 : sampledCommands / sampledShare / STEPS_PER_BOOT;
    return course;
  }

  /** One way that things may go. */
  static final class Course {
    /** Summed over commands, in boot times. */
    double waited;

    /** The room that stays unused for the whole of the next boot time. */
    double leastRoom = Double.POSITIVE_INFINITY;

    /** Below zero if commands still wait then. */
    double roomAfterBoot;
  }

  private void sample(String program, double share, int commands) {
    endings.addNew(lasting, program, share);
    sampledShare += share;
    sampledCommands += commands;
  }
}
