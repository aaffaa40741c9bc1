package csgrid.cloud.core.scheduler.settings;

import csgrid.cloud.core.BackendSettings;
import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.simple.SingleUsePolicy;
import csgrid.cloud.core.pools.Catalogue;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.NodeSettings;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** The scheduler's settings. Times are in milliseconds. */
@Value.Immutable
public interface Limits {
  Setting<Duration> IDLE_TIMEOUT =
      Setting.of(
          "sga_idle_timeout",
          ValueType.DURATION,
          "how long to keep a machine that has no work, whatever the policy says");
  Setting<Double> MAX_SPEND =
      Setting.of(
          "sga_max_spend_per_day",
          ValueType.decimal(0, 1_000_000_000),
          "the most that machines may cost in a day, in the unit of the pools' prices");
  Setting<Duration> BOOT_TIMEOUT =
      Setting.of(
              "sga_boot_timeout", ValueType.DURATION, "how long a new machine may take to report")
          .withDefault("10m");
  Setting<Duration> NODE_TIMEOUT =
      Setting.of(
              "sga_node_timeout",
              ValueType.DURATION,
              "how long a machine may be silent before it is given up")
          .withDefault("2m");

  Setting<Duration> TRANSFER_TIMEOUT =
      Setting.of(
              "sga_transfer_timeout",
              ValueType.DURATION,
              "how long a machine may take to fetch or return a command's files")
          .withDefault("6h");
  Setting<Duration> TERMINATE_TIMEOUT =
      Setting.of(
              "sga_terminate_timeout",
              ValueType.DURATION,
              "how long a terminated command may take to end before its machine is deleted")
          .withDefault("5m");

  int maxMachines();

  int maxAttempts();

  Catalogue catalogue();

  Sharing sharing();

  @Value.Default
  default GangRules gangs() {
    return GangRules.read(new Settings(new Properties()));
  }

  Supplier<Policy> policies();

  double maxSpendPerDay();

  /** Zero leaves it to the policy. */
  long idleTimeout();

  long bootTimeout();

  long nodeTimeout();

  long heartbeatInterval();

  long orphanTimeout();

  long transferTimeout();

  long terminateTimeout();

  /** Zero is no limit. */
  long maxWallTime();

  long journalRetention();

  /** Whether a machine takes the commands of only one user in its life. */
  @Value.Default
  default boolean keepsUsersApart() {
    return false;
  }

  /** Whether the machines have executors, which a command needs in order to span nodes. */
  @Value.Default
  default boolean runsGangs() {
    return true;
  }

  /** Whether a project's result needs publishing. If not, its end takes one write less. */
  @Value.Default
  default boolean publishesProjects() {
    return true;
  }

  /** All that its nodes can ever do. Absent where that is for each executor to declare. */
  @Nullable Set<String> capabilities();

  /** The same limits for machines that each run one command. The policy setting has no say. */
  default Limits forSingleUse() {
    List<Pool> pools = new ArrayList<>();
    catalogue().pools().forEach(pool -> pools.add(ImmutablePool.copyOf(pool).withSingleUse(true)));
    return ImmutableLimits.copyOf(this)
        .withCatalogue(new Catalogue(pools))
        .withPolicies(SingleUsePolicy::new);
  }

  /** Why such a command could never run, and the fix. */
  default Optional<String> misfit(Needs needs) {
    if (needs.mostNodes() > 1 && !runsGangs()) {
      return Optional.of(
          "This SGA runs a command on one machine. Leave out sga_nodes and its bounds");
    }
    int cap = sharing().maxCoresOf(needs.user());
    if (needs.totalCores() > cap) {
      return Optional.of(
          String.format(
              "It needs %d cores, and user %s may hold %d. Ask for fewer, or have the cap raised",
              needs.totalCores(), needs.user(), cap));
    }
    Optional<String> misfit = catalogue().misfit(needs);
    if (misfit.isPresent() || needs.nodes() == 1) {
      return misfit;
    }
    long most = mostMachinesOf(catalogue().rank(needs));
    return needs.nodes() <= most
        ? Optional.empty()
        : Optional.of(
            String.format(
                "It needs %d machines, and the pools that fit it may have %d. Ask for fewer, or"
                    + " have sga_max_machines and the pools' maximums raised",
                needs.nodes(), most));
  }

  /** How many machines these pools may have together. */
  default long mostMachinesOf(List<Pool> pools) {
    Set<String> names = pools.stream().map(Pool::name).collect(Collectors.toSet());
    long keptByOthers =
        catalogue().pools().stream()
            .filter(pool -> !names.contains(pool.name()))
            .mapToLong(Pool::min)
            .sum();
    return Math.min(pools.stream().mapToLong(Pool::max).sum(), maxMachines() - keptByOthers);
  }

  default long wallLimitOf(Needs needs) {
    long asked = needs.wallLimitMillis();
    return asked == 0 || maxWallTime() == 0
        ? Math.max(asked, maxWallTime())
        : Math.min(asked, maxWallTime());
  }

  static Limits read(Settings settings) {
    Limits limits =
        ImmutableLimits.builder()
            .maxMachines(settings.get(BackendSettings.MAX_MACHINES))
            .maxAttempts(settings.get(BackendSettings.MAX_ATTEMPTS))
            .catalogue(PoolSettings.read(settings, settings.get(BackendSettings.MAX_MACHINES)))
            .sharing(Sharing.read(settings))
            .gangs(GangRules.read(settings))
            .policies(Policies.read(settings))
            .maxSpendPerDay(settings.find(MAX_SPEND).orElse(Double.POSITIVE_INFINITY))
            .idleTimeout(settings.find(IDLE_TIMEOUT).orElse(Duration.ZERO).toMillis())
            .bootTimeout(settings.get(BOOT_TIMEOUT).toMillis())
            .nodeTimeout(settings.get(NODE_TIMEOUT).toMillis())
            .heartbeatInterval(settings.get(NodeSettings.HEARTBEAT_INTERVAL).toMillis())
            .orphanTimeout(settings.get(NodeSettings.ORPHAN_TIMEOUT).toMillis())
            .transferTimeout(settings.get(TRANSFER_TIMEOUT).toMillis())
            .terminateTimeout(settings.get(TERMINATE_TIMEOUT).toMillis())
            .maxWallTime(
                settings.find(BackendSettings.MAX_WALL_TIME).orElse(Duration.ZERO).toMillis())
            .journalRetention(BackendSettings.journalRetention(settings).toMillis())
            .build();
    if (limits.nodeTimeout() < 3 * limits.heartbeatInterval()) {
      settings.reject(
          NODE_TIMEOUT,
          "must be at least three times sga_heartbeat_interval. Raise it or lower the interval");
    }
    if (limits.terminateTimeout() <= settings.get(CommandSettings.TERMINATE_GRACE).toMillis()) {
      settings.reject(TERMINATE_TIMEOUT, "must be longer than sga_terminate_grace. Raise it");
    }
    for (Pool pool : limits.catalogue().pools()) {
      if (pool.price() == 0 && settings.text(MAX_SPEND).isPresent()) {
        settings.reject(
            PoolSettings.of(pool.name(), PoolSettings.PRICE),
            "is needed for sga_max_spend_per_day. Set it to " + PoolSettings.PRICE.description());
      }
    }
    return limits;
  }
}
