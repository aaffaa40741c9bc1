package csgrid.cloud.server.accounts;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one user may use. Null means no limit.
 *
 * @param dailyBudget for a day in UTC, in the unit of the pools' prices
 * @param monthlyBudget for a calendar month in UTC
 * @param maxQueued commands that have not ended
 * @param maxStoredBytes of the files that the user has sent, their logs, and their unfetched
 *     results
 */
public record Limits(
    @Nullable Double dailyBudget,
    @Nullable Double monthlyBudget,
    @Nullable Long maxQueued,
    @Nullable Long maxStoredBytes,
    @Nullable Long requestsPerSecond) {
  public static final Limits NONE = new Limits(null, null, null, null, null);

  /** A new user's. They keep a mistake in a script from filling the queue or the store. */
  public static final Limits USUAL = new Limits(null, null, 100_000L, 100L << 30, 1_000L);

  public Limits {
    for (Number limit :
        Arrays.<@Nullable Number>asList(dailyBudget, monthlyBudget, maxQueued, maxStoredBytes)) {
      if (limit != null && !(Double.isFinite(limit.doubleValue()) && limit.doubleValue() >= 0)) {
        throw new IllegalArgumentException("a budget or limit must be 0 or more, not " + limit);
      }
    }
    if (requestsPerSecond != null && requestsPerSecond < 1) {
      throw new IllegalArgumentException("the limit on requests must be 1 or more");
    }
  }

  public boolean hasBudget() {
    return dailyBudget != null || monthlyBudget != null;
  }
}
