package csgrid.cloud.core.policy.predictive;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.GraphAhead.Step;
import csgrid.cloud.core.policy.RecentTimes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Draws how long each of a graph's commands still takes. In one draw a program's commands spread
 * evenly over its known runs, so that a few draws say as much as many random ones would.
 */
final class RunTimeDraws {
  private static final double GOLDEN = (Math.sqrt(5) - 1) / 2;

  /** A program that has never run is taken to last a boot time, or this many times more or less. */
  private static final double UNKNOWN_SPREAD = 8;

  private final List<Step> steps;
  private final long now;
  private final long boot;
  private final Map<String, Program> programs = new LinkedHashMap<>();

  private static final class Program {
    final @Nullable RecentTimes runs;

    /** Its running commands that have outlived every run seen, and the oldest one's age. */
    int overdue;

    long oldest;
    double firstPlace;
    double place;

    Program(@Nullable RecentTimes runs) {
      this.runs = runs;
    }
  }

  RunTimeDraws(List<Step> steps, Experience experience, long now, long boot) {
    this.steps = steps;
    this.now = now;
    this.boot = boot;
    for (Step step : steps) {
      Program program =
          programs.computeIfAbsent(
              step.program, name -> new Program(experience.runsOf(name).orElse(null)));
      long age = step.isRunning() ? now - step.startedAt : 0;
      if (age > (program.runs == null ? 0 : program.runs.longest() + boot / 12)) {
        program.overdue++;
        program.oldest = Math.max(program.oldest, age);
      }
    }
  }

  /** One of so many draws, in milliseconds and in the order of the steps. */
  long[] draw(int number, int draws) {
    programs.forEach(
        (name, program) -> {
          // Each program goes through its shares of the range in an order of its own.
          double offset = new SplittableRandom(name.hashCode()).nextDouble();
          program.firstPlace = ((number + Math.floor(offset * draws)) % draws + 0.5) / draws;
          program.place = program.firstPlace;
        });
    long[] left = new long[steps.size()];
    for (int i = 0; i < left.length; i++) {
      Step step = steps.get(i);
      Program program = requireNonNull(programs.get(step.program));
      left[i] = step.hasEnded() ? 0 : leftOf(program, step.isRunning() ? now - step.startedAt : 0);
      program.place = (program.place + GOLDEN) % 1;
    }
    return left;
  }

  private long leftOf(Program program, long age) {
    RecentTimes runs = program.runs;
    int outlived = runs == null ? 0 : runs.upTo(age - 1);
    int longer = runs == null ? 0 : runs.size() - outlived;
    // One overdue command is chance, but many are a change.
    double doubt = (double) program.overdue * program.overdue;
    int rank = (int) (program.place * (longer + doubt));
    if (runs != null && rank < longer) {
      return runs.get(outlived + rank) - age;
    }
    if (runs != null && age > 0) {
      // The further such commands have overrun, the less likely they are to end soon.
      long seen = program.overdue > 1 ? Math.max(age, program.oldest) : age;
      double overrun = Math.min(1, (double) seen / runs.longest() - 0.75);
      return seen - age + (long) (seen * (0.5 + program.place) * overrun);
    }

    double least =
        runs == null ? Math.max(boot / UNKNOWN_SPREAD, (double) program.oldest) : program.oldest;
    double most = Math.max(runs == null ? boot * UNKNOWN_SPREAD : 0, 4 * least);
    return (long) (least * Math.pow(most / least, program.firstPlace)) - age;
  }
}
