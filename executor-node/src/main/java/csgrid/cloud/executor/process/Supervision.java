package csgrid.cloud.executor.process;

import csgrid.cloud.protocol.message.ImmutableStepOutcome;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.protocol.supervisor.ImmutableExitRecord;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command's steps in turn, on one thread. It does for the executor what supervisor.sh does
 * on a machine that has only a shell, at a tenth of the cost. Its monitor guards the passage from
 * one step to the next.
 */
final class Supervision {
  private static final int KILLED = 128 + 9;
  private static final int DISK_LOOK_MILLIS = 250;
  private static final int FIRST_LOOKS_MILLIS = 20;
  private static final int LATER_LOOKS_MILLIS = 200;

  private final Job job;
  private final Launch launch;
  private final LongSupplier runningNanos;
  private final List<Step> steps;
  private final LogFile stdout;
  private final LogFile stderr;
  private final DiskBound disk;
  private final List<ImmutableStepOutcome> outcomes = new ArrayList<>();
  private final Set<String> remarks = new LinkedHashSet<>();
  private long userMillis;
  private long systemMillis;

  private volatile @Nullable StepProcess current;
  private volatile boolean paused;
  private volatile boolean ending;
  private volatile boolean survivors;

  /** The clock stands still while the command is suspended. */
  Supervision(Job job, Launch launch, LongSupplier runningNanos) throws IOException {
    this.job = job;
    this.launch = launch;
    this.runningNanos = runningNanos;
    this.steps = TaskSteps.of(job.task());
    this.disk = new DiskBound(launch.diskLimit());
    Files.createDirectory(job.logs());
    this.stdout = new LogFile(job.stdout(), job.bounds().logLimit());
    this.stderr = new LogFile(job.stderr(), job.bounds().logLimit());
  }

  /** Returns when the last process has gone and the logs are whole. */
  ExitRecord run() throws IOException, InterruptedException {
    int code = 0;
    try (stdout;
        stderr) {
      for (int i = 0; i < steps.size() && code == 0 && !ending; i++) {
        int own = runStep(steps.get(i));
        code = steps.get(i).ignoreError() && !disk.isBroken() ? 0 : own;
      }
    }
    return ImmutableExitRecord.builder()
        .exitCode(code)
        .userMillis(userMillis)
        .systemMillis(systemMillis)
        .steps(job.task().steps().isEmpty() ? List.of() : withWholeLogs())
        .remark(String.join(" ", remarks).strip())
        .build();
  }

  List<Long> members() {
    StepProcess step = current;
    return step == null ? List.of() : step.members();
  }

  List<Long> commandsOwn() {
    StepProcess step = current;
    return step == null ? List.of() : step.commandsOwn();
  }

  long pid() {
    StepProcess step = current;
    return step == null ? -1 : step.pid();
  }

  DiskBound disk() {
    return disk;
  }

  /** While it is paused no step begins, and the executor leaves the command's files alone. */
  synchronized void setPaused(boolean wanted) {
    paused = wanted;
    notifyAll();
  }

  /** No further step begins, and every process may go on until it is killed. */
  synchronized void endAfterThisStep() {
    ending = true;
    notifyAll();
  }

  void kill() {
    endAfterThisStep();
    StepProcess step = current;
    if (step != null && !step.kill()) {
      survivors = true;
    }
  }

  boolean hasSurvivors() {
    return survivors;
  }

  private int runStep(Step step) throws IOException, InterruptedException {
    try (Start start = launch.prepare(job, step);
        StepProcess process = new StepProcess(job, start, stdout, stderr)) {
      disk.stepBegins();
      long startedAt = System.currentTimeMillis();
      if (!begin(process)) {
        return KILLED;
      }
      boolean ended = false;
      try {
        ended = follow(process);
      } finally {
        end(process, ended);
      }
      disk.measure(List.of());
      int code = exitCode(process);
      outcomes.add(
          ImmutableStepOutcome.builder()
              .exitCode(ending ? null : code)
              .startedAt(startedAt)
              .endedAt(System.currentTimeMillis())
              .stdoutEnd(stdout.length())
              .stderrEnd(stderr.length())
              .build());
      launch.stepEnded();
      return code;
    }
  }

  private synchronized boolean begin(StepProcess process) throws IOException, InterruptedException {
    awaitResumption();
    if (!ending) {
      process.begin();
      current = process;
    }
    return !ending;
  }

  /** Returns false if some processes have to be killed. */
  private boolean follow(StepProcess process) throws IOException {
    while (process.isRunning()) {
      process.listen(DISK_LOOK_MILLIS);
      if (isOverItsDisk(process)) {
        return false;
      }
    }
    return process.reportedExit().isPresent() && awaitLeftovers(process);
  }

  private boolean awaitLeftovers(StepProcess process) throws IOException {
    Leftovers leftovers = new Leftovers(job.bounds().leftoverWait());
    long since = runningNanos.getAsLong();
    long looked = System.nanoTime();
    while (process.hasLeftovers()) {
      Duration waited = Duration.ofNanos(runningNanos.getAsLong() - since);
      int pause = waited.toSeconds() < 1 ? FIRST_LOOKS_MILLIS : LATER_LOOKS_MILLIS;
      process.listen(pause);
      if (isOverItsDisk(process)) {
        return false;
      }
      if (System.nanoTime() - looked >= pause * 1_000_000L && !ending && !paused) {
        List<Long> left = process.commandsOwn();
        if (!left.isEmpty() && !leftovers.mayGoOn(left, waited)) {
          remarks.add(Leftovers.remark(left));
          return false;
        }
        looked = System.nanoTime();
      }
    }
    return true;
  }

  private boolean isOverItsDisk(StepProcess process) throws IOException {
    if (disk.isDue()) {
      disk.measure(process.commandsOwn());
    }
    return disk.isBroken();
  }

  private void end(StepProcess process, boolean allEnded) throws IOException, InterruptedException {
    if (!allEnded && !process.kill()) {
      survivors = true;
      throw new IOException("some of its processes survive SIGKILL");
    }
    synchronized (this) {
      current = null;
    }
    process.finish();
    userMillis += process.userMillis();
    systemMillis += process.systemMillis();
  }

  private int exitCode(StepProcess process) throws IOException {
    if (disk.isBroken()) {
      remarks.add(disk.remark());
      return KILLED;
    }
    OptionalInt code = process.reportedExit();
    if (code.isEmpty()) {
      code = process.exitForMissingProgram();
    }
    if (code.isEmpty() && !ending) {
      throw process.failure();
    }
    return code.orElse(KILLED);
  }

  private synchronized void awaitResumption() throws InterruptedException {
    while (paused && !ending) {
      wait();
    }
  }

  /** The end of a log that was cut is written last, and counts as the last step's. */
  private List<ImmutableStepOutcome> withWholeLogs() {
    if (!outcomes.isEmpty()) {
      ImmutableStepOutcome last = outcomes.remove(outcomes.size() - 1);
      outcomes.add(last.withStdoutEnd(stdout.length()).withStderrEnd(stderr.length()));
    }
    return outcomes;
  }
}
