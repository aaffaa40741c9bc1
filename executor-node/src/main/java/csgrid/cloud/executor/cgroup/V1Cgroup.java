package csgrid.cloud.executor.cgroup;

import static csgrid.cloud.executor.cgroup.ControlFiles.field;
import static csgrid.cloud.executor.cgroup.ControlFiles.number;
import static csgrid.cloud.executor.cgroup.ControlFiles.read;
import static csgrid.cloud.executor.cgroup.ControlFiles.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A group in version 1, where each controller may have a tree of its own. */
record V1Cgroup(Path memory, Path processes, Path cpu, Path shares) implements Cgroup {
  private static final int SHARES_OF_A_CORE = 512;

  @Override
  public void create(Limits limits) throws IOException {
    for (Path folder : folders()) {
      Files.createDirectory(folder);
    }
    write(memory.resolve("memory.limit_in_bytes"), limits.memoryBytes());
    ControlFiles.writeIfOffered(
        memory.resolve("memory.memsw.limit_in_bytes"), limits.memoryBytes());
    write(processes.resolve("pids.max"), limits.processes());
    ControlFiles.writeIfOffered(shares.resolve("cpu.shares"), SHARES_OF_A_CORE * limits.weight());
  }

  // Moving one thread spares the kernel a global lock, and the command some milliseconds.
  @Override
  public List<Path> joinFiles() {
    return folders().stream().map(folder -> folder.resolve("tasks")).toList();
  }

  @Override
  public List<Long> pids() throws IOException {
    return Files.exists(processes) ? ControlFiles.pids(processes) : List.of();
  }

  // The total is exact, but its split into user and system time is sampled at timer ticks.
  @Override
  public Account account() throws IOException {
    long millis = Math.round(number(cpu.resolve("cpuacct.usage")) / 1e6);
    String ticks = read(cpu.resolve("cpuacct.stat"));
    long userTicks = field(ticks, "user");
    long systemTicks = field(ticks, "system");
    long systemMillis = millis * systemTicks / Math.max(1, userTicks + systemTicks);
    return new Account(
        millis - systemMillis,
        systemMillis,
        number(memory.resolve("memory.max_usage_in_bytes")) >> 10,
        field(read(memory.resolve("memory.oom_control")), "oom_kill"),
        field(read(processes.resolve("pids.events")), "max"));
  }

  @Override
  public void remove() throws IOException {
    for (Path folder : folders()) {
      ControlFiles.remove(folder);
    }
  }

  private Set<Path> folders() {
    return new LinkedHashSet<>(List.of(memory, processes, cpu, shares));
  }
}
