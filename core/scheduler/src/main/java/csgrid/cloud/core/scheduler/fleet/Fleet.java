package csgrid.cloud.core.scheduler.fleet;

import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableMachineRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.MachineRecord.State;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.accounting.Budget;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Groups;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.Backoff;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.NodeStatus;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each machine from its request to its deletion. Only the deciding thread calls it. */
public final class Fleet {
  public static final long SWEEP_INTERVAL = 60_000;
  public static final long DELETE_RETRY = 5_000;
  private static final long LONGEST_DELETE_RETRY = 300_000;

  /** A starting machine goes after this many boot timeouts, even if no echo has come back. */
  private static final int MOST_BOOT_TIMEOUTS = 3;

  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

  private final Limits limits;
  private final ClockAndNames clock;
  private final Decisions decisions;
  private final BiConsumer<Command, String> commandOrphaned;
  private final Groups groups;
  private final Budget budget;
  private final Map<String, Machine> machines = new LinkedHashMap<>();

  /** A listing that is under way may still show these. */
  private final Set<String> deletedSinceSweep = new HashSet<>();

  private final Set<Machine> deleting = new HashSet<>();
  private long nextSweepAt;

  public Fleet(
      Limits limits,
      ClockAndNames clock,
      Decisions decisions,
      Groups groups,
      BiConsumer<Command, String> commandOrphaned) {
    this.limits = limits;
    this.clock = clock;
    this.decisions = decisions;
    this.groups = groups;
    this.commandOrphaned = commandOrphaned;
    this.budget = new Budget(limits.maxSpendPerDay(), clock.now());
  }

  public void created(String name) {
    withMachine(
        name,
        machine -> {
          machine.existsSince = clock.now();
          machine.group.backoff.created(machine.record.requestedAt());
        });
  }

  /** The machine is deleted all the same: the cloud may have made part or all of it. */
  public void createFailed(String name, String reason) {
    withMachine(
        name,
        machine -> {
          machine.existsSince = clock.now();
          // One that has already reported shows that only the reply was lost.
          if (machine.is(State.STARTING)) {
            failedToStart(machine, reason, true);
          }
        });
  }

  public void deleted(String name) {
    withMachine(
        name,
        machine -> {
          long now = clock.now();
          if (!machine.deleteIsFinal) {
            machine.deleteDueAt = now;
            return;
          }
          machines.remove(name);
          deletedSinceSweep.add(name);
          deleting.remove(machine);
          machine.group.count(-1);
          budget.changeRate(-machine.record.price(), now);
          change(machine, record -> record.withState(State.DELETED).withDeletedAt(now));
          LOG.info("Machine {} is deleted; {} left", name, machines.size());
        });
  }

  public void deleteFailed(String name, String reason) {
    withMachine(
        name,
        machine -> {
          long pause =
              Math.min(DELETE_RETRY << Math.min(machine.failedDeletes++, 16), LONGEST_DELETE_RETRY);
          machine.deleteDueAt = clock.now() + pause;
          LOG.warn(
              "Machine {} was not deleted, trying again in {} s: {}", name, pause / 1000, reason);
        });
  }

  /** The cloud has said that it has no machine of this name. */
  public void vanished(String name) {
    withMachine(name, machine -> lose(machine, "the cloud no longer has it"));
  }

  /** Compares the cloud's list of our machines with the journal's. A list alone proves nothing. */
  public void listed(Set<String> names, long askedAt) {
    for (Machine machine : machines.values()) {
      if (!names.contains(machine.name()) && mayHaveVanished(machine, askedAt)) {
        decisions.then(world -> world.lookUpMachine(machine.name()));
      }
    }
    for (String name : names) {
      if (!machines.containsKey(name) && !deletedSinceSweep.contains(name)) {
        Machine stray = add(requested(name).build());
        stray.existsSince = askedAt;
        release(stray, "the journal does not expect it");
      }
    }
  }

  /** Whether a machine is on its way out. */
  public boolean isReleasing() {
    return !deleting.isEmpty();
  }

  /** Whether a place will soon be free. A machine that will not go makes no pool wait for it. */
  boolean isMakingRoom() {
    long now = clock.now();
    return deleting.stream()
        .anyMatch(
            machine ->
                machine.failedDeletes == 0 && now - machine.deleteBeganAt < LONGEST_DELETE_RETRY);
  }

  public Collection<Machine> machines() {
    return machines.values();
  }

  public List<Group> groups() {
    return groups.all();
  }

  /** Every machine that may be on the bill. */
  public int size() {
    return machines.size();
  }

  boolean affords(Group group) {
    return limits.maxSpendPerDay() == Double.POSITIVE_INFINITY
        || budget.allowsAnother(group.pool, group.experience().bootMillis(group.pool), clock.now());
  }

  public MoneyLeft funds() {
    return new MoneyLeft(limits.maxSpendPerDay(), budget.spentToday(clock.now()), groups());
  }

  public boolean isSavingMoney() {
    return budget.isTight(clock.now());
  }

  public void recall(MachineRecord record) {
    budget.recall(record, clock.now());
  }

  public void adopt(MachineRecord record) {
    recall(record);
    Machine machine = add(record);
    machine.existsSince = clock.now();
    if (machine.is(State.DELETING)) {
      deleting.add(machine);
      delete(machine);
    } else {
      machine.echoWantedFrom = machine.knownSince;
      probe(machine);
    }
  }

  /** The machine by that name, unless it is gone or going. */
  public Optional<Machine> serving(String name) {
    return Optional.ofNullable(machines.get(name)).filter(machine -> !machine.is(State.DELETING));
  }

  public void heardFrom(Machine machine, NodeStatus status) {
    long now = clock.now();
    machine.lastHeard = now;
    // What waited while the SGA was away may come from a machine that has since gone.
    machine.heard = machine.timed || machine.readUpTo >= machine.knownSince;
    machine.unanswered.reset();
    if (status.figures() != null) {
      machine.figures = status.figures();
    }
    if (status.figures() != null || status.cache() != null) {
      machine.cache = status.cache();
    }
    machine.evicted |= status.evicted();
    if (machine.is(State.STARTING) && status.leaving() == null) {
      long requestedAt = machine.record.requestedAt();
      machine.idleSince = now;
      change(machine, record -> record.withState(State.READY).withReadyAt(now));
      machine.group.backoff.booted(requestedAt);
      if (machine.timed) {
        machine.group.experience().booted(machine.record.pool(), now - requestedAt);
      }
      LOG.info("Machine {} is ready after {} ms", machine.name(), now - requestedAt);
    }
    machine.group.file(machine);
  }

  /** A probe left, and its echo came back. Only such time counts against a silent machine. */
  public void probeEchoed(Machine machine, @Nullable Long sentAt) {
    long now = clock.now();
    // An earlier run's clock may have been ahead.
    if (sentAt != null && sentAt <= now && sentAt > machine.readUpTo) {
      boolean catchesUp = machine.readUpTo < machine.knownSince && sentAt >= machine.knownSince;
      machine.readUpTo = sentAt;
      if (catchesUp && !machine.timed) {
        probe(machine);
      }
    }
    long patience = limits.nodeTimeout() / 2;
    if (machine.is(State.READY)
        && now - machine.lastHeard >= patience
        && machine.unanswered.sign(now, probeInterval() * 3 / 2) >= patience) {
      lose(machine, "it was silent for " + (now - machine.lastHeard) / 1000 + " s");
    }
  }

  void start(Group group) {
    Pool pool = group.pool;
    Machine machine =
        add(
            requested(clock.newMachineName())
                .pool(pool.name())
                .recipe(pool.recipe())
                .price(pool.price())
                .tenant(group.tenancy.tenant())
                .user(group.tenancy.user())
                .build());
    machine.timed = true;
    decisions.save(machine.record);
    decisions.then(world -> world.createMachine(machine.name(), pool, group.tenancy.tenant()));
    LOG.info(
        "Starting machine {} in pool {}; {} of at most {}",
        machine.name(),
        pool.name(),
        machines.size(),
        limits.maxMachines());
  }

  public void drain(Machine machine) {
    machine.draining = true;
    machine.group.file(machine);
    releaseIfDrained(machine);
  }

  public void releaseIfDrained(Machine machine) {
    if (machine.draining && machine.commands.isEmpty()) {
      release(machine, "it is drained");
    }
  }

  /** Its commands are tried elsewhere, unless they have left a result. */
  public void release(Machine machine, String reason) {
    if (machine.is(State.DELETING)) {
      return;
    }
    LOG.info("Releasing machine {}: {}", machine.name(), reason);
    deleting.add(machine);
    change(machine, record -> record.withState(State.DELETING));
    delete(machine);
    for (Command command : machine.allCommands()) {
      commandOrphaned.accept(command, "Machine " + machine.name() + " was given up: " + reason);
    }
  }

  /** A spot machine that goes without a word was most likely evicted. */
  private void lose(Machine machine, String reason) {
    machine.evicted |= machine.group.pool.spot();
    release(machine, reason);
  }

  public void releaseUnoccupied() {
    machines.values().stream()
        .filter(machine -> machine.commands.isEmpty())
        .forEach(machine -> release(machine, "the SGA is stopping"));
  }

  public void enforceBudget() {
    if (budget.isExhausted(clock.now()) && deleting.size() < machines.size()) {
      machines.values().forEach(machine -> release(machine, "sga_max_spend_per_day is reached"));
    }
  }

  public void checkDeadlines() {
    long now = clock.now();
    for (Machine machine : machines.values()) {
      releaseIfDrained(machine);
      if (now >= machine.givenUpAt && machine.is(State.READY)) {
        release(machine, "the cloud is taking it back");
      } else if (machine.is(State.READY)) {
        checkReady(machine, now);
      } else if (machine.is(State.STARTING)) {
        checkStarting(machine, now);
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

  public void describe(ImmutableCapacity.Builder capacity) {
    capacity.machines(machines.size()).spentToday(budget.spentToday(clock.now()));
    groups.describe(capacity);
  }

  private boolean mayHaveVanished(Machine machine, long askedAt) {
    return !machine.is(State.DELETING)
        && machine.existsSince <= askedAt - SWEEP_INTERVAL
        && clock.now() - machine.lastHeard >= 2 * limits.heartbeatInterval();
  }

  private void checkStarting(Machine machine, long now) {
    long deadline = machine.lastHeard + limits.bootTimeout();
    if (now < deadline) {
      return;
    }
    if (machine.confirmReadUpTo(deadline)
        || now - machine.lastHeard >= MOST_BOOT_TIMEOUTS * limits.bootTimeout()) {
      failedToStart(
          machine,
          "its executor did not report within sga_boot_timeout. The SGA's log says more; check"
              + " that the image starts this release's sga-executor",
          false);
    } else if (now - machine.lastProbeAt >= probeInterval()) {
      probe(machine);
    }
  }

  private void checkReady(Machine machine, long now) {
    boolean silent = now - machine.lastHeard >= limits.nodeTimeout() / 2;
    // A machine that hears nothing takes the SGA for lost. It then deletes itself if it is idle,
    // and gives up a gang that cannot go on.
    boolean lonely =
        (machine.commands.isEmpty()
                || machine.commands.stream().anyMatch(each -> each.part != null))
            && now - Math.max(machine.idleSince, machine.lastProbeAt) >= limits.orphanTimeout() / 4;
    boolean doubted = silent || machine.readUpTo < machine.echoWantedFrom;
    if (lonely || (doubted && now - machine.lastProbeAt >= probeInterval())) {
      probe(machine);
    }
  }

  private long probeInterval() {
    return Math.min(limits.heartbeatInterval(), limits.nodeTimeout() / 8);
  }

  private void probe(Machine machine) {
    long now = clock.now();
    machine.lastProbeAt = now;
    decisions.then(world -> world.probe(machine.name(), now));
  }

  private void failedToStart(Machine machine, String reason, boolean byCloud) {
    Backoff backoff = machine.group.backoff;
    backoff.failed(reason, byCloud, clock.now());
    LOG.error(
        "Machine {} failed to start, so pool {} starts none for {} ms: {}",
        machine.name(),
        machine.record.pool(),
        backoff.pauseLeft(clock.now()),
        reason);
    release(machine, "it failed to start");
  }

  private void delete(Machine machine) {
    machine.deleteDueAt = Machine.NEVER;
    machine.deleteBeganAt = clock.now();
    machine.deleteIsFinal = !machine.isCreating();
    decisions.then(world -> world.deleteMachine(machine.name()));
  }

  private ImmutableMachineRecord.Builder requested(String name) {
    return ImmutableMachineRecord.builder()
        .name(name)
        .state(State.STARTING)
        .requestedAt(clock.now());
  }

  private Machine add(MachineRecord record) {
    Group group = groups.of(record);
    Machine machine = new Machine(record, group, clock.now());
    // The catalogue may have changed since it was made.
    machine.draining = group.roomInPool() <= 0 || !group.pool.recipe().equals(record.recipe());
    machines.put(record.name(), machine);
    group.count(1);
    group.file(machine);
    budget.changeRate(record.price(), clock.now());
    return machine;
  }

  private void change(Machine machine, UnaryOperator<ImmutableMachineRecord> change) {
    machine.record = change.apply(ImmutableMachineRecord.copyOf(machine.record));
    machine.group.file(machine);
    decisions.save(machine.record);
  }

  private void withMachine(String name, Consumer<Machine> action) {
    Optional.ofNullable(machines.get(name)).ifPresent(action);
  }
}
