package csgrid.cloud.core.scheduler;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The catalogue's pools as they stand. */
final class Groups {
  private final Limits limits;
  private final Map<String, Group> byName = new HashMap<>();
  private final List<Group> all = new ArrayList<>();

  /** Holds strays, and machines whose pool has left the catalogue. */
  private final Group retired;

  Groups(Limits limits, Surroundings surroundings, Experience experience) {
    this.limits = limits;
    for (Pool pool : limits.catalogue().pools()) {
      Group group = new Group(pool, limits.policies().get(), surroundings, experience);
      byName.put(pool.name(), group);
      all.add(group);
    }
    Pool none =
        ImmutablePool.builder()
            .name("")
            .cores(1)
            .memoryMb(0)
            .diskGb(0)
            .price(0)
            .min(0)
            .max(0)
            .bootMillis(0)
            .build();
    retired = new Group(none, pool -> Plan.nothing(), surroundings, experience);
  }

  List<Group> all() {
    return all;
  }

  Group of(MachineRecord machine) {
    return byName.getOrDefault(machine.pool(), retired);
  }

  /** Best first. */
  List<Group> fitting(Needs needs) {
    return limits.catalogue().rank(needs).stream()
        .map(pool -> requireNonNull(byName.get(pool.name())))
        .collect(Collectors.toList());
  }

  void describe(ImmutableCapacity.Builder capacity) {
    capacity
        .pools(limits.catalogue().pools())
        .maxMachines(limits.maxMachines())
        .maxCores(maxCores());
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

  private int maxCores() {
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
