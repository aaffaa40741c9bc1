package csgrid.cloud.sga.slurm;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.ForwardingBackend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.journal.ServerHost;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a server with a copy of the journal from running beside this one. Each would take the
 * other's jobs and folders for strays, and remove them.
 */
final class LeasedBackend extends ForwardingBackend {
  private static final Logger LOG = LoggerFactory.getLogger(LeasedBackend.class);
  private static final long LEASE_SECONDS = 60;
  private static final long RENEWAL_MILLIS = 15_000;

  private final Threads threads = new Threads("slurm-lease", 1);
  private final SlurmClient slurm;
  private final String holder;
  private volatile boolean held;

  LeasedBackend(Backend backend, SlurmClient slurm, Path journalFolder) throws IOException {
    super(backend);
    this.slurm = slurm;
    this.holder = ServerHost.placeOf(journalFolder);
  }

  @Override
  public void start(Listener listener) throws IOException {
    Optional<String> rival = claim();
    if (rival.isPresent()) {
      throw new IOException(rival.get());
    }
    super.start(listener);
    threads.repeat(() -> RENEWAL_MILLIS, this::renew);
  }

  @Override
  public void close() {
    threads.end();
    super.close();
    try {
      if (held) {
        held = false;
        slurm.releaseLease(holder);
      }
    } catch (IOException e) {
      LOG.info("The lease is left to run out. {}", e.getMessage());
    }
  }

  private void renew() {
    try {
      claim().ifPresent(this::abandon);
    } catch (IOException e) {
      LOG.debug("The lease is renewed later. {}", e.getMessage());
    }
  }

  /** Gives the reason why this server may not run. */
  private Optional<String> claim() throws IOException {
    held = false;
    Optional<String> rival = slurm.claimLease(holder, LEASE_SECONDS);
    held = !rival.isPresent();
    return rival.map(
        other ->
            "Another server follows the same jobs, with its journal in "
                + other
                + ". Stop it, or give this one an empty csbase_persistence_path. If it has crashed,"
                + " start this one again in a minute");
  }
}
