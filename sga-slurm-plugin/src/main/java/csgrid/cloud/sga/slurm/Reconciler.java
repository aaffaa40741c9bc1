package csgrid.cloud.sga.slurm;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import csgrid.cloud.sga.slurm.tracking.Decision;
import csgrid.cloud.sga.slurm.tracking.JobAction;
import csgrid.cloud.sga.slurm.tracking.JobFolder;
import csgrid.cloud.sga.slurm.tracking.JobObservation;
import csgrid.cloud.sga.slurm.tracking.PollResult;
import csgrid.cloud.sga.slurm.tracking.QueueRow;
import csgrid.cloud.sga.slurm.trees.ClusterTrees;
import csgrid.cloud.ssh.script.ScriptFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps Slurm and the open commands in step: it polls, decides, and carries out. One round runs at
 * a time. All that it holds comes from the journal and the cluster, so a new one can take over.
 */
final class Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

  /** Each costs a call of squeue. */
  private static final int MISSING_JOBS_PER_POLL = 2;

  private static final int ACTIONS_PER_POLL = 100;
  private static final long TIDY_MILLIS = 60_000;

  private final SlurmClient slurm;
  private final OpenCommands commands;
  private final SlurmSettings settings;
  private final PollSchedule schedule;
  private final JobSubmitter submitter;
  private final ResultPublisher publisher;
  private final Prerequisites prerequisites;
  private final @Nullable ClusterTrees trees;
  private final LongSupplier millis;

  /** By command: the jobs whose files are being stored. */
  private final Map<String, CompletableFuture<Outcome>> collections = new HashMap<>();

  /** The commands that may have a job, by id. The backlog costs a round nothing. */
  private final Map<String, AttemptTracker> trackers = new LinkedHashMap<>();

  private volatile NodeInventory inventory = new NodeInventory(Collections.emptyList());
  private int polls;
  private long clockLead;
  private long tidiedAt;

  /** Takes up the open commands. Fails if Slurm cannot be used. */
  Reconciler(
      SlurmClient slurm,
      @Nullable ClusterTrees trees,
      OpenCommands commands,
      SlurmSettings settings,
      Duration nodesInterval,
      LongSupplier millis)
      throws IOException {
    this.slurm = slurm;
    this.commands = commands;
    this.settings = settings;
    this.trees = trees;
    this.millis = millis;
    this.tidiedAt = millis.getAsLong();
    this.prerequisites = new Prerequisites(commands, trees);
    Set<String> folders = slurm.prepare();
    schedule =
        new PollSchedule(settings.pollInterval(), nodesInterval.toMillis(), slurm.site(), millis);
    submitter = new JobSubmitter(slurm, commands, trackers, this::newTracker, settings, millis);
    publisher = new ResultPublisher(slurm, commands, settings, millis);
    for (CommandRecord command : commands.records()) {
      String key = AttemptTracker.currentKey(command);
      if (command.phase().isOnNode() || (command.phase().isWaiting() && folders.contains(key))) {
        trackers.put(command.id(), newTracker(key));
      }
      AttemptTracker.keysOf(command).forEach(folders::remove);
    }
    publisher.removeFolders(folders);
    commands.markAllChanged();
    listNodes();
  }

  NodeInventory inventory() {
    return inventory;
  }

  String whyNotSubmitted(CommandRecord command) {
    return prerequisites
        .whyWaiting(command.id())
        .orElseGet(() -> submitter.whyWaiting(command.needs()));
  }

  void pollSoon() {
    schedule.pollSoon();
  }

  boolean mayHaveJob(Collection<String> commandIds) {
    return commandIds.stream().anyMatch(trackers::containsKey);
  }

  /** Does what is due, and polls at once if {@code urgent}. */
  void run(boolean urgent) throws IOException {
    takeCollected();
    routeChanged();
    if (!trackers.isEmpty() && schedule.isNewsCheckDue() && slurm.hasNews()) {
      schedule.pollSoon();
    }
    if (urgent || (schedule.isPollDue(!trackers.isEmpty()) && slurm.callsAllowed() > 0)) {
      poll();
      routeChanged();
    }
    publisher.publishSome();
    if (submitter.submitSome(inventory)) {
      schedule.noteChange();
    }
    if (trees != null && millis.getAsLong() - tidiedAt >= TIDY_MILLIS) {
      tidiedAt = millis.getAsLong();
      trees.keepOnly(
          commands.records().stream().map(CommandRecord::task).collect(Collectors.toList()));
    }
  }

  private AttemptTracker newTracker(String key) {
    return new AttemptTracker(key, settings, needs -> inventory.catalogueFor(needs));
  }

  /** What a job's stored files say is decided at once, with no call to Slurm. */
  private void takeCollected() throws IOException {
    List<String> done = new ArrayList<>();
    collections.forEach(
        (id, outcome) -> {
          if (outcome.isDone()) {
            requireNonNull(trackers.get(id)).collected(outcome.join());
            done.add(id);
          }
        });
    if (!done.isEmpty()) {
      decide(done);
    }
  }

  private List<Decision> decide(Collection<String> ids) throws IOException {
    long now = System.currentTimeMillis();
    List<Decision> decisions =
        commands.advance(ids, command -> trackerOf(command).decide(command, now, clockLead));
    for (Decision decision : decisions) {
      CommandRecord command = decision.command();
      if (!decision.toCollect().isPresent()) {
        collections.remove(command.id());
      } else if (!collections.containsKey(command.id())) {
        collections.put(command.id(), collect(command, decision.toCollect().get()));
      }
    }
    return decisions;
  }

  private CompletableFuture<Outcome> collect(CommandRecord command, Outcome outcome) {
    return trees != null
        ? trees.collect(trackerOf(command).key, command.task(), outcome)
        : CompletableFuture.completedFuture(
            ImmutableOutcome.copyOf(outcome)
                .withReason(Outcome.Reason.FAILED)
                .withDetail(
                    "Its files cannot be fetched, because slurm_in_place was set meanwhile."));
  }

  /** Gives each command that has changed to the part that must act on it next. */
  private void routeChanged() throws IOException {
    List<String> jobless = new ArrayList<>();
    try {
      for (CommandRecord command : commands.takeChanged()) {
        AttemptTracker tracker = trackers.get(command.id());
        if (tracker != null && tracker.follows(command)) {
          schedule.noteChange();
        } else if (route(command)) {
          jobless.add(command.id());
        }
      }
      commands.change(jobless, Reconciler::obeyWithoutJob);
    } catch (IOException e) {
      commands.markAllChanged();
      throw e;
    }
  }

  /** For a command that has no job. Returns true if it waits and has a wish to be obeyed. */
  private boolean route(CommandRecord command) throws IOException {
    if (trackers.remove(command.id()) != null) {
      schedule.noteChange();
      submitter.jobEnded();
    }
    if (command.phase() == CommandPhase.QUEUED && command.intent() == Intent.RUN) {
      if (prerequisites.areMet(command)) {
        submitter.backlog.addLast(command);
      }
      return false;
    }
    submitter.backlog.remove(command.id());
    prerequisites.leftQueue(command);
    if (command.phase() == CommandPhase.PUBLISHING) {
      publisher.add(command);
    } else if (command.reported() && command.task().project() != null) {
      publisher.removeFolders(AttemptTracker.keysOf(command));
    }
    return command.phase().isWaiting();
  }

  private static CommandRecord obeyWithoutJob(CommandRecord command) {
    if (command.intent() == Intent.TERMINATE) {
      return AttemptTracker.withVerdict(
          command, Outcome.Reason.TERMINATED, "It was terminated on request.");
    }
    return command.intent() == Intent.RUN ? command.enter(CommandPhase.QUEUED) : command;
  }

  private void poll() throws IOException {
    // A short queue is judged by the idle processors, so they must be as new as the jobs.
    boolean withNodes = settings.maxQueue() <= settings.maxPendingJobs() || schedule.areNodesDue();
    List<String> missing = missingJobs();
    schedule.pollBegins(1 + missing.size(), withNodes);
    PollResult poll = slurm.poll(missing);
    trackers.values().forEach(tracker -> tracker.seen.update(poll));
    readFolders();
    if (withNodes) {
      listNodes();
    }
    clockLead = poll.clockLead();
    List<Decision> decisions = decide(trackers.keySet());
    Map<JobAction, List<String>> actions = new EnumMap<>(JobAction.class);
    for (Decision decision : decisions) {
      CommandRecord command = decision.command();
      AttemptTracker tracker = trackerOf(command);
      if (decision.needsJob()) {
        trackers.remove(command.id());
        commands.markChanged(command.id());
      } else if (tracker.follows(command) && isListingOutdated(tracker, poll)) {
        schedule.pollSoon();
      }
      decision
          .action()
          .ifPresent(
              action ->
                  actions.computeIfAbsent(action, a -> new ArrayList<>()).add(decision.jobId()));
    }
    actions.put(JobAction.DISCARD, surplusJobs(poll));
    steer(actions);
  }

  /** Whether the job's script has started or ended since Slurm was asked. */
  private static boolean isListingOutdated(AttemptTracker tracker, PollResult poll) {
    return tracker.seen.isListingBehind()
        || (poll.hasNewsOf(tracker.key) && tracker.seen.folder().hasResult());
  }

  /** They take turns, in case listings keep leaving some out. */
  private List<String> missingJobs() {
    List<String> missing = new ArrayList<>();
    for (AttemptTracker tracker : trackers.values()) {
      if (tracker.seen.isMissing()) {
        missing.add(tracker.seen.jobId());
      }
    }
    Collections.rotate(missing, MISSING_JOBS_PER_POLL * polls++);
    return missing.subList(0, Math.min(MISSING_JOBS_PER_POLL, missing.size()));
  }

  /** After the listing, so that a job that it shows as over has written all that it will. */
  private void readFolders() throws IOException {
    Map<String, JobObservation> stale = new HashMap<>();
    List<String> toFence = new ArrayList<>();
    for (CommandRecord command : commands.open(trackers.keySet())) {
      AttemptTracker tracker = trackerOf(command);
      if (tracker.seen.isFolderStale()) {
        stale.put(tracker.key, tracker.seen);
        if (tracker.mustNotStart(command)) {
          toFence.add(tracker.key);
        }
      }
    }
    if (!stale.isEmpty()) {
      Map<String, JobFolder> folders = slurm.readFolders(stale.keySet(), toFence);
      stale.forEach((key, seen) -> Optional.ofNullable(folders.get(key)).ifPresent(seen::update));
    }
  }

  /** The waiting jobs that would find their attempt taken, or gone. */
  private List<String> surplusJobs(PollResult poll) {
    Set<String> wanted =
        trackers.values().stream()
            .flatMap(tracker -> tracker.seen.job().map(Stream::of).orElseGet(Stream::empty))
            .map(row -> row.jobId)
            .collect(Collectors.toSet());
    List<String> surplus = new ArrayList<>();
    for (QueueRow row : poll.ownRows()) {
      if (row.isWaiting() && !wanted.contains(row.jobId)) {
        LOG.warn("Job {} is cancelled, because its attempt has another job or is over", row.jobId);
        surplus.add(row.jobId);
      }
    }
    return surplus;
  }

  /** A job may end just before it is steered. What still applies is repeated after each poll. */
  private void steer(Map<JobAction, List<String>> actions) throws IOException {
    for (Map.Entry<JobAction, List<String>> action : actions.entrySet()) {
      List<String> jobs = action.getValue();
      int count =
          Math.min(jobs.size(), Math.max(1, Math.min(ACTIONS_PER_POLL, slurm.callsAllowed())));
      try {
        if (count > 0) {
          slurm.steer(action.getKey(), jobs.subList(0, count));
        }
      } catch (ScriptFailedException e) {
        LOG.warn("{}", e.getMessage());
      }
      if (count < jobs.size()) {
        schedule.pollSoon();
      }
    }
  }

  /** Commands run without a list of nodes, so only a lost connection is a failure. */
  private void listNodes() throws IOException {
    try {
      inventory = slurm.listNodes();
    } catch (ScriptFailedException e) {
      LOG.warn("{}", e.getMessage());
    }
  }

  private AttemptTracker trackerOf(CommandRecord command) {
    return requireNonNull(trackers.get(command.id()));
  }
}
