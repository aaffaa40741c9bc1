package csgrid.cloud.local.compute;

import csgrid.cloud.local.compute.MachineFaults.Fault;
import csgrid.cloud.local.compute.MachineFaults.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The machines of the resource group, from creation to deletion. Thread-safe. */
public final class Fleet implements Machines, AutoCloseable {
  record Put(Machine machine, boolean created, boolean replyLost) {}

  private final MachineImage image;
  private final Duration bootDelay;
  private final MachineFaults faults = new MachineFaults();
  private final NavigableMap<String, Machine> machines =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Operation> operations = new HashMap<>();
  private final List<String> leftovers = new ArrayList<>();
  private final ScheduledExecutorService boots =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "local-cloud-boot"));
  private final ExecutorService deletions =
      Executors.newCachedThreadPool(task -> new Thread(task, "local-cloud-delete"));
  private int quota;
  private int created;
  private boolean closed;

  public Fleet(MachineImage image, Duration bootDelay, int quota) {
    this.image = image;
    this.bootDelay = bootDelay;
    this.quota = quota;
  }

  @Override
  public MachineImage image() {
    return image;
  }

  public MachineFaults faults() {
    return faults;
  }

  public synchronized void setQuota(int quota) {
    this.quota = quota;
  }

  synchronized int quota() {
    return quota;
  }

  @Override
  public synchronized List<String> names() {
    return List.copyOf(machines.keySet());
  }

  @Override
  public synchronized int created() {
    return created;
  }

  public synchronized List<String> leftovers() {
    return List.copyOf(leftovers);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The deletion reports its own failures.
  public synchronized boolean evict(String name, Duration notice) {
    Machine machine = machines.get(name);
    if (machine == null || closed) {
      return false;
    }
    if (notice.isZero()) {
      pullPlug(machine);
    } else {
      machine.announceEviction(Instant.now().plus(notice));
      boots.schedule(() -> pullPlug(machine), notice.toMillis(), TimeUnit.MILLISECONDS);
    }
    return true;
  }

  @Override
  public Optional<ExecutorHost> host(String name) {
    return find(name).map(Machine::host);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A boot reports through its operation.
  synchronized Put put(MachineSpec spec) throws ApiException {
    Machine existing = machines.get(spec.name());
    if (existing != null) {
      existing.update(spec);
      return new Put(existing, false, false);
    }
    requireRoom();
    Fault fault = faults.next();
    if (fault != null && fault.kind() == Kind.REFUSE) {
      throw fault.error();
    }
    Machine machine = new Machine(spec, image);
    machines.put(spec.name(), machine);
    operations.put(machine.creation().id(), machine.creation());
    created++;
    boots.schedule(() -> boot(machine, fault), bootDelay.toMillis(), TimeUnit.MILLISECONDS);
    return new Put(machine, true, fault != null && fault.kind() == Kind.LOSE_REPLY);
  }

  synchronized Optional<Machine> find(String name) {
    return Optional.ofNullable(machines.get(name));
  }

  synchronized List<Machine> all() {
    return List.copyOf(machines.values());
  }

  synchronized Optional<Operation> operation(String id) {
    return Optional.ofNullable(operations.get(id));
  }

  /** Starts a deletion, or joins the one under way. Empty when there is no such machine. */
  synchronized Optional<Operation> delete(String name) {
    return find(name).map(this::delete);
  }

  /** Deletes every machine and waits for its processes to end. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      machines.values().forEach(this::delete);
    }
    boots.shutdownNow();
    deletions.shutdown();
    // Unlike awaitTermination, join waits even when the closing thread has been interrupted.
    CompletableFuture.runAsync(this::awaitDeletions).join();
  }

  private synchronized void pullPlug(Machine machine) {
    machine.host().killExecutor();
    delete(machine);
  }

  private Operation delete(Machine machine) {
    Operation underWay = machine.deletion();
    if (underWay != null) {
      return underWay;
    }
    Operation deletion = machine.markForDeletion();
    operations.put(deletion.id(), deletion);
    deletions.execute(
        () -> {
          machine.host().destroy();
          forget(machine);
          deletion.succeed();
        });
    return deletion;
  }

  private synchronized void forget(Machine machine) {
    machines.remove(machine.name());
    leftovers.addAll(machine.spec().leftovers());
  }

  private void requireRoom() throws ApiException {
    if (closed) {
      throw new ApiException(503, "ServiceUnavailable", "The local cloud is stopping");
    }
    if (machines.size() >= quota) {
      throw new ApiException(
          409,
          "OperationNotAllowed",
          "Operation could not be completed as it results in exceeding approved quota. Current Limit: %d, Current Usage: %d"
              .formatted(quota, machines.size()));
    }
  }

  private void awaitDeletions() {
    try {
      deletions.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void boot(Machine machine, @Nullable Fault fault) {
    if (fault != null && fault.kind() == Kind.FAIL) {
      machine.creation().fail(fault.error());
    } else if (fault != null && fault.kind() == Kind.NEVER_BOOT) {
      machine.creation().succeed();
    } else {
      machine.boot();
    }
  }
}
