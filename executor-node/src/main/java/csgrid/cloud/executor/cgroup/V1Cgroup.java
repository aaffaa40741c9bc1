package csgrid.cloud.executor.cgroup;

import static csgrid.cloud.executor.cgroup.ControlFiles.field;
import static csgrid.cloud.executor.cgroup.ControlFiles.number;
import static csgrid.cloud.executor.cgroup.ControlFiles.read;
import static csgrid.cloud.executor.cgroup.ControlFiles.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A group in version 1, where each controller may have a tree of its own. */
final class V1Cgroup implements Cgroup {
  private static final int SHARES_OF_A_CORE = 512;

  /** The kernel's own remains of a command. They count toward the next one's peak. */
  private static final long MOST_LEFT_BYTES = 2 << 20;

  private final Path memory;
  private final Path processes;
  private final Path cpu;
  private final Path shares;
  private final List<Path> folders;
  private final List<Path> joinFiles;
  private Times before = new Times(0, 0, 0);
  private Times latest = before;

  /** The total is exact, but its split into user and system time is sampled at timer ticks. */
  private record Times(long nanos, long userTicks, long systemTicks) {}

  V1Cgroup(Path memory, Path processes, Path cpu, Path shares) {
    this.memory = memory;
    this.processes = processes;
    this.cpu = cpu;
    this.shares = shares;
    this.folders = Stream.of(memory, processes, cpu, shares).distinct().toList();
    this.joinFiles = folders.stream().map(folder -> folder.resolve("tasks")).toList();
  }

  @Override
  public void create(Limits limits) throws IOException {
    for (Path folder : folders) {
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
    return joinFiles;
  }

  @Override
  public List<Long> pids() throws IOException {
    return Files.exists(processes) ? ControlFiles.pids(processes) : List.of();
  }

  @Override
  public synchronized Account account() throws IOException {
    String ticks = read(cpu.resolve("cpuacct.stat"));
    latest =
        new Times(
            number(cpu.resolve("cpuacct.usage")), field(ticks, "user"), field(ticks, "system"));
    long millis = Math.round((latest.nanos() - before.nanos()) / 1e6);
    long userTicks = latest.userTicks() - before.userTicks();
    long systemTicks = latest.systemTicks() - before.systemTicks();
    long systemMillis = millis * systemTicks / Math.max(1, userTicks + systemTicks);
    return new Account(
        millis - systemMillis,
        systemMillis,
        number(memory.resolve("memory.max_usage_in_bytes")) >> 10,
        field(read(memory.resolve("memory.oom_control")), "oom_kill"),
        field(read(processes.resolve("pids.events")), "max"));
  }

  @Override
  public synchronized boolean renew() throws IOException {
    if (number(memory.resolve("memory.usage_in_bytes")) > MOST_LEFT_BYTES) {
      return false;
    }
    write(memory.resolve("memory.max_usage_in_bytes"), 0);
    before = latest;
    return true;
  }

  @Override
  public void remove() throws IOException {
    for (Path folder : folders) {
      ControlFiles.remove(folder);
    }
  }
}
