package csgrid.cloud.core.elastic;

import csgrid.cloud.core.InvalidControlException;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.graph.Edges;
import csgrid.cloud.core.journal.Records;
import csgrid.cloud.core.model.Acceptance;
import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableAcceptance;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.Rejection;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins the scheduler to the journal: a decision is saved before anything is done about it. One
 * thread makes every call, so it runs alike on real and on virtual time. A scheduler that throws
 * may be half changed, so it is dropped and another is built from the journal.
 */
public final class Decider {
  private static final Logger LOG = LoggerFactory.getLogger(Decider.class);
  // A task must fit in a message, and its command line in one argument of a Linux process.
  private static final int MAX_TASK_BYTES = 128_000;
  private static final int RECALLED_RECORDS = 5000;
  // All of today counts toward the cap on spend.
  private static final long RECALLED_MILLIS = 86_400_000;

  /** More failures than this in so short a time show that rebuilding is no cure. */
  private static final int MOST_REBUILDS = 4;

  private static final long REBUILDS_COUNTED_MILLIS = 600_000;

  /** What a decider works for. */
  public interface Owner {
    /** Effects for a new scheduler. Answers to all earlier effects must be dropped from now on. */
    Effects newEffects();

    void show(CommandView view);

    /** The scheduler has thrown, and whatever it had not saved is lost. */
    void failed(Throwable cause);

    /** No scheduler is built again, and every later call does nothing or is refused. */
    void halted(String reason);
  }

  private final Records journal;
  private final Limits limits;
  private final ClockAndNames clock;
  private final Owner owner;
  private final Deque<Long> rebuiltAt = new ArrayDeque<>();
  private Map<String, Allowance> allowances = Collections.emptyMap();
  private Scheduler scheduler;
  private Effects effects;
  private @Nullable IOException journalFailure;
  private @Nullable String halted;

  /** Takes up what the journal holds, and shows the owner every unreported command. */
  public Decider(Records journal, Limits limits, ClockAndNames clock, Owner owner)
      throws IOException {
    this.journal = journal;
    this.limits = limits;
    this.clock = clock;
    this.owner = owner;
    this.effects = owner.newEffects();
    this.scheduler = takeUp();
  }

  /** For questions. Changes go through {@link #tell}. */
  public Scheduler scheduler() {
    return scheduler;
  }

  /** Feeds the scheduler an event. Call {@link #decide} after one or many. */
  public void tell(Consumer<Scheduler> event) {
    guarded(() -> event.accept(scheduler));
  }

  /** Journals new commands in one write. For a known id it gives that command as it stands. */
  public Acceptance accept(List<Task> tasks, Needs needs) throws IOException {
    checkRunning();
    List<CommandRecord> accepted = new ArrayList<>();
    Map<String, CommandRecord> fresh = new LinkedHashMap<>();
    Edges.Commands known =
        id -> fresh.containsKey(id) ? Optional.of(fresh.get(id)) : journal.findCommand(id);
    Optional<Rejection> rejection = Optional.empty();
    for (Task task : tasks) {
      String id = task.commandId();
      CommandRecord command = known.find(id).orElse(null);
      if (command != null) {
        LOG.warn("Command {} was submitted before and does not run again", id);
      } else {
        // The batch shares its parents, so they are looked for once.
        rejection =
            fresh.isEmpty() ? Edges.refusal(needs, known).map(Rejection::unfit) : Optional.empty();
        rejection = rejection.isPresent() ? rejection : rejection(task, needs, fresh.size());
        if (rejection.isPresent()) {
          break;
        }
        command = CommandRecord.queued(task, needs, clock.now());
        fresh.put(id, command);
      }
      accepted.add(command);
    }
    Optional<String> failedParent = failedParent(needs);
    journal.save(fresh.values(), Collections.emptySet());
    // They are durable, so a rebuilt scheduler has them too.
    guarded(
        () -> {
          for (CommandRecord command : fresh.values()) {
            owner.show(scheduler.admit(command));
            failedParent.ifPresent(parent -> scheduler.parentFailed(command.id(), parent));
          }
        });
    return ImmutableAcceptance.builder()
        .accepted(accepted)
        .refusal(rejection.map(Rejection::message))
        .lacksCapacity(rejection.filter(Rejection::lacksCapacity).isPresent())
        .build();
  }

  /** Replaces the users' allowances, for this scheduler and any that is built after it. */
  public void limitSpending(Map<String, Allowance> byUser) {
    allowances = byUser;
    tell(current -> current.spending().limit(byUser));
  }

  /** By user, the cost of the attempts that run or have ended since a midnight in UTC. */
  public Map<String, Double> spentSince(long midnight) throws IOException {
    // A reported command is counted by the journal alone, so that must be up to date.
    if (!decide()) {
      throw new IOException("What has been spent is unknown while the journal cannot be written");
    }
    Map<String, Double> spent = new HashMap<>(journal.spentSince(midnight));
    scheduler
        .spending()
        .since(midnight)
        .forEach((user, cost) -> spent.merge(user, cost, Double::sum));
    return spent;
  }

  /** The scheduler forgets a command once it is reported, so this is the journal's to say. */
  private Optional<String> failedParent(Needs needs) throws IOException {
    return Edges.obstacle(needs, journal::findCommand)
        .filter(parent -> parent.phase().isTerminal())
        .map(CommandRecord::id);
  }

  private Optional<Rejection> rejection(Task task, Needs needs, int ahead) {
    int size = Messages.encode(ImmutableTask.copyOf(task).withFileMaps(null)).length;
    if (size <= MAX_TASK_BYTES) {
      return scheduler.rejection(task, needs, ahead);
    }
    return Optional.of(
        Rejection.unfit(
            String.format(
                "The command takes %d bytes to describe, and the limit is %d. Put a long command"
                    + " line in a script",
                size, MAX_TASK_BYTES)));
  }

  /** Returns once the action is durable, with the reason for each command that it passed over. */
  public Map<String, String> control(List<String> commandIds, Control action) throws IOException {
    checkRunning();
    if (journalFailure != null) {
      throw new IOException(journalFailure.getMessage(), journalFailure);
    }
    Map<String, String> refusals = new LinkedHashMap<>();
    Runnable step =
        () -> {
          for (String id : commandIds) {
            try {
              scheduler.control(id, action);
            } catch (InvalidControlException e) {
              refusals.put(id, String.valueOf(e.getMessage()));
            }
          }
          saveAndAct();
        };
    if (!guarded(step)) {
      throw new IOException(
          "The scheduler failed, so " + action + " may not have been taken. Ask for it again");
    }
    if (journalFailure != null) {
      throw new IOException(
          action
              + " takes effect once the journal can be written, unless the SGA restarts first. "
              + journalFailure.getMessage(),
          journalFailure);
    }
    return refusals;
  }

  /** Says whether the decisions were saved. If not, they wait for the next call. */
  public boolean decide() {
    return guarded(this::saveAndAct) && journalFailure == null;
  }

  /** Call it several times a second. Repeats would only pile up while nothing can be done. */
  public void tick() {
    if (journalFailure == null) {
      tell(Scheduler::checkDeadlines);
    }
  }

  private void saveAndAct() {
    Decisions decisions = scheduler.decide();
    try {
      journal.save(decisions.commands(), decisions.machines());
    } catch (IOException e) {
      if (journalFailure == null) {
        LOG.error("Nothing moves until the journal can be written. {}", e.getMessage());
      }
      journalFailure = e;
      return;
    }
    if (journalFailure != null) {
      LOG.info("The journal can be written again");
      journalFailure = null;
    }
    decisions.carryOut(owner::show, effects);
  }

  private Scheduler takeUp() throws IOException {
    Scheduler fresh = new Scheduler(limits, clock);
    List<MachineRecord> machines = journal.openMachines();
    List<CommandRecord> commands = journal.openCommands();
    commands.forEach(command -> owner.show(CommandView.atRest(command)));
    fresh.recall(
        journal.deletedMachines(clock.now() - RECALLED_MILLIS, RECALLED_RECORDS),
        journal.reportedCommands(RECALLED_RECORDS));
    fresh.recover(machines, commands);
    fresh.spending().limit(allowances);
    for (CommandRecord command : commands) {
      if (command.phase().isWaiting()) {
        failedParent(command.needs()).ifPresent(parent -> fresh.parentFailed(command.id(), parent));
      }
    }
    LOG.info(
        "Took up {} commands and {} machines from the journal", commands.size(), machines.size());
    return fresh;
  }

  /** Says whether the step ran to its end. */
  private boolean guarded(Runnable step) {
    if (halted != null) {
      return false;
    }
    try {
      step.run();
      return true;
    } catch (RuntimeException | Error e) {
      if (Threads.isFatal(e)) {
        halt("The server has failed: " + e);
        throw e;
      }
      owner.failed(e);
      rebuild(e);
      return false;
    }
  }

  private void rebuild(Throwable cause) {
    long now = clock.now();
    rebuiltAt.removeIf(time -> now - time > REBUILDS_COUNTED_MILLIS);
    if (rebuiltAt.size() >= MOST_REBUILDS) {
      halt("The scheduler keeps failing, most lately with " + cause);
      return;
    }
    rebuiltAt.add(now);
    boolean stopping = scheduler.isStopping();
    try {
      effects = owner.newEffects();
      journalFailure = null;
      // The old one's memory is let go before the journal is read.
      scheduler = new Scheduler(limits, clock);
      scheduler = takeUp();
      if (stopping) {
        scheduler.stop();
      }
    } catch (IOException | RuntimeException | Error e) {
      halt("The scheduler failed with " + cause + ", and cannot be rebuilt: " + e);
    }
  }

  private void halt(String reason) {
    halted = reason + ". Restart the server, which carries on from its journal";
    owner.halted(halted);
  }

  private void checkRunning() throws IOException {
    if (halted != null) {
      throw new IOException(halted);
    }
  }
}
