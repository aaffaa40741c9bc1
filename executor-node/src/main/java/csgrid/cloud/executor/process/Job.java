package csgrid.cloud.executor.process;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command to run.
 *
 * @param scratch a folder beyond the command's reach, where its logs grow
 * @param group the empty cgroup that it joins, where the machine offers them
 * @param defaults variables on top of the usual ones, which the task's own override
 * @param secrets variables that outrank all others, and reach no file and no list of processes
 */
public record Job(
    String attemptKey,
    Task task,
    Path scratch,
    Bounds bounds,
    @Nullable Cgroup group,
    Map<String, String> defaults,
    Map<String, String> secrets) {
  /** The administrator's settings that hold while it runs. */
  public record Bounds(long logLimit, Duration leftoverWait, Duration terminateGrace) {}

  public Job(
      String attemptKey,
      Task task,
      Path scratch,
      Bounds bounds,
      @Nullable Cgroup group,
      Map<String, String> defaults) {
    this(attemptKey, task, scratch, bounds, group, defaults, Map.of());
  }

  public Job as(Task other, Map<String, String> otherDefaults) {
    return new Job(attemptKey, other, scratch, bounds, group, Map.copyOf(otherDefaults), secrets);
  }

  public Job withSecrets(Map<String, String> opened) {
    TaskSteps.check(opened);
    return new Job(attemptKey, task, scratch, bounds, group, defaults, Map.copyOf(opened));
  }

  /** All the variables of a step, starting from those of its sandbox. */
  public Map<String, String> environment(Step step, String user, Path home, int cores) {
    Map<String, String> all = new HashMap<>(TaskSteps.threadCounts(cores));
    all.putAll(Map.of("PATH", Programs.PATH, "LANG", "C.UTF-8", "USER", user, "LOGNAME", user));
    all.putAll(Map.of("HOME", home.toString(), "TMPDIR", home.toString()));
    all.putAll(defaults);
    all.putAll(step.environment());
    all.putAll(secrets);
    all.put(ProcessFamily.MARK, attemptKey);
    return all;
  }

  public Path logs() {
    return scratch.resolve("logs");
  }

  public Path stdout() {
    return logs().resolve("sga-stdout.log");
  }

  public Path stderr() {
    return logs().resolve("sga-stderr.log");
  }

  /** For a gang's nodes beyond the first, whose logs hold only the agent's complaints. */
  public void nameLogsByRank(int rank) throws IOException {
    for (Path log : List.of(stdout(), stderr())) {
      if (Files.size(log) == 0) {
        Files.delete(log);
      } else {
        Files.move(log, log.resolveSibling(log.getFileName() + "." + rank));
      }
    }
  }

  @Override
  public String toString() {
    return "attempt " + attemptKey;
  }
}
