package csgrid.cloud.executor.attempt;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.status.StatusSender;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The attempts that this node has taken. It runs each once, and answers every order about it. */
public final class Attempts {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);
  private static final Outcome GIVEN_BACK =
      ImmutableOutcome.builder().reason(Reason.WITHDRAWN).build();

  private final AttemptServices services;
  private final AttemptRecords records;
  private final Path scratch;
  private final StatusSender sender;
  private final Executor threads;
  private final AttemptQueue queue = new AttemptQueue();
  private final Map<String, Attempt> active = new ConcurrentHashMap<>();
  private final DiskWatch disk;
  private boolean leaving;
  private boolean closed;

  public Attempts(
      AttemptServices services,
      AttemptRecords records,
      Path scratch,
      StatusSender sender,
      Executor threads) {
    this.services = services;
    this.records = records;
    this.scratch = scratch;
    this.sender = sender;
    this.threads = threads;
    this.disk = new DiskWatch(services.store().disk(), threads);
  }

  /** Reports the attempts that an earlier executor left unfinished. */
  public void endInterrupted() throws IOException {
    List<String> begun = new ArrayList<>();
    for (String key : records.unended()) {
      if (records.wasWaiting(key)) {
        answer(key, 0, GIVEN_BACK);
      } else {
        begun.add(key);
      }
    }
    // The crash may have come just after the results were saved.
    Map<String, Outcome> saved = services.store().savedOutcomes(begun);
    for (String key : begun) {
      Outcome outcome = saved.get(key);
      answer(
          key,
          0,
          outcome != null
              ? outcome
              : saveFault(key, "The executor restarted before the attempt ended."));
    }
  }

  /** Returns once the disk knows of every new attempt among them. */
  public synchronized void take(List<Assignment> assignments) throws IOException {
    if (closed) {
      throw new IOException("The executor is stopping");
    }
    List<Attempt> fresh = new ArrayList<>();
    List<Assignment> further = new ArrayList<>();
    for (Assignment assignment : assignments) {
      if (!AttemptRecords.isKey(assignment.attemptKey())) {
        LOG.error("Ignoring an order to run that has no valid attempt key");
      } else if (active.containsKey(assignment.attemptKey())) {
        further.add(assignment);
      } else {
        accept(assignment).ifPresent(fresh::add);
      }
    }
    enqueue(fresh);
    further.forEach(this::hear);
    beginThoseThatFit();
  }

  public boolean isEmpty() {
    return active.isEmpty();
  }

  /** How many attempts wait for room. */
  public int backlog() {
    return queue.length();
  }

  public List<AttemptStatus> statuses() {
    return active.values().stream().map(Attempt::status).toList();
  }

  public void sample() {
    active.values().forEach(Attempt::sample);
    disk.look(active.values());
  }

  /** The SGA is lost, so a part of a gang that only it would end must not keep the machine. */
  public void endThoseThatWaitForTheSga() {
    active.values().forEach(Attempt::endIfItWaitsForTheSga);
  }

  /** The machine is about to go. Each command that has checkpoints saves one more, and ends. */
  public void evict() {
    active.values().forEach(Attempt::evict);
  }

  /** Gives back the attempts that wait, and takes no new ones. */
  public synchronized void leave() {
    leaving = true;
    giveBackThoseThatWait();
  }

  /** The executor is stopping. The caller then interrupts the threads, which kills the commands. */
  public synchronized void abandon() {
    closed = true;
    leave();
    active.values().forEach(Attempt::abandon);
  }

  /** Empty if the order could be answered at once. */
  private Optional<Attempt> accept(Assignment assignment) {
    String key = assignment.attemptKey();
    Optional<Outcome> earlier = records.outcome(key);
    if (earlier.isPresent()) {
      sender.report(ended(key, assignment.revision(), earlier.get()).build());
    } else if (leaving) {
      sender.requestHeartbeat();
    } else if (assignment.wish() == Wish.RECALL) {
      answer(key, assignment.revision(), GIVEN_BACK);
    } else {
      try {
        records.take(key, assignment.room() != null);
        Attempt attempt =
            new Attempt(
                assignment,
                services,
                scratch.resolve(key),
                new CommandThreads(assignment.task().commandId(), threads),
                status -> report(assignment, status));
        active.put(key, attempt);
        return Optional.of(attempt);
      } catch (IOException e) {
        answer(key, assignment.revision(), unrecorded(key, e));
      }
    }
    return Optional.empty();
  }

  private void enqueue(List<Attempt> fresh) {
    try {
      if (!fresh.isEmpty()) {
        records.sync();
      }
    } catch (IOException e) {
      fresh.forEach(attempt -> end(attempt, unrecorded(attempt.key(), e)));
      return;
    }
    for (Attempt attempt : fresh) {
      if (attempt.wanted().isFinal()) {
        begin(attempt);
      } else {
        queue.add(attempt.assignment());
      }
    }
  }

  private void hear(Assignment order) {
    String key = order.attemptKey();
    Attempt attempt = active.get(key);
    if (attempt == null) {
      records
          .outcome(key)
          .ifPresent(outcome -> sender.report(ended(key, order.revision(), outcome).build()));
      return;
    }
    boolean recalled = order.wish() == Wish.RECALL && order.revision() >= attempt.revision();
    boolean threadAnswers = attempt.hear(order);
    if (!queue.isWaiting(key)) {
      if (!threadAnswers) {
        attempt.report();
      }
    } else if (recalled || attempt.wanted().wish() == Wish.WITHDRAW) {
      queue.remove(key);
      end(attempt, GIVEN_BACK);
    } else if (attempt.wanted().isFinal()) {
      queue.remove(key);
      begin(attempt);
    } else {
      attempt.acknowledgeWhileWaiting();
    }
  }

  private void giveBackThoseThatWait() {
    for (String key : queue.waitingKeys()) {
      queue.remove(key);
      end(requireNonNull(active.get(key)), GIVEN_BACK);
    }
  }

  private void beginThoseThatFit() {
    queue.admit().forEach(key -> begin(requireNonNull(active.get(key))));
  }

  private void begin(Attempt attempt) {
    attempt.begin(() -> carryOut(attempt));
  }

  private void carryOut(Attempt attempt) {
    Outcome outcome = fault("The executor met an internal error; see its log.");
    try {
      Assignment assignment = attempt.assignment();
      if (!attempt.wanted().isFinal()) {
        LOG.info("Attempt {} at command {} begins", attempt.key(), assignment.task().commandId());
      }
      if (assignment.room() != null) {
        records.begin(attempt.key());
      }
      outcome = attempt.run(() -> processEnded(attempt), this::backlog);
    } finally {
      if (attempt.foundDiskFull()) {
        // The news may bring the next command at once, and that one needs the space.
        attempt.cleanUp();
        endAndGoOn(attempt, outcome);
      } else {
        endAndGoOn(attempt, outcome);
        attempt.cleanUp();
      }
      CommandGroups groups = services.isolation().groups();
      if (groups != null && backlog() == 0) {
        groups.removeSpares();
      }
    }
  }

  private synchronized void processEnded(Attempt attempt) {
    queue.processEnded(attempt.key());
    beginThoseThatFit();
  }

  private synchronized void endAndGoOn(Attempt attempt, Outcome outcome) {
    end(attempt, outcome);
    if (outcome.reason() == Reason.NODE_FAULT) {
      // The SGA will give this machine no more work, and what waits here would fare no better.
      giveBackThoseThatWait();
    }
    beginThoseThatFit();
  }

  private void end(Attempt attempt, Outcome outcome) {
    String key = attempt.key();
    records.end(key, outcome);
    if (attempt.grewCache()) {
      sender.requestCacheSummary();
    }
    ImmutableAttemptStatus.Builder status =
        ended(key, attempt.revision(), outcome).checkpointAt(attempt.checkpointAt());
    attempt.smallResult().ifPresent(status::result);
    report(attempt.assignment(), status.build());
    active.remove(key);
    queue.ended(key);
    log(key, outcome);
  }

  /** Ends an attempt of which there is only the key. */
  private void answer(String key, int revision, Outcome outcome) {
    records.end(key, outcome);
    sender.report(ended(key, revision, outcome).build());
    log(key, outcome);
  }

  private void report(Assignment assignment, AttemptStatus status) {
    if (assignment.room() == null) {
      sender.report(status);
    } else {
      sender.reportSparingly(status, backlog() > 0);
    }
  }

  private Outcome unrecorded(String key, IOException cause) {
    return saveFault(key, "Cannot record the attempt: " + FileFaults.describe(cause));
  }

  private Outcome saveFault(String key, String detail) {
    Outcome outcome = fault(detail);
    services.store().saveFailure(key, outcome);
    return outcome;
  }

  private static void log(String key, Outcome outcome) {
    switch (outcome.reason()) {
      case EXITED -> LOG.info("Attempt {} exited with code {}", key, outcome.exitCode());
      case WITHDRAWN -> LOG.info("Attempt {} was given back", key);
      default -> LOG.warn("Attempt {} ended as {}. {}", key, outcome.reason(), outcome.detail());
    }
  }

  private static Outcome fault(String detail) {
    return ImmutableOutcome.builder().reason(Reason.NODE_FAULT).detail(detail).build();
  }

  private static ImmutableAttemptStatus.Builder ended(String key, int revision, Outcome outcome) {
    return ImmutableAttemptStatus.builder()
        .attemptKey(key)
        .phase(AttemptStatus.Phase.ENDED)
        .revision(revision)
        .usage(outcome.usage())
        .outcome(outcome);
  }
}
