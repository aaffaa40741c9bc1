package csgrid.cloud.executor.attempt;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.files.AttemptFiles;
import csgrid.cloud.executor.files.BackgroundCall;
import csgrid.cloud.executor.files.FullDisk;
import csgrid.cloud.executor.files.LogShipper;
import csgrid.cloud.executor.files.NodeStore;
import csgrid.cloud.executor.gang.GangRole;
import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.Checkpoints;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.output.DeclaredOutputs;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.store.StoredOutputs;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.EncodedResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One assignment's way through fetching, running and returning. {@link #run} has its own thread.
 */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
  private static final int KILLED = 128 + 9;

  /** A longer result costs more in a message than a request for it does. */
  private static final int MOST_CARRIED_BYTES = 32 << 10;

  private final Assignment assignment;
  private final AttemptServices services;
  private final NodeStore store;
  private final Executor threads;
  private final Consumer<AttemptStatus> progress;
  private final Path scratch;
  private final AttemptFiles files;
  private final GangRole role;
  private final WishInbox wishes;
  private final AttemptController controller;
  private final OutcomeDraft draft = new OutcomeDraft();

  private @Nullable BackgroundCall<Sandbox.Place> fetch;
  private @Nullable Cgroup group;
  private @Nullable EncodedResult stored;
  private boolean diskFull;
  private long fetchMillis;
  private volatile String step = "prepare the sandbox";
  private volatile Phase phase = Phase.WAITING;
  private volatile @Nullable CommandProcess process;
  private volatile @Nullable Job running;
  private @Nullable LogShipper shipper;
  private volatile @Nullable Checkpointer checkpointer;
  private volatile boolean abandoned;
  private volatile boolean evicted;

  Attempt(
      Assignment assignment,
      AttemptServices services,
      Path scratch,
      Executor threads,
      Consumer<AttemptStatus> progress) {
    this.assignment = assignment;
    this.services = services;
    this.store = services.store();
    this.threads = threads;
    this.progress = progress;
    this.scratch = scratch;
    this.files = new AttemptFiles(assignment, store, scratch);
    this.role = GangRole.of(assignment, services.site(), scratch);
    this.wishes = new WishInbox(assignment);
    this.controller =
        new AttemptController(
            wishes, assignment.wallLimitMillis(), services.bounds().terminateGrace(), this::report);
  }

  /** As it first arrived. */
  Assignment assignment() {
    return assignment;
  }

  String key() {
    return assignment.attemptKey();
  }

  /** Absent until the command has been started. */
  @Nullable CommandProcess process() {
    return process;
  }

  /** Ends its wait, and gives {@code work} a thread on which to call {@link #run}. */
  void begin(Runnable work) {
    phase = Phase.FETCHING;
    threads.execute(work);
  }

  /**
   * Runs the command and saves its result. Every failure becomes an outcome.
   *
   * @param processEnded hears when the next command may have this one's cores and memory
   * @param backlog how many attempts wait on the node
   */
  Outcome run(Runnable processEnded, IntSupplier backlog) {
    report();
    try {
      Optional<Sandbox.Place> place = fetchUnlessCalledOff();
      return place.isPresent() ? runAndReturn(place.get(), processEnded, backlog) : endUnstarted();
    } catch (IOException | InterruptedException | RuntimeException e) {
      wishes.close();
      return fail(e);
    }
  }

  /** Takes a further order, and returns true if the attempt's own thread will answer it. */
  boolean hear(Assignment order) {
    role.hear(order);
    return wishes.hear(order);
  }

  void acknowledgeWhileWaiting() {
    wishes.carryOut(wishes.latest());
    report();
  }

  WishInbox.Wanted wanted() {
    return wishes.latest();
  }

  /** The highest revision heard. */
  int revision() {
    return wanted().revision();
  }

  AttemptStatus status() {
    CommandProcess started = process;
    return ImmutableAttemptStatus.builder()
        .attemptKey(key())
        .phase(phase)
        .revision(wishes.carriedOut())
        .contact(phase == Phase.FETCHING ? null : role.contact())
        .consents(role.consents())
        .usage(started == null ? null : started.usage())
        .checkpointAt(checkpointAt())
        .build();
  }

  // Synchronized so that statuses are queued in the order in which they were composed.
  synchronized void report() {
    progress.accept(status());
  }

  void sample() {
    CommandProcess started = process;
    if (started != null && phase == Phase.RUNNING) {
      started.sample();
      store.disk().look(scratch);
      if (role.poll()) {
        report();
      }
      shipLogs();
    }
  }

  private void shipLogs() {
    Job job = running;
    if (job != null && services.liveLogs()) {
      if (shipper == null) {
        shipper = store.shipper(job, threads);
      }
      shipper.poll();
    }
  }

  void endIfItWaitsForTheSga() {
    role.wishWithoutTheSga(wanted().wish())
        .ifPresent(wish -> wishes.hear(ImmutableAssignment.copyOf(assignment).withWish(wish)));
  }

  void evict() {
    evicted = true;
    wishes.stir();
  }

  @Nullable Long checkpointAt() {
    Checkpointer saver = checkpointer;
    return saver == null ? null : saver.savedAt();
  }

  /** The stored result, if it is worth sending with the outcome. */
  Optional<byte[]> smallResult() {
    return Optional.ofNullable(stored)
        .filter(EncodedResult::isSmall)
        .map(EncodedResult::bytes)
        .filter(bytes -> bytes.length <= MOST_CARRIED_BYTES);
  }

  boolean grewCache() {
    return files.grewCache();
  }

  void abandon() {
    abandoned = true;
  }

  boolean foundDiskFull() {
    return diskFull;
  }

  void cleanUp() {
    // An interrupt that came too late to stop the attempt must not stop this.
    Thread.interrupted();
    if (fetch != null) {
      fetch.dismiss();
    }
    CommandProcess started = process;
    if (started != null && !started.isGone()) {
      LOG.warn("Leaving the files of attempt {}, whose processes still run", key());
      return;
    }
    if (group != null) {
      CommandGroups.remove(group);
    }
    try {
      files.remove();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot remove the files of attempt {}: {}", key(), e.toString());
    }
  }

  // On a thread of its own, so that a stalled request cannot hold up a wish.
  private Optional<Sandbox.Place> fetchUnlessCalledOff() throws IOException, InterruptedException {
    if (wishes.latest().isFinal()) {
      return Optional.empty();
    }
    services.checkFor(assignment.task());
    long start = System.nanoTime();
    BackgroundCall<Sandbox.Place> call =
        new BackgroundCall<>(
            threads,
            () -> {
              Sandbox.Place place = files.reserve(services.isolation().sandbox());
              step = "fetch the command's files";
              files.fetch(place);
              fetchMillis = millisSince(start);
              return place;
            },
            wishes::stir);
    fetch = call;
    try {
      return controller.awaitStart(call) ? Optional.of(call.result()) : Optional.empty();
    } finally {
      call.callOff();
    }
  }

  private Outcome endUnstarted() throws IOException, InterruptedException {
    wishes.close();
    if (wishes.latest().wish() == Assignment.Wish.WITHDRAW) {
      return draft.end(Reason.WITHDRAWN);
    }
    draft.remark("The command was terminated before it started.");
    return save(draft.end(Reason.TERMINATED), ChangeSet.empty(), () -> 0);
  }

  private Outcome runAndReturn(Sandbox.Place place, Runnable processEnded, IntSupplier backlog)
      throws IOException, InterruptedException {
    draft.facts().fetchMillis(fetchMillis).cache(files.cacheUse());
    step = "run the command";
    Cgroup.Limits limits = services.sandbox().limitsFor(assignment);
    CommandGroups groups = services.isolation().groups();
    Map<String, String> secrets = assignment.openSecrets();
    group = groups == null ? null : groups.create(limits);
    Job plain = new Job(key(), assignment.task(), scratch, services.bounds(), group, Map.of());
    long timesFull = store.disk().look(scratch);
    Reason reason;
    try {
      role.open(place, wishes::stir);
      if (!role.knowsItsNetwork()) {
        enter(Phase.RUNNING);
        controller.awaitUnlessEnded(role::knowsItsNetwork);
      }
      reason = runProcess(role.job(plain).withSecrets(secrets), place, limits);
    } finally {
      role.close();
    }
    if (reason != Reason.WITHDRAWN && reason != Reason.NODE_FAULT) {
      store.disk().look(place.sandboxFolder());
      diskFull = store.disk().look(scratch) > timesFull;
      if (diskFull) {
        reason =
            DiskWatch.afterFullDisk(reason, requireNonNull(process), place, store.disk(), draft);
      }
    }
    if (reason == Reason.WITHDRAWN) {
      return draft.end(reason);
    } else if (reason == Reason.NODE_FAULT) {
      Outcome cutShort = ImmutableOutcome.copyOf(draft.end(reason)).withExitCode(null);
      store.saveFailure(key(), cutShort);
      return cutShort;
    } else if (!diskFull) {
      if (groups != null
          && backlog.getAsInt() > 0
          && groups.keep(requireNonNull(process), limits)) {
        group = null;
      }
      processEnded.run();
    }
    draft.remark(files.remark());
    draft.remark(services.isolation().notice());
    draft.remark(place.notice());
    return returnFiles(reason, plain, place, backlog);
  }

  private Reason runProcess(Job job, Sandbox.Place place, Cgroup.Limits limits)
      throws IOException, InterruptedException {
    Launch launch = place.prepare(role.view());
    if (launch.changesUser()) {
      files.handedOver();
    }
    if (abandoned) {
      throw new InterruptedException();
    }
    try (CommandProcess started = CommandProcess.start(job, launch, wishes::stir)) {
      process = started;
      running = job;
      Checkpoints wanted = assignment.task().checkpoints();
      if (wanted != null && role.rank() == 0) {
        checkpointer = new Checkpointer(files.checkpoints(), wanted, threads, () -> evicted);
      }
      enter(Phase.RUNNING);
      AttemptController.Ending ending = controller.follow(started, checkpointer);
      wishes.close();
      Optional<ExitRecord> exit = started.awaitExit();
      draft.facts().usage(started.usage());
      place.checkStillOurs();
      noteEnd(ending, started, exit, limits);
      return ending.reason() == Reason.EXITED && started.wasCrowdedOut()
          ? Reason.NODE_FAULT
          : ending.reason();
    }
  }

  private void noteEnd(
      AttemptController.Ending ending,
      CommandProcess ended,
      Optional<ExitRecord> exit,
      Cgroup.Limits limits)
      throws IOException {
    // Being terminated is how every node but the first normally ends.
    draft.remark(role.rank() > 0 && ending.reason() == Reason.TERMINATED ? "" : ending.cause());
    draft.remark(ending.force());
    ended.account().ifPresent(account -> draft.remark(LimitReport.explain(account, limits)));
    boolean outOfMemory = ended.account().filter(account -> account.oomKills() > 0).isPresent();
    draft.remark(exit.map(ExitRecord::remark).orElse(""));
    draft.facts().outOfMemory(outOfMemory).steps(exit.map(ExitRecord::steps).orElse(List.of()));
    if (ending.reason() == Reason.EXITED) {
      // The kernel may pick the supervisor as its victim, and would on any other node too.
      if (exit.isEmpty() && !outOfMemory) {
        throw ended.failure();
      }
      draft.facts().exitCode(exit.map(record -> record.exitCode().orElseThrow()).orElse(KILLED));
    }
  }

  private Outcome returnFiles(Reason reason, Job job, Sandbox.Place place, IntSupplier backlog)
      throws IOException, InterruptedException {
    step = "store the command's files";
    long start = System.nanoTime();
    enter(Phase.RETURNING);
    Checkpointer saver = checkpointer;
    if (saver != null) {
      saver.saveLast(store);
      draft.remark(saver.remark());
    }
    if (role.rank() > 0) {
      job.nameLogsByRank(role.rank());
    }
    DeclaredOutputs declared = DeclaredOutputs.of(assignment.task());
    StoredOutputs outputs = files.storeChanges(job.logs(), declared);
    place.checkStillOurs();
    draft.facts().returnMillis(millisSince(start));
    // Any node of a gang may have written an output, so no one of them can call it missing.
    List<String> missing =
        assignment.membership() == null ? declared.missingAmong(outputs.left()) : List.of();
    return save(
        DeclaredOutputs.reported(draft.end(reason), missing, outputs.lost()),
        outputs.changes(),
        backlog);
  }

  private Outcome save(Outcome outcome, ChangeSet changes, IntSupplier backlog)
      throws IOException, InterruptedException {
    step = "save the result";
    stored = store.saveResult(key(), outcome, changes, backlog);
    return outcome;
  }

  private Outcome fail(Exception cause) {
    if (abandoned) {
      return draft.abandoned();
    }
    LOG.debug("Attempt {} failed", key(), cause);
    diskFull |= FullDisk.caused(cause);
    Outcome failure = draft.failure(step, cause);
    store.saveFailure(key(), failure);
    return failure;
  }

  private void enter(Phase next) {
    phase = next;
    report();
  }

  private static long millisSince(long startNanos) {
    return NANOSECONDS.toMillis(System.nanoTime() - startNanos);
  }
}
