package csgrid.cloud.core.scheduler.state;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The catalogue's pools as they stand, each split by whose commands its machines may take. */
public final class Groups {
  private final Limits limits;
  private final Map<String, Group> open = new HashMap<>();
  private final Map<Group, Map<Tenancy, Group>> restricted = new HashMap<>();
  private final List<Group> all = new ArrayList<>();
  private final int maxCores;

  /** Holds strays, and machines whose pool has left the catalogue. */
  private final Group retired;

  public Groups(Limits limits, ClockAndNames clock, Experience experience, Graphs graphs) {
    this.limits = limits;
    this.maxCores = maxCores(limits);
    for (Pool pool : limits.catalogue().pools()) {
      Group group = new Group(pool, limits.policies().get(), clock, experience, graphs);
      open.put(pool.name(), group);
      all.add(group);
    }
    Pool none =
        ImmutablePool.builder()
            .name("")
            .resources(ResourceVector.ofCores(1))
            .price(0)
            .min(0)
            .max(0)
            .bootMillis(0)
            .build();
    retired = new Group(none, pool -> Plan.nothing(), clock, experience, graphs);
  }

  public List<Group> all() {
    return all;
  }

  public Group of(MachineRecord machine) {
    Group pool = open.get(machine.pool());
    // A machine that was made under another rule may have served other users.
    return pool == null || (machine.user() != null) != limits.keepsUsersApart()
        ? retired
        : partOf(pool, ImmutableTenancy.of(machine.tenant(), machine.user()));
  }

  /** Best first. */
  public List<Group> fitting(Needs needs) {
    Tenancy tenancy = Tenancy.of(needs, limits);
    return limits.catalogue().rank(needs).stream()
        .map(pool -> partOf(requireNonNull(open.get(pool.name())), tenancy))
        .collect(Collectors.toList());
  }

  /** Forgets the restricted groups that have no machine and nothing waiting for one. */
  public void prune(List<Lane> lanes) {
    if (all.size() == open.size()) {
      return;
    }
    Set<Group> kept = new HashSet<>(open.values());
    lanes.forEach(lane -> kept.addAll(lane.groups));
    all.stream().filter(group -> group.machines() > 0).forEach(kept::add);
    all.retainAll(kept);
    restricted.values().forEach(parts -> parts.values().retainAll(kept));
  }

  public void describe(ImmutableCapacity.Builder capacity) {
    capacity.pools(limits.catalogue().pools()).maxMachines(limits.maxMachines()).maxCores(maxCores);
    capacity.startFailure(
        all.stream()
            .map(group -> group.backoff.failure())
            .filter(failure -> !failure.isEmpty())
            .distinct()
            .collect(Collectors.joining("; ")));
    for (Group group : all) {
      for (Machine machine : group.ready) {
        if (machine.figures != null) {
          capacity.addFigures(machine.figures);
        }
      }
    }
  }

  private Group partOf(Group pool, Tenancy tenancy) {
    if (tenancy.equals(pool.tenancy)) {
      return pool;
    }
    return restricted
        .computeIfAbsent(pool, unused -> new HashMap<>())
        .computeIfAbsent(
            tenancy,
            unused -> {
              Group part = new Group(pool, tenancy, limits.policies().get());
              all.add(part);
              return part;
            });
  }

  private static int maxCores(Limits limits) {
    List<Pool> largestFirst = new ArrayList<>(limits.catalogue().pools());
    largestFirst.sort(Comparator.comparingInt(Pool::cores).reversed());
    long cores = 0;
    int machinesLeft = limits.maxMachines();
    for (Pool pool : largestFirst) {
      int machines = Math.min(machinesLeft, pool.max());
      cores += (long) machines * pool.cores();
      machinesLeft -= machines;
    }
    return (int) Math.min(cores, Integer.MAX_VALUE);
  }
}
