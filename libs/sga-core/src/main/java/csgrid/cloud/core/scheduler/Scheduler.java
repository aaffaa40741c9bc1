package csgrid.cloud.core.scheduler;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.InvalidControlException;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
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
  private final Dispatch dispatch;
  private final Map<String, Command> commands = new HashMap<>();
  private final Deque<Command> queue = new ArrayDeque<>();
  private final Set<Command> onNodes = new LinkedHashSet<>();
  private boolean stopping;

  public Scheduler(Limits limits, Surroundings surroundings) {
    this.limits = limits;
    this.surroundings = surroundings;
    this.fleet = new Fleet(limits, surroundings, decisions, this::orphaned);
    this.dispatch = new Dispatch(limits, surroundings, decisions);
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
      dispatch.send(command);
    } else {
      orphaned(record.id(), "Its machine is gone");
    }
  }

  /** Throws where the action makes no sense. */
  public void control(String commandId, Control action) throws InvalidControlException {
    Command command = commands.get(commandId);
    if (command == null) {
      throw new InvalidControlException("Command " + commandId + " has ended");
    }
    CommandRecord record = command.record;
    Intent intent =
        action
            .applyTo(record)
            .orElseThrow(
                () ->
                    new InvalidControlException(
                        String.format(
                            "%s makes no sense for command %s, which is %s",
                            action, commandId, record.standing())));
    LOG.info("Command {}: {}", commandId, action);
    command.record = ImmutableCommandRecord.copyOf(record).withIntent(intent);
    decisions.save(command);
    if (command.phase().isOnNode()) {
      dispatch.follow(command);
    } else if (command.phase().isWaiting() && intent != record.intent()) {
      queue.remove(command);
      awaitNextAttempt(command);
    }
  }

  public void statusReceived(NodeStatus status) {
    if (status.echo()) {
      fleet.probeEchoed(status.node());
      return;
    }
    Command command = fleet.heardFrom(status).map(commands::get).orElse(null);
    for (AttemptStatus news : status.attempts()) {
      if (command != null && command.isOn(news.attemptKey())) {
        Outcome outcome = news.outcome();
        if (outcome == null) {
          dispatch.advance(command, news);
        } else {
          leaveNode(command, outcome);
        }
      }
    }
    String leaving = status.leaving();
    if (leaving != null) {
      fleet.giveUp(status.node(), leaving);
    } else if (command != null && command.phase().isOnNode()) {
      dispatch.missedDeadline(command).ifPresent(reason -> fleet.giveUp(status.node(), reason));
    }
  }

  public void assignmentSent(Assignment assignment) {
    Command command = commands.get(assignment.task().commandId());
    if (command != null && command.isOn(assignment.attemptKey())) {
      command.orderLeft = true;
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
                    command.record.outcome().reason() == Reason.NODE_FAULT
                        ? CommandPhase.LOST
                        : CommandPhase.FINISHED));
  }

  /** The attempt's files can never be published. The command ends with that as its result. */
  public void publishRefused(String commandId, String cause) {
    inPhase(commandId, CommandPhase.PUBLISHING)
        .ifPresent(
            command -> {
              LOG.error("The results of command {} cannot be published: {}", commandId, cause);
              if (!command.record.publishesFiles()) {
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
      decisions.save(command);
    }
  }

  /** From now on nothing is assigned, and each machine goes as soon as it has no command. */
  public void stop() {
    stopping = true;
  }

  public boolean isStopping() {
    return stopping;
  }

  /** Call it several times a second. */
  public void checkDeadlines() {
    fleet.checkDeadlines();
    onNodes.forEach(dispatch::repeatIfUnanswered);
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
    dispatch.begin(command, fleet.occupy(command.record.id()));
    onNodes.add(command);
    LOG.info(
        "Command {} goes to {}, attempt {}",
        command.record.id(),
        command.attempt().node(),
        command.record.attempts().size());
  }

  private void leaveNode(Command command, Outcome outcome) {
    onNodes.remove(command);
    if (outcome.reason() == Reason.NODE_FAULT) {
      fleet.discard(command.attempt().node(), outcome.detail());
    } else {
      fleet.vacate(command.attempt().node());
    }
    attemptEnded(command, outcome);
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
    Reason reason = outcome.reason();
    if (reason == Reason.NODE_FAULT || reason == Reason.FAILED) {
      LOG.warn(
          "Attempt {} of command {} failed: {}",
          command.record.attempts().size(),
          command.record.id(),
          outcome.detail());
    }
    boolean another =
        reason == Reason.WITHDRAWN
            || (reason == Reason.NODE_FAULT
                && (command.faults() < limits.maxAttempts()
                    || command.record.intent() == Intent.TERMINATE));
    if (another) {
      awaitNextAttempt(command);
    } else {
      moveOn(command, CommandPhase.PUBLISHING);
    }
  }

  /** For a command that has no result and no attempt under way. */
  private void awaitNextAttempt(Command command) {
    Intent intent = command.record.intent();
    if (intent == Intent.TERMINATE) {
      Outcome verdict =
          ImmutableOutcome.builder()
              .reason(Reason.TERMINATED)
              .detail("It was terminated while it had no machine, so it left no files.")
              .build();
      command.record = ImmutableCommandRecord.copyOf(command.record).withVerdict(verdict);
      moveOn(command, CommandPhase.PUBLISHING);
    } else {
      moveOn(command, intent == Intent.RUN ? CommandPhase.QUEUED : CommandPhase.HELD);
    }
  }

  private void moveOn(Command command, CommandPhase phase) {
    command.enter(phase);
    decisions.save(command);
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
    } else if (record.phase() == CommandPhase.QUEUED && record.attempts().isEmpty()) {
      queue.addLast(command);
    } else if (record.phase() == CommandPhase.QUEUED) {
      queue.addFirst(command);
    }
  }

  private Optional<Command> inPhase(String commandId, CommandPhase phase) {
    return Optional.ofNullable(commands.get(commandId)).filter(command -> command.phase() == phase);
  }
}
