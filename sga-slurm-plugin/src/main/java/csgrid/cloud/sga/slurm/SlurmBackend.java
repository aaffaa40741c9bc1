package csgrid.cloud.sga.slurm;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.graph.Edges;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.Acceptance;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableAcceptance;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.client.TokenBucket;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.tracking.Decision;
import csgrid.cloud.sga.slurm.trees.ClusterTrees;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each command as a Slurm job, and leaves its turn and its nodes to Slurm. */
final class SlurmBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(SlurmBackend.class);
  private static final long TICK_MILLIS = 100;
  private static final int MOST_FAULTS_IN_A_BURST = 5;

  private final Threads thread = new Threads("slurm", 1);
  private final AtomicBoolean woken = new AtomicBoolean();
  private final Object roundLock = new Object();
  private final Journal journal;
  private final SlurmClient slurm;
  private final @Nullable ClusterTrees trees;
  private final SlurmSettings settings;
  private final Duration nodesInterval;
  private final LongSupplier millis;
  private final Admission admission;
  private final TokenBucket faults;

  /** Why nothing more is done. */
  private final AtomicReference<@Nullable String> halted = new AtomicReference<>();

  private volatile @Nullable Listener listener;
  private volatile @Nullable OpenCommands commands;
  private volatile @Nullable Reconciler reconciler;

  /** A fault of our own may have left the reconciler half changed. */
  private boolean mustRebuild;

  /** Why the last round failed. */
  private volatile String trouble = "";

  SlurmBackend(
      Journal journal,
      SlurmClient slurm,
      @Nullable ClusterTrees trees,
      SlurmSettings settings,
      Duration nodesInterval,
      LongSupplier millis) {
    this.journal = journal;
    this.slurm = slurm;
    this.trees = trees;
    this.settings = settings;
    this.nodesInterval = nodesInterval;
    this.millis = millis;
    this.admission = new Admission(slurm, settings);
    this.faults = new TokenBucket(MOST_FAULTS_IN_A_BURST, 1.0 / 60, millis);
  }

  @Override
  public void start(Listener given) throws IOException {
    listener = given;
    commands = new OpenCommands(journal, given, this::whyQueued);
    rebuild();
    thread.repeat(
        () -> trouble.isEmpty() ? TICK_MILLIS : settings.pollInterval(),
        () -> round(!trouble.isEmpty()));
  }

  @Override
  public Optional<String> refusal(Needs needs) {
    Optional<String> refusal = Optional.ofNullable(halted.get());
    if (!refusal.isPresent()) {
      refusal = admission.refusal(needs, inventory());
    }
    return refusal.isPresent() || room(1, needs) > 0
        ? refusal
        : Optional.of(admission.queueIsFull());
  }

  @Override
  public Acceptance submit(List<Task> tasks, Needs needs) throws IOException {
    OpenCommands open = usableCommands();
    synchronized (admission) {
      List<CommandRecord> accepted = new ArrayList<>();
      Map<String, CommandRecord> fresh = new LinkedHashMap<>();
      Optional<String> refusal = Optional.empty();
      int room = room(tasks.size(), needs);
      for (Task task : tasks) {
        CommandRecord command = open.find(task.commandId()).orElse(fresh.get(task.commandId()));
        if (command == null) {
          refusal = whyNot(task, needs, fresh.isEmpty(), fresh.size() < room);
          if (refusal.isPresent()) {
            break;
          }
          command = CommandRecord.queued(task, needs, System.currentTimeMillis());
          fresh.put(command.id(), command);
        }
        accepted.add(command);
      }
      open.add(fresh.values());
      wake();
      return ImmutableAcceptance.builder()
          .accepted(accepted)
          .refusal(refusal)
          .lacksCapacity(refusal.equals(Optional.of(admission.queueIsFull())))
          .build();
    }
  }

  @Override
  public Map<String, String> control(List<String> commandIds, Control action) throws IOException {
    OpenCommands open = usableCommands();
    Map<String, String> refusals = open.control(commandIds, action);
    requireNonNull(reconciler).pollSoon();
    if (action == Control.HOLD && trouble.isEmpty() && mayHaveJob(commandIds)) {
      // Slurm may have started a job meanwhile. One round holds it, and the next tells.
      round(true);
      round(true);
      for (CommandRecord command : open.open(commandIds)) {
        if (command.intent() == Intent.RUN && !command.phase().isWaiting()) {
          refusals.putIfAbsent(
              command.id(), "HOLD came too late: Slurm has started command " + command.id());
        }
      }
    }
    return refusals;
  }

  @Override
  public void reported(Collection<String> commandIds) {
    List<String> ids = new ArrayList<>(commandIds);
    try {
      requireNonNull(commands)
          .change(
              ids,
              command ->
                  ImmutableCommandRecord.copyOf(command)
                      .withReported(command.phase().isTerminal()));
    } catch (IOException e) {
      LOG.error("The report of {} commands is not journalled. {}", ids.size(), e.getMessage());
      thread.runAfter(settings.pollInterval(), () -> reported(ids));
    }
  }

  @Override
  public Capacity capacity() {
    List<CommandRecord> open =
        Optional.ofNullable(commands).map(OpenCommands::records).orElse(Collections.emptyList());
    return inventory().capacity(open).startFailure(Objects.toString(halted.get(), trouble)).build();
  }

  @Override
  public void abandon(String reason) {
    if (halted.compareAndSet(null, reason)) {
      LOG.error("The SGA does nothing more until it is restarted: {}", reason);
      Optional.ofNullable(listener).ifPresent(told -> told.halted(reason));
    }
  }

  @Override
  public void close() {
    boolean wasRunning = halted.compareAndSet(null, "The SGA has stopped");
    thread.end();
    // The next start may never come, as after "sga run".
    if (wasRunning
        && trouble.isEmpty()
        && reconciler != null
        && requireNonNull(commands).size() == 0) {
      try {
        slurm.removeEverything();
      } catch (IOException e) {
        LOG.warn("Files stay in {}. {}", slurm.stateFolder(), e.getMessage());
      }
    }
  }

  /** All the tasks of a batch have the same needs, so only the first new one has those checked. */
  private Optional<String> whyNot(Task task, Needs needs, boolean first, boolean hasRoom)
      throws IOException {
    Optional<String> refusal = slurm.flaw(task, needs);
    if (!refusal.isPresent() && first) {
      refusal = Edges.refusal(needs, requireNonNull(commands)::find);
    }
    if (!refusal.isPresent() && first) {
      refusal = admission.refusal(needs, inventory());
    }
    if (!refusal.isPresent() && !hasRoom) {
      refusal = Optional.of(admission.queueIsFull());
    }
    return refusal.isPresent() || !first || !trouble.isEmpty()
        ? refusal
        : admission.refusalBySlurm(needs, inventory());
  }

  private int room(int wanted, Needs needs) {
    return admission.room(wanted, needs, requireNonNull(commands), inventory());
  }

  private NodeInventory inventory() {
    Reconciler current = reconciler;
    return current == null ? new NodeInventory(Collections.emptyList()) : current.inventory();
  }

  private String whyQueued(Decision decision) {
    Reconciler current = reconciler;
    String problem = trouble;
    if (!problem.isEmpty()) {
      return problem;
    }
    return decision.whyWaiting().isEmpty() && current != null
        ? current.whyNotSubmitted(decision.command())
        : decision.whyWaiting();
  }

  private boolean mayHaveJob(List<String> commandIds) {
    synchronized (roundLock) {
      return requireNonNull(reconciler).mayHaveJob(commandIds);
    }
  }

  private void wake() {
    if (trouble.isEmpty() && woken.compareAndSet(false, true)) {
      thread.run(
          () -> {
            woken.set(false);
            round(false);
          });
    }
  }

  private void rebuild() throws IOException {
    OpenCommands open = requireNonNull(commands);
    open.load();
    reconciler = new Reconciler(slurm, trees, open, settings, nodesInterval, millis);
  }

  private void round(boolean urgent) {
    synchronized (roundLock) {
      if (halted.get() != null) {
        return;
      }
      try {
        if (mustRebuild) {
          rebuild();
          mustRebuild = false;
        }
        requireNonNull(reconciler).run(urgent);
        if (urgent && !trouble.isEmpty()) {
          LOG.info("Slurm is followed again");
          trouble = "";
        }
      } catch (IOException e) {
        String problem = String.valueOf(e.getMessage());
        if (!problem.equals(trouble) && halted.get() == null) {
          LOG.warn("Jobs carry on, and the SGA keeps trying. {}", problem);
        }
        trouble = problem;
      } catch (RuntimeException | Error e) {
        recoverFrom(e);
      }
    }
  }

  private void recoverFrom(Throwable fault) {
    mustRebuild = true;
    trouble = "The SGA failed with " + fault + ", and takes its commands up again from the journal";
    faults.spend(1);
    if (Threads.isFatal(fault) || faults.available() == 0) {
      abandon("It failed with " + fault + ". Jobs carry on, and a restart takes them up");
    }
    LOG.error("Following Slurm's jobs failed", fault);
  }

  private OpenCommands usableCommands() throws IOException {
    String reason = halted.get();
    if (reason != null) {
      throw new IOException(reason);
    }
    return requireNonNull(commands);
  }
}
