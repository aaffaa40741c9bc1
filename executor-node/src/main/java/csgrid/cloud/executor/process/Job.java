package csgrid.cloud.executor.process;

import csgrid.cloud.executor.cgroup.Cgroup;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A command to run.
 *
 * @param scratch a folder beyond the command's reach, where its logs grow
 * @param group the empty cgroup that it joins, where the machine offers them
 */
public record Job(
    String attemptKey, String commandLine, Path scratch, long logLimit, @Nullable Cgroup group) {
  public Path stdout() {
    return scratch.resolve("sga-stdout.log");
  }

  public Path stderr() {
    return scratch.resolve("sga-stderr.log");
  }
}
