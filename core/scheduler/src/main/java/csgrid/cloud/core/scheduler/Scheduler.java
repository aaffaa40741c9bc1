package csgrid.cloud.core.scheduler;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.InvalidControlException;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.scheduler.attempts.CommandLifecycle;
import csgrid.cloud.core.scheduler.attempts.Dispatch;
import csgrid.cloud.core.scheduler.attempts.Gangs;
import csgrid.cloud.core.scheduler.attempts.Placements;
import csgrid.cloud.core.scheduler.attempts.RunTimeHistory;
import csgrid.cloud.core.scheduler.attempts.Spending;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.fleet.Scaler;
import csgrid.cloud.core.scheduler.placing.CapabilityCheck;
import csgrid.cloud.core.scheduler.placing.NodeQueues;
import csgrid.cloud.core.scheduler.placing.Overflow;
import csgrid.cloud.core.scheduler.placing.Placer;
import csgrid.cloud.core.scheduler.placing.Preemption;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Graphs;
import csgrid.cloud.core.scheduler.state.Groups;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Decides what happens to commands. One thread feeds it events and then calls {@link #decide}. It
 * does no I/O: everything it wants done collects in its {@link Decisions}.
 */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);

  /** The longest that a placement waits to learn a command's inputs. */
  private static final long SURVEY_MILLIS = 500;

  private final Limits limits;
  private final ClockAndNames clock;
  private final Decisions decisions = new Decisions();
  private final Groups groups;
  private final Fleet fleet;
  private final Dispatch dispatch;
  private final WaitingLine line;
  private final Scaler scaler;
  private final Preemption preemption;
  private final Placer placer;
  private final Placements placements;
  private final Gangs gangs;
  private final RunTimeHistory history;
  private final CommandLifecycle lifecycle;
  private final CapabilityCheck capabilities;
  private final NodeQueues queues;
  private final NodeReports reports;
  private final Overflow overflow;
  private final Graphs graphs;
  private final Map<String, Command> commands = new HashMap<>();

  private final Spending spending;

  private boolean stopping;

  public Scheduler(Limits limits, ClockAndNames clock) {
    Experience experience = new Experience();
    this.limits = limits;
    this.clock = clock;
    this.graphs = new Graphs(limits, clock, experience, commands);
    this.groups = new Groups(limits, clock, experience, graphs);
    this.dispatch = new Dispatch(limits, clock, decisions);
    this.line = new WaitingLine(limits.sharing(), clock, groups::fitting);
    this.history = new RunTimeHistory(experience, line, clock);
    this.fleet = new Fleet(limits, clock, decisions, groups, this::orphaned);
    this.lifecycle = new CommandLifecycle(limits, clock, decisions, line, history, graphs);
    this.capabilities = new CapabilityCheck(limits, clock, line, fleet, lifecycle);
    this.overflow = new Overflow(clock, line, lifecycle);
    this.scaler = new Scaler(limits, clock, fleet);
    this.preemption = new Preemption(limits.sharing(), decisions, dispatch);
    this.spending = new Spending(clock, line, groups);
    this.placements = new Placements(clock, line, spending);
    this.gangs =
        new Gangs(limits.gangs(), clock, decisions, dispatch, placements, lifecycle::attemptEnded);
    this.placer = new Placer(limits, clock, line, fleet, scaler, preemption, this::assign);

    this.queues = new NodeQueues(clock, line, fleet, scaler, dispatch, placements);
    this.reports = new NodeReports(clock, fleet, dispatch, placements, queues, gangs, lifecycle);
  }

  public Spending spending() {
    return spending;
  }

  public Graphs graphs() {
    return graphs;
  }

  public Fleet fleet() {
    return fleet;
  }

  /**
   * Learns from deleted machines and reported commands, oldest first. Call it before recovering.
   */
  public void recall(List<MachineRecord> machines, List<CommandRecord> records) {
    machines.forEach(history::recall);
    machines.forEach(fleet::recall);
    records.forEach(history::recall);
  }

  /** Takes up what the journal holds from an earlier run. */
  public void recover(List<MachineRecord> machines, List<CommandRecord> records) {
    machines.forEach(history::recall);
    machines.forEach(fleet::adopt);
    List<Command> onNodes = new ArrayList<>();
    for (CommandRecord record : records) {
      history.recall(record);
      Command command = enrol(record);
      if (command.phase().isOnNode()) {
        onNodes.addAll(
            command.attempt().members().isEmpty()
                ? Collections.singleton(command)
                : gangs.restore(command));
      }
      spending.track(command);
      decisions.show(command.view());
    }
    // In the order in which they took their room, so that each is charged as it would have been.
    onNodes.sort(
        Comparator.comparing((Command command) -> command.attempt().sentAhead())
            .thenComparingLong(command -> command.attempt().assignedAt()));
    onNodes.forEach(this::resume);
  }

  /** Why a new command with these needs cannot be taken, and the fix. */
  public Optional<String> refusal(Needs needs) {
    return rejection(needs, 0).map(Rejection::message);
  }

  /** Whether it would refuse only a command that fits no pool, or that another SGA could take. */
  public boolean hasRoomInQueue() {
    return !stopping && queuedCommands() < limits.sharing().maxQueue();
  }

  /** Why a whole command cannot be taken, behind others of its batch that are not admitted yet. */
  public Optional<Rejection> rejection(Task task, Needs needs, int ahead) {
    Optional<Rejection> rejection = rejection(needs, ahead);
    return rejection.isPresent()
        ? rejection
        : capabilities.refusal(task, needs).map(Rejection::unfit);
  }

  private Optional<Rejection> rejection(Needs needs, int ahead) {
    Optional<String> misfit = stopping ? Optional.of("The SGA is stopping") : limits.misfit(needs);
    if (misfit.isPresent()) {
      return misfit.map(Rejection::unfit);
    }
    int waiting = queuedCommands() + ahead;
    return waiting < limits.sharing().maxQueue()
        ? overflow.refusal(needs).map(Rejection::full)
        : Optional.of(
            Rejection.full(
                "The queue holds sga_max_queue commands, " + waiting + ". Submit it again later"));
  }

  /** Takes a new command that is already in the journal, and returns its first view. */
  public CommandView admit(CommandRecord record) {
    Command command = enrol(record);
    Lane lane = command.lane;
    if (lane == null) {
      // Its end may not be saved yet.
      return command.phase().isWaiting() ? command.view() : CommandView.atRest(record);
    }
    // A graph's commands are foreseen, and are no sign that others will follow.
    if (!lane.inGraph) {
      Stream.concat(lane.groups.stream().filter(scaler::canGrow), lane.groups.stream())
          .findFirst()
          .ifPresent(
              group -> {
                command.share = group.pool.shareOf(lane.needs);
                group.policy.arrived(group, command);
              });
    }
    if (placer.hasChoiceOfCaches(lane)) {
      command.surveyDeadline = clock.now() + SURVEY_MILLIS;
      decisions.then(world -> world.survey(record.task()));
    }
    return command.view();
  }

  /** The journal says that a command comes after one that has failed. */
  public void parentFailed(String commandId, String parentId) {
    Optional.ofNullable(commands.get(commandId))
        .ifPresent(command -> lifecycle.block(command, parentId));
  }

  /** Takes a command's largest stored objects, with their sizes. */
  public void surveyed(String commandId, Map<String, Long> inputs) {
    inPhase(commandId, CommandPhase.QUEUED)
        .ifPresent(
            command -> {
              command.inputs = inputs;
              command.surveyDeadline = 0;
            });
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
    // A sweep may be cancelled whole, and only a command that has had a machine leaves a trail.
    LOG.atLevel(record.attempts().isEmpty() ? Level.DEBUG : Level.INFO)
        .log("Command {}: {}", commandId, action);
    intend(command, intent);
  }

  /** Terminates a command for a cause of the SGA's own, unless it is ending anyway. */
  public void terminate(String commandId, String cause) {
    Command command = commands.get(commandId);
    if (command != null
        && command.record.intent() != Intent.TERMINATE
        && Control.TERMINATE.applyTo(command.record).isPresent()) {
      LOG.warn("Command {} is terminated. {}", commandId, cause);
      command.record = ImmutableCommandRecord.copyOf(command.record).withTerminatedBecause(cause);
      intend(command, Intent.TERMINATE);
    }
  }

  private void intend(Command command, Intent intent) {
    boolean changes = intent != command.record.intent();
    command.record = ImmutableCommandRecord.copyOf(command.record).withIntent(intent);
    decisions.save(command);
    if (command.phase().isOnNode() && command.gang == null) {
      dispatch.follow(command);
    } else if (command.phase().isWaiting() && changes) {
      line.remove(command);
      lifecycle.awaitNextAttempt(command);
    }
  }

  public void statusReceived(NodeStatus status) {
    Machine machine = fleet.serving(status.node()).orElse(null);
    if (machine == null) {
      return;
    }
    if (status.echo()) {
      fleet.probeEchoed(machine, status.echoSentAt());
      return;
    }
    fleet.heardFrom(machine, status);
    if (status.leaving() == null) {
      capabilities.declared(machine, status.capabilities());
    }
    reports.take(machine, status);
  }

  public void assignmentSent(Assignment assignment) {
    Command command =
        assignment.membership() == null
            ? commands.get(assignment.task().commandId())
            : gangs.part(assignment.attemptKey());
    if (command != null && command.isOn(assignment.attemptKey())) {
      command.orderLeft = true;
    }
  }

  /** The store has said whether an attempt whose node is gone left a result. */
  public void resultChecked(String commandId, @Nullable Outcome stored) {
    inPhase(commandId, CommandPhase.RECOVERING)
        .ifPresent(
            command ->
                lifecycle.attemptEnded(
                    command,
                    stored != null ? stored : requireNonNull(command.attempt().outcome())));
  }

  public void published(String commandId) {
    inPhase(commandId, CommandPhase.PUBLISHING).ifPresent(lifecycle::published);
  }

  /** A try at publishing has failed, and another will follow. */
  public void publishDelayed(String commandId, String cause) {
    inPhase(commandId, CommandPhase.PUBLISHING)
        .ifPresent(
            command -> {
              command.publishingTrouble = "Its results cannot be published yet: " + cause;
              decisions.show(command.view());
            });
  }

  /** The attempt's files can never be published. The command ends with that as its result. */
  public void publishRefused(String commandId, String cause) {
    inPhase(commandId, CommandPhase.PUBLISHING)
        .ifPresent(command -> lifecycle.publishRefused(command, cause));
  }

  public void reported(String commandId) {
    Command command = commands.remove(commandId);
    if (command != null) {
      spending.forget(command);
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
    groups.prune(line.lanes());
    queues.review();
    placements.placed().forEach(dispatch::repeatIfUnanswered);
  }

  /** Places waiting commands and sizes the fleet. Returns all that is not yet carried out. */
  public Decisions decide() {
    gangs.steer();
    if (stopping) {
      fleet.releaseUnoccupied();
      return decisions;
    }
    fleet.enforceBudget();
    graphs.rank(line, decisions);
    capabilities.review();
    overflow.handBack();
    List<Lane> waiting = placer.place(graphs);
    scaler.resize(waiting, placer.grow(gangs, capabilities));
    queues.fill();
    return decisions;
  }

  public Capacity capacity() {
    ImmutableCapacity.Builder capacity =
        ImmutableCapacity.builder()
            .queuedCommands(queuedCommands())
            .activeCommands(placements.commands());
    fleet.describe(capacity);
    return capacity.build();
  }

  private void assign(Command command, List<Machine> machines) {
    line.remove(command);
    if (command.needs().spansNodes()) {
      gangs.begin(command, machines);
      return;
    }
    Machine machine = machines.get(0);
    dispatch.begin(command, machine);
    placements.add(command, machine);
    LOG.info(
        "Command {} goes to {}, attempt {}",
        command.record.id(),
        machine.name(),
        command.record.attempts().size());
  }

  private Command enrol(CommandRecord record) {
    Command command = new Command(record);
    List<Command> parents = new ArrayList<>();
    if (record.phase().isWaiting()) {
      record.needs().after().stream()
          .map(commands::get)
          .filter(Objects::nonNull)
          .forEach(parents::add);
    }
    commands.put(record.id(), command);
    graphs.submitted(command);
    lifecycle.takeUp(command, parents);
    return command;
  }

  private void resume(Command command) {
    Machine machine = fleet.serving(command.attempt().node()).orElse(null);
    if (machine == null) {
      orphaned(command, "Its machine is gone");
      return;
    }
    if (command.attempt().sentAhead()) {
      placements.addAhead(command, machine);
    } else {
      placements.add(command, machine);
    }
    preemption.adopt(command);
    dispatch.send(command);
  }

  private int queuedCommands() {
    return line.size() + lifecycle.following();
  }

  private void orphaned(Command command, String cause) {
    reports.orphaned(command, cause);
  }

  private Optional<Command> inPhase(String commandId, CommandPhase phase) {
    Command part = gangs.part(commandId);
    return Optional.ofNullable(part != null ? part : commands.get(commandId))
        .filter(command -> command.phase() == phase);
  }
}
