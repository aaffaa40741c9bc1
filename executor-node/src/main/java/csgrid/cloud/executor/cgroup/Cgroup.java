package csgrid.cloud.executor.cgroup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The kernel's hold on one command's processes: it limits, lists and measures them. */
public interface Cgroup {
  /**
   * Threads count as processes.
   *
   * @param cores its weight when commands compete for the processors. Zero counts as one
   */
  record Limits(long memoryBytes, int processes, int cores) {
    int weight() {
      return Math.max(1, cores);
    }
  }

  /**
   * What the kernel has counted so far.
   *
   * @param peakKb the most memory charged, file cache included, or -1 if this kernel does not say
   */
  record Account(
      long userMillis, long systemMillis, long peakKb, long oomKills, long refusedProcesses) {}

  void create(Limits limits) throws IOException;

  /** A process with one thread joins by writing 0 to each of these files. */
  List<Path> joinFiles();

  List<Long> pids() throws IOException;

  Account account() throws IOException;

  /**
   * Makes a group count from nothing again, once its command has ended within its limits and its
   * account has been read. Returns false if that cannot be done, and it must then be removed.
   */
  default boolean renew() throws IOException {
    return false;
  }

  /** Removes a group that has no processes. A missing one is no error. */
  void remove() throws IOException;
}
