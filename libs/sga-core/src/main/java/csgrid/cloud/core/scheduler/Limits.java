package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.settings.NodeSettings;
import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.ValueType;
import java.time.Duration;
import org.immutables.value.Value;

/** The scheduler's settings. Times are in milliseconds. */
@Value.Immutable
public interface Limits {
  Setting<Integer> MAX_MACHINES =
      Setting.of(
              "sga_max_machines",
              ValueType.integer(1, 100_000),
              "the most machines that may exist at once")
          .withDefault("10");
  Setting<Integer> MAX_ATTEMPTS =
      Setting.of(
              "sga_max_attempts",
              ValueType.integer(1, 100),
              "how many times to try a command whose machine fails")
          .withDefault("3");
  Setting<Duration> IDLE_TIMEOUT =
      Setting.of(
              "sga_idle_timeout", ValueType.DURATION, "how long to keep a machine that has no work")
          .withDefault("60s");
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
  Setting<Duration> MAX_WALL_TIME =
      Setting.of("sga_max_wall_time", ValueType.DURATION, "the longest that any command may run");

  int maxMachines();

  int maxAttempts();

  long idleTimeout();

  long bootTimeout();

  long nodeTimeout();

  long heartbeatInterval();

  long orphanTimeout();

  long transferTimeout();

  long terminateTimeout();

  /** Zero is no limit. */
  long maxWallTime();

  default long wallLimitOf(Needs needs) {
    long asked = needs.wallLimitMillis();
    return asked == 0 || maxWallTime() == 0
        ? Math.max(asked, maxWallTime())
        : Math.min(asked, maxWallTime());
  }

  static Limits read(Settings settings) {
    Limits limits =
        ImmutableLimits.builder()
            .maxMachines(settings.get(MAX_MACHINES))
            .maxAttempts(settings.get(MAX_ATTEMPTS))
            .idleTimeout(settings.get(IDLE_TIMEOUT).toMillis())
            .bootTimeout(settings.get(BOOT_TIMEOUT).toMillis())
            .nodeTimeout(settings.get(NODE_TIMEOUT).toMillis())
            .heartbeatInterval(settings.get(NodeSettings.HEARTBEAT_INTERVAL).toMillis())
            .orphanTimeout(settings.get(NodeSettings.ORPHAN_TIMEOUT).toMillis())
            .transferTimeout(settings.get(TRANSFER_TIMEOUT).toMillis())
            .terminateTimeout(settings.get(TERMINATE_TIMEOUT).toMillis())
            .maxWallTime(settings.find(MAX_WALL_TIME).orElse(Duration.ZERO).toMillis())
            .build();
    if (limits.nodeTimeout() < 3 * limits.heartbeatInterval()) {
      settings.reject(
          NODE_TIMEOUT,
          "must be at least three times sga_heartbeat_interval. Raise it or lower the interval");
    }
    return limits;
  }
}
