package csgrid.cloud.bench.slurm;

import csgrid.cloud.bench.CommandBenchmark;
import csgrid.cloud.bench.Series;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Slurm itself beside our Slurm plugin and our Azure path; see docs/benchmarks.md. */
public final class SlurmBenchmark {
  private static final int JOBS = 300;
  private static final int ONE_BY_ONE = 13;
  private static final int SLOTS = 4;

  /** Slurm starts jobs on a beat of one or three seconds. */
  private static final int BEAT_MILLIS = 3_000;

  /** Runs some no-op commands, and gives the commands a second. */
  private interface Burst {
    double of(int count) throws Exception;
  }

  private record Figures(double medianSeconds, double rate) {}

  private final Path dist;
  private final Path folder;
  private final int jobs;

  private SlurmBenchmark(Path dist, Path folder, int jobs) {
    this.dist = dist;
    this.folder = folder;
    this.jobs = jobs;
  }

  /** Takes the distribution and, for a trial, a smaller number of jobs. */
  public static void main(String[] arguments) throws Exception {
    boolean understood =
        arguments.length == 1 || (arguments.length == 2 && arguments[1].matches("[1-9]\\d{0,3}"));
    if (!understood || !PrivateSlurm.isInstalled()) {
      System.err.println(understood ? PrivateSlurm.ADVICE : "JOBS is one number from 1 to 9999");
      System.exit(2);
    }
    int jobs = arguments.length > 1 ? Integer.parseInt(arguments[1]) : JOBS;
    Path folder = Files.createTempDirectory("sga-bench").toRealPath();
    try {
      new SlurmBenchmark(Path.of(arguments[0]).toAbsolutePath(), folder, jobs).compare();
    } finally {
      FileTrees.delete(folder);
    }
  }

  /** The rows that mostly wait run together. The two that the targets compare run alone. */
  private void compare() throws Exception {
    System.out.printf(
        Locale.ROOT,
        "%-40s %10s %14s%n",
        SLOTS + " slots, " + jobs + " commands",
        "median (s)",
        "commands a second");
    ExecutorService threads = Executors.newFixedThreadPool(3);
    Future<Figures> bareDefault = threads.submit(() -> bare("default"));
    Future<Figures> pluginDefault = threads.submit(() -> plugin("default"));
    Future<Figures> pluginQuick = threads.submit(() -> plugin("quick"));
    threads.shutdown();
    threads.awaitTermination(1, TimeUnit.DAYS);
    Figures usual = bareDefault.get();
    Figures quick = bare("quick");
    double addedToDefault = pluginDefault.get().medianSeconds - usual.medianSeconds;
    double addedToQuick = pluginQuick.get().medianSeconds - quick.medianSeconds;
    CommandBenchmark.onLocalCloud(
        dist,
        (commands, machines) -> {
          Figures azure = measure("Azure path, local cloud", commands::burst);
          judge(
              "Azure's time over the better Slurm's",
              azure.medianSeconds / Math.min(usual.medianSeconds, quick.medianSeconds),
              "at most 0.5");
          judge(
              "Azure's rate over the better Slurm's",
              azure.rate / Math.max(usual.rate, quick.rate),
              "at least 2");
        });
    judge("Seconds that the plugin adds, default", addedToDefault, "at most 1");
    judge("Seconds that the plugin adds, quick", addedToQuick, "at most 1");
  }

  private Figures bare(String setting) throws Exception {
    Path own = Files.createDirectory(folder.resolve("bare-" + setting));
    try (PrivateSlurm slurm = start(own, setting)) {
      return measure("Slurm itself, " + setting, new BareSlurm(slurm, own)::burst);
    }
  }

  private Figures plugin(String setting) throws Exception {
    Path own = Files.createDirectory(folder.resolve("plugin-" + setting));
    try (PrivateSlurm slurm = start(own, setting);
        MockServer server =
            MockServer.builder(own.resolve("server")).plugins(dist.resolve("plugins")).open()) {
      Sga sga = server.startSga("slurm", slurm.settings(own, own.resolve("sga")));
      return measure("Slurm plugin, " + setting, new CommandBenchmark(server, sga)::burst);
    }
  }

  private PrivateSlurm start(Path own, String setting) throws IOException {
    List<String> options = new ArrayList<>(List.of("--cpus", Integer.toString(SLOTS)));
    if (setting.equals("quick")) {
      options.add("--quick");
    }
    return PrivateSlurm.start(
        dist.resolve(".."), own.resolve("slurm"), options.toArray(String[]::new));
  }

  private Figures measure(String row, Burst burst) throws Exception {
    burst.of(1);
    Series seconds = new Series();
    int samples = Math.min(jobs, ONE_BY_ONE);
    for (int i = 0; i < samples; i++) {
      // Without a pause each job would just miss a beat. These spread the jobs evenly over it.
      Thread.sleep((long) BEAT_MILLIS * i / samples);
      seconds.add(1 / burst.of(1));
    }
    Figures figures = new Figures(seconds.median(), burst.of(jobs));
    System.out.print(
        String.format(
            Locale.ROOT, "%-40s %10.3f %14.2f%n", row, figures.medianSeconds, figures.rate));
    return figures;
  }

  private static void judge(String figure, double value, String target) {
    System.out.printf(Locale.ROOT, "%-40s %10.2f   target: %s%n", figure, value, target);
  }
}
