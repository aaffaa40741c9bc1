package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.GraphAhead;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.policy.WaitingCommands;
import csgrid.cloud.core.scheduler.timing.Backoff;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pool's machines for one tenancy, their policy, and the commands that run or wait. */
public final class Group implements PoolView {
  public final Pool pool;
  public final Tenancy tenancy;
  public final Policy policy;
  public final Backoff backoff = new Backoff();
  public final Set<Machine> starting = new LinkedHashSet<>();
  public final Set<Machine> ready = new LinkedHashSet<>();
  public final Set<Machine> idle = new LinkedHashSet<>();

  /** The ready machines that have been heard from and have a free core. */
  public final Set<Machine> withRoom = new LinkedHashSet<>();

  /** The busy machines that would take another command to wait on them. */
  public final Set<Machine> wantingMore = new LinkedHashSet<>();

  /** The sums of gangs' claims. */
  public int claimed;

  public int lacking;

  /** The pool's group for everyone, where that is another. It counts the whole pool. */
  private final @Nullable Group open;

  private final ClockAndNames clock;
  private final Experience experience;
  private final Graphs graphs;
  private final Set<Command> running = new LinkedHashSet<>();
  private final List<Demand> waiting = new ArrayList<>();
  private int machines;
  private int machinesInPool;
  private double runningShare;
  private double waitingShare;
  private int waitingCommands;
  private boolean waitsOutsideGraphs;

  Group(Pool pool, Policy policy, ClockAndNames clock, Experience experience, Graphs graphs) {
    this.graphs = graphs;
    this.pool = pool;
    this.tenancy = Tenancy.everyone();
    this.open = null;
    this.policy = policy;
    this.clock = clock;
    this.experience = experience;
  }

  /** The part of a pool that is restricted to a tenancy. The pool's minimum is not for it. */
  Group(Group open, Tenancy tenancy, Policy policy) {
    this.pool = ImmutablePool.copyOf(open.pool).withMin(0);
    this.tenancy = tenancy;
    this.open = open;
    this.policy = policy;
    this.clock = open.clock;
    this.experience = open.experience;
    this.graphs = open.graphs;
  }

  /** Its machines on the bill, draining and deleting ones too. */
  public int machines() {
    return machines;
  }

  /** How many more machines the pool may have, whoever they are for. */
  public int roomInPool() {
    return pool.max() - (open == null ? this : open).machinesInPool;
  }

  public void count(int moreMachines) {
    machines += moreMachines;
    (open == null ? this : open).machinesInPool += moreMachines;
  }

  /** The machines that take commands, or will. */
  public int live() {
    return starting.size() + ready.size();
  }

  /** Files a machine anew after any change to it. */
  public void file(Machine machine) {
    boolean serves = machine.is(MachineRecord.State.READY) && !machine.draining;
    keep(starting, machine, machine.is(MachineRecord.State.STARTING) && !machine.draining);
    keep(ready, machine, serves);
    keep(idle, machine, serves && machine.commands.isEmpty());
    keep(
        withRoom,
        machine,
        serves && machine.heard && machine.freeCores() > 0 && machine.ahead.isEmpty());
    keep(wantingMore, machine, serves && machine.heard && machine.wantsMore());
  }

  void began(Command command) {
    running.add(command);
    runningShare += command.share();
  }

  void ended(Command command) {
    running.remove(command);
    runningShare = running.isEmpty() ? 0 : runningShare - command.share();
  }

  public void clearDemand() {
    waiting.clear();
    claimed = 0;
    lacking = 0;
    waitingShare = 0;
    waitingCommands = 0;
    waitsOutsideGraphs = false;
  }

  public void addDemand(Lane lane, int count) {
    addDemand(lane.first(), pool.shareOf(lane.needs), count);
    waitsOutsideGraphs |=
        !lane.inGraph
            || lane.allotted < lane.size()
            || lane.needs.interactive()
            || lane.needs.spansNodes()
            || !equals(lane.groups.get(0));
  }

  public void addClaim(GangClaim claim) {
    if (claim.machines > 0) {
      addDemand(claim.command, 1, claim.machines);
      waitsOutsideGraphs = true;
    }
    claimed += claim.machines;
    lacking += claim.lacking;
  }

  private void addDemand(Command first, double share, int count) {
    waiting.add(new Demand(first, share, count));
    waitingShare += share * count;
    waitingCommands += count;
  }

  @Override
  public long now() {
    return clock.now();
  }

  @Override
  public Pool pool() {
    return pool;
  }

  @Override
  public Experience experience() {
    return experience;
  }

  @Override
  public Collection<Machine> starting() {
    return starting;
  }

  @Override
  public boolean isCreating() {
    return starting.stream().anyMatch(Machine::isCreating);
  }

  @Override
  public Collection<Machine> idle() {
    return idle;
  }

  @Override
  public int ready() {
    return ready.size();
  }

  @Override
  public Collection<Command> running() {
    return running;
  }

  @Override
  public double runningShare() {
    return runningShare;
  }

  @Override
  public List<Demand> waiting() {
    return waiting;
  }

  @Override
  public int waitingCommands() {
    return waitingCommands;
  }

  @Override
  public double waitingShare() {
    return waitingShare;
  }

  @Override
  public long graphChanges() {
    return graphs.changes();
  }

  @Override
  public Optional<GraphAhead> graphAhead() {
    return graphs.aheadOf(this);
  }

  @Override
  public boolean waitsOutsideGraphs() {
    return waitsOutsideGraphs;
  }

  @Override
  public double cpuLoad() {
    return ready.stream().mapToDouble(Machine::cpuLoad).average().orElse(0);
  }

  private static void keep(Set<Machine> set, Machine machine, boolean belongs) {
    if (belongs) {
      set.add(machine);
    } else {
      set.remove(machine);
    }
  }

  /** Commands like the first of them, that wait for one pool. */
  static final class Demand implements WaitingCommands {
    private final Command first;
    private final double share;
    private final int count;

    Demand(Command first, double share, int count) {
      this.first = first;
      this.share = share;
      this.count = count;
    }

    @Override
    public String program() {
      return first.program();
    }

    @Override
    public double share() {
      return share;
    }

    @Override
    public long since() {
      return first.since;
    }

    @Override
    public int count() {
      return count;
    }
  }
}
