package csgrid.cloud.executor;

import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A command's standard output and error. They grow outside the sandbox, beyond its reach. */
final class CommandLogs {
  private CommandLogs() {}

  /**
   * Moves both into the output folder, whatever the command left in their place or in its. Beyond
   * the first node they hold only the agent's complaints, and take the rank into their names.
   */
  static void move(Job job, int rank, Path sandbox, Path outputFolder) throws IOException {
    Folders.ensure(sandbox, outputFolder);
    for (Path log : List.of(job.stdout(), job.stderr())) {
      if (rank == 0 || Files.size(log) > 0) {
        Path target = outputFolder.resolve(log.getFileName() + (rank == 0 ? "" : "." + rank));
        Folders.delete(target);
        Files.move(log, target);
      }
    }
  }
}
