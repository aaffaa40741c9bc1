package csgrid.cloud.bench.commands;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.EmulatedCloud;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs one comparison of the packaged {@code sga} with its peers; docs/benchmarks.md has them. */
@CommandLine.Command(name = "bench commands")
public final class SubmitBenchmark implements Callable<Integer> {
  private enum Row {
    SWEEP(500),
    PROJECT(100),
    SUBMIT(20),
    RUN(2),
    IMAGE(100),
    PULLS(50);

    final int count;

    Row(int count) {
      this.count = count;
    }
  }

  @Parameters(index = "0", hidden = true)
  private Path dist = Path.of("dist");

  @Parameters(index = "1", paramLabel = "ROW", description = "One of ${COMPLETION-CANDIDATES}.")
  private Row row = Row.SWEEP;

  @Option(names = "--count", paramLabel = "N", description = "How many commands.")
  private @Nullable Integer count;

  @Option(names = "--rounds", paramLabel = "N", description = "How many timed rounds: 3.")
  private int rounds = 3;

  @Option(names = "--on", paramLabel = "CLOUD", description = "The local azure, or aws.")
  private String cloudName = "azure";

  @Option(names = "--megabytes", paramLabel = "N", description = "The image's size: 500.")
  private int megabytes = 500;

  @Option(
      names = "--earlier",
      paramLabel = "DIST",
      description = "The dist folder of the build that submit and run are compared with.")
  private @Nullable Path earlier;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new SubmitBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean comparesBuilds = row == Row.SUBMIT || row == Row.RUN;
    if (comparesBuilds && earlier == null) {
      System.err.println("Name the build to compare with: --earlier DIST");
      return CommandLine.ExitCode.USAGE;
    }
    dist = dist.toAbsolutePath();
    int commands = count == null ? row.count : count;
    Path folder = Files.createTempDirectory("sga-bench");
    try {
      if (earlier == null || !comparesBuilds) {
        onWarmMachines(folder, commands);
      } else if (row == Row.SUBMIT) {
        new SingleCommand(dist, earlier.toAbsolutePath(), folder).submitted(commands);
      } else {
        new SingleCommand(dist, earlier.toAbsolutePath(), folder).fromNothing(commands);
      }
    } finally {
      FileTrees.delete(folder);
    }
    return 0;
  }

  private void onWarmMachines(Path folder, int commands) throws IOException, InterruptedException {
    int machines = row == Row.PULLS ? ImageCommands.MACHINES_THAT_PULL : 1;
    try (EmulatedCloud cloud =
            EmulatedCloud.start(
                cloudName, folder.resolve("cloud"), dist.resolve("bin/sga-executor"));
        WarmServer server =
            new WarmServer(dist, folder, machines, "--config", "" + cloud.settingsFile())) {
      switch (row) {
        case SWEEP -> new Sweeps(cloud, server, folder, rounds).againstPeers(commands);
        case PROJECT -> new Sweeps(cloud, server, folder, rounds).inALargeProject(commands);
        case IMAGE -> new ImageCommands(server, folder, megabytes).cached(commands, rounds);
        default -> new ImageCommands(server, folder, megabytes).pulls(commands, cloud);
      }
      requireFullSandbox(folder.resolve("cloud/logs/machines"));
    }
  }

  /** The local cloud would settle for less, which would flatter every figure. */
  private static void requireFullSandbox(Path logs) throws IOException {
    try (var files = Files.list(logs)) {
      for (Path log : files.toList()) {
        if (!Files.readString(log).contains("Commands run in the full sandbox")) {
          throw new IOException("These figures do not count: the sandbox was partial. Run as root");
        }
      }
    }
  }
}
