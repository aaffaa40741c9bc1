package csgrid.cloud.bench.server;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.bench.Samples;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a sweep costs beside one command, what a server's past costs, and what each command of a
 * large graph costs. Its arguments are any of sweep, past and graph, and the larger number of
 * commands.
 */
public final class ServerBenchmark {
  private static final int ROUNDS = 3;
  private static final int LARGE = 100_000;
  private static final int GRAPH_WIDTH = 50;
  private static final int LEVELS_TIMED = 10;
  private static final int MANY = 200;

  private final Path dist;
  private final Path scratch;

  /** In seconds for each command. */
  private record GraphCost(double accepting, double running) {}

  private ServerBenchmark(Path dist, Path scratch) {
    this.dist = dist;
    this.scratch = scratch;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("sga-bench-");
    List<String> given = List.of(arguments).subList(1, arguments.length);
    List<String> rows = given.stream().filter(word -> !word.matches("\\d+")).toList();
    int large =
        given.stream()
            .filter(word -> !rows.contains(word))
            .mapToInt(Integer::parseInt)
            .findAny()
            .orElse(LARGE);
    try {
      ServerBenchmark benchmark = new ServerBenchmark(Path.of(arguments[0]), scratch);
      if (rows.isEmpty() || rows.contains("sweep")) {
        benchmark.sweepBesideOneCommand();
      }
      if (rows.isEmpty() || rows.contains("past")) {
        benchmark.past(large / 10);
        benchmark.past(large);
      }
      if (rows.isEmpty() || rows.contains("graph")) {
        GraphCost small = benchmark.graph(large / 10);
        GraphCost big = benchmark.graph(large);
        System.out.printf(
            Locale.ROOT,
            "Ten times the commands cost %.2f times as much each to accept, and %.2f times to"
                + " run%n",
            big.accepting() / small.accepting(),
            big.running() / small.running());
      }
    } finally {
      FileTrees.delete(scratch);
    }
  }

  /** Each submission is timed on a project that is new to the server, and again once it is sent. */
  private void sweepBesideOneCommand() throws IOException, InterruptedException {
    Map<String, List<Double>> seconds = new TreeMap<>();
    try (ServerProcess server =
        new ServerProcess(dist, scratch.resolve("sweep"), "sga_max_machines=1")) {
      for (int round = 0; round <= ROUNDS; round++) {
        for (int copies : List.of(1, MANY)) {
          Path project = Samples.fill(scratch.resolve("project"), 1_000, 1 << 10);
          Samples.fill(project.resolve("large"), 1, 100_000_000);
          for (String kind : List.of("new", "sent")) {
            double time = server.submit(project, copies);
            server.cancelAll();
            // The first round warms the server up.
            if (round > 0) {
              seconds.computeIfAbsent(kind + copies, key -> new ArrayList<>()).add(time);
            }
          }
        }
      }
    }
    for (String kind : List.of("new", "sent")) {
      double one = median(requireNonNull(seconds.get(kind + 1)));
      double many = median(requireNonNull(seconds.get(kind + MANY)));
      System.out.printf(
          Locale.ROOT,
          "A %s project: 1 command %.2f s, %d commands %.2f s, ratio %.2f%n",
          kind,
          one,
          MANY,
          many,
          many / one);
    }
  }

  private void past(int commands) throws IOException, InterruptedException {
    Path folder = scratch.resolve("past-" + commands);
    Path project = Samples.fill(scratch.resolve("small"), 1, 1 << 10);
    try (ServerProcess server = new ServerProcess(dist, folder, "sga_max_machines=1")) {
      System.out.printf(
          Locale.ROOT,
          "A sweep of %d is accepted in %.1f s%n",
          commands,
          server.submit(project, commands));
      System.out.printf(Locale.ROOT, "It is cancelled in %.1f s%n", server.cancelAll());
    }
    List<Double> starts = new ArrayList<>();
    List<Double> statuses = new ArrayList<>();
    List<Double> memory = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      try (ServerProcess server = new ServerProcess(dist, folder, "sga_max_machines=1")) {
        starts.add(server.startSeconds());
        for (int call = 0; call < ROUNDS; call++) {
          statuses.add(server.run(Set.of(0), "status").seconds());
        }
        memory.add((double) server.residentMegabytes());
      }
    }
    System.out.printf(
        Locale.ROOT,
        "With %d past commands: start %.2f s, status %.2f s, resident %.0f MB%n",
        commands,
        median(starts),
        median(statuses),
        median(memory));
  }

  /**
   * Each command reads two files of the level before. The first levels are timed as they run, while
   * the server and the scheduler hold all the rest. A small graph warms the server up first.
   */
  private GraphCost graph(int commands) throws IOException, InterruptedException {
    int timed = Math.min(commands, LEVELS_TIMED * GRAPH_WIDTH);
    try (ServerProcess server =
        new ServerProcess(dist, scratch.resolve("graph-" + commands), "sga_max_machines=1")) {
      submitGraph(server, "warm-" + commands, 4 * GRAPH_WIDTH);
      server.run(Set.of(0), "status", "--wait");
      ServerProcess.Run accepted = submitGraph(server, "levels-" + commands, commands);
      List<String> words = new ArrayList<>(List.of("status", "--wait"));
      words.addAll(accepted.output().lines().limit(timed).toList());
      double running = server.run(Set.of(0), words.toArray(String[]::new)).seconds();
      System.out.printf(
          Locale.ROOT,
          "A graph of %d is accepted in %.1f s, and its first %d run in %.1f s%n",
          commands,
          accepted.seconds(),
          timed,
          running);
      return new GraphCost(accepted.seconds() / commands, running / timed);
    }
  }

  private ServerProcess.Run submitGraph(ServerProcess server, String name, int commands)
      throws IOException, InterruptedException {
    Path project = Files.createDirectory(scratch.resolve(name));
    List<String> lines = new ArrayList<>();
    for (int place = 0; place < commands; place++) {
      int level = place / GRAPH_WIDTH;
      String inputs =
          level == 0
              ? ""
              : "\"f%d\", \"f%d\""
                  .formatted(
                      place - GRAPH_WIDTH, (level - 1) * GRAPH_WIDTH + (place + 1) % GRAPH_WIDTH);
      lines.add(
          "{\"command\": [\"touch\", \"f%d\"], \"inputs\": [%s], \"outputs\": [\"f%d\"]}"
              .formatted(place, inputs, place));
    }
    Path file = Files.write(scratch.resolve(name + ".jsonl"), lines);
    return server.run(
        Set.of(0), "submit", "--project", project.toString(), "--graph", file.toString());
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
