package csgrid.cloud.server.users;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides when commands that run on past a budget have cost too much to be left to finish. */
final class Overruns {
  private static final double MOST_OF_BUDGET = 1.25;

  /** However small a budget is, the commands that have started get this long. */
  private static final Duration GRACE = Duration.ofHours(1);

  private final Map<Object, Watch> watches = new HashMap<>();

  /** A budget as it was first seen in its day or month. */
  private static final class Watch {
    final LocalDate start;
    final Budget first;
    @Nullable Instant spentAt;

    Watch(LocalDate start, Budget first) {
      this.start = start;
      this.first = first;
    }
  }

  boolean isTooFarPast(Budget budget, Instant now) {
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    LocalDate start = budget.daily() ? today : today.withDayOfMonth(1);
    Object key = List.of(budget.user(), budget.daily());
    Watch watch = watches.get(key);
    if (watch == null || !watch.start.equals(start) || watch.first.amount() != budget.amount()) {
      watch = new Watch(start, budget);
      watches.put(key, watch);
    }
    if (!budget.isSpent()) {
      return false;
    }
    watch.spentAt = watch.spentAt == null ? now : watch.spentAt;
    // A long command brings its whole cost into each new day, and that must not count against it.
    double added = budget.spent() - watch.first.spent();
    return now.isAfter(watch.spentAt.plus(GRACE)) && added > MOST_OF_BUDGET * budget.amount();
  }
}
