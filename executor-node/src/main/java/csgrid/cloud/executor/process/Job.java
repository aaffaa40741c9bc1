package csgrid.cloud.executor.process;

import csgrid.cloud.executor.cgroup.Cgroup;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command to run.
 *
 * @param scratch a folder beyond the command's reach, where its logs grow
 * @param group the empty cgroup that it joins, where the machine offers them
 * @param environment what it gets on top of the usual variables
 */
public record Job(
    String attemptKey,
    String commandLine,
    Path scratch,
    long logLimit,
    @Nullable Cgroup group,
    Map<String, String> environment) {
  public Job(
      String attemptKey, String commandLine, Path scratch, long logLimit, @Nullable Cgroup group) {
    this(attemptKey, commandLine, scratch, logLimit, group, Map.of());
  }

  public Job as(String otherLine, Map<String, String> otherEnvironment) {
    return new Job(attemptKey, otherLine, scratch, logLimit, group, Map.copyOf(otherEnvironment));
  }

  public Path stdout() {
    return scratch.resolve("sga-stdout.log");
  }

  public Path stderr() {
    return scratch.resolve("sga-stderr.log");
  }
}
