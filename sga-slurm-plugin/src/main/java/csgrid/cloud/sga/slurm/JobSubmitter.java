package csgrid.cloud.sga.slurm;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.sga.slurm.client.SbatchAnswer;
import csgrid.cloud.sga.slurm.client.SbatchAnswer.Kind;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.job.JobOptions;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands the backlog to Slurm, as far as Slurm should have it. When a partition takes no more, its
 * commands stay in the journal and one of them asks again now and then.
 */
final class JobSubmitter {
  private static final Logger LOG = LoggerFactory.getLogger(JobSubmitter.class);

  /** A burst of submissions must not keep ended commands from being seen. */
  private static final long MOST_WORK_MILLIS = 500;

  private static final long FIRST_PAUSE_MILLIS = 1_000;
  private static final long LONGEST_PAUSE_MILLIS = 60_000;

  final Backlog backlog = new Backlog();
  private final Map<String, Pause> pauses = new ConcurrentHashMap<>();
  private final SlurmClient slurm;
  private final OpenCommands commands;
  private final Map<String, AttemptTracker> trackers;
  private final Function<String, AttemptTracker> newTracker;
  private final SlurmSettings settings;
  private final JobOptions options;
  private final LongSupplier millis;

  /** A command that may have a job is put in {@code trackers}, by its id. */
  JobSubmitter(
      SlurmClient slurm,
      OpenCommands commands,
      Map<String, AttemptTracker> trackers,
      Function<String, AttemptTracker> newTracker,
      SlurmSettings settings,
      LongSupplier millis) {
    this.slurm = slurm;
    this.commands = commands;
    this.trackers = trackers;
    this.newTracker = newTracker;
    this.settings = settings;
    this.options = new JobOptions(settings);
    this.millis = millis;
  }

  /** Why such a command has no job yet. Any thread may ask. */
  String whyWaiting(Needs needs) {
    Pause pause = pauses.get(partition(needs));
    return pause == null
        ? "It waits for its turn to be handed to Slurm"
        : "Slurm takes no more jobs for now: " + pause.reason;
  }

  /** A job that ends may have made room under a limit. */
  void jobEnded() {
    long soon = millis.getAsLong() + FIRST_PAUSE_MILLIS;
    pauses.replaceAll(
        (partition, pause) ->
            new Pause(pause.reason, FIRST_PAUSE_MILLIS, Math.min(soon, pause.until)));
  }

  /** Submits for a short while, and says whether it called sbatch at all. */
  boolean submitSome(NodeInventory inventory) throws IOException {
    if (backlog.isEmpty()) {
      return false;
    }
    Set<Needs> represented = new HashSet<>();
    int pending = 0;
    for (CommandRecord command : commands.open(trackers.keySet())) {
      if (command.phase() == CommandPhase.QUEUED) {
        represented.add(command.needs());
        pending++;
      }
    }
    boolean called = false;
    long end = millis.getAsLong() + MOST_WORK_MILLIS;
    while (millis.getAsLong() < end && slurm.callsAllowed() > 0) {
      int room = settings.maxPendingJobs() - pending;
      Optional<String> id = backlog.take(needs -> mayGo(needs, room, represented));
      if (!id.isPresent()) {
        break;
      }
      for (CommandRecord command : commands.open(Collections.singleton(id.get()))) {
        if (command.intent() == Intent.RUN && submit(command, inventory)) {
          represented.add(command.needs());
          pending++;
          called = true;
        }
      }
    }
    return called;
  }

  /** Jobs that cannot start may fill the window, so each other line may still have one. */
  private boolean mayGo(Needs needs, int room, Set<Needs> represented) {
    Pause pause = pauses.get(partition(needs));
    return (room > 0 || (room > -settings.maxPendingJobs() && !represented.contains(needs)))
        && (pause == null || millis.getAsLong() >= pause.until);
  }

  /** Says whether the command may now have a job. */
  private boolean submit(CommandRecord command, NodeInventory inventory) throws IOException {
    List<String> asked = options.of(command.needs(), inventory);
    AttemptTracker tracker = newTracker.apply(AttemptTracker.currentKey(command));
    // From here on a failure leaves it to the tracker to find out what became of the command.
    trackers.put(command.id(), tracker);
    SbatchAnswer answer =
        pauses.containsKey(partition(command.needs())) ? slurm.tryOptions(asked) : null;
    boolean sent = answer == null || answer.kind == Kind.ACCEPTED || answer.kind == Kind.REFUSED;
    if (answer == null || sent) {
      try {
        answer = slurm.submit(tracker.key, command, asked);
      } catch (StoreException e) {
        trackers.remove(command.id());
        commands.fail(command.id(), String.valueOf(e.getMessage()));
        return false;
      }
    }
    note(command, answer);
    if (sent && (answer.kind == Kind.ACCEPTED || answer.kind == Kind.UNKNOWN)) {
      tracker.sbatchSaid(answer.said);
      return true;
    }
    if (sent && !slurm.withdraw(tracker.key)) {
      return true;
    }
    if (answer.kind == Kind.REFUSED) {
      commands.fail(command.id(), "Slurm refused it: " + answer.said);
    } else {
      backlog.addFirst(command);
    }
    trackers.remove(command.id());
    return false;
  }

  private void note(CommandRecord command, SbatchAnswer answer) {
    String partition = partition(command.needs());
    Pause before = pauses.get(partition);
    if (answer.kind == Kind.ACCEPTED || answer.kind == Kind.REFUSED) {
      pauses.remove(partition);
      return;
    }
    if (before == null) {
      LOG.info("Commands wait, because sbatch gave no job for {}: {}", command.id(), answer.said);
    }
    long length =
        before == null ? FIRST_PAUSE_MILLIS : Math.min(LONGEST_PAUSE_MILLIS, 2 * before.length);
    pauses.put(partition, new Pause(answer.said, length, millis.getAsLong() + length));
  }

  private String partition(Needs needs) {
    return options.partition(needs).orElse("");
  }

  private static final class Pause {
    final String reason;
    final long length;
    final long until;

    Pause(String reason, long length, long until) {
      this.reason = reason;
      this.length = length;
      this.until = until;
    }
  }
}
