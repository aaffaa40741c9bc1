package csgrid.cloud.settings;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** What a machine allows its commands. Where the SGA has one set, it overrides the image's. */
public final class CommandSettings {
  private static final String REQUEST = "request";

  public static final Setting<String> SANDBOX =
      Setting.of(
              "sga_sandbox",
              ValueType.matching("(?i)full|auto|none", "one of full, auto, none"),
              "how commands are isolated: fully or not run, as far as a machine allows, or not at"
                  + " all. Slurm and Fogbow isolate them only if it is set")
          .withDefault("full");
  public static final Setting<Duration> TERMINATE_GRACE =
      Setting.of("sga_terminate_grace", ValueType.DURATION, "the time from SIGTERM to SIGKILL")
          .withDefault("10s");
  public static final Setting<Duration> LEFTOVER_WAIT =
      Setting.of(
              "sga_leftover_wait",
              ValueType.DURATION,
              "how long the processes that a command leaves may go on writing files")
          .withDefault("30s");
  public static final Setting<Long> LOG_LIMIT =
      Setting.of("sga_command_log_limit", ValueType.SIZE, "the most kept of each output")
          .withDefault("64M");

  /** Whether any command may have it. */
  public static final Setting<Boolean> NETWORK =
      Setting.of(
              "sga_command_network",
              new ValueType<>(
                  "on, off or request",
                  false,
                  text -> text.equalsIgnoreCase(REQUEST) || ValueType.YES_OR_NO.parse(text)),
              "which commands get the machine's network: none (off), those that ask for it with"
                  + " --network (request), or all (on)")
          .withDefault("off");

  public static final Setting<Long> DISK_LIMIT =
      Setting.of(
          "sga_command_disk_limit",
          ValueType.SIZE,
          "the most that a command may write; without it, the largest is ended when its machine's"
              + " disk is nearly full");
  private static final String RESOURCE = "[A-Za-z]\\w*\\s*=\\s*/[^;=]+";
  public static final Setting<String> DEVICES =
      Setting.of(
          "sga_devices",
          ValueType.matching(
              RESOURCE + "(;\\s*" + RESOURCE + ")*;?",
              "a list such as gpus=/dev/a, /dev/b; fpga=/dev/c+/dev/c_control"),
          "the files of each counted device, with + between those of one device. NVIDIA's and AMD's"
              + " GPUs and InfiniBand are found without it");
  public static final Setting<String> DRIVERS =
      Setting.of(
          "sga_driver_files",
          ValueType.matching("/[^,\\s]+([,\\s]+/[^,\\s]+)*", "a list of absolute paths"),
          "libraries and programs that a command with a device gets inside its image, besides"
              + " NVIDIA's");
  public static final Setting<Long> MEMORY_LIMIT =
      Setting.of("sga_command_memory_limit", ValueType.SIZE, "the most memory for a command");
  public static final Setting<Integer> PROCESS_LIMIT =
      Setting.of(
              "sga_command_process_limit",
              ValueType.integer(8, 4_000_000),
              "the most processes and threads of a command")
          .withDefault("4096");

  /** Which commands get the machine's network. */
  public enum Network {
    OFF,
    REQUEST,
    ON;

    public boolean isGiven(boolean asked) {
      return this == ON || (this == REQUEST && asked);
    }
  }

  private CommandSettings() {}

  public static Network network(Settings settings) {
    if (!settings.get(NETWORK)) {
      return Network.OFF;
    }
    return settings.text(NETWORK).filter(REQUEST::equalsIgnoreCase).isPresent()
        ? Network.REQUEST
        : Network.ON;
  }

  /** Checks them all, and returns those that were set, as they were written. */
  public static Map<String, String> stated(Settings settings) {
    Map<String, String> stated = new TreeMap<>();
    for (Setting<?> setting :
        Arrays.asList(
            TERMINATE_GRACE,
            LEFTOVER_WAIT,
            LOG_LIMIT,
            NETWORK,
            MEMORY_LIMIT,
            PROCESS_LIMIT,
            DISK_LIMIT,
            DEVICES,
            DRIVERS)) {
      if (settings.find(setting).isPresent()) {
        settings.text(setting).ifPresent(text -> stated.put(setting.key(), text));
      }
    }
    return stated;
  }
}
