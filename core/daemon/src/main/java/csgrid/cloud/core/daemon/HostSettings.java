package csgrid.cloud.core.daemon;

import ch.qos.logback.classic.Level;
import csgrid.cloud.core.daemon.log.DaemonLog;
import csgrid.cloud.settings.JournalName;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.immutables.value.Value;
import sgaidl.SGA_CSFS_ROOT_DIR;
import sgaidl.SGA_NODE_PLATFORM_ID;

/** The settings that CSGrid gives every SGA. */
@Value.Immutable
public interface HostSettings {
  Setting<String> NAME = JournalName.SGA;
  Setting<Duration> UPDATE_INTERVAL =
      Setting.of(
              "csbase_machine_time_seconds",
              ValueType.DURATION,
              "the seconds between updates to the host")
          .withDefault("10");
  Setting<Path> PERSISTENCE_PATH = JournalName.FOLDER;
  Setting<Path> LOG_PATH =
      Setting.of("csbase_log_path", ValueType.PATH, "a folder for the SGA's log");
  Setting<Level> LOG_LEVEL =
      Setting.of("csbase_log_level", DaemonLog.LEVEL, "the least important level to log")
          .withDefault("INFO");
  Setting<String> PLATFORM =
      Setting.of(
          SGA_NODE_PLATFORM_ID.value,
          ValueType.TEXT,
          "the platform whose programs the machines run, as CSGrid names it");
  Setting<String> ROOT =
      Setting.of(
          SGA_CSFS_ROOT_DIR.value,
          ValueType.matching(
              "(/+(?!\\.\\.?(/|$))[^/]+)+/*", "an absolute path below / without . or .. in it"),
          "the folder where commands see their files, such as /AzureBlobStorage");

  String name();

  Duration updateInterval();

  Path persistenceFolder();

  Optional<Path> logFolder();

  Level logLevel();

  String platform();

  /** With single slashes and none at the end. */
  String rootFolder();

  /** The SGA's name in a form that is safe in a file name, and differs where names differ. */
  default String fileStem() {
    return JournalName.stem(name());
  }

  static HostSettings read(Settings settings) {
    return ImmutableHostSettings.builder()
        .name(settings.get(NAME))
        .updateInterval(settings.get(UPDATE_INTERVAL))
        .persistenceFolder(settings.get(PERSISTENCE_PATH))
        .logFolder(settings.find(LOG_PATH))
        .logLevel(settings.get(LOG_LEVEL))
        .platform(settings.get(PLATFORM))
        .rootFolder(settings.get(ROOT).replaceAll("/+", "/").replaceAll("/$", ""))
        .build();
  }
}
