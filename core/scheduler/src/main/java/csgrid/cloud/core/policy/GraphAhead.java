package csgrid.cloud.core.policy;

import java.util.ArrayList;
import java.util.List;

/** The nearest commands of the graphs under way, as one pool sees them. */
public final class GraphAhead {
  /** Parents come before their children. */
  public final List<Step> steps;

  /** How many machines the running commands of no graph fill. */
  public final double others;

  public final int mostMachines;

  public GraphAhead(List<Step> steps, double others, int mostMachines) {
    this.steps = steps;
    this.others = others;
    this.mostMachines = mostMachines;
  }

  /** The end of one pipeline, which someone waits for. */
  public static final class Goal {
    public final long startedAt;

    /** In milliseconds of a machine. */
    public final double workDone;

    public Goal(long startedAt, double workDone) {
      this.startedAt = startedAt;
      this.workDone = workDone;
    }
  }

  /** One command. */
  public static final class Step {
    private static final long WAITING = Long.MAX_VALUE;
    private static final long ENDED = Long.MIN_VALUE;

    /** The part of a machine that it takes. Zero if it runs in another pool. */
    public final double share;

    public final List<Step> children = new ArrayList<>();
    public Goal goal = new Goal(0, 0);

    /** The expected time from its start to its graph's end. */
    public long path;

    /** The longest path among those of its children that are too far ahead to be steps. */
    public long beyond;

    public final String program;
    public final long startedAt;

    private Step(String program, double share, long startedAt) {
      this.program = program;
      this.share = share;
      this.startedAt = startedAt;
    }

    public static Step waiting(String program, double share) {
      return new Step(program, share, WAITING);
    }

    public static Step running(String program, double share, long startedAt) {
      return new Step(program, share, startedAt);
    }

    /** Its children are about to be submitted. */
    public static Step ended(String program) {
      return new Step(program, 0, ENDED);
    }

    public boolean isRunning() {
      return startedAt != WAITING && startedAt != ENDED;
    }

    public boolean hasEnded() {
      return startedAt == ENDED;
    }
  }
}
