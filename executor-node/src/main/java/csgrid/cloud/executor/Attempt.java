package csgrid.cloud.executor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.sandbox.Folders;
import csgrid.cloud.executor.sandbox.HostPaths;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.store.ChangeSet;
import csgrid.cloud.protocol.store.Checkout;
import csgrid.cloud.protocol.store.StoreException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One assignment's way through fetching, running and returning. {@link #run} has its own thread.
 */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  private static final int DETAIL_LIMIT = 2000;

  private final Assignment assignment;
  private final NodeStore store;
  private final NodeCache.Visit cache;
  private final Sandbox sandbox;
  private final Path scratch;
  private final Consumer<AttemptStatus> progress;
  private final ImmutableOutcome.Builder outcome = ImmutableOutcome.builder();

  private Sandbox.@Nullable Place place;
  private String step = "prepare the sandbox";
  private boolean diskFull;
  private volatile Phase phase = Phase.FETCHING;
  private volatile @Nullable CommandProcess process;
  private volatile boolean abandoned;

  Attempt(
      Assignment assignment,
      NodeStore store,
      NodeCache.Visit cache,
      Sandbox sandbox,
      Path scratch,
      Consumer<AttemptStatus> progress) {
    this.assignment = assignment;
    this.store = store;
    this.cache = cache;
    this.sandbox = sandbox;
    this.scratch = scratch;
    this.progress = progress;
  }

  String key() {
    return assignment.attemptKey();
  }

  /** Runs the command and saves its result. Every failure becomes an outcome. */
  Outcome run() {
    enter(Phase.FETCHING);
    try {
      ChangeSet changes = fetchRunAndStore();
      step = "save the result";
      Outcome exited = outcome.reason(Reason.EXITED).build();
      store.saveResult(key(), exited, changes);
      return exited;
    } catch (IOException | InterruptedException | RuntimeException e) {
      return fail(e);
    }
  }

  AttemptStatus status() {
    CommandProcess started = process;
    return ImmutableAttemptStatus.builder()
        .attemptKey(key())
        .phase(phase)
        .usage(started == null ? null : started.usage())
        .build();
  }

  void sample() {
    CommandProcess started = process;
    if (started != null && phase == Phase.RUNNING) {
      started.sample();
    }
  }

  /** Kills the command because the executor is stopping. The caller also interrupts its thread. */
  synchronized void abandon() {
    abandoned = true;
    CommandProcess started = process;
    if (started != null && phase == Phase.RUNNING) {
      started.kill();
    }
  }

  boolean foundDiskFull() {
    return diskFull;
  }

  void cleanUp() {
    // An interrupt that came too late to stop the attempt must not stop this.
    Thread.interrupted();
    try {
      try {
        Folders.delete(scratch);
      } finally {
        if (place != null) {
          place.release();
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot remove the files of attempt {}: {}", key(), e.toString());
    }
  }

  private ChangeSet fetchRunAndStore() throws IOException, InterruptedException {
    long fetchStart = System.nanoTime();
    Task task = assignment.task();
    HostPaths paths = HostPaths.of(task);
    Sandbox.Place reserved = sandbox.reserve(assignment, paths, Files.createDirectory(scratch));
    place = reserved;
    Path folder = reserved.sandboxFolder();
    Path program = scratch.resolve("program");
    Path output = folder.resolve(paths.sandbox().relativize(paths.output()));

    step = "fetch the command's files";
    Checkout checkout = store.fetch(task, paths, folder, program, cache);
    outcome.fetchMillis(millisSince(fetchStart)).cache(cache.figures());

    step = "run the command";
    Folders.ensure(folder, output);
    CommandLogs logs = CommandLogs.in(scratch);
    CommandProcess started = start(reserved.prepare(program), logs);
    try {
      int exitCode = started.awaitExit();
      checkNotAbandoned();
      reserved.checkStillOurs();
      outcome.exitCode(exitCode);
    } finally {
      outcome.usage(started.usage());
    }

    diskFull = FullDisk.holds(folder) || FullDisk.holds(scratch);
    if (diskFull) {
      outcome.detail(
          "The node's disk was full when the command ended, so its files and logs may be cut short."
              + " "
              + FullDisk.ADVICE);
    }

    step = "store the command's files";
    long returnStart = System.nanoTime();
    enter(Phase.RETURNING);
    logs.moveTo(folder, output);
    ChangeSet changes = store.storeChanges(checkout);
    reserved.checkStillOurs();
    outcome.returnMillis(millisSince(returnStart));
    return changes;
  }

  private synchronized CommandProcess start(Launch launch, CommandLogs logs)
      throws IOException, InterruptedException {
    checkNotAbandoned();
    CommandProcess started =
        CommandProcess.start(
            key(), assignment.task().commandLine(), launch, logs.stdout(), logs.stderr());
    process = started;
    enter(Phase.RUNNING);
    return started;
  }

  private void checkNotAbandoned() throws InterruptedException {
    if (abandoned) {
      throw new InterruptedException();
    }
  }

  private Outcome fail(Exception cause) {
    if (abandoned) {
      return outcome
          .reason(Reason.NODE_FAULT)
          .detail("The executor was stopped before the attempt ended.")
          .build();
    }
    LOG.debug("Attempt {} failed", key(), cause);
    diskFull |= FullDisk.caused(cause);
    String detail = "Cannot " + step + ": " + describe(cause);
    Outcome failure =
        outcome
            .reason(blame(cause))
            .detail(detail.substring(0, Math.min(detail.length(), DETAIL_LIMIT)))
            .build();
    store.saveFailure(key(), failure);
    return failure;
  }

  private static Reason blame(Exception cause) {
    boolean sameOnAnyNode =
        cause instanceof StoreException
            || cause instanceof CommandProcess.NotStartedException
            || cause instanceof IllegalArgumentException;
    return sameOnAnyNode ? Reason.FAILED : Reason.NODE_FAULT;
  }

  // Many file errors have only a path as their message, and say the rest with their type.
  static String describe(Exception cause) {
    boolean pathOnly = cause instanceof FileSystemException fault && fault.getReason() == null;
    String message = cause.getMessage();
    return pathOnly || message == null ? cause.toString() : message;
  }

  private void enter(Phase next) {
    phase = next;
    progress.accept(status());
  }

  private static long millisSince(long startNanos) {
    return NANOSECONDS.toMillis(System.nanoTime() - startNanos);
  }
}
