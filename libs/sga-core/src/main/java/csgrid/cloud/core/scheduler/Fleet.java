package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableMachineRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.MachineRecord.State;
import csgrid.cloud.protocol.message.NodeStatus;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when machines start, are given up and are released. Only the deciding thread calls it.
 */
public final class Fleet {
  static final long SWEEP_INTERVAL = 60_000;
  static final long DELETE_RETRY = 5_000;
  static final long FIRST_PAUSE = 2_000;
  private static final long LONGEST_PAUSE = 300_000;
  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

  private final Limits limits;
  private final Surroundings surroundings;
  private final Decisions decisions;
  private final BiConsumer<String, String> commandOrphaned;
  private final Map<String, Machine> machines = new LinkedHashMap<>();

  /** Most recently used first, so that spare machines reach their idle timeout. */
  private final Deque<Machine> idle = new ArrayDeque<>();

  /** A listing that is under way may still show these. */
  private final Set<String> deletedSinceSweep = new HashSet<>();

  private int deleting;
  private long nextSweepAt;
  private long pausedUntil;
  private long pause = FIRST_PAUSE;
  private String startFailure = "";

  Fleet(
      Limits limits,
      Surroundings surroundings,
      Decisions decisions,
      BiConsumer<String, String> commandOrphaned) {
    this.limits = limits;
    this.surroundings = surroundings;
    this.decisions = decisions;
    this.commandOrphaned = commandOrphaned;
  }

  public void created(String name) {
    withMachine(name, machine -> machine.existsSince = surroundings.now());
  }

  /** The machine is deleted all the same: the cloud may have made part or all of it. */
  public void createFailed(String name, String reason) {
    withMachine(
        name,
        machine -> {
          machine.existsSince = surroundings.now();
          // One that has already reported shows that only the reply was lost.
          if (machine.is(State.STARTING)) {
            failedToStart(machine, reason);
          }
        });
  }

  public void deleted(String name) {
    withMachine(
        name,
        machine -> {
          if (!machine.deleteIsFinal) {
            machine.deleteDueAt = surroundings.now();
            return;
          }
          machines.remove(name);
          deletedSinceSweep.add(name);
          deleting--;
          save(
              machine,
              ImmutableMachineRecord.copyOf(machine.record)
                  .withState(State.DELETED)
                  .withDeletedAt(surroundings.now()));
          LOG.info("Machine {} is deleted; {} left", name, machines.size());
        });
  }

  public void deleteFailed(String name, String reason) {
    LOG.warn(
        "Machine {} was not deleted, trying again in {} s: {}", name, DELETE_RETRY / 1000, reason);
    withMachine(name, machine -> machine.deleteDueAt = surroundings.now() + DELETE_RETRY);
  }

  /** Compares the cloud's list of our machines with the journal's. */
  public void listed(Set<String> names, long askedAt) {
    for (Machine machine : machines.values()) {
      if (!names.contains(machine.name()) && machine.existsSince <= askedAt - SWEEP_INTERVAL) {
        release(machine, "the cloud no longer lists it");
      }
    }
    for (String name : names) {
      if (!machines.containsKey(name) && !deletedSinceSweep.contains(name)) {
        Machine stray = add(requested(name));
        stray.existsSince = askedAt;
        release(stray, "the journal does not expect it");
      }
    }
  }

  /** A probe left, and its echo came back. Only such time counts against a silent machine. */
  void probeEchoed(String name) {
    withMachine(
        name,
        machine -> {
          long now = surroundings.now();
          long patience = limits.nodeTimeout() / 2;
          if (now - machine.lastHeard >= patience
              && machine.unanswered.sign(now, probeInterval() * 3 / 2) >= patience) {
            release(machine, "it was silent for " + (now - machine.lastHeard) / 1000 + " s");
          }
        });
  }

  /** Whether a machine is on its way out. */
  public boolean isReleasing() {
    return deleting > 0;
  }

  void adopt(MachineRecord record) {
    Machine machine = add(record);
    machine.existsSince = surroundings.now();
    if (machine.is(State.DELETING)) {
      deleting++;
      delete(machine);
    } else {
      probe(machine);
    }
  }

  /** Gives an adopted machine its command back, unless the machine is gone or going. */
  boolean reoccupy(String name, String commandId) {
    Machine machine = machines.get(name);
    if (machine == null || !machine.is(State.READY)) {
      return false;
    }
    machine.commandId = commandId;
    return true;
  }

  /** Notes a sign of life, and returns the command that the node should be running. */
  Optional<String> heardFrom(NodeStatus status) {
    Machine machine = machines.get(status.node());
    if (machine == null || machine.is(State.DELETING)) {
      return Optional.empty();
    }
    long now = surroundings.now();
    machine.lastHeard = now;
    machine.unanswered.reset();
    if (status.figures() != null) {
      machine.figures = status.figures();
    }
    if (machine.is(State.STARTING) && status.leaving() == null) {
      save(
          machine,
          ImmutableMachineRecord.copyOf(machine.record).withState(State.READY).withReadyAt(now));
      pause = FIRST_PAUSE;
      startFailure = "";
      LOG.info(
          "Machine {} is ready after {} ms", machine.name(), now - machine.record.requestedAt());
    }
    if (!machine.heard && machine.commandId == null) {
      makeIdle(machine);
    }
    machine.heard = true;
    return Optional.ofNullable(machine.commandId);
  }

  boolean hasIdle() {
    return !idle.isEmpty();
  }

  /** Takes an idle machine for a command and returns its name. */
  String occupy(String commandId) {
    Machine machine = idle.pop();
    machine.commandId = commandId;
    return machine.name();
  }

  void vacate(String name) {
    withMachine(
        name,
        machine -> {
          machine.commandId = null;
          makeIdle(machine);
        });
  }

  /** Releases a machine, whose command is tried elsewhere unless it has left a result. */
  void giveUp(String name, String reason) {
    withMachine(name, machine -> release(machine, reason));
  }

  /** Releases a machine that failed its command, so that the next attempt runs on another. */
  void discard(String name, String reason) {
    withMachine(
        name,
        machine -> {
          machine.commandId = null;
          release(machine, reason);
        });
  }

  /**
   * Starts machines until that many are starting or ready. Those being deleted count toward the
   * limit.
   */
  void growTo(int wanted) {
    while (machines.size() - deleting < wanted
        && machines.size() < limits.maxMachines()
        && surroundings.now() >= pausedUntil) {
      Machine machine = add(requested(surroundings.newMachineName()));
      decisions.save(machine.record);
      decisions.then(world -> world.createMachine(machine.name()));
      LOG.info(
          "Starting machine {}; {} of at most {}",
          machine.name(),
          machines.size(),
          limits.maxMachines());
    }
  }

  void releaseUnoccupied() {
    machines.values().stream()
        .filter(machine -> machine.commandId == null)
        .forEach(machine -> release(machine, "the SGA is stopping"));
  }

  void checkDeadlines() {
    long now = surroundings.now();
    for (Machine machine : machines.values()) {
      if (machine.is(State.READY)) {
        checkReady(machine, now);
      } else if (machine.is(State.STARTING) && now - machine.lastHeard >= limits.bootTimeout()) {
        failedToStart(
            machine,
            "its executor did not report within sga_boot_timeout. Check that the image starts"
                + " sga-executor");
      } else if (machine.deleteDueAt <= now && (machine.deleteIsFinal || !machine.isCreating())) {
        delete(machine);
      }
    }
    if (now >= nextSweepAt) {
      nextSweepAt = now + SWEEP_INTERVAL;
      deletedSinceSweep.clear();
      decisions.then(world -> world.listMachines(now));
    }
  }

  void describe(ImmutableCapacity.Builder capacity) {
    capacity.maxMachines(limits.maxMachines()).machines(machines.size()).startFailure(startFailure);
    for (Machine machine : machines.values()) {
      if (machine.figures != null && machine.is(State.READY)) {
        capacity.addFigures(machine.figures);
      }
    }
  }

  private void checkReady(Machine machine, long now) {
    boolean idle = machine.commandId == null;
    boolean silent = now - machine.lastHeard >= limits.nodeTimeout() / 2;
    // An idle machine that hears nothing takes the SGA for lost, and deletes itself.
    boolean lonely =
        idle
            && now - Math.max(machine.idleSince, machine.lastProbeAt) >= limits.orphanTimeout() / 4;
    if (idle && now - machine.idleSince >= limits.idleTimeout()) {
      release(machine, "it has no work");
    } else if (lonely || (silent && now - machine.lastProbeAt >= probeInterval())) {
      probe(machine);
    }
  }

  private long probeInterval() {
    return Math.min(limits.heartbeatInterval(), limits.nodeTimeout() / 8);
  }

  private void probe(Machine machine) {
    machine.lastProbeAt = surroundings.now();
    decisions.then(world -> world.probe(machine.name()));
  }

  private void failedToStart(Machine machine, String reason) {
    startFailure = reason;
    // Machines that were asked for together and fail together count as one failure.
    if (surroundings.now() >= pausedUntil) {
      pausedUntil = surroundings.now() + pause;
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    }
    LOG.error(
        "Machine {} failed to start, so none starts for {} ms: {}",
        machine.name(),
        pausedUntil - surroundings.now(),
        reason);
    release(machine, "it failed to start");
  }

  private void release(Machine machine, String reason) {
    if (machine.is(State.DELETING)) {
      return;
    }
    LOG.info("Releasing machine {}: {}", machine.name(), reason);
    idle.remove(machine);
    deleting++;
    save(machine, ImmutableMachineRecord.copyOf(machine.record).withState(State.DELETING));
    delete(machine);
    String commandId = machine.commandId;
    machine.commandId = null;
    if (commandId != null) {
      commandOrphaned.accept(commandId, "Machine " + machine.name() + " was given up: " + reason);
    }
  }

  private void delete(Machine machine) {
    machine.deleteDueAt = Machine.NEVER;
    machine.deleteIsFinal = !machine.isCreating();
    decisions.then(world -> world.deleteMachine(machine.name()));
  }

  private void makeIdle(Machine machine) {
    machine.idleSince = surroundings.now();
    idle.push(machine);
  }

  private MachineRecord requested(String name) {
    return ImmutableMachineRecord.builder()
        .name(name)
        .state(State.STARTING)
        .requestedAt(surroundings.now())
        .build();
  }

  private Machine add(MachineRecord record) {
    Machine machine = new Machine(record, surroundings.now());
    machines.put(record.name(), machine);
    return machine;
  }

  private void save(Machine machine, MachineRecord record) {
    machine.record = record;
    decisions.save(record);
  }

  private void withMachine(String name, Consumer<Machine> action) {
    Optional.ofNullable(machines.get(name)).ifPresent(action);
  }
}
