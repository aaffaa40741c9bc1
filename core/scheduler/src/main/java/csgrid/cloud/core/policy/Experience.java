package csgrid.cloud.core.policy;

import csgrid.cloud.core.model.Pool;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** What has been seen of run times and boot times, in this run and in the journal. */
public final class Experience {
  private static final int MOST_PROGRAMS = 10_000;

  private final Map<String, RecentTimes> runs = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, RecentTimes> turns = new HashMap<>();
  private final Map<String, RecentTimes> boots = new HashMap<>();

  /**
   * Takes how long a command held its machine, moving its files included, and the part of that for
   * which the next command on its node had to wait.
   */
  public void ran(String program, long millis, long turnMillis) {
    runs.computeIfAbsent(program, name -> new RecentTimes()).add(millis);
    turns.computeIfAbsent(program, name -> new RecentTimes()).add(turnMillis);
    if (runs.size() > MOST_PROGRAMS) {
      String oldest = runs.keySet().iterator().next();
      runs.remove(oldest);
      turns.remove(oldest);
    }
  }

  public void booted(String pool, long millis) {
    boots.computeIfAbsent(pool, name -> new RecentTimes()).add(millis);
  }

  public Optional<RecentTimes> runsOf(String program) {
    return Optional.ofNullable(runs.get(program));
  }

  public Optional<RecentTimes> turnsOf(String program) {
    return Optional.ofNullable(turns.get(program));
  }

  public long bootMillis(Pool pool) {
    RecentTimes seen = boots.get(pool.name());
    return seen == null ? pool.bootMillis() : seen.median();
  }
}
