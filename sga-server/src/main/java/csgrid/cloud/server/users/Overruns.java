package csgrid.cloud.server.users;

import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides when commands that run on past a budget have cost too much to be left to finish. */
final class Overruns {
  private static final double MOST_OF_BUDGET = 1.25;

  /** However small a budget is, the commands that have started get this long. */
  private static final Duration GRACE = Duration.ofHours(1);

  private final Path file;
  private final Map<String, Watch> watches = new HashMap<>();

  /**
   * A budget as it was first seen in the day or month that began on {@code start}.
   *
   * @param before what had been spent then. A long command brings its whole cost into each new day,
   *     and that must not count against it
   * @param spentAt when nothing was left, in milliseconds since 1970
   */
  record Watch(String start, double amount, double before, @Nullable Long spentAt) {}

  record Stored(int version, Map<String, Watch> watches) {}

  Overruns(ServerFolder server) throws IOException {
    file = server.state().resolve("budgets.json");
    ServerFolder.read(file, Stored.class).ifPresent(stored -> watches.putAll(stored.watches));
  }

  boolean isTooFarPast(Budget budget, Instant now) throws IOException {
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    String start = (budget.daily() ? today : today.withDayOfMonth(1)).toString();
    String key = (budget.daily() ? "daily " : "monthly ") + budget.user();
    Watch watch = watches.get(key);
    if (watch == null || !watch.start.equals(start) || watch.amount != budget.amount()) {
      watch = new Watch(start, budget.amount(), budget.spent(), null);
    }
    if (budget.isSpent() && watch.spentAt == null) {
      watch = new Watch(start, watch.amount, watch.before, now.toEpochMilli());
    }
    if (!watch.equals(watches.put(key, watch))) {
      ServerFolder.write(file, new Stored(ServerFolder.VERSION, watches));
    }
    return watch.spentAt != null
        && now.toEpochMilli() - watch.spentAt > GRACE.toMillis()
        && budget.spent() - watch.before > MOST_OF_BUDGET * budget.amount();
  }
}
