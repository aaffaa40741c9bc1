package csgrid.cloud.sga.fogbow;

import csgrid.cloud.core.elastic.MachineProvider;
import csgrid.cloud.core.journal.ServerHost;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.sga.fogbow.api.CredentialException;
import csgrid.cloud.sga.fogbow.api.FogbowException;
import csgrid.cloud.sga.fogbow.api.OrderView;
import csgrid.cloud.sga.fogbow.api.Ras;
import csgrid.cloud.ssh.HostKeys;
import csgrid.cloud.ssh.KeyPairs;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An SGA's machines as Fogbow orders, which their names mark as that SGA's. Thread-safe. */
final class FogbowMachines implements MachineProvider, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FogbowMachines.class);
  private static final String PIN_SUFFIX = ".hostkey";
  private static final long TAKING_LIMIT_SECONDS = 10;

  private final FogbowSettings settings;
  private final Tokens tokens;
  private final OrderNames names;
  private final StateFolder<MachineFile> files;
  private final Path privateKey;
  private final String loginKey;
  private final Watchdog watchdog;
  private final MachineLeases leases;
  private final Set<String> toldToPowerOff = ConcurrentHashMap.newKeySet();
  private final MachineJobs jobs = new MachineJobs();

  /** Why the ordering of each of these machines ended without a VM. */
  private final Map<String, String> failures = new ConcurrentHashMap<>();

  /** Keeps its files under {@code folder}, which is this owner's alone. It makes no call. */
  FogbowMachines(FogbowSettings settings, Tokens tokens, String owner, Path folder, Clock clock)
      throws IOException {
    this.settings = settings;
    this.tokens = tokens;
    this.watchdog = new Watchdog(settings);
    this.files = new StateFolder<>(folder.resolve("machines"), MachineFile.class);
    this.privateKey = settings.privateKey().orElse(folder.resolve("id_ed25519"));
    if (!settings.privateKey().isPresent() && !Files.exists(privateKey)) {
      KeyPairs.writePrivateKey(privateKey, KeyPairs.generate().privateText());
    }
    this.loginKey = KeyPairs.publicLine(privateKey);
    String place = ServerHost.placeOf(folder);
    this.names = new OrderNames(owner, place, settings.orphanTimeout(), clock);
    this.leases = new MachineLeases(privateKey, place, settings.nodeTimeout(), clock);
  }

  /**
   * Takes the leases of the VMs that an earlier run left, and fails if another server has one. A VM
   * that is slow to answer is left to {@link #keepOn}.
   */
  void takeOver() throws IOException {
    List<CompletableFuture<Optional<String>>> refusals = new ArrayList<>();
    for (String name : files.names()) {
      files
          .readIfSound(name)
          .filter(file -> !file.address().isEmpty() && !file.deleting())
          .map(file -> target(name, file))
          .ifPresent(
              vm -> refusals.add(jobs.run(result -> result.complete(leases.tryToTake(name, vm)))));
    }
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TAKING_LIMIT_SECONDS);
    for (CompletableFuture<Optional<String>> asked : refusals) {
      try {
        Optional<String> refusal = asked.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (refusal.isPresent()) {
          throw new IOException(refusal.get());
        }
      } catch (ExecutionException | TimeoutException e) {
        asked.cancel(true);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
  }

  /** Tells {@code listener} why, once, if a VM turns out to be another server's. */
  void whenLost(Consumer<String> listener) {
    leases.whenLost(listener);
  }

  /** Completes once the VM is ready and has an address. Its sshd may still be starting. */
  @Override
  public CompletableFuture<Void> create(String name, Pool pool, String tenant) {
    return jobs.order(
        name,
        result -> {
          if (!files.read(name).isPresent()) {
            files.write(
                name,
                ImmutableMachineFile.builder()
                    .tenant(tenant)
                    .mark(names.ownMark())
                    .image(pool.image())
                    .cores(pool.cores())
                    .memoryMb(pool.memoryMb())
                    .diskGb(pool.diskGb())
                    .build());
          }
          order(name, result);
        });
  }

  /**
   * How to log in to a machine. It makes no call to Fogbow, but takes up an ordering that a restart
   * cut short, so a caller that keeps asking gets the machine.
   *
   * @throws IOException while the machine has no address
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The next call reports the failure.
  SshTarget reach(String name) throws IOException {
    MachineFile file = wanted(name);
    if (file.address().isEmpty()) {
      String failure = failures.get(name);
      if (failure == null && !jobs.isBusy(name)) {
        jobs.order(name, result -> order(name, result));
      }
      throw new IOException(failure == null ? "Machine " + name + " has no address yet" : failure);
    }
    return target(name, file);
  }

  /** Tells a machine that has just answered that its server lives. */
  void keepOn(String name, SshHost host) throws IOException {
    leases.hold(name, host);
    watchdog.renew(name, host);
  }

  private SshTarget target(String name, MachineFile file) {
    return SshTarget.builder()
        .host(file.address())
        .port(settings.sshPort())
        .user(settings.sshUser())
        .privateKey(privateKey)
        .hostKeys(
            file.hostKey().isEmpty()
                ? HostKeys.pinFirst(files.file(name, PIN_SUFFIX))
                : HostKeys.expect(file.hostKey()))
        .build();
  }

  /** Empty for a machine that was never ordered, or is being deleted. It makes no call. */
  Optional<String> tenantOf(String name) throws IOException {
    return files.read(name).filter(file -> !file.deleting()).map(MachineFile::tenant);
  }

  @Override
  public CompletableFuture<Set<String>> list() {
    return jobs.run(result -> result.complete(listNow()));
  }

  @Override
  public CompletableFuture<Boolean> exists(String name) {
    return jobs.run(result -> result.complete(existsNow(name)));
  }

  @Override
  public CompletableFuture<Void> delete(String name) {
    return jobs.delete(
        name,
        result -> {
          try {
            deleteNow(name);
            result.complete(null);
          } catch (InterruptedIOException e) {
            throw e;
          } catch (IOException e) {
            result.completeExceptionally(e);
            powerOff(name);
          }
        });
  }

  /** Ends the work in hand and closes the tokens. The next start takes that work up. */
  @Override
  public void close() {
    jobs.stop();
    tokens.close();
    jobs.close();
  }

  private MachineFile wanted(String name) throws IOException {
    return files
        .read(name)
        .filter(file -> !file.deleting())
        .orElseThrow(() -> new IOException("Machine " + name + " is deleted, or not yet ordered"));
  }

  private void order(String name, CompletableFuture<Void> result) throws IOException {
    MachineFile file = wanted(name);
    if (!file.address().isEmpty()) {
      result.complete(null);
      return;
    }
    failures.remove(name);
    Provisioning ordering = null;
    try {
      Orders orders = orders(name, file);
      ordering =
          new Provisioning(settings, orders, loginKey, file, next -> files.write(name, next));
      ordering.run();
      result.complete(null);
    } catch (IOException e) {
      failures.put(name, String.valueOf(e.getMessage()));
      result.completeExceptionally(e);
    }
    if (ordering != null && !Thread.currentThread().isInterrupted()) {
      ordering.tidy();
    }
  }

  private Set<String> listNow() throws IOException {
    Set<String> machines = new TreeSet<>();
    Set<String> open = new HashSet<>();
    Set<String> unheard = new HashSet<>();
    Set<String> idle = new HashSet<>();
    Set<String> tenants = tokens.tenants();
    for (String tenant : tenants) {
      try {
        List<OrderView> computes = computesOf(tenant);
        computes.forEach(compute -> open.add(compute.name()));
        Set<String> listed = names.ours(computes, files.names()).keySet();
        machines.addAll(listed);
        if (listed.isEmpty()) {
          idle.add(tenant);
        }
      } catch (CredentialException e) {
        if (tenant.equals(Tokens.OWN) && tenants.size() == 1) {
          throw e;
        }
        if (tenant.equals(Tokens.OWN)) {
          LOG.warn("The SGA's own orders cannot be listed: {}", e.getMessage());
        }
        unheard.add(tenant);
        idle.add(tenant);
      }
    }
    names.retain(open);
    for (String name : files.names()) {
      MachineFile file = files.readIfSound(name).orElse(null);
      if (file != null) {
        idle.remove(file.tenant());
        // To leave it out would say that it is gone.
        if (file.mayBeOrdered()
            && (unheard.contains(file.tenant()) || !tenants.contains(file.tenant()))) {
          machines.add(name);
        }
      }
    }
    for (String tenant : idle) {
      tokens.forgetIfExpired(tenant);
    }
    return machines;
  }

  private List<OrderView> computesOf(String tenant) throws IOException {
    Ras ras = tokens.rasFor(tenant);
    return retries().retrying(() -> ras.list(Ras.Kind.COMPUTE));
  }

  private void deleteNow(String name) throws IOException {
    Optional<MachineFile> file = files.readIfSound(name);
    if (!file.isPresent()) {
      for (Map.Entry<String, String> held : holdersOf(name).entrySet()) {
        new Orders(tokens.rasFor(held.getKey()), held.getValue(), "").clear("", retries());
      }
    } else if (file.get().mayBeOrdered()) {
      deleteOrdered(name, ImmutableMachineFile.copyOf(file.get()).withDeleting(true));
    }
    Files.deleteIfExists(files.file(name, PIN_SUFFIX));
    files.remove(name);
    leases.forget(name);
    toldToPowerOff.remove(name);
    failures.remove(name);
  }

  private void deleteOrdered(String name, ImmutableMachineFile file) throws IOException {
    note(name, file);
    try {
      orders(name, file).clear("", retries());
    } catch (CredentialException e) {
      // Whoever can list the order is the same user, with a newer token.
      List<String> heirs = new ArrayList<>(holdersOf(name).keySet());
      if (!heirs.isEmpty()) {
        note(name, file.withTenant(heirs.get(0)));
        orders(name, file.withTenant(heirs.get(0))).clear("", retries());
      } else if (!hasClosed(file.computeId())) {
        throw new IOException(
            e.getMessage()
                + ". Or have its owner delete the order "
                + names.of(name, file.mark())
                + " in Fogbow. If this message goes on after that, remove "
                + files.file(name),
            e);
      }
    }
  }

  /** Any user is told 404 for an order that has closed, and 403 for another's that is open. */
  private boolean hasClosed(String computeId) throws IOException {
    for (String tenant : computeId.isEmpty() ? Collections.<String>emptySet() : tokens.tenants()) {
      try {
        return !tokens.rasFor(tenant).get(Ras.Kind.COMPUTE, computeId).isPresent();
      } catch (CredentialException | FogbowException e) {
        LOG.debug("A tenant cannot see order {}: {}", computeId, e.getMessage());
      }
    }
    return false;
  }

  /** Once is enough, since a VM that hears no more from the SGA powers off by itself. */
  private void powerOff(String name) throws IOException {
    Optional<MachineFile> file =
        files.readIfSound(name).filter(known -> !known.address().isEmpty());
    if (file.isPresent() && toldToPowerOff.add(name)) {
      watchdog.powerOff(name, target(name, file.get()));
    }
  }

  private boolean existsNow(String name) throws IOException {
    MachineFile file = files.readIfSound(name).orElse(null);
    if (file == null) {
      return jobs.isBusy(name) || !holdersOf(name).isEmpty();
    }
    // Without an address it may be between two providers. Without an id it cannot be asked for.
    return file.address().isEmpty()
        || file.computeId().isEmpty()
        || retries()
            .retrying(() -> tokens.rasFor(file.tenant()).get(Ras.Kind.COMPUTE, file.computeId()))
            .isPresent();
  }

  /** A full disk must not keep a VM on the bill. */
  private void note(String name, MachineFile file) {
    try {
      files.write(name, file);
    } catch (IOException e) {
      LOG.warn("Cannot note that machine {} is being deleted: {}", name, e.toString());
    }
  }

  /** The tenants that list a machine, each with the name of its orders. */
  private Map<String, String> holdersOf(String name) throws IOException {
    Map<String, String> holders = new LinkedHashMap<>();
    for (String tenant : tokens.tenants()) {
      try {
        String order = names.ours(computesOf(tenant), files.names()).get(name);
        if (order != null) {
          holders.put(tenant, order);
        }
      } catch (CredentialException e) {
        LOG.debug("A tenant cannot be asked about machine {}: {}", name, e.getMessage());
      }
    }
    return holders;
  }

  private Orders orders(String name, MachineFile file) throws CredentialException {
    return new Orders(tokens.rasFor(file.tenant()), names.of(name, file.mark()), file.computeId());
  }

  private Retries retries() {
    return new Retries(settings, settings.bootTimeout());
  }
}
