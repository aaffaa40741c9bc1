package csgrid.cloud.core.policy;

import csgrid.cloud.core.model.Pool;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** What has been seen of run times and boot times, in this run and in the journal. */
public final class Experience {
  private static final int MOST_PROGRAMS = 10_000;

  private final Map<String, Durations> runs = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, Durations> turns = new HashMap<>();
  private final Map<String, Durations> boots = new HashMap<>();

  /** The time is how long the command held its machine, moving its files included. */
  public void ran(String program, long millis) {
    runs.computeIfAbsent(program, name -> new Durations()).add(millis);
    if (runs.size() > MOST_PROGRAMS) {
      String oldest = runs.keySet().iterator().next();
      runs.remove(oldest);
      turns.remove(oldest);
    }
  }

  /** The same, with the part of that time for which the next command on its node had to wait. */
  public void ran(String program, long millis, long turnMillis) {
    turns.computeIfAbsent(program, name -> new Durations()).add(turnMillis);
    ran(program, millis);
  }

  public void booted(String pool, long millis) {
    boots.computeIfAbsent(pool, name -> new Durations()).add(millis);
  }

  public Optional<Durations> runsOf(String program) {
    return Optional.ofNullable(runs.get(program));
  }

  public Optional<Durations> turnsOf(String program) {
    return Optional.ofNullable(turns.get(program));
  }

  public long bootMillis(Pool pool) {
    Durations seen = boots.get(pool.name());
    return seen == null ? pool.bootMillis() : seen.median();
  }
}
