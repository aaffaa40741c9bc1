package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Samples;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A scheduler on virtual time, with a journal in memory and a record of what it asked for. */
final class World implements Surroundings, Effects {
  static final Limits LIMITS =
      ImmutableLimits.builder()
          .maxMachines(3)
          .maxAttempts(2)
          .idleTimeout(60_000)
          .bootTimeout(300_000)
          .nodeTimeout(120_000)
          .heartbeatInterval(10_000)
          .build();

  final Map<String, CommandRecord> commands = new LinkedHashMap<>();
  final Map<String, MachineRecord> machines = new LinkedHashMap<>();
  Scheduler scheduler = new Scheduler(LIMITS, this);

  private final List<String> effects = new ArrayList<>();
  private long now = 1_000_000;
  private int machineCount;
  private int attemptCount;

  /**
   * Applies an event and returns its effects, such as {@code create m1} or {@code assign a1 m1}.
   */
  List<String> on(Consumer<Scheduler> event) {
    event.accept(scheduler);
    Decisions decisions = scheduler.decide();
    decisions.commands().forEach(command -> commands.put(command.id(), command));
    decisions.machines().forEach(machine -> machines.put(machine.name(), machine));
    effects.clear();
    decisions.carryOut(view -> {}, this);
    return List.copyOf(effects);
  }

  List<String> submit(String id) {
    commands.put(id, CommandRecord.queued(Samples.task(id), now));
    return on(current -> current.admit(commands.get(id)));
  }

  List<String> boot(String machine) {
    on(current -> current.fleet().created(machine));
    return hear(Samples.heartbeat(machine));
  }

  List<String> hear(NodeStatus status) {
    return on(current -> current.statusReceived(status));
  }

  List<String> pass(long millis) {
    now += millis;
    return on(Scheduler::checkDeadlines);
  }

  /** Lets a probe leave and go unanswered. */
  List<String> fallSilent(String machine) {
    pass(LIMITS.nodeTimeout() / 2);
    on(current -> current.fleet().probeSent(machine));
    return pass(LIMITS.nodeTimeout() / 2);
  }

  List<String> restart() {
    scheduler = new Scheduler(LIMITS, this);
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
  public void createMachine(String name) {
    assertThat(machines).as("journalled first").containsKey(name);
    effects.add("create " + name);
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
  public void probe(String node) {
    effects.add("probe " + node);
  }

  @Override
  public void assign(String node, Assignment assignment) {
    assertThat(commands.get(assignment.task().commandId()).lastAttempt().map(Attempt::key))
        .as("journalled first")
        .contains(assignment.attemptKey());
    effects.add("assign " + assignment.attemptKey() + " " + node);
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
