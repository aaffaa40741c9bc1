package csgrid.cloud.executor.sandbox;

import com.sun.management.OperatingSystemMXBean;
import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.protocol.settings.CommandSettings;
import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.ValueType;
import java.lang.management.ManagementFactory;

/** What the administrator allows a command. */
public record SandboxSettings(
    SandboxKind kind, String user, boolean network, Cgroup.Limits limits) {
  private static final long LARGEST_RESERVE_BYTES = 512 << 20;

  private static final Setting<SandboxKind> KIND =
      Setting.of("sga_sandbox", ValueType.oneOf(SandboxKind.class), "how commands are isolated")
          .withDefault("full");

  private static final Setting<String> USER =
      Setting.of(
              "sga_command_user",
              ValueType.matching("\\w[\\w.-]{0,63}", "a user's name"),
              "the unprivileged user that commands run as")
          .withDefault("nobody");

  public static SandboxSettings read(Settings settings) {
    return new SandboxSettings(
        settings.get(KIND),
        settings.get(USER),
        settings.get(CommandSettings.NETWORK),
        new Cgroup.Limits(
            settings.find(CommandSettings.MEMORY_LIMIT).orElseGet(SandboxSettings::spareMemory),
            settings.get(CommandSettings.PROCESS_LIMIT)));
  }

  /** An assignment may lower the node's memory limit. Zero leaves it. */
  public Cgroup.Limits limitsFor(long memoryLimitMb) {
    return memoryLimitMb > 0 && memoryLimitMb <= limits.memoryBytes() >> 20
        ? new Cgroup.Limits(memoryLimitMb << 20, limits.processes())
        : limits;
  }

  private static long spareMemory() {
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return total - Math.min(LARGEST_RESERVE_BYTES, total / 4);
  }
}
