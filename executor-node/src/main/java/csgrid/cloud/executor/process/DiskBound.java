package csgrid.cloud.executor.process;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Holds a command to the disk that was stated for it. It measures as often as that takes a
 * twentieth of the time.
 */
final class DiskBound {
  private static final long SHORTEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int PAUSE_FACTOR = 20;

  private final Launch.DiskLimit limit;
  private long given;
  private long written;
  private long dueAt = System.nanoTime() + SHORTEST_PAUSE_NANOS;
  private volatile String breach = "";

  DiskBound(Launch.DiskLimit limit) {
    this.limit = limit;
  }

  /** What a step is given, such as its inputs, does not count. */
  void stepBegins() throws IOException {
    if (limit.isStated()) {
      given = taken(DiskUnit.BYTES, List.of()) - written;
    }
  }

  boolean isDue() {
    return limit.isStated() && System.nanoTime() - dueAt >= 0;
  }

  /** Measures now. The processes may hold files that they have deleted. */
  void measure(List<Long> pids) throws IOException {
    if (isBroken() || !limit.isStated()) {
      return;
    }
    long start = System.nanoTime();
    written = taken(DiskUnit.BYTES, pids) - given;
    if (written > limit.bytes()) {
      breakOff(
          "The command wrote %d MiB, and so was ended at its limit of %d MiB of disk. Ask for more"
                  .formatted(written >> 20, limit.bytes() >> 20)
              + " disk, or raise sga_command_disk_limit.");
    }
    long now = System.nanoTime();
    dueAt = now + Math.max(SHORTEST_PAUSE_NANOS, PAUSE_FACTOR * (now - start));
  }

  /** With its inputs. Any thread may call this and the next. */
  long taken(DiskUnit unit, List<Long> pids) throws IOException {
    return unit.takenBy(limit.folders(), pids);
  }

  /** The reason is a sentence for the user. */
  void breakOff(String reason) {
    breach = reason;
  }

  boolean isBroken() {
    return !breach.isEmpty();
  }

  String remark() {
    return breach;
  }
}
