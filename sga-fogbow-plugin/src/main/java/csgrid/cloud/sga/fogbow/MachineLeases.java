package csgrid.cloud.sga.fogbow;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.protocol.secret.Ciphers;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.script.ShellScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps two servers with copies of one journal from sharing a VM. Fogbow stores nothing for us, so
 * each lease lies on its VM. It is sealed, since the VM's command could otherwise stop the server
 * with a forged one. Thread-safe.
 */
final class MachineLeases {
  private static final Logger LOG = LoggerFactory.getLogger(MachineLeases.class);
  private static final ShellScript SWAP = new ShellScript(MachineLeases.class, "holder.sh");
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);
  private static final int RENEWALS_IN_A_TERM = 4;

  private final Map<String, Lease> held = new ConcurrentHashMap<>();
  private final CompletableFuture<String> lost = new CompletableFuture<>();
  private final byte[] key;
  private final String place;
  private final long termMillis;
  private final Clock clock;

  /** Whoever can log in to the VMs has {@code loginKey}, and so can read their leases. */
  MachineLeases(Path loginKey, String place, Duration term, Clock clock) throws IOException {
    this.key = Ciphers.derive(Files.readAllBytes(loginKey), "fogbow lease");
    this.place = place;
    this.termMillis = term.toMillis();
    this.clock = clock;
  }

  /** Tells {@code listener} why, once, if a VM turns out to be another server's. */
  @SuppressWarnings("FutureReturnValueIgnored") // The listener reports its own failures.
  void whenLost(Consumer<String> listener) {
    // It ends the link's threads, so it cannot run on one.
    lost.thenAcceptAsync(listener);
  }

  /** Takes or renews a VM's lease, and fails if another server has it. */
  void hold(String name, SshHost host) throws IOException {
    Optional<String> refusal = refusal(name, host);
    if (refusal.isPresent()) {
      lost.complete(refusal.get());
      throw new IOException(refusal.get());
    }
  }

  /** Takes the lease of a VM that answers, or says why this server may not run. */
  Optional<String> tryToTake(String name, SshTarget target) {
    try (SshHost host = new SshHost(target)) {
      return refusal(name, host);
    } catch (IOException e) {
      LOG.debug("The lease of machine {} is taken when it answers: {}", name, e.getMessage());
      return Optional.empty();
    }
  }

  void forget(String name) {
    held.remove(name);
  }

  private Optional<String> refusal(String name, SshHost host) throws IOException {
    long now = clock.millis();
    Lease last = held.get(name);
    if (last != null && Math.abs(now - last.writtenAt) < termMillis / RENEWALS_IN_A_TERM) {
      return Optional.empty();
    }
    byte[] claim = ((now + termMillis) + " " + place).getBytes(UTF_8);
    Lease next = new Lease(Base64.getEncoder().encodeToString(Ciphers.seal(key, name, claim)), now);
    String expected = last == null ? "" : last.record;
    // The first try may only learn what is there. A command that keeps changing it gains nothing.
    for (int tries = 0; tries < 2; tries++) {
      String found = host.run(SWAP.with(expected, next.record), CALL_LIMIT).stdoutText();
      if (found.equals(expected)) {
        held.put(name, next);
        break;
      }
      Optional<String> refusal = rivalsClaim(name, found, now);
      if (refusal.isPresent()) {
        return refusal;
      }
      expected = found;
    }
    return Optional.empty();
  }

  private Optional<String> rivalsClaim(String name, String record, long now) {
    byte[] sealed;
    try {
      sealed = Base64.getDecoder().decode(record);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
    return Ciphers.open(key, name, sealed)
        .map(claim -> new String(claim, UTF_8).split(" ", 2))
        .filter(claim -> Long.parseLong(claim[0]) > now && !claim[1].equals(place))
        .map(
            claim ->
                String.format(
                    "Machine %s is in use by another server, with its journal in %s. Stop that"
                        + " server, or give this one an empty csbase_persistence_path. If it has"
                        + " stopped, start this one again in %d s",
                    name, claim[1], (Long.parseLong(claim[0]) - now) / 1000 + 1));
  }

  private static final class Lease {
    final String record;
    final long writtenAt;

    Lease(String record, long writtenAt) {
      this.record = record;
      this.writtenAt = writtenAt;
    }
  }
}
