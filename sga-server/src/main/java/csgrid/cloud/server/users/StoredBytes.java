package csgrid.cloud.server.users;

import csgrid.cloud.server.accounts.Amounts;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How much one user has stored: the files that they have sent, and their logs and results. */
final class StoredBytes {
  private static final Logger LOG = LoggerFactory.getLogger(StoredBytes.class);
  private static final Duration SENT_FRESH = Duration.ofMinutes(10);
  private static final Duration KEPT_FRESH = Duration.ofSeconds(5);

  /** Before a refusal the store is listed again, since collection may have made room. */
  private static final Duration FRESH_FOR_REFUSAL = Duration.ofSeconds(5);

  /** A count that takes long is repeated less often. */
  private static final int REST_PER_COUNT = 100;

  private final Executor background;
  private final Gauge sent;
  private final Gauge kept;

  /** Counts from nothing, which takes longer the more there is. */
  interface Count {
    long bytes() throws IOException;
  }

  StoredBytes(Count sent, Count kept, Executor background) {
    this.sent = new Gauge(sent);
    this.kept = new Gauge(kept);
    this.background = background;
  }

  /** It never waits for a count, so the first answer after a start may be too low. */
  long recent() {
    return sent.recent(SENT_FRESH) + kept.recent(KEPT_FRESH);
  }

  /** Counts bytes that are about to be sent, unless they would pass the limit. */
  synchronized void charge(long more, @Nullable Long most) throws IOException {
    if (most != null) {
      long room = most - more;
      if (sent.current(SENT_FRESH) + kept.recent(KEPT_FRESH) > room
          && sent.current(FRESH_FOR_REFUSAL) + kept.current(Duration.ZERO) > room) {
        throw new StoreException(
            "You have stored %s, and these files would pass your limit of %s. Send less with --input or .sgaignore, fetch your results, wait until unused files expire, or ask an administrator to raise --max-stored"
                .formatted(Amounts.size(recent()), Amounts.size(most)));
      }
    }
    sent.bytes.addAndGet(more);
  }

  private final class Gauge {
    final AtomicLong bytes = new AtomicLong();
    private final Count count;
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile Instant counted = Instant.MIN;
    private volatile Duration rest = Duration.ZERO;

    Gauge(Count count) {
      this.count = count;
    }

    long recent(Duration fresh) {
      if (isOlderThan(fresh) && isOlderThan(rest) && due.compareAndSet(false, true)) {
        background.execute(
            () -> {
              try {
                current(fresh);
              } catch (IOException e) {
                LOG.warn("A user's stored bytes could not be counted: {}", e.getMessage());
              } finally {
                due.set(false);
              }
            });
      }
      return bytes.get();
    }

    synchronized long current(Duration fresh) throws IOException {
      if (isOlderThan(fresh)) {
        Instant began = Instant.now();
        bytes.set(count.bytes());
        counted = Instant.now();
        rest = Duration.between(began, counted).multipliedBy(REST_PER_COUNT);
      }
      return bytes.get();
    }

    private boolean isOlderThan(Duration age) {
      return counted.plus(age).isBefore(Instant.now());
    }
  }
}
