package csgrid.cloud.mock.cli;

import csgrid.cloud.local.LocalCloud;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "cloud",
    description = "Keep a local cloud running until Ctrl-C or SIGTERM.",
    sortOptions = false,
    footer = "%nPrints the line 'ready' once DIR/azure.properties can be used.")
final class CloudCommand implements Callable<Integer> {
  private final Interruption interruption;

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "DIR",
      description = "Where the cloud keeps its settings, blobs and machines.")
  Path folder = Path.of("");

  @Option(
      names = "--boot-delay",
      paramLabel = "DURATION",
      converter = DurationConverter.class,
      description = "How long a machine takes to start, like 500ms, 90s or 5m. None by default.")
  Duration bootDelay = Duration.ZERO;

  CloudCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws IOException, Failure {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new Failure("--dir " + folder + " is not a folder");
    }
    Path executor = Distribution.locate().executor();
    try (LocalCloud cloud =
        LocalCloud.builder(folder).executor(executor).bootDelay(bootDelay).start()) {
      System.err.println("Settings for 'sga run --config': " + cloud.settingsFile());
      System.out.println("ready");
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException signal) {
        interruption.beginCleanUp();
      }
    }
    return 0;
  }
}
