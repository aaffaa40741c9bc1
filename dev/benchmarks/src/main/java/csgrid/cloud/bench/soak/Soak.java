package csgrid.cloud.bench.soak;

import csgrid.cloud.bench.soak.HostProcess.Footprint;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.EmulatedCloud;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Runs commands while executors, the broker and the host are killed. The host is killed only in the
 * first half, so that one process of it can be measured through the second.
 */
public final class Soak {
  private static final int IN_FLIGHT = 24;
  private static final int FEWEST_COMMANDS = 200;
  private static final int LONGEST_SLEEP_MILLIS = 300;
  private static final int PROBLEMS_SHOWN = 30;
  private static final long POLL_MILLIS = 100;
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** The slowest pool looks once a minute for threads that have been idle for a minute. */
  private static final Duration REST = Duration.ofSeconds(130);

  private static final int LOOKS_AT_REST = 5;
  private static final long LOOK_MILLIS = 5_000;

  private final long started = System.nanoTime();
  private final Audit audit = new Audit();
  private final Flatness flatness = new Flatness();
  private final List<String> problems = new ArrayList<>();
  private final EmulatedCloud cloud;
  private final HostProcess host;
  private final int count;
  private final List<Job> jobs = new ArrayList<>();
  private @Nullable String unexecuted;
  private volatile int ended;

  private Soak(EmulatedCloud cloud, HostProcess host, int count) {
    this.cloud = cloud;
    this.host = host;
    this.count = count;
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Options()).execute(arguments));
  }

  private List<String> run(Random random, ExecutorLogs logs) throws Exception {
    while (jobs.size() < count) {
      jobs.add(new Job(jobs.size(), random.nextInt(LONGEST_SLEEP_MILLIS)));
    }
    host.start();
    Map<FaultInjector.Kind, Integer> blows;
    try (FaultInjector faults = new FaultInjector(cloud, host, random, this::tell)) {
      work(faults);
      blows = faults.finish();
    }
    // The SGA still runs, so this shows that it releases its machines and not only that stop()
    // does.
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!cloud.machines().isEmpty() && deadline - System.nanoTime() > 0) {
      Thread.sleep(POLL_MILLIS);
    }
    cloud.machines().forEach(machine -> problems.add("Machine " + machine + " is left"));
    cloud.leftovers().forEach(resource -> problems.add(resource + " is left"));
    rest();
    problems.addAll(audit.check(host, logs.runs()));
    problems.addAll(flatness.problems());
    tell("finished");
    System.out.printf(
        "commands: %s%nblows: %s%nmachines: %d made, %d left, %d interfaces and disks left%n"
            + "host, never restarted in the second half: %s%n",
        audit.summary(),
        blows,
        cloud.machinesCreated(),
        cloud.machines().size(),
        cloud.leftovers().size(),
        flatness.summary());
    host.close();
    problems.addAll(host.breaches());
    return problems;
  }

  private void work(FaultInjector faults) throws IOException, InterruptedException {
    long lastEnding = System.nanoTime();
    while (ended < count) {
      try {
        step(faults);
      } catch (HostProcess.Killed e) {
        if (flatness.size() > 0) {
          throw new IOException("The host was killed while it was being measured", e);
        }
        host.start();
      }
      if (flatness.awaitsFirstRest() && ended == audit.preparedCount()) {
        rest();
        lastEnding = System.nanoTime();
      }
      if (audit.endedCount() > ended) {
        ended = audit.endedCount();
        lastEnding = System.nanoTime();
      } else if (System.nanoTime() - lastEnding > PATIENCE.toNanos()) {
        problems.add("No command ended for " + PATIENCE.toMinutes() + " minutes");
        return;
      }
      faults.advance(ended, count / 2);
    }
  }

  /** Safe to repeat after a kill: an id is executed until a host has seen that call return. */
  private void step(FaultInjector faults) throws IOException, InterruptedException {
    boolean hostIsSafe = !faults.isAimingAtHost();
    boolean draining = flatness.awaitsFirstRest();
    if (unexecuted == null
        && !draining
        && audit.preparedCount() < Math.min(count, ended + IN_FLIGHT)) {
      Job job = jobs.get(audit.preparedCount());
      job.writeInput(host.project(job.project()));
      String id = host.prepare(job.project(), job.script());
      audit.prepared(id, job);
      unexecuted = id;
    }
    if (unexecuted == null) {
      Thread.sleep(POLL_MILLIS);
    } else {
      host.execute(unexecuted);
      unexecuted = null;
    }
    host.takeDone().forEach(audit::ended);
    // Sampling stops before the queue drains, so every sample has as many commands in flight.
    int stride = (count / 2 - IN_FLIGHT) / Flatness.SAMPLES;
    if (hostIsSafe
        && !draining
        && flatness.size() < Flatness.SAMPLES
        && ended >= count / 2 + (flatness.size() + 1) * stride) {
      Footprint sample = host.footprint();
      flatness.add(sample);
      tell(
          String.format(
              Locale.ROOT,
              "the host has %.2f MB live and %d threads",
              Flatness.heapMb(sample),
              sample.threads()));
    }
  }

  /** The lowest of several looks counts, since one may meet a collection of the store. */
  private void rest() throws IOException, InterruptedException {
    Thread.sleep(REST.toMillis());
    Footprint sample = host.footprint();
    for (int looks = 1; looks < LOOKS_AT_REST; looks++) {
      Thread.sleep(LOOK_MILLIS);
      Footprint next = host.footprint();
      sample = next.threads() < sample.threads() ? next : sample;
    }
    flatness.addAtRest(sample);
    tell("at rest the host has " + sample.threads() + " threads: " + sample.threadsByPool());
  }

  private void tell(String event) {
    System.out.printf(
        Locale.ROOT, "%5.0f s %6d ended  %s%n", (System.nanoTime() - started) / 1e9, ended, event);
  }

  @CommandLine.Command(name = "bench soak")
  private static final class Options implements Callable<Integer> {
    @Parameters(hidden = true)
    Path dist = Path.of("dist");

    @Option(names = "--seed", paramLabel = "N", description = "Fixes the commands and the blows.")
    long seed = 1;

    @Option(names = "--count", paramLabel = "N", description = "How many commands: 2000.")
    int count = 2000;

    @Option(names = "--on", paramLabel = "CLOUD", description = "The local azure, or aws.")
    String cloudName = "azure";

    @Override
    public Integer call() throws Exception {
      if (count < FEWEST_COMMANDS) {
        System.err.println("--count must be at least " + FEWEST_COMMANDS + " to measure the host");
        return CommandLine.ExitCode.USAGE;
      }
      Path folder = Files.createTempDirectory("sga-soak");
      System.out.printf("seed %d, %d commands, in %s%n", seed, count, folder);
      List<String> problems;
      try (EmulatedCloud cloud =
              EmulatedCloud.start(
                  cloudName, folder.resolve("cloud"), dist.resolve("bin/sga-executor"));
          HostProcess host =
              new HostProcess(dist, folder.resolve("host"), cloudName, settings(cloud))) {
        problems =
            new Soak(cloud, host, count)
                .run(new Random(seed), new ExecutorLogs(folder.resolve("cloud")));
      }
      if (problems.isEmpty()) {
        FileTrees.delete(folder);
        System.out.println("passed");
        return 0;
      }
      problems.stream().limit(PROBLEMS_SHOWN).forEach(System.out::println);
      System.out.printf("FAILED with %d problems. The logs are in %s%n", problems.size(), folder);
      return 1;
    }

    private static Properties settings(EmulatedCloud cloud) {
      Properties settings = cloud.settings();
      settings.setProperty("sga_idle_timeout", "10s");
      // So many that a lost command is a fault, and never a run of bad luck.
      settings.setProperty("sga_max_attempts", "10");
      return settings;
    }
  }
}
