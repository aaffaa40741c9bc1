package csgrid.cloud.simulator;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the commands to simulate come from. Exactly one is given. */
final class WorkloadOptions {
  /** The work as it comes with a shared input uploaded once, and with it uploaded each time. */
  record Loaded(String title, Workload shared, Workload serial, CloudModel model) {}

  @Option(
      names = "--scenario",
      required = true,
      paramLabel = "NAME",
      description = "single, burst, burst-small, stream, burst-stream-burst, steady or sparse.")
  @Nullable String scenario;

  @Option(
      names = "--trace",
      required = true,
      paramLabel = "FILE",
      description = "A log in the Standard Workload Format, plain or gzip.")
  @Nullable Path trace;

  @Option(
      names = "--workflow",
      required = true,
      paramLabel = "FILE",
      description =
          "A recorded task graph in WfFormat 1.5, plain or gzip. Each task takes one core.")
  @Nullable Path workflow;

  @Option(
      names = "--journal",
      required = true,
      paramLabel = "FILE",
      description = "An SGA's journal. It is only read, and the SGA may be running.")
  @Nullable Path journal;

  @Option(
      names = "--elastic",
      required = true,
      description =
          "AutoElastic's experiment: one parallel program, on fixed and on changing nodes.")
  boolean elastic;

  @Nullable Path file() {
    return trace != null ? trace : workflow != null ? workflow : journal;
  }

  Loaded load(long seed, Consumer<String> notes) throws IOException {
    if (trace != null) {
      Workload work = SwfTrace.read(trace, notes);
      return new Loaded("Trace " + trace, work, work, CloudModel.DISSERTATION);
    }
    if (workflow != null) {
      Workload work = WfFormat.read(workflow);
      return new Loaded("Workflow " + workflow, work, work, CloudModel.DISSERTATION);
    }
    if (journal != null) {
      JournalHistory history = JournalHistory.read(journal, notes);
      Workload work = history.workload();
      return new Loaded("Journal " + journal, work, work, history.model());
    }
    Scenario named = Scenario.named(requireNonNull(scenario));
    return new Loaded(
        "Scenario " + named.label(),
        named.workload(false, seed),
        named.workload(true, seed),
        CloudModel.DISSERTATION);
  }
}
