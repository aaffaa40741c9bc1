package csgrid.cloud.server.results;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import dev.failsafe.function.CheckedSupplier;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a step of a delivery for as long as a store is out of reach. Any other failure may never
 * pass, so it is tried for about two minutes. The command is then unfetched, and loses nothing.
 */
final class DeliveryRetries {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryRetries.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
  private static final int LONGEST_PAUSE_IN_FIRSTS = 50;
  private static final int TRIES = 18;

  private final Function<String, Optional<FileStore>> stores;
  private final Duration firstPause;
  private final RetryPolicy<Object> forAWhile;

  DeliveryRetries(SgaRegistry sgas) {
    this(name -> sgas.find(name).flatMap(Sga::store), FIRST_PAUSE);
  }

  DeliveryRetries(Function<String, Optional<FileStore>> stores, Duration firstPause) {
    this.stores = stores;
    this.firstPause = firstPause;
    this.forAWhile = pausing().handleIf(DeliveryRetries::mayPass).withMaxAttempts(TRIES).build();
  }

  /**
   * Throws {@link InterruptedIOException} if the server is stopping, and {@link StoreException}
   * when it gives up.
   *
   * @param sgaNames those whose stores the step reads
   */
  <T> T call(List<String> sgaNames, CheckedSupplier<T> step) throws IOException {
    RetryPolicy<Object> throughOutages =
        pausing()
            .handleIf(failure -> mayPass(failure) && sgaNames.stream().anyMatch(this::isCutOff))
            .withMaxAttempts(-1)
            .build();
    try {
      return Failsafe.with(forAWhile).compose(throughOutages).get(step);
    } catch (RuntimeException e) {
      Throwable cause = e instanceof FailsafeException && e.getCause() != null ? e.getCause() : e;
      if (Thread.currentThread().isInterrupted() || cause instanceof InterruptedException) {
        throw new InterruptedIOException("The server is stopping");
      }
      LOG.warn("The files of a command did not come back", cause);
      throw cause instanceof IOException failure
          ? new StoreException(FileFaults.describe(failure), failure)
          : new StoreException(cause.toString(), cause);
    }
  }

  private RetryPolicyBuilder<Object> pausing() {
    return RetryPolicy.builder()
        .abortIf((result, failure) -> Thread.currentThread().isInterrupted())
        .withBackoff(firstPause, firstPause.multipliedBy(LONGEST_PAUSE_IN_FIRSTS))
        .withJitter(0.25);
  }

  private static boolean mayPass(Throwable failure) {
    return failure instanceof IOException && !(failure instanceof StoreException);
  }

  /** Results and files lie in different containers, so each is asked for a name that it lacks. */
  private boolean isCutOff(String sgaName) {
    FileStore store = stores.apply(sgaName).orElse(null);
    try {
      if (store != null) {
        store.loadResult("probe");
        store.files().head("v1/probe");
      }
      return false;
    } catch (IOException e) {
      LOG.warn("Results wait for the store of {}: {}", sgaName, FileFaults.describe(e));
      return mayPass(e);
    }
  }
}
