package csgrid.cloud.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Outcome;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.stream.Stream;

/** Times no-op commands through the packaged jars; docs/benchmarks.md gives the method. */
public final class CommandBenchmark {
  private static final int NODES = 4;
  private static final int WARM_UP = 200;
  private static final int ONE_BY_ONE = 100;
  private static final int BURST = 200;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Sga sga;
  private final CommandRequest noOp;

  /** What to time on a warm local cloud, which keeps its machines' ids in {@code machines}. */
  public interface Trial {
    void run(CommandBenchmark benchmark, Path machines) throws Exception;
  }

  public CommandBenchmark(MockServer server, Sga sga) throws IOException {
    this.sga = sga;
    this.noOp =
        CommandRequest.of(
                server.createProject("bench", "no-op"), server.installScript("no-op", "1.0.0", ":"))
            .withInputs();
  }

  public static void main(String[] arguments) throws Exception {
    Path dist = Path.of(arguments[0]);
    onLocalCloud(dist, CommandBenchmark::measure);
    atMost("sga demo (s)", demoSeconds(dist), 45);
  }

  public static void onLocalCloud(Path dist, Trial trial) throws Exception {
    Path folder = Files.createTempDirectory("sga-bench");
    try (LocalCloud cloud =
            LocalCloud.builder(folder.resolve("cloud"))
                .executor(dist.resolve("bin/sga-executor"))
                .start();
        MockServer server =
            MockServer.builder(folder.resolve("server")).plugins(dist.resolve("plugins")).open()) {
      Properties settings = cloud.settings();
      settings.setProperty("sga_max_machines", Integer.toString(NODES));
      settings.setProperty("sga_pool_default_min", Integer.toString(NODES));
      CommandBenchmark benchmark = new CommandBenchmark(server, server.startSga("azure", settings));
      benchmark.burst(WARM_UP);
      trial.run(benchmark, folder.resolve("cloud/machines"));
    } finally {
      FileTrees.delete(folder);
    }
  }

  private void measure(Path machines) throws Exception {
    Series accepted = new Series();
    Series completed = new Series();
    Series storageRequest = new Series();
    for (int i = 0; i < ONE_BY_ONE; i++) {
      Command command = sga.submit(noOp);
      finish(command);
      accepted.addMillisBetween(command.executeCalledNanos(), command.executeReturnedNanos());
      completed.addMillisBetween(command.executeCalledNanos(), command.reportedNanos());
      long start = System.nanoTime();
      sga.transfer().checkExistence(new String[] {command.remoteSandbox()});
      storageRequest.addMillisBetween(start, System.nanoTime());
    }
    double rate = preparedBurst();
    double rateWithCopies = burst(BURST);
    atMost("executeCommand to commandCompleted, median (ms)", completed.median(), 250);
    atMost("executeCommand returns, median (ms)", accepted.median(), 50);
    System.out.printf(
        Locale.ROOT,
        "%-52s %7.1f   %.2f times the least allowed, 10%n",
        "commands a second on " + NODES + " nodes",
        rate,
        rate / 10);
    System.out.printf(
        Locale.ROOT,
        "%-52s %7.1f%n",
        "the same with the host's serial copying in the time",
        rateWithCopies);
    atMost("largest idle executor, resident (MB)", largestResidentMb(machines), 200);
    System.out.printf(
        Locale.ROOT,
        "95th percentiles: %.1f ms to complete, %.1f ms to return%n",
        completed.percentile(95),
        accepted.percentile(95));
    System.out.printf(
        Locale.ROOT,
        "one storage request takes %.1f ms: a command takes %.1f times that, executeCommand %.1f%n",
        storageRequest.median(),
        completed.median() / storageRequest.median(),
        accepted.median() / storageRequest.median());
  }

  /** Commands a second, from the first executeCommand to the last commandCompleted. */
  private double preparedBurst() throws Exception {
    List<Command> commands = new ArrayList<>();
    for (int i = 0; i < BURST; i++) {
      commands.add(sga.prepare(noOp));
    }
    for (Command command : commands) {
      command.execute();
    }
    long start = commands.get(0).executeCalledNanos();
    long nanos = 0;
    for (Command command : commands) {
      finish(command);
      nanos = Math.max(nanos, command.reportedNanos() - start);
    }
    return BURST * 1e9 / nanos;
  }

  /** Commands a second, with the host's copying both ways inside the time. */
  public double burst(int count) throws Exception {
    long start = System.nanoTime();
    List<Command> commands = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      commands.add(sga.submit(noOp));
    }
    for (Command command : commands) {
      finish(command);
    }
    return count * 1e9 / (System.nanoTime() - start);
  }

  private static void finish(Command command) throws Exception {
    if (command.await(PATIENCE) != Outcome.COMPLETED
        || !command.output("sga-result.json").contains("\"exit_code\" : 0")) {
      throw new IllegalStateException("Command " + command + " did not succeed");
    }
  }

  private static double largestResidentMb(Path machines) throws IOException {
    Series sizes = new Series();
    try (Stream<Path> files = Files.list(machines)) {
      List<Path> pidFiles = files.toList();
      if (pidFiles.size() != NODES) {
        throw new IllegalStateException("Expected " + NODES + " machines, not " + pidFiles);
      }
      for (Path pidFile : pidFiles) {
        String status =
            Files.readString(Path.of("/proc", Files.readString(pidFile).trim(), "status"));
        sizes.add(
            Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) * 1024 / 1e6);
      }
    }
    return sizes.percentile(100);
  }

  private static double demoSeconds(Path dist) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process demo =
        new ProcessBuilder(dist.resolve("bin/sga").toString(), "demo")
            .redirectErrorStream(true)
            .start();
    String output = new String(demo.getInputStream().readAllBytes(), UTF_8);
    if (demo.waitFor() != 0) {
      throw new IllegalStateException("The demo failed:\n" + output);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static void atMost(String figure, double value, int limit) {
    System.out.printf(
        Locale.ROOT,
        "%-52s %7.1f   %.2f of the most allowed, %d%n",
        figure,
        value,
        value / limit,
        limit);
  }
}
