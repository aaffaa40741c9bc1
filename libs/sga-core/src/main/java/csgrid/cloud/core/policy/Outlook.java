package csgrid.cloud.core.policy;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plays a pool's next few boot times forward, with expected amounts in place of single commands.
 * Amounts are in machines, and time goes in steps.
 */
final class Outlook {
  private static final int STEPS_PER_BOOT = 12;

  /** The next kinds of waiting command stand for the rest. */
  private static final int KINDS_SAMPLED = 64;

  private final PoolView pool;
  private final double stepMillis;
  private final double arrivingPerStep;
  private final double room;
  private final Map<String, Program> programs = new HashMap<>();

  /** The room that running commands and starting machines add in each step. */
  private final double[] freed;

  /** The part of newly placed work that ends so many steps later. */
  private final double[] lasting;

  private double sampledShare;
  private double sampledCommands;

  Outlook(PoolView pool, long boot, double boots, double arriving, Arrivals arrivals) {
    this.pool = pool;
    this.stepMillis = (double) boot / STEPS_PER_BOOT;
    this.arrivingPerStep = arriving / STEPS_PER_BOOT;
    this.room = roomIn(pool);
    this.freed = new double[(int) Math.ceil(boots * STEPS_PER_BOOT)];
    this.lasting = new double[freed.length];
    long now = pool.now();
    for (Job job : pool.running()) {
      program(job.program()).addRunning(now - job.since(), job.share());
    }
    for (PoolView.Member machine : pool.starting()) {
      spread(freed, Math.max(0, machine.since() + boot - now), 1);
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
    program(program).addEndings(lasting, -1, share);
    sampledShare += share;
    sampledCommands += commands;
  }

  private Program program(String name) {
    Program program = programs.get(name);
    if (program == null) {
      program = new Program(pool.experience().runsOf(name).orElse(null));
      programs.put(name, program);
    }
    return program;
  }

  /** Divides an amount between the two steps around a time. */
  private void spread(double[] steps, long millis, double amount) {
    double position = millis / stepMillis;
    int step = (int) position;
    if (step < steps.length) {
      steps[step] += amount * (step + 1 - position);
    }
    if (step < steps.length - 1) {
      steps[step + 1] += amount * (position - step);
    }
  }

  /** A command is expected to end as one of its program's runs that lasted longer than it has. */
  private final class Program {
    private final @Nullable Durations runs;

    /** Its running commands that have outlived every run seen. They are taken to have no end. */
    private int overdue;

    Program(@Nullable Durations runs) {
      this.runs = runs;
    }

    void addRunning(long age, double share) {
      if (runs != null && age > runs.get(runs.size() - 1) + stepMillis) {
        overdue++;
      } else {
        addEndings(freed, age - 1, share);
      }
    }

    void addEndings(double[] steps, long age, double share) {
      if (runs == null) {
        return;
      }
      int first = runs.upTo(age);
      // One endless run is added for doubt. One overdue command is chance, but many are a change.
      double endless = 1 + (double) overdue * overdue;
      double each = share / (runs.size() - first + endless);
      double horizon = age + stepMillis * steps.length;
      for (int rank = first; rank < runs.size() && runs.get(rank) < horizon; rank++) {
        spread(steps, runs.get(rank) - age, each);
      }
    }
  }
}
