package csgrid.cloud.executor;

import csgrid.cloud.executor.sandbox.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A command's standard output and error. They grow outside the sandbox, beyond its reach. */
record CommandLogs(Path stdout, Path stderr) {
  static CommandLogs in(Path scratch) {
    return new CommandLogs(scratch.resolve("sga-stdout.log"), scratch.resolve("sga-stderr.log"));
  }

  /** Moves both into the output folder, whatever the command left in their place or in its. */
  void moveTo(Path sandbox, Path outputFolder) throws IOException {
    Folders.ensure(sandbox, outputFolder);
    for (Path log : List.of(stdout, stderr)) {
      Path target = outputFolder.resolve(log.getFileName());
      Folders.delete(target);
      Files.move(log, target);
    }
  }
}
