package csgrid.cloud.executor.sandbox;

import com.sun.management.OperatingSystemMXBean;
import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.CommandSettings.Network;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the administrator allows a command.
 *
 * @param user absent to give each command an id of its own
 * @param blocked further addresses and ranges that a command with the network may not reach
 * @param devices for each counted resource its units, and for each unit its files
 */
public record SandboxSettings(
    SandboxKind kind,
    Optional<String> user,
    Network network,
    Cgroup.Limits limits,
    Optional<Long> diskLimit,
    List<String> blocked,
    Map<String, List<List<Path>>> devices,
    List<Path> drivers) {
  private static final long LARGEST_RESERVE_BYTES = 512 << 20;

  private static final Setting<String> USER =
      Setting.of(
          "sga_command_user",
          ValueType.matching("\\w[\\w.-]{0,63}", "a user's name"),
          "an unprivileged user for all commands to run as, in the place of an id for each");
  private static final String ADDRESS =
      "(\\d{1,3}(\\.\\d{1,3}){3}|\\p{XDigit}*:[\\p{XDigit}:]+)(/\\d{1,3})?";
  private static final Setting<String> BLOCKED =
      Setting.of(
          "sga_blocked_addresses",
          ValueType.matching(
              ADDRESS + "([,\\s]+" + ADDRESS + ")*", "a list of IP addresses or ranges"),
          "what commands may not reach, besides the cloud's metadata service and host agent");

  public static SandboxSettings read(Settings settings) {
    return new SandboxSettings(
        kindOf(settings.get(CommandSettings.SANDBOX)),
        settings.find(USER),
        CommandSettings.network(settings),
        new Cgroup.Limits(
            settings.find(CommandSettings.MEMORY_LIMIT).orElseGet(SandboxSettings::spareMemory),
            settings.get(CommandSettings.PROCESS_LIMIT),
            0),
        settings.find(CommandSettings.DISK_LIMIT),
        split(settings.find(BLOCKED).orElse(""), "[,\\s]+"),
        devices(settings.find(CommandSettings.DEVICES).orElse("")),
        paths(settings.find(CommandSettings.DRIVERS).orElse(""), "[,\\s]+"));
  }

  /** An assignment may lower the node's memory limit. */
  public Cgroup.Limits limitsFor(Assignment assignment) {
    long askedMb = assignment.memoryLimitMb();
    boolean lower = askedMb > 0 && askedMb <= limits.memoryBytes() >> 20;
    return new Cgroup.Limits(
        lower ? askedMb << 20 : limits.memoryBytes(), limits.processes(), assignment.cores());
  }

  /** The same for the disk. */
  public Launch.DiskLimit diskLimitFor(Assignment assignment, Sandbox.Place place) {
    long askedMb = assignment.diskLimitMb();
    long asked = askedMb > 0 && askedMb < Long.MAX_VALUE >> 20 ? askedMb << 20 : Long.MAX_VALUE;
    return new Launch.DiskLimit(
        Math.min(asked, diskLimit.orElse(Long.MAX_VALUE)),
        List.of(place.sandboxFolder(), place.temporaryFolder()));
  }

  public boolean givesNetwork(Task task) {
    return network.isGiven(task.network());
  }

  public void checkNetwork(Task task) {
    if (task.network() && !givesNetwork(task)) {
      throw new IllegalArgumentException(
          "it asks for the network, which sga_command_network does not allow on this machine");
    }
  }

  /** A bad value is empty here, and is reported with the others. */
  private static SandboxKind kindOf(String text) {
    return text.isEmpty() ? SandboxKind.FULL : SandboxKind.valueOf(text.toUpperCase(Locale.ROOT));
  }

  private static Map<String, List<List<Path>>> devices(String text) {
    Map<String, List<List<Path>>> devices = new HashMap<>();
    for (String resource : split(text, "\\s*;\\s*")) {
      String[] sides = resource.split("\\s*=\\s*", 2);
      devices.put(
          sides[0].toLowerCase(Locale.ROOT),
          split(sides[1], "[,\\s]+").stream().map(unit -> paths(unit, "\\+")).toList());
    }
    return devices;
  }

  private static List<Path> paths(String text, String separator) {
    return split(text, separator).stream().map(Path::of).toList();
  }

  private static List<String> split(String text, String separator) {
    return Pattern.compile(separator).splitAsStream(text).filter(part -> !part.isEmpty()).toList();
  }

  private static long spareMemory() {
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return total - Math.min(LARGEST_RESERVE_BYTES, total / 4);
  }
}
