package csgrid.cloud.link.attempt;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import csgrid.cloud.link.storage.AttemptFolder;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.message.Usage;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one attempt through its phases. Each step begins by asking the machine where the attempt
 * stands, so the same steps take it up after a lost connection or a restart of the SGA.
 */
public final class RemoteAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteAttempt.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
  private static final double JITTER = 0.25;
  private static final int MOST_REMOTE_FAILURES = 3;

  public final StepThread worker;

  private final MachineSession machine;
  private final String key;
  private final RemoteProcess process;
  private final TaskFiles files;
  private final FailsafeExecutor<Long> retrying;
  private volatile Assignment wanted;
  private volatile @Nullable AttemptStatus status;
  private volatile boolean copyingIn;
  private String lastTrouble = "";
  private long fetchMillis = -1;
  private long peakMemoryKb = -1;
  private @Nullable Usage lastUsage;

  public RemoteAttempt(MachineSession machine, Assignment assignment) {
    this.machine = machine;
    this.key = assignment.attemptKey();
    this.wanted = assignment;
    this.process = new RemoteProcess(machine, assignment);
    Task task = assignment.task();
    this.files =
        task.project() == null
            ? new MappedCopy(machine, key, task)
            : new ProjectCopy(machine, key, task);
    this.worker = new StepThread("attempt", this::step);
    this.retrying = retryPolicies();
  }

  /** Empty until the machine has answered about it. */
  public Optional<AttemptStatus> status() {
    return Optional.ofNullable(status);
  }

  /** Takes a repeat of its assignment, which may be stale or carry a new wish. */
  public synchronized void hear(Assignment assignment) {
    if (assignment.revision() <= wanted.revision() || isFinal(wanted)) {
      // Repeating any other news would make a silent machine seem alive.
      status().filter(known -> known.phase() == Phase.ENDED).ifPresent(machine.news);
      return;
    }
    wanted = assignment;
    worker.stir();
    if (copyingIn) {
      worker.interrupt();
    } else {
      machine.aside.accept(this::nudge);
    }
  }

  private void nudge() {
    try {
      process.nudge();
    } catch (IOException e) {
      LOG.debug("Attempt {} hears its wish at the next poll", key, e);
    }
  }

  private long step() throws InterruptedException {
    try {
      long rest = retrying.get(() -> advance(wanted));
      lastTrouble = "";
      return rest;
    } catch (FailsafeException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof StoreException || cause instanceof ScriptFailedException) {
        boolean copying = isIn(Phase.FETCHING) || isIn(Phase.RETURNING);
        return end(
            ImmutableOutcome.builder()
                .reason(
                    copying || cause instanceof StoreException ? Reason.FAILED : Reason.NODE_FAULT)
                .detail(String.valueOf(cause.getMessage()))
                .build());
      }
      throw (InterruptedException) new InterruptedException().initCause(e);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      // Later, giving up would throw away the command's work.
      if (!isIn(Phase.FETCHING)) {
        throw e;
      }
      LOG.error("Command {} cannot be started", wanted.task().commandId(), e);
      return end(
          ImmutableOutcome.builder()
              .reason(Reason.FAILED)
              .detail("The SGA failed while it sent the command: " + e)
              .build());
    }
  }

  /** The scheduler decides how long a machine may be out of reach, so that has no limit here. */
  private FailsafeExecutor<Long> retryPolicies() {
    RetryPolicy<Long> outOfReach =
        RetryPolicy.<Long>builder()
            .handleIf(this::mayPass)
            .withMaxRetries(-1)
            .withBackoff(FIRST_PAUSE, LONGEST_PAUSE)
            .withJitter(JITTER)
            .onRetry(event -> warn(event.getLastException()))
            .build();
    RetryPolicy<Long> scriptFailed =
        RetryPolicy.<Long>builder()
            .handleIf(e -> e instanceof ScriptFailedException && !isIn(Phase.FETCHING))
            .withMaxAttempts(MOST_REMOTE_FAILURES)
            .withDelay(LONGEST_PAUSE)
            .onRetry(event -> warn(event.getLastException()))
            .build();
    return Failsafe.with(Arrays.asList(outOfReach, scriptFailed));
  }

  private boolean mayPass(Throwable failure) {
    return failure instanceof IOException
        && !(failure instanceof StoreException || failure instanceof ScriptFailedException)
        && !Thread.currentThread().isInterrupted()
        && !worker.isEnding();
  }

  private long advance(Assignment now) throws IOException, InterruptedException {
    Optional<Outcome> stored =
        isIn(Phase.RUNNING) ? Optional.empty() : machine.storage.outcomeOf(key);
    if (stored.isPresent()) {
      return end(stored.get());
    }
    AttemptStatus last = status;
    boolean settled = isIn(Phase.RUNNING) && last != null && last.revision() == now.revision();
    long wait = settled ? RemoteProcess.seconds(machine.settings.pollInterval().toMillis()) : 0;
    RemoteState state = process.follow(now.wish(), wait);
    if (state.kind() == RemoteState.Kind.ABSENT && !isIn(Phase.RUNNING) && !isIn(Phase.RETURNING)) {
      return begin(now);
    }
    return take(state, now);
  }

  private long begin(Assignment now) throws IOException, InterruptedException {
    if (isFinal(now)) {
      return endUnstarted(now);
    }
    report(Phase.FETCHING, now, null);
    if (now.wish() == Wish.SUSPEND) {
      return Long.MAX_VALUE;
    }
    long began = System.nanoTime();
    synchronized (this) {
      if (!wanted.equals(now)) {
        return 0;
      }
      copyingIn = true;
    }
    try {
      machine.sendImagesAndMounts(now.task());
      files.send();
      AttemptFolder folder = machine.storage.folderOf(key);
      folder.write(folder.inventory, machine.results.list(files));
    } finally {
      synchronized (this) {
        copyingIn = false;
      }
    }
    fetchMillis = NANOSECONDS.toMillis(System.nanoTime() - began);
    return wanted.equals(now) ? take(process.start(), now) : 0;
  }

  private long endUnstarted(Assignment now) throws IOException {
    if (now.wish() == Wish.WITHDRAW) {
      return end(ImmutableOutcome.builder().reason(Reason.WITHDRAWN).build());
    }
    Outcome outcome =
        ImmutableOutcome.builder()
            .reason(Reason.TERMINATED)
            .detail("The command was terminated before it started.")
            .build();
    machine.storage.save(key, outcome, ChangeSet.empty());
    return end(outcome);
  }

  private long take(RemoteState state, Assignment now) throws IOException {
    if (state.kind() == RemoteState.Kind.RUNNING) {
      machine.inputs.hold(key, now.task());
      report(Phase.RUNNING, now, measure(state.usage()));
      return 0;
    }
    if (state.kind() != RemoteState.Kind.ENDED) {
      return end(
          ImmutableOutcome.builder()
              .reason(Reason.NODE_FAULT)
              .detail("The command vanished from its machine, which may have rebooted.")
              .build());
    }
    ImmutableOutcome outcome = process.outcomeOf(state);
    if (!outcome.reason().hasFiles()) {
      return end(outcome);
    }
    Usage usage = state.usage().withMemoryKb(peakMemoryKb);
    report(Phase.RETURNING, now, usage);
    Path inventory = machine.storage.folderOf(key).inventory;
    byte[] before = Files.exists(inventory) ? Files.readAllBytes(inventory) : new byte[0];
    return end(
        machine.results.fetch(
            files, before, outcome.withUsage(usage).withFetchMillis(fetchMillis)));
  }

  private Usage measure(ImmutableUsage usage) {
    Usage last = lastUsage;
    peakMemoryKb = Math.max(peakMemoryKb, usage.memoryKb());
    lastUsage = usage;
    if (last == null || usage.wallMillis() <= last.wallMillis()) {
      return usage;
    }
    long used = usage.userMillis() + usage.systemMillis() - last.userMillis() - last.systemMillis();
    return usage.withCpuPercent(
        100.0 * Math.max(0, used) / (usage.wallMillis() - last.wallMillis()));
  }

  private long end(Outcome outcome) {
    try {
      process.clear();
    } catch (IOException e) {
      LOG.warn("The files of attempt {} stay on its machine: {}", key, e.getMessage());
    }
    machine.inputs.release(key);
    announce(
        ImmutableAttemptStatus.builder()
            .attemptKey(key)
            .phase(Phase.ENDED)
            .revision(wanted.revision())
            .outcome(outcome)
            .build());
    return StepThread.Step.DONE;
  }

  private void report(Phase phase, Assignment obeyed, @Nullable Usage usage) {
    announce(
        ImmutableAttemptStatus.builder()
            .attemptKey(key)
            .phase(phase)
            .revision(obeyed.revision())
            .usage(usage)
            .build());
  }

  private void announce(AttemptStatus latest) {
    status = latest;
    machine.news.accept(latest);
  }

  private void warn(@Nullable Throwable trouble) {
    String text = trouble == null ? "" : String.valueOf(trouble.getMessage());
    if (!text.equals(lastTrouble)) {
      LOG.warn("Command {} is held up, and is tried again: {}", wanted.task().commandId(), text);
    }
    lastTrouble = text;
  }

  private boolean isIn(Phase phase) {
    return status().filter(known -> known.phase() == phase).isPresent();
  }

  private static boolean isFinal(Assignment assignment) {
    return assignment.wish() == Wish.TERMINATE || assignment.wish() == Wish.WITHDRAW;
  }
}
