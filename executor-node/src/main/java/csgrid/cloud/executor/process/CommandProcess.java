package csgrid.cloud.executor.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.linux.Processes.Signal;
import csgrid.cloud.protocol.message.Usage;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running command with all its steps and processes. One thread starts, steers and closes it. */
public final class CommandProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommandProcess.class);
  private static final long POLL_MILLIS = 20;
  private static final long KILL_SECONDS = 30;

  private final @Nullable Cgroup group;
  private final UsageMeter meter = new UsageMeter();
  private final Supervision supervision;
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile @Nullable ExitRecord exit;
  private volatile Exception failure = new IOException("the executor met an internal error");
  private Cgroup.@Nullable Account account;
  private volatile boolean crowdedOut;
  private boolean suspended;

  private CommandProcess(Job job, Launch launch) throws IOException {
    group = job.group();
    supervision = new Supervision(job, launch, meter::runningNanos);
  }

  public static CommandProcess start(Job job, Launch launch, Runnable onExit) throws IOException {
    CommandProcess started = new CommandProcess(job, launch);
    // Never a pool's thread, because the sandbox gives this one namespaces of its own.
    Thread thread = new Thread(() -> started.supervise(launch, onExit), "command");
    thread.setDaemon(true);
    thread.start();
    return started;
  }

  public boolean hasEnded() {
    return ended.getCount() == 0;
  }

  /** The time since the start, less the time suspended. */
  public long runningNanos() {
    return meter.runningNanos();
  }

  /** Returns once all its processes stand still, or false if it has none at this moment. */
  public boolean suspend() {
    synchronized (supervision) {
      suspended = !Signals.stop(supervision::commandsOwn).isEmpty();
      supervision.setPaused(suspended);
    }
    if (suspended) {
      meter.pause();
    }
    return suspended;
  }

  /**
   * Does the work while every process stands still, and leaves them as they were. Between two steps
   * it holds the next one back.
   */
  public void whilePaused(PausedWork work) throws IOException, InterruptedException {
    boolean wasSuspended = suspended;
    synchronized (supervision) {
      supervision.setPaused(true);
    }
    try {
      meter.pause();
      // A step that has only just begun shows its processes in a moment.
      while (supervision.pid() > 0 && Signals.stop(supervision::commandsOwn).isEmpty()) {
        Thread.sleep(1);
      }
      work.run();
    } finally {
      if (!wasSuspended) {
        resume();
      }
    }
  }

  /** What is done with a paused command's files. */
  public interface PausedWork {
    void run() throws IOException, InterruptedException;
  }

  public void resume() {
    meter.carryOn();
    // Youngest first, so that a parent does not wake to find its child stopped.
    Signals.send(
        Signal.CONT, supervision.commandsOwn().stream().sorted(Comparator.reverseOrder()).toList());
    suspended = false;
    supervision.setPaused(false);
  }

  /**
   * Sends SIGTERM to every process of the command, while they stand still so that none is missed.
   * Returns false as {@link #suspend} does; otherwise {@link #endWithin} must follow.
   */
  public boolean askToEnd() {
    synchronized (supervision) {
      Set<Long> stopped = Signals.stop(supervision::commandsOwn);
      if (stopped.isEmpty() && !suspended) {
        return false;
      }
      supervision.endAfterThisStep();
      Signals.send(Signal.TERM, stopped);
    }
    resume();
    return true;
  }

  /** Waits for the command's processes to end. Returns false if some had to be killed. */
  public boolean endWithin(Duration grace) throws InterruptedException {
    long start = System.nanoTime();
    boolean willing = supervision.commandsOwn().isEmpty();
    while (!willing && Duration.ofNanos(System.nanoTime() - start).compareTo(grace) < 0) {
      willing = ended.await(POLL_MILLIS, MILLISECONDS) || supervision.commandsOwn().isEmpty();
    }
    if (!willing) {
      kill();
    }
    return willing;
  }

  /** Waits until every process has gone and the logs are whole. Empty if no exit was reported. */
  public Optional<ExitRecord> awaitExit() throws IOException, InterruptedException {
    while (!ended.await(1, SECONDS) && !supervision.hasSurvivors()) {
      LOG.trace("The command still runs");
    }
    if (supervision.hasSurvivors()) {
      throw new IOException("some of its processes survive SIGKILL");
    }
    Optional<ExitRecord> record = Optional.ofNullable(exit);
    if (group != null) {
      account = group.account();
      meter.end(account);
    } else {
      meter.end(
          record.map(ExitRecord::userMillis).orElse(0L),
          record.map(ExitRecord::systemMillis).orElse(0L));
    }
    return record;
  }

  @Nullable Cgroup group() {
    return group;
  }

  /** What its cgroup had counted at {@link #awaitExit}. Empty if it has none. */
  public Optional<Cgroup.Account> account() {
    return Optional.ofNullable(account);
  }

  /** Why {@link #awaitExit} gave no code. */
  public IOException failure() {
    Exception cause = failure;
    if (cause instanceof IllegalArgumentException) {
      return new NotStartedException(String.valueOf(cause.getMessage()));
    }
    return cause instanceof IOException known ? known : new IOException(cause);
  }

  public void kill() {
    if (!hasEnded()) {
      supervision.kill();
    }
  }

  /**
   * What its files take of the disk, its inputs included. Any thread may call this and the next.
   */
  public long taken(DiskUnit unit) throws IOException {
    return supervision.disk().taken(unit, supervision.commandsOwn());
  }

  /** Ends it as its own limit on disk would. The reason is a sentence for the user. */
  public void endForDisk(boolean forGood, String reason) {
    crowdedOut = !forGood;
    supervision.disk().breakOff(reason);
    kill();
  }

  /** Whether it was ended to make room for others, and so should run again. */
  public boolean wasCrowdedOut() {
    return crowdedOut;
  }

  /** Until then the command could swap a file for a link while the executor works on it. */
  public boolean isGone() {
    return hasEnded() && !supervision.hasSurvivors();
  }

  /** Measures the processes now, for {@link #usage}. Any thread may call these two. */
  public void sample() {
    try {
      meter.sample(supervision.members(), group == null ? null : group.account());
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("The command's cgroup went while it was being read", e);
    }
  }

  public Usage usage() {
    return meter.latest(supervision.pid());
  }

  /** Kills what is left, and waits for that even on an interrupted thread. */
  @Override
  public void close() {
    kill();
    boolean interrupted = Thread.interrupted();
    try {
      if (!supervision.hasSurvivors() && !ended.await(KILL_SECONDS, SECONDS)) {
        LOG.warn("A killed command has not ended");
      }
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void supervise(Launch launch, Runnable onExit) {
    try {
      exit = supervision.run();
    } catch (IOException | InterruptedException | RuntimeException e) {
      failure = e;
    } finally {
      launch.ended();
      meter.pause();
      ended.countDown();
      onExit.run();
    }
  }

  /** The command could not start, for a reason that any other node would meet too. */
  public static final class NotStartedException extends IOException {
    private static final long serialVersionUID = 1L;

    NotStartedException(String output) {
      super(output);
    }
  }
}
