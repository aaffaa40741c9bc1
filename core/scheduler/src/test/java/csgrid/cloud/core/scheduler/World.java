package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.InvalidControlException;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A scheduler on virtual time, with a journal in memory and a record of what it asked for. */
final class World implements ClockAndNames, Effects {
  static final Limits LIMITS = limits("");

  final Map<String, CommandRecord> commands = new LinkedHashMap<>();
  final Map<String, MachineRecord> machines = new LinkedHashMap<>();
  Assignment lastAssignment;
  final Map<String, CommandView> views = new HashMap<>();
  Scheduler scheduler;

  /** What every node declares, unless its status says otherwise. */
  Set<String> capabilities = Set.of(Capability.GANGS);

  private Limits limits;
  private final List<String> effects = new ArrayList<>();
  private long now = 1_000_000;
  private int machineCount;
  private int attemptCount;

  World() {
    this("");
  }

  /** Takes settings such as {@code "sga_a=1 sga_b=2"}. */
  World(String settings) {
    this(limits(settings));
  }

  World(Limits limits) {
    this.limits = limits;
    scheduler = new Scheduler(limits, this);
  }

  static Limits limits(String text) {
    Properties properties = new Properties();
    String all =
        "sga_policy=eager sga_max_machines=3 sga_max_attempts=2 sga_boot_timeout=5m"
            + " sga_transfer_timeout=1h "
            + text;
    for (String setting : all.split(" +")) {
      properties.put(setting.split("=")[0], setting.split("=")[1]);
    }
    Settings settings = new Settings(properties);
    Limits limits = Limits.read(settings);
    try {
      settings.check();
    } catch (SettingsException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return limits;
  }

  /**
   * Applies an event and returns its effects, such as {@code create m1} or {@code assign a1 m1}.
   */
  List<String> on(Consumer<Scheduler> event) {
    event.accept(scheduler);
    Decisions decisions = scheduler.decide();
    decisions.commands().forEach(command -> commands.put(command.id(), command));
    decisions.machines().forEach(machine -> machines.put(machine.name(), machine));
    effects.clear();
    decisions.carryOut(view -> views.put(view.command().id(), view), this);
    return List.copyOf(effects);
  }

  List<String> submit(String id) {
    return submit(id, needs -> needs);
  }

  List<String> submit(String id, UnaryOperator<ImmutableNeeds> needs) {
    return submit(Samples.task(id), needs);
  }

  List<String> submit(Task task, UnaryOperator<ImmutableNeeds> needs) {
    CommandRecord command =
        CommandRecord.queued(task, needs.apply(ImmutableNeeds.builder().build()), now);
    commands.put(command.id(), command);
    return on(current -> views.put(command.id(), current.admit(command)));
  }

  /** An echo that was sent just now comes back. */
  List<String> echo(String machine) {
    return hear(NodeStatus.echoFor(machine, now));
  }

  List<String> boot(String machine) {
    on(current -> current.fleet().created(machine));
    return hear(Samples.heartbeat(machine));
  }

  List<String> hear(NodeStatus status) {
    NodeStatus declaring =
        status.capabilities().isEmpty()
            ? ImmutableNodeStatus.copyOf(status).withCapabilities(capabilities)
            : status;
    return on(current -> current.statusReceived(declaring));
  }

  List<String> pass(long millis) {
    now += millis;
    return on(Scheduler::checkDeadlines);
  }

  /** Lets probes go unanswered while the link works, and returns what follows. */
  List<String> fallSilent(String machine) {
    pass(LIMITS.nodeTimeout() / 2);
    for (long left = LIMITS.nodeTimeout() / 2; left > 0; left -= LIMITS.heartbeatInterval()) {
      assertThat(hear(NodeStatus.echoFor(machine, now))).isEmpty();
      pass(LIMITS.heartbeatInterval());
    }
    return hear(NodeStatus.echoFor(machine, now));
  }

  List<String> control(String id, Control action) throws InvalidControlException {
    scheduler.control(id, action);
    return on(current -> {});
  }

  /** The node says that the attempt runs, and that it has carried out the last wish. */
  List<String> obey(String node) {
    return runsAt(node, lastAssignment.revision());
  }

  List<String> runsAt(String node, int revision) {
    return hear(
        ImmutableNodeStatus.builder()
            .node(node)
            .addAttempts(
                ImmutableAttemptStatus.builder()
                    .attemptKey(lastAssignment.attemptKey())
                    .phase(AttemptStatus.Phase.RUNNING)
                    .revision(revision)
                    .build())
            .build());
  }

  List<String> tell(String id, AttemptStatus.Phase phase) {
    Attempt attempt = commands.get(id).lastAttempt().orElseThrow();
    return hear(Samples.phase(attempt.node(), attempt.key(), phase));
  }

  List<String> finish(String id) {
    Attempt attempt = commands.get(id).lastAttempt().orElseThrow();
    return hear(Samples.ended(attempt.node(), attempt.key(), Samples.exited(0)));
  }

  /** The node reports how the command's latest attempt has ended. */
  List<String> end(String id, Outcome outcome) {
    Attempt attempt = attempt(id);
    return hear(Samples.ended(attempt.node(), attempt.key(), outcome));
  }

  /** Takes an ended command through to its report. */
  List<String> settle(String id) {
    List<String> first = on(current -> current.published(id));
    on(current -> current.reported(id));
    return first;
  }

  /** Lets the scheduler know that a program has run for so long. */
  void remember(String program, long millis) {
    CommandRecord queued =
        CommandRecord.queued(
            Samples.task("past"), ImmutableNeeds.builder().program(program).build(), 0);
    Attempt attempt =
        ImmutableAttempt.builder()
            .key("past")
            .addPlacements("past")
            .assignedAt(0)
            .endedAt(millis)
            .outcome(ImmutableOutcome.builder().reason(Outcome.Reason.EXITED).exitCode(0).build())
            .build();
    scheduler.recall(
        List.of(),
        Collections.nCopies(10, ImmutableCommandRecord.copyOf(queued).withAttempts(attempt)));
  }

  Attempt attempt(String id) {
    return commands.get(id).lastAttempt().orElseThrow();
  }

  /** The commands that are on machines, as {@code id@machine}. */
  List<String> placed() {
    return commands.values().stream()
        .filter(command -> command.phase().isOnNode())
        .map(command -> command.id() + "@" + command.lastAttempt().orElseThrow().node())
        .toList();
  }

  String why(String id) {
    return views.get(id).whyWaiting().get();
  }

  List<String> restartWith(String settings) {
    return restartWith(limits(settings));
  }

  List<String> restartWith(Limits next) {
    limits = next;
    return restart();
  }

  /** Returns the restart's own effects. The echoes of its probes then come back. */
  List<String> restart() {
    List<String> first = restartBehindABacklog();
    List.copyOf(machines.keySet()).forEach(this::echo);
    return first;
  }

  List<String> restartBehindABacklog() {
    scheduler = new Scheduler(limits, this);
    scheduler.recall(
        machines.values().stream().filter(machine -> machine.deletedAt() != null).toList(),
        commands.values().stream().filter(CommandRecord::reported).toList());
    return on(
        current ->
            current.recover(
                machines.values().stream().filter(machine -> machine.deletedAt() == null).toList(),
                commands.values().stream().filter(command -> !command.reported()).toList()));
  }

  CommandPhase phase(String id) {
    return commands.get(id).phase();
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public String newMachineName() {
    return "m" + ++machineCount;
  }

  @Override
  public String newAttemptKey() {
    return "a" + ++attemptCount;
  }

  @Override
  public void createMachine(String name, Pool pool, String tenant) {
    assertThat(machines).as("journalled first").containsKey(name);
    effects.add("create " + name + (pool.name().equals("default") ? "" : " " + pool.name()));
  }

  @Override
  public void deleteMachine(String name) {
    effects.add("delete " + name);
  }

  @Override
  public void listMachines(long askedAt) {
    // Tests hand in listings themselves.
  }

  @Override
  public void lookUpMachine(String name) {
    effects.add("look up " + name);
  }

  @Override
  public void probe(String node, long at) {
    effects.add("probe " + node);
  }

  @Override
  public void assign(String node, Assignment assignment) {
    Attempt attempt = commands.get(assignment.task().commandId()).lastAttempt().orElseThrow();
    assertThat(
            Stream.concat(Stream.of(attempt), attempt.members().stream().map(Member::attempt))
                .map(Attempt::key))
        .as("journalled first")
        .contains(assignment.attemptKey());
    lastAssignment = assignment;
    String verb = assignment.revision() == 0 ? "assign" : assignment.wish().toString();
    effects.add(verb + " " + assignment.attemptKey() + " " + node);
  }

  @Override
  public void survey(Task task) {
    effects.add("survey " + task.commandId());
  }

  @Override
  public void checkResult(String commandId, String attemptKey) {
    effects.add("check " + attemptKey);
  }

  @Override
  public void publish(CommandRecord command) {
    effects.add("publish " + command.id());
  }

  @Override
  public void report(CommandRecord command) {
    effects.add("report " + command.id() + " " + command.phase());
  }
}
