package csgrid.cloud.server.http;

import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.text.Printable;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One user's share of the server: so many calls a second, so many at once, and few costly ones. */
final class RequestAllowance {
  /** Calls that wait hold a thread, and all users together must not hold them all. */
  static final int MOST_AT_ONCE = 100;

  private static final int LARGE_AT_ONCE = 8;
  private static final int SEARCHES_AT_ONCE = 2;
  private static final int BURST_SECONDS = 5;

  private final LongSupplier nanos;
  private final Semaphore large = new Semaphore(LARGE_AT_ONCE, true);
  private final Semaphore searches = new Semaphore(SEARCHES_AT_ONCE, true);
  private double used;
  private long usedAt;
  private int underWay;

  /** What a call takes most of. */
  enum Cost {
    /** Memory, for a large body. */
    MEMORY,
    /** A processor and a connection to the database. */
    SEARCH,
    LITTLE
  }

  RequestAllowance(LongSupplier nanos) {
    this.nanos = nanos;
    usedAt = nanos.getAsLong();
  }

  /**
   * Admits a call, and returns what to run when it is over. A costly one waits for its turn among
   * that user's own.
   *
   * @param perSecond null for a user with no limit
   */
  Runnable admit(@Nullable Long perSecond, Cost cost) throws ServiceException {
    begin(perSecond);
    if (cost == Cost.LITTLE) {
      return this::end;
    }
    Semaphore turns = cost == Cost.MEMORY ? large : searches;
    turns.acquireUninterruptibly();
    return () -> {
      turns.release();
      end();
    };
  }

  private synchronized void begin(@Nullable Long perSecond) throws ServiceException {
    if (perSecond != null) {
      long now = nanos.getAsLong();
      used = Math.max(0, used - (now - usedAt) / 1e9 * perSecond);
      usedAt = now;
      if (used + 1 > (double) perSecond * BURST_SECONDS) {
        throw new ServiceException(
            Kind.TOO_MANY,
            "You may make %s a second. Slow down, or ask an administrator to raise --max-requests"
                .formatted(Printable.count(perSecond, "request")));
      } else if (underWay >= MOST_AT_ONCE) {
        throw new ServiceException(
            Kind.TOO_MANY,
            "You may have "
                + MOST_AT_ONCE
                + " requests under way. Wait for a sweep, and not for each of its commands");
      }
      used++;
    }
    underWay++;
  }

  private synchronized void end() {
    underWay--;
  }
}
