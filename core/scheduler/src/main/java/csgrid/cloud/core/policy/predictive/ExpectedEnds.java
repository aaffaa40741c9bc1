package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.policy.RecentTimes;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When commands will end, step by step. Each is expected to end like one of its program's runs that
 * lasted longer than it has so far. One of an unknown program is not expected to end.
 */
final class ExpectedEnds {
  private final Experience experience;
  private final double stepMillis;
  private final int steps;
  private final Map<String, Program> programs = new HashMap<>();

  ExpectedEnds(Experience experience, double stepMillis, int steps) {
    this.experience = experience;
    this.stepMillis = stepMillis;
    this.steps = steps;
  }

  /**
   * The room that running commands give back in each step. While commands wait, hoping for too much
   * costs more than hoping for too little, so the total is lowered by its standard deviation.
   */
  double[] ofRunning(PoolView pool) {
    double[] mean = new double[steps];
    double[] variance = new double[steps];
    long now = pool.now();
    for (PoolCommand job : pool.running()) {
      program(job.program()).join(now - job.since(), job.share(), mean, variance);
    }
    programs.values().forEach(program -> program.closeCohort(mean, variance));
    if (pool.waitingCommands() > 0) {
      double meanSoFar = 0;
      double varianceSoFar = 0;
      double counted = 0;
      for (int step = 0; step < steps; step++) {
        meanSoFar += mean[step];
        varianceSoFar += variance[step];
        mean[step] = Math.max(0, meanSoFar - Math.sqrt(Math.max(0, varianceSoFar)) - counted);
        counted += mean[step];
      }
    }
    return mean;
  }

  /** Adds the ends of work that begins now. Call it after {@link #ofRunning}. */
  void addNew(double[] ends, String name, double share) {
    Program program = program(name);
    RecentTimes runs = program.runs;
    for (int rank = 0; runs != null && rank < runs.size(); rank++) {
      spread(ends, runs.get(rank), share / (runs.size() + program.endless()));
    }
  }

  /** Divides an amount between the two steps around a time. */
  void spread(double[] amounts, long millis, double amount) {
    double position = millis / stepMillis;
    int step = (int) position;
    if (step < steps) {
      amounts[step] += amount * (step + 1 - position);
    }
    if (step < steps - 1) {
      amounts[step + 1] += amount * (position - step);
    }
  }

  private Program program(String name) {
    Program program = programs.get(name);
    if (program == null) {
      program = new Program(experience.runsOf(name).orElse(null));
      programs.put(name, program);
    }
    return program;
  }

  /** Takes running commands oldest first, and for speed treats those of about one age as one. */
  private final class Program {
    final @Nullable RecentTimes runs;

    /** Its commands that have outlived every run seen. They are not expected to end. */
    private int overdue;

    private long cohortAge;
    private double cohortShare;
    private double cohortSquares;

    Program(@Nullable RecentTimes runs) {
      this.runs = runs;
    }

    /** One endless run is added for doubt. One overdue command is chance, but many are a change. */
    double endless() {
      return 1 + (double) overdue * overdue;
    }

    void join(long age, double share, double[] mean, double[] variance) {
      if (runs == null) {
        return;
      }
      if (age > runs.get(runs.size() - 1) + stepMillis) {
        overdue++;
        return;
      }
      if (cohortShare == 0 || Math.abs(cohortAge - age) > stepMillis / 4) {
        closeCohort(mean, variance);
        cohortAge = age;
      }
      cohortShare += share;
      cohortSquares += share * share;
    }

    void closeCohort(double[] mean, double[] variance) {
      if (runs == null || cohortShare == 0) {
        return;
      }
      int first = runs.upTo(cohortAge - 1);
      double chance = 1 / (runs.size() - first + endless());
      double horizon = cohortAge + stepMillis * steps;
      for (int rank = first; rank < runs.size() && runs.get(rank) < horizon; rank++) {
        long left = runs.get(rank) - cohortAge;
        spread(mean, left, cohortShare * chance);
        // What this run adds to p(1 - p), where p is the chance of an end by then.
        spread(variance, left, cohortSquares * chance * (1 - (2 * (rank - first) + 1) * chance));
      }
      cohortShare = 0;
      cohortSquares = 0;
    }
  }
}
