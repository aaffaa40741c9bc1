package csgrid.cloud.core.scheduler;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what happens to commands. One thread feeds it events and then calls {@link #decide}. It
 * does no I/O: everything it wants done collects in its {@link Decisions}.
 */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);

  private final Limits limits;
  private final Surroundings surroundings;
  private final Decisions decisions = new Decisions();
  private final Fleet fleet;
  private final Map<String, Command> commands = new HashMap<>();
  private final Deque<Command> queue = new ArrayDeque<>();
  private final Set<Command> onNodes = new LinkedHashSet<>();
  private boolean stopping;

  public Scheduler(Limits limits, Surroundings surroundings) {
    this.limits = limits;
    this.surroundings = surroundings;
    this.fleet = new Fleet(limits, surroundings, decisions, this::orphaned);
  }

  public Fleet fleet() {
    return fleet;
  }

  /** Takes up what the journal holds from an earlier run. */
  public void recover(List<MachineRecord> machines, List<CommandRecord> records) {
    machines.forEach(fleet::adopt);
    records.forEach(this::admit);
  }

  /** Takes up a command that is already in the journal, in whatever phase. */
  public void admit(CommandRecord record) {
    Command command = new Command(record);
    commands.put(record.id(), command);
    decisions.show(command.view());
    if (!command.phase().isOnNode()) {
      proceed(command);
    } else if (fleet.reoccupy(command.attempt().node(), record.id())) {
      onNodes.add(command);
      sendAssignment(command);
    } else {
      orphaned(record.id(), "Its machine is gone");
    }
  }

  public void statusReceived(NodeStatus status) {
    Command command = fleet.heardFrom(status).map(commands::get).orElse(null);
    for (AttemptStatus news : status.attempts()) {
      if (command != null
          && command.phase().isOnNode()
          && command.attempt().key().equals(news.attemptKey())) {
        attemptAdvanced(command, news);
      }
    }
  }

  /** The store has said whether an attempt whose node is gone left a result. */
  public void resultChecked(String commandId, @Nullable Outcome stored) {
    inPhase(commandId, CommandPhase.RECOVERING)
        .ifPresent(
            command ->
                attemptEnded(
                    command,
                    stored != null ? stored : requireNonNull(command.attempt().outcome())));
  }

  public void published(String commandId) {
    inPhase(commandId, CommandPhase.PUBLISHING)
        .ifPresent(
            command ->
                moveOn(
                    command,
                    reason(command) == Reason.NODE_FAULT
                        ? CommandPhase.LOST
                        : CommandPhase.FINISHED));
  }

  /** The attempt's files can never be published. The command ends with that as its result. */
  public void publishRefused(String commandId, String cause) {
    inPhase(commandId, CommandPhase.PUBLISHING)
        .ifPresent(
            command -> {
              LOG.error("The results of command {} cannot be published: {}", commandId, cause);
              if (reason(command) != Reason.EXITED) {
                moveOn(command, CommandPhase.LOST);
                return;
              }
              command.changeAttempt(
                  attempt ->
                      attempt.withOutcome(
                          ImmutableOutcome.copyOf(requireNonNull(attempt.outcome()))
                              .withReason(Reason.FAILED)
                              .withDetail("Its files could not be published: " + cause)));
              moveOn(command, CommandPhase.PUBLISHING);
            });
  }

  public void reported(String commandId) {
    Command command = commands.remove(commandId);
    if (command != null) {
      command.record = ImmutableCommandRecord.copyOf(command.record).withReported(true);
      save(command);
    }
  }

  /** From now on nothing is assigned, and each machine goes as soon as it has no command. */
  public void stop() {
    stopping = true;
  }

  /** Call it several times a second. */
  public void checkDeadlines() {
    fleet.checkDeadlines();
    // Heartbeats name every attempt in progress, so silence means a lost assignment or a lost end.
    long overdue = surroundings.now() - 2 * limits.heartbeatInterval();
    onNodes.stream().filter(command -> command.lastNews <= overdue).forEach(this::sendAssignment);
  }

  /** Places waiting commands and sizes the fleet. Returns all that is not yet carried out. */
  public Decisions decide() {
    if (stopping) {
      fleet.releaseUnoccupied();
      return decisions;
    }
    while (!queue.isEmpty() && fleet.hasIdle()) {
      assign(queue.remove());
    }
    fleet.growTo(onNodes.size() + queue.size());
    return decisions;
  }

  public Capacity capacity() {
    ImmutableCapacity.Builder capacity =
        ImmutableCapacity.builder().queuedCommands(queue.size()).activeCommands(onNodes.size());
    fleet.describe(capacity);
    return capacity.build();
  }

  private void assign(Command command) {
    Attempt attempt =
        ImmutableAttempt.builder()
            .key(surroundings.newAttemptKey())
            .addPlacements(fleet.occupy(command.record.id()))
            .assignedAt(surroundings.now())
            .build();
    command.record =
        ImmutableCommandRecord.builder()
            .from(command.record)
            .addAttempts(attempt)
            .phase(CommandPhase.ASSIGNED)
            .build();
    command.usage = null;
    onNodes.add(command);
    save(command);
    sendAssignment(command);
    LOG.info(
        "Command {} goes to {}, attempt {}",
        command.record.id(),
        attempt.node(),
        command.record.attempts().size());
  }

  private void sendAssignment(Command command) {
    command.lastNews = surroundings.now();
    Attempt attempt = command.attempt();
    Assignment assignment =
        ImmutableAssignment.builder().attemptKey(attempt.key()).task(command.record.task()).build();
    decisions.then(world -> world.assign(attempt.node(), assignment));
  }

  private void attemptAdvanced(Command command, AttemptStatus news) {
    Outcome outcome = news.outcome();
    if (outcome != null) {
      onNodes.remove(command);
      if (outcome.reason() == Reason.NODE_FAULT) {
        fleet.discard(command.attempt().node(), outcome.detail());
      } else {
        fleet.vacate(command.attempt().node());
      }
      attemptEnded(command, outcome);
      return;
    }
    CommandPhase phase = phaseOf(news.phase());
    if (phase.compareTo(command.phase()) < 0) {
      return;
    }
    command.lastNews = surroundings.now();
    if (news.usage() != null) {
      command.usage = news.usage();
    }
    if (phase == command.phase()) {
      decisions.show(command.view());
      return;
    }
    if (phase != CommandPhase.FETCHING && command.attempt().startedAt() == null) {
      command.changeAttempt(attempt -> attempt.withStartedAt(surroundings.now()));
    }
    command.enter(phase);
    save(command);
  }

  private void orphaned(String commandId, String cause) {
    Command command = requireNonNull(commands.get(commandId));
    onNodes.remove(command);
    command.changeAttempt(
        attempt ->
            attempt.withOutcome(
                ImmutableOutcome.builder().reason(Reason.NODE_FAULT).detail(cause).build()));
    moveOn(command, CommandPhase.RECOVERING);
  }

  private void attemptEnded(Command command, Outcome outcome) {
    command.usage = null;
    command.changeAttempt(attempt -> attempt.withOutcome(outcome).withEndedAt(surroundings.now()));
    int attempts = command.record.attempts().size();
    if (outcome.reason() != Reason.EXITED) {
      LOG.warn(
          "Attempt {} of command {} failed: {}", attempts, command.record.id(), outcome.detail());
    }
    boolean retry = outcome.reason() == Reason.NODE_FAULT && attempts < limits.maxAttempts();
    moveOn(command, retry ? CommandPhase.QUEUED : CommandPhase.PUBLISHING);
  }

  private void moveOn(Command command, CommandPhase phase) {
    command.enter(phase);
    save(command);
    proceed(command);
  }

  /** Starts the work of a phase that needs no node. After a restart it is started again. */
  private void proceed(Command command) {
    CommandRecord record = command.record;
    if (record.phase().isTerminal()) {
      decisions.then(world -> world.report(record));
    } else if (record.phase() == CommandPhase.PUBLISHING) {
      decisions.then(world -> world.publish(record));
    } else if (record.phase() == CommandPhase.RECOVERING) {
      String attemptKey = command.attempt().key();
      decisions.then(world -> world.checkResult(record.id(), attemptKey));
    } else if (record.attempts().isEmpty()) {
      queue.addLast(command);
    } else {
      queue.addFirst(command);
    }
  }

  private void save(Command command) {
    decisions.save(command.record);
    decisions.show(command.view());
  }

  private Optional<Command> inPhase(String commandId, CommandPhase phase) {
    return Optional.ofNullable(commands.get(commandId)).filter(command -> command.phase() == phase);
  }

  private static Reason reason(Command command) {
    return requireNonNull(command.attempt().outcome()).reason();
  }

  private static CommandPhase phaseOf(AttemptStatus.Phase phase) {
    switch (phase) {
      case FETCHING:
        return CommandPhase.FETCHING;
      case RUNNING:
        return CommandPhase.RUNNING;
      default:
        return CommandPhase.RETURNING;
    }
  }
}
