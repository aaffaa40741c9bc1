package csgrid.cloud.core.daemon;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.SettingsException;
import csgrid.cloud.protocol.settings.ValueType;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;

/** Reads a command's needs from its parameters. */
final class NeedsReader {
  private static final Setting<Duration> WALL_TIME =
      Setting.of("sga_wall_time", ValueType.DURATION, "how long the command may run");

  private NeedsReader() {}

  static Needs read(Map<String, String> parameters) throws SettingsException {
    Properties properties = new Properties();
    properties.putAll(parameters);
    Settings settings = new Settings(properties);
    ImmutableNeeds.Builder needs = ImmutableNeeds.builder();
    settings.find(WALL_TIME).ifPresent(limit -> needs.wallLimitMillis(limit.toMillis()));
    settings.check();
    return needs.build();
  }
}
