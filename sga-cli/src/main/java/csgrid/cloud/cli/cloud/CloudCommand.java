package csgrid.cloud.cli.cloud;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.Distribution;
import csgrid.cloud.cli.common.DurationConverter;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.local.LocalFogbow;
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
    footer =
        "%nPrints the line 'ready' once DIR/azure.properties and DIR/fogbow.properties can be used."
            + "%n%nExample:%n  sga cloud --dir /tmp/cloud --boot-delay 5s"
            + "%n%nExits with 130 or 143 after a signal, or 125 if it cannot start.")
public final class CloudCommand implements Callable<Integer> {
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

  @Option(
      names = "--aws",
      description = "Also start AWS, with DIR/aws/aws.properties. It needs moto.")
  boolean aws;

  @Option(
      names = "--json",
      description = "Print one JSON line with the settings files, in place of 'ready'.")
  boolean json;

  public CloudCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws IOException, Failure {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new Failure("--dir " + folder + " is not a folder");
    }
    Path executor = Distribution.locate().executor();
    try (LocalCloud cloud =
            LocalCloud.builder(folder).executor(executor).bootDelay(bootDelay).start();
        LocalFogbow fogbow = LocalFogbow.builder(folder).bootDelay(bootDelay).start();
        LocalAws amazon = aws ? LocalAws.start(folder.resolve("aws"), executor, bootDelay) : null) {
      cloud.hideFromCommands(folder);
      System.err.println("Settings for 'sga run --config': " + cloud.settingsFile());
      System.err.println("With '--on fogbow': " + fogbow.settingsFile());
      ObjectNode files =
          JsonOption.document()
              .put("azure_settings", cloud.settingsFile().toString())
              .put("fogbow_settings", fogbow.settingsFile().toString());
      if (amazon != null) {
        amazon.hideFromCommands(folder);
        System.err.println("With '--on aws': " + amazon.settingsFile());
        files.put("aws_settings", amazon.settingsFile().toString());
      }
      System.out.println(json ? files.toString() : "ready");
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException signal) {
        interruption.beginCleanUp();
      }
    }
    return 0;
  }
}
