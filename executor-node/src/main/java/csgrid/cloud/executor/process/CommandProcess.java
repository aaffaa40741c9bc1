package csgrid.cloud.executor.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.protocol.message.Usage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running command with all its processes. One thread starts, steers and closes it. */
public final class CommandProcess implements AutoCloseable {
  public static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  /** Linux's limit on one argument. */
  private static final int ARGUMENT_LIMIT = 128 * 1024;

  private static final Logger LOG = LoggerFactory.getLogger(CommandProcess.class);
  private static final long POLL_MILLIS = 20;
  private static final long EXECUTOR_START_TICKS = ProcessStat.self().startTicks();
  private static final Executor WATCHERS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "command-watcher");
            thread.setDaemon(true);
            return thread;
          });

  private final Launch launch;
  private final @Nullable Cgroup group;
  private final Supervisor supervisor;
  private final CappedLog stdout;
  private final CappedLog stderr;
  private final Process process;
  private final Supplier<List<Long>> members;
  private final UsageMeter meter;
  private boolean allGone;

  private CommandProcess(Job job, Launch launch) throws IOException {
    this.launch = launch;
    supervisor = new Supervisor(Files.createTempFile(job.scratch(), "report", ""));
    stdout = new CappedLog(job.stdout(), job.logLimit());
    try {
      stderr = new CappedLog(job.stderr(), job.logLimit());
    } catch (IOException e) {
      stdout.close();
      throw e;
    }
    try {
      process = builder(supervisor.command(job, launch), job, launch).start();
    } catch (IOException e) {
      closeLogs();
      throw e;
    }
    Cgroup joined = job.group();
    group = joined;
    members =
        joined != null
            ? () -> CommandGroups.pids(joined)
            : ProcessFamily.ledBy(process.pid())
                    .with(ProcessFamily.marked(job.attemptKey(), EXECUTOR_START_TICKS))
                ::pids;
    meter = new UsageMeter(process.pid(), members);
  }

  /** Bubblewrap dies with the calling thread, which must therefore outlast the command. */
  public static CommandProcess start(Job job, Launch launch, Runnable onExit) throws IOException {
    String line = job.commandLine();
    if (line.indexOf('\0') >= 0 || line.getBytes(UTF_8).length >= ARGUMENT_LIMIT) {
      throw new NotStartedException(
          "the command line holds a NUL character or exceeds 128 KiB. Put the command in a script");
    }
    CommandProcess started = new CommandProcess(job, launch);
    try {
      started.release(onExit);
      return started;
    } catch (IOException | RuntimeException e) {
      started.close();
      throw e;
    }
  }

  public boolean hasEnded() {
    return !process.isAlive();
  }

  /** The time since the start, less the time suspended. */
  public long runningNanos() {
    return meter.runningNanos();
  }

  /** Returns false if the command has no process yet, or none any more. */
  public boolean suspend() throws IOException, InterruptedException {
    if (stop().isEmpty()) {
      return false;
    }
    meter.pause();
    return true;
  }

  public void resume() throws IOException, InterruptedException {
    meter.carryOn();
    // Youngest first, so that a parent does not wake to find its child stopped.
    Signals.send("CONT", commandsOwn().stream().sorted(Comparator.reverseOrder()).toList());
  }

  /**
   * Sends SIGTERM to every process of the command, while they stand still so that none is missed.
   * Returns false as {@link #suspend} does; otherwise {@link #endWithin} must follow.
   */
  public boolean askToEnd() throws IOException, InterruptedException {
    Set<Long> stopped = stop();
    if (stopped.isEmpty()) {
      return false;
    }
    // It would leave with the first shell, and take along those that are still saving their work.
    Signals.send("STOP", supervisorPids());
    Signals.send("TERM", stopped);
    resume();
    return true;
  }

  /** Waits for the command's processes to end. Returns false if some had to be killed. */
  public boolean endWithin(Duration grace) throws IOException, InterruptedException {
    long start = System.nanoTime();
    boolean willing = commandsOwn().isEmpty();
    while (!willing && Duration.ofNanos(System.nanoTime() - start).compareTo(grace) < 0) {
      Thread.sleep(POLL_MILLIS);
      willing = commandsOwn().isEmpty();
    }
    Signals.killOnce(commandsOwn());
    Signals.send("CONT", supervisorPids());
    if (!process.waitFor(2, SECONDS)) {
      kill();
    }
    return willing;
  }

  /** Waits until every process has gone and the logs are whole. Empty if no exit was reported. */
  public Optional<Integer> awaitExit() throws IOException, InterruptedException {
    process.waitFor();
    Optional<Supervisor.Exit> exit = supervisor.exit();
    allGone = exit.isPresent() && launch.ownsProcesses() && process.exitValue() == 0;
    kill();
    if (!allGone) {
      throw new IOException("some of its processes survive SIGKILL");
    }
    if (group != null) {
      meter.end(group.account());
    } else {
      meter.end(
          exit.map(Supervisor.Exit::userMillis).orElse(0L),
          exit.map(Supervisor.Exit::systemMillis).orElse(0L));
    }
    stdout.awaitDrained();
    stderr.awaitDrained();
    closeLogs();
    return exit.map(Supervisor.Exit::code);
  }

  /** Why {@link #awaitExit} gave no code. */
  public IOException failure() throws IOException {
    return supervisor.failure();
  }

  public void kill() {
    if (!allGone) {
      // The first process may not have joined the cgroup yet.
      process.toHandle().destroyForcibly();
      allGone = Signals.kill(members);
    }
  }

  /** Until then the command could swap a file for a link while the executor works on it. */
  public boolean isGone() {
    return allGone;
  }

  /** Measures the processes now, for {@link #usage}. Any thread may call these two. */
  public void sample() {
    try {
      meter.sample(group == null ? null : group.account());
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("The command's cgroup went while it was being read", e);
    }
  }

  public Usage usage() {
    return meter.latest();
  }

  @Override
  public void close() throws IOException {
    kill();
    closeLogs();
  }

  private void release(Runnable onExit) throws IOException {
    WATCHERS.execute(() -> stdout.drain(process.getInputStream()));
    WATCHERS.execute(() -> stderr.drain(process.getErrorStream()));
    // Process.onExit can be held up by a leftover process that keeps a pipe open.
    WATCHERS.execute(
        () -> {
          try {
            process.waitFor();
            onExit.run();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
    CommandUser user = launch.user();
    if (user != null) {
      // Only a pipe's owner may open it again, as "echo >/dev/stderr" does.
      user.give(Path.of("/proc/" + process.pid() + "/fd/1"));
      user.give(Path.of("/proc/" + process.pid() + "/fd/2"));
    }
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }

  private Set<Long> stop() throws IOException, InterruptedException {
    return supervisor.exit().isPresent() ? Set.of() : Signals.stop(this::commandsOwn);
  }

  private List<Long> commandsOwn() {
    return members.get().stream()
        .filter(pid -> pid != process.pid() && !Supervisor.isPartOfIt(pid))
        .toList();
  }

  private List<Long> supervisorPids() {
    if (!process.isAlive()) {
      return List.of();
    }
    return launch.ownsProcesses()
        ? process.children().map(ProcessHandle::pid).toList()
        : List.of(process.pid());
  }

  private void closeLogs() throws IOException {
    try {
      stdout.close();
    } finally {
      stderr.close();
    }
  }

  private static ProcessBuilder builder(List<String> command, Job job, Launch launch) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(launch.workingFolder().toFile());
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.put("PATH", PATH);
    environment.put("LANG", "C.UTF-8");
    environment.put("HOME", launch.temporaryFolder().toString());
    environment.put("TMPDIR", launch.temporaryFolder().toString());
    environment.putAll(job.environment());
    environment.put(ProcessFamily.MARK, job.attemptKey());
    return builder;
  }

  /** The command could not start, for a reason that any other node would meet too. */
  public static final class NotStartedException extends IOException {
    private static final long serialVersionUID = 1L;

    NotStartedException(String output) {
      super(output);
    }
  }
}
