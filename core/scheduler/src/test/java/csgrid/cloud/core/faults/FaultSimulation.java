package csgrid.cloud.core.faults;

import csgrid.cloud.core.journal.MemoryJournal;
import csgrid.cloud.core.journal.Records;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.scheduler.settings.ImmutableLimits;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.settings.Policies;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** One seed's storm, followed by calm in which everything must come to rest. */
public final class FaultSimulation {
  static final long HEARTBEAT = 10_000;
  static final long ORPHAN_TIMEOUT = 300_000;
  static final int MOST_MEMORY_MB = 700;
  private static final int SEEDS_FOR_EACH_WITH_SQLITE = 20;
  private static final int LARGEST_ROUND = 200;
  private static final long CALM_MILLIS = 6 * 3_600_000;
  private static final long LONGEST_FAULT_MILLIS = 500_000;

  final Weather weather;
  final Limits limits;
  final ModelGangs gangs;
  final ModelPrograms programs;
  final Map<String, Outcome> results = new HashMap<>();
  private final long imageMendedAt;
  private final boolean usesSqlite;
  Bus bus;
  ModelCloud cloud;
  ModelServer server;
  ModelUsers users;

  FaultSimulation(long seed) {
    weather = new Weather(seed);
    usesSqlite = seed % SEEDS_FOR_EACH_WITH_SQLITE == 0;
    Properties settings = new Properties();
    settings.put("sga_max_machines", 1 + weather.upTo(5));
    settings.put("sga_policy", Policies.Name.values()[weather.upTo(Policies.Name.values().length)]);
    if (weather.has("pools")) {
      settings.put("sga_pools", "default, large");
      settings.put("sga_pool_large_cores", 4);
      settings.put("sga_pool_large_price", 1);
      settings.put("sga_pool_default_spot", weather.has("spot machines"));
      settings.put("sga_pool_large_max", 1 + weather.upTo(2));
      settings.put("sga_max_cores_per_user", 4 + weather.upTo(4));
    }
    settings.put("sga_max_attempts", 1 + weather.upTo(4));
    settings.put("sga_pool_default_cores", weather.has("shared machines") ? 2 : 1);
    if (weather.has("fixed idle time")) {
      settings.put("sga_idle_timeout", 1 + weather.upTo(weather.upTo(4) == 0 ? 600 : 60));
    }
    settings.put("sga_boot_timeout", "4m");
    settings.put("sga_heartbeat_interval", HEARTBEAT + "ms");
    settings.put("sga_orphan_timeout", ORPHAN_TIMEOUT + "ms");
    settings.put("sga_gang_reservation", 60 + weather.upTo(600));
    settings.put("sga_elastic_period", "10s");
    settings.put("sga_elastic_window", 1 + weather.upTo(3));
    ImmutableLimits stated = ImmutableLimits.copyOf(Limits.read(new Settings(settings)));
    limits =
        switch (weather.has("gangs") ? 0 : weather.upTo(4)) {
          case 1 -> stated.withKeepsUsersApart(true);
          case 2 -> stated.forSingleUse();
          default -> stated;
        };
    gangs = new ModelGangs(this);
    programs = new ModelPrograms(this);
    imageMendedAt =
        !weather.has("outdated image")
            ? 0
            : weather.upTo(4) == 0 ? Long.MAX_VALUE : weather.upTo((int) Weather.STORM_MILLIS);
  }

  /** Takes the first seed and how many to run. */
  public static void main(String[] args) {
    Optional<String> failure = firstFailure(Long.parseLong(args[0]), Long.parseLong(args[1]));
    System.out.println(failure.orElse("Every invariant held in " + args[1] + " seeds"));
    System.exit(failure.isPresent() ? 1 : 0);
  }

  boolean hasSpotPool() {
    return limits.catalogue().pools().get(0).spot();
  }

  boolean imageIsOutdated() {
    return weather.now() < imageMendedAt;
  }

  /** Describes the first of these seeds that breaks an invariant. */
  public static Optional<String> firstFailure(long firstSeed, long seeds) {
    // In growing rounds, so that every core is used and an early failure is still found early.
    for (long from = firstSeed, round = 1;
        from < firstSeed + seeds;
        from += round, round = Math.min(round + 1, LARGEST_ROUND)) {
      // Collected first, so that no seed is still running when this returns.
      Optional<String> failure =
          LongStream.range(from, Math.min(from + round, firstSeed + seeds))
              .parallel()
              .mapToObj(FaultSimulation::failureOf)
              .flatMap(Optional::stream)
              .toList()
              .stream()
              .findFirst();
      if (failure.isPresent()) {
        return failure;
      }
    }
    return Optional.empty();
  }

  private static Optional<String> failureOf(long seed) {
    try {
      new FaultSimulation(seed).run();
      return Optional.empty();
    } catch (AssertionError | Exception e) {
      return Optional.of(e + ". Replay with -Dfaults.seed=" + seed);
    }
  }

  ImmutableNeeds someNeeds() {
    ImmutableNeeds needs =
        ImmutableNeeds.builder()
            .user("u" + weather.upTo(2))
            .program("p" + weather.upTo(2))
            .priority(weather.upTo(2))
            .resources(
                ResourceVector.ofCores(
                    weather.has("pools") && weather.upTo(3) == 0 ? 2 + weather.upTo(3) : 1))
            .interactive(weather.has("interactive commands") && weather.upTo(3) == 0)
            .movable(weather.has("other back ends") && weather.upTo(2) == 0)
            .build();
    if (weather.has("retries")) {
      needs =
          needs
              .withRetries(weather.upTo(4))
              .withMaxMemoryMb(MOST_MEMORY_MB)
              .withResources(needs.resources().withMemoryMb(200));
    }
    if (!weather.has("gangs") || weather.upTo(3) == 0) {
      return needs;
    }
    ImmutableNeeds gang = needs.withNodes(1 + weather.upTo(4));
    if (weather.has("elastic commands") && weather.upTo(2) == 0) {
      gang =
          gang.withMinNodes(1 + weather.upTo(gang.nodes()))
              .withMaxNodes(gang.nodes() + weather.upTo(3));
    }
    return limits.misfit(gang).isEmpty() ? gang : needs;
  }

  void run() throws Exception {
    if (usesSqlite) {
      try (MemoryJournal disk = new MemoryJournal()) {
        run(disk.journal(), disk::refuseWrites);
      }
    } else {
      ModelJournal journal = new ModelJournal();
      run(journal, journal::refuseWrites);
    }
  }

  private void run(Records journal, Consumer<Boolean> refuseWrites) throws IOException {
    bus = new Bus(weather);
    server = new ModelServer(this, journal, refuseWrites);
    cloud = new ModelCloud(this);
    users = new ModelUsers(this);
    long checkAt = Weather.STORM_MILLIS + LONGEST_FAULT_MILLIS;
    for (; checkAt < CALM_MILLIS; checkAt += 60_000) {
      while (weather.now() < checkAt) {
        weather.step();
      }
      if (users.unreported().isEmpty() && cloud.names().isEmpty() && server.journalIsSettled()) {
        server.checkClosedRecords();
        return;
      }
    }
    weather.require(users.unreported().isEmpty(), "A command never ended", users.unreported());
    weather.require(cloud.names().isEmpty(), "A machine was left", cloud.names());
    weather.require(server.journalIsSettled(), "Work stayed open", "the journal");
  }
}
