package csgrid.cloud.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/**
 * Runs a scaled-down burst on the local cloud and in the simulator; see
 * docs/internals/simulator.md.
 */
public final class ModelCheck {
  // Half the published burst, in each of the three.
  private static final Duration BOOT_DELAY = Duration.ofSeconds(60);
  private static final int RUN_SECONDS = 50;
  private static final int COMMANDS = 10;

  private static final double TOLERANCE = 0.1;
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final LocalCloud cloud;
  private final StringBuilder trace = new StringBuilder();
  private long originNanos;
  private double machineSeconds;

  private ModelCheck(LocalCloud cloud) {
    this.cloud = cloud;
  }

  public static void main(String[] arguments) throws Exception {
    Path dist = Path.of(arguments[0]);
    Path folder = Files.createTempDirectory("sga-bench");
    boolean agrees;
    try (LocalCloud cloud =
            LocalCloud.builder(folder.resolve("cloud"))
                .executor(dist.resolve("bin/sga-executor"))
                .bootDelay(BOOT_DELAY)
                .start();
        MockServer server =
            MockServer.builder(folder.resolve("server")).plugins(dist.resolve("plugins")).open()) {
      Properties settings = cloud.settings();
      settings.remove("sga_idle_timeout");
      settings.setProperty("sga_max_machines", Integer.toString(2 * COMMANDS));
      settings.setProperty("sga_boot_time", BOOT_DELAY.toSeconds() + "s");
      CommandRequest request =
          CommandRequest.of(
                  server.createProject("bench", "burst"),
                  server.installScript("sleep", "1.0.0", "sleep " + RUN_SECONDS))
              .withInputs();
      agrees =
          new ModelCheck(cloud)
              .compare(
                  server.startSga("azure", settings), request, dist, folder.resolve("burst.swf"));
    } finally {
      FileTrees.delete(folder);
    }
    System.exit(agrees ? 0 : 1);
  }

  private boolean compare(Sga sga, CommandRequest request, Path dist, Path file) throws Exception {
    // One command first gives the model its two times, and the policy its history.
    Command pilot = runToRest(sga, request, 1).get(0);
    JsonNode times = resultOf(pilot).path("times");
    double boot = secondsBetween(times, "submitted", "assigned");
    double overhead = secondsBetween(times, "assigned", "ended") - RUN_SECONDS;
    List<Command> burst = runToRest(sga, request, COMMANDS);
    double begin = secondsAt(burst.get(0).executeCalledNanos());
    double end = secondsAt(burst.stream().mapToLong(Command::reportedNanos).max().orElseThrow());

    Files.writeString(file, trace);
    ProcessBuilder simulate =
        new ProcessBuilder(
            dist.resolve("bin/sga").toString(),
            "simulate",
            "--json",
            "--trace=" + file,
            "--boot=" + boot,
            "--billed-after=0",
            "--overhead=" + overhead);
    JsonNode model =
        new ObjectMapper()
            .readTree(
                simulate.redirectError(ProcessBuilder.Redirect.INHERIT).start().getInputStream());

    System.out.printf(
        Locale.ROOT,
        "boot %.1f s, overhead %.1f s, %d machines in all%n",
        boot,
        overhead,
        cloud.machinesCreated());
    System.out.println("the burst's machines took work after (s): " + firstAssignments(burst));
    boolean inTime =
        agree("the burst's length (s)", end - begin, model.path("makespan_s").asDouble() - begin);
    boolean inCost = agree("machine-seconds", machineSeconds, model.path("vm_seconds").asDouble());
    return inTime && inCost;
  }

  /** Runs commands at once, and counts machines until the last is gone. */
  private List<Command> runToRest(Sga sga, CommandRequest request, int count) throws Exception {
    List<Command> commands = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      commands.add(sga.prepare(request));
    }
    for (Command command : commands) {
      command.execute();
      if (trace.isEmpty()) {
        originNanos = command.executeCalledNanos();
      }
      long at = Math.round(secondsAt(command.executeCalledNanos()));
      trace.append(
          "1 %d -1 %d 1 -1 -1 -1 -1 -1 -1 1 1 -1 -1 -1 -1 -1%n".formatted(at, RUN_SECONDS));
    }
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    long counted = System.nanoTime();
    while (!commands.stream().allMatch(Command::isDone) || !cloud.machines().isEmpty()) {
      Thread.sleep(50);
      long now = System.nanoTime();
      if (now - deadline > 0) {
        throw new IllegalStateException("The commands did not end, or machines stayed");
      }
      machineSeconds += cloud.machines().size() * (now - counted) / 1e9;
      counted = now;
    }
    return commands;
  }

  /** Shows how far executors that start together, on shared cores, lag the pilot's boot. */
  private static List<Double> firstAssignments(List<Command> burst) throws IOException {
    Map<String, Double> byNode = new HashMap<>();
    for (Command command : burst) {
      JsonNode result = resultOf(command);
      double waited = secondsBetween(result.path("times"), "submitted", "assigned");
      byNode.merge(result.path("node").asText(), waited, Math::min);
    }
    return byNode.values().stream().sorted().toList();
  }

  private static JsonNode resultOf(Command command) throws IOException {
    return new ObjectMapper().readTree(command.output("sga-result.json"));
  }

  private double secondsAt(long nanos) {
    return (nanos - originNanos) / 1e9;
  }

  private static double secondsBetween(JsonNode times, String from, String to) {
    return Duration.between(
                Instant.parse(times.path(from).asText()), Instant.parse(times.path(to).asText()))
            .toMillis()
        / 1000.0;
  }

  private static boolean agree(String figure, double real, double simulated) {
    System.out.printf(
        Locale.ROOT,
        "%-24s local cloud %7.1f   simulator %7.1f   ratio %.3f%n",
        figure,
        real,
        simulated,
        simulated / real);
    return Math.abs(simulated / real - 1) <= TOLERANCE;
  }
}
