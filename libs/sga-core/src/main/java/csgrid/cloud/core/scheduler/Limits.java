package csgrid.cloud.core.scheduler;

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

  int maxMachines();

  int maxAttempts();

  long idleTimeout();

  long bootTimeout();

  long nodeTimeout();

  long heartbeatInterval();

  static Limits read(Settings settings) {
    Limits limits =
        ImmutableLimits.builder()
            .maxMachines(settings.get(MAX_MACHINES))
            .maxAttempts(settings.get(MAX_ATTEMPTS))
            .idleTimeout(settings.get(IDLE_TIMEOUT).toMillis())
            .bootTimeout(settings.get(BOOT_TIMEOUT).toMillis())
            .nodeTimeout(settings.get(NODE_TIMEOUT).toMillis())
            .heartbeatInterval(settings.get(NodeSettings.HEARTBEAT_INTERVAL).toMillis())
            .build();
    if (limits.nodeTimeout() < 3 * limits.heartbeatInterval()) {
      settings.reject(
          NODE_TIMEOUT,
          "must be at least three times sga_heartbeat_interval. Raise it or lower the interval");
    }
    return limits;
  }
}
