package csgrid.cloud.executor.process;

import java.nio.file.Path;

/**
 * A command to run.
 *
 * @param scratch a folder beyond the command's reach, where its logs grow
 */
public record Job(String attemptKey, String commandLine, Path scratch, long logLimit) {
  public Path stdout() {
    return scratch.resolve("sga-stdout.log");
  }

  public Path stderr() {
    return scratch.resolve("sga-stderr.log");
  }
}
