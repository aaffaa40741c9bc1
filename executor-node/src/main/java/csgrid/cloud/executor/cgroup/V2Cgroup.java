package csgrid.cloud.executor.cgroup;

import static csgrid.cloud.executor.cgroup.ControlFiles.field;
import static csgrid.cloud.executor.cgroup.ControlFiles.read;
import static csgrid.cloud.executor.cgroup.ControlFiles.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A group in version 2, which has one tree. */
record V2Cgroup(Path folder) implements Cgroup {
  private static final String EXECUTORS_LEAF = "sga-executor";
  private static final List<String> CONTROLLERS = List.of("cpu", "memory", "pids");

  /** A weight is at most 10,000, and the executor itself has 100. */
  private static final int WEIGHT_OF_A_CORE = 25;

  private static final int MOST_WEIGHT = 10_000;

  /**
   * Returns the folder for commands' groups. A group with processes cannot pass controllers on, so
   * an executor that has its group to itself steps down into a leaf.
   */
  static Path makeRoom(Path own, long executorPid) throws IOException {
    Path parent = own.getParent();
    Path home = parent != null && own.endsWith(EXECUTORS_LEAF) ? parent : own;
    if (lists(home.resolve("cgroup.subtree_control"))) {
      return home;
    }
    if (!lists(home.resolve("cgroup.controllers"))) {
      throw new IOException(home + " is not given the cpu, memory and pids controllers");
    }
    if (ControlFiles.pids(home).stream().anyMatch(pid -> pid != executorPid)) {
      throw new IOException("the executor shares " + home + " with other processes");
    }
    write(
        Files.createDirectories(home.resolve(EXECUTORS_LEAF)).resolve("cgroup.procs"), executorPid);
    write(home.resolve("cgroup.subtree_control"), "+cpu +memory +pids");
    return home;
  }

  @Override
  public void create(Limits limits) throws IOException {
    Files.createDirectory(folder);
    write(folder.resolve("memory.max"), limits.memoryBytes());
    ControlFiles.writeIfOffered(folder.resolve("memory.swap.max"), 0);
    write(folder.resolve("pids.max"), limits.processes());
    write(folder.resolve("cpu.weight"), Math.min(MOST_WEIGHT, WEIGHT_OF_A_CORE * limits.weight()));
  }

  @Override
  public List<Path> joinFiles() {
    return List.of(folder.resolve("cgroup.procs"));
  }

  @Override
  public List<Long> pids() throws IOException {
    return Files.exists(folder) ? ControlFiles.pids(folder) : List.of();
  }

  @Override
  public Account account() throws IOException {
    Path peak = folder.resolve("memory.peak");
    String times = read(folder.resolve("cpu.stat"));
    return new Account(
        Math.round(field(times, "user_usec") / 1e3),
        Math.round(field(times, "system_usec") / 1e3),
        Files.exists(peak) ? ControlFiles.number(peak) >> 10 : -1,
        field(read(folder.resolve("memory.events")), "oom_kill"),
        field(read(folder.resolve("pids.events")), "max"));
  }

  @Override
  public void remove() throws IOException {
    ControlFiles.remove(folder);
  }

  private static boolean lists(Path file) throws IOException {
    return List.of(read(file).split(" ", -1)).containsAll(CONTROLLERS);
  }
}
