package csgrid.cloud.bench.server;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.client.Login;
import csgrid.cloud.server.client.ServerAddress;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.text.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one user's sweep does to the calls of fifty others. The arguments are {@code dist/} and the
 * sweep's size. The others are threads with the client of {@code sga}, so no JVM's start is timed.
 */
public final class FloodBenchmark {
  private static final int USUAL_SWEEP = 100_000;
  private static final int CLIENTS = 50;
  private static final int CALLS_PER_SUBMISSION = 10;
  private static final long PAUSE_MILLIS = 1_000;
  private static final long PHASE_MILLIS = 10_000;
  private static final String QUIET = "no sweep";

  private final Path scratch;
  private final Map<String, List<Double>> millis = new LinkedHashMap<>();
  private volatile String phase = "warming up";
  private volatile boolean over;

  private FloodBenchmark(Path scratch) {
    this.scratch = scratch;
  }

  public static void main(String[] arguments) throws Exception {
    Path scratch = Files.createTempDirectory("sga-bench-");
    int size = arguments.length > 1 ? Integer.parseInt(arguments[1]) : USUAL_SWEEP;
    try (ServerProcess server =
        new ServerProcess(Path.of(arguments[0]), scratch.resolve("server"), "sga_max_machines=1")) {
      new FloodBenchmark(scratch).run(size);
      server.cancelAll();
    } finally {
      FileTrees.delete(scratch);
    }
  }

  private void run(int size) throws Exception {
    ServerAddress address = new ServerFolder(scratch.resolve("server")).address().orElseThrow();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<Void>> clients = new ArrayList<>();
      for (int number = 0; number < CLIENTS; number++) {
        String name = "user" + number;
        CommandService client = connect(address, name);
        Submission submission = submissionOf(name, false);
        int offset = number;
        clients.add(threads.submit(() -> work(client, submission, offset)));
      }
      Thread.sleep(2 * PHASE_MILLIS);
      phase = QUIET;
      Thread.sleep(PHASE_MILLIS);
      flood(connect(address, "flooder"), size);
      over = true;
      for (Future<Void> client : clients) {
        client.get();
      }
    } finally {
      threads.shutdownNow();
    }
    print();
  }

  private void flood(CommandService flooder, int size) throws Exception {
    List<CommandSpec> commands =
        IntStream.range(0, size)
            .mapToObj(copy -> new CommandSpec(List.of("true"), Map.of("copy", "" + copy)))
            .toList();
    phase = "while it is submitted";
    long began = System.nanoTime();
    String sweep = null;
    for (int first = 0; first < size; first += ApiLimits.COMMANDS_PER_CALL) {
      List<CommandSpec> batch =
          commands.subList(first, Math.min(size, first + ApiLimits.COMMANDS_PER_CALL));
      Accepted accepted =
          sweep == null
              ? flooder.submit(submissionOf("flooder", true), batch)
              : flooder.extend(sweep, batch);
      if (accepted.refusal() != null) {
        throw new IOException(accepted.refusal());
      }
      sweep = accepted.sweep();
    }
    System.out.printf(Locale.ROOT, "A sweep of %d is accepted in %.1f s%n", size, since(began));
    phase = "while it runs";
    Thread.sleep(PHASE_MILLIS);
    phase = "while it is cancelled";
    began = System.nanoTime();
    Selection all = Selection.of(List.of(requireNonNull(sweep)));
    flooder.cancel(all);
    // A call that waits would also fetch the results of those that ran.
    Tally tally = flooder.tally(new TallyRequest(all, 0, 0));
    while (tally.open() > 0) {
      Thread.sleep(PAUSE_MILLIS / 5);
      tally = flooder.tally(new TallyRequest(all, 0, 0));
    }
    if (tally.succeeded() + tally.cancelled() != size) {
      throw new IOException("Not all of the sweep succeeded or was cancelled: " + tally);
    }
    System.out.printf(
        Locale.ROOT,
        "%d of them ran, and the rest are cancelled in %.1f s%n",
        tally.succeeded(),
        since(began));
  }

  private static double since(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  private @Nullable Void work(CommandService client, Submission submission, int offset)
      throws InterruptedException, ServiceException {
    Thread.sleep(offset * PAUSE_MILLIS / CLIENTS);
    for (int call = offset; !over; call++) {
      boolean submits = call % CALLS_PER_SUBMISSION == 0;
      String row = (submits ? "submit, " : "status, ") + phase;
      long began = System.nanoTime();
      if (submits) {
        client.submit(submission, List.of(new CommandSpec(List.of("true"), Map.of())));
      } else {
        client.status();
        client.commands(
            new CommandQuery(
                Selection.ALL.only(Selection.State.OPEN), CommandQuery.Order.SUBMITTED, 0, 20));
      }
      note(row, (System.nanoTime() - began) / 1e6);
      Thread.sleep(PAUSE_MILLIS);
    }
    return null;
  }

  private synchronized void note(String row, double time) {
    millis.computeIfAbsent(row, key -> new ArrayList<>()).add(time);
  }

  private synchronized void print() {
    Table table =
        new Table(1).add("CALL", "COUNT", "MEDIAN MS", "99% MS", "MEDIAN BESIDE NO SWEEP");
    for (String kind : List.of("status, ", "submit, ")) {
      double quiet = quantile(requireNonNull(millis.get(kind + QUIET)), 0.5);
      millis.forEach(
          (row, times) -> {
            if (row.startsWith(kind)) {
              table.add(
                  row,
                  "" + times.size(),
                  figure(quantile(times, 0.5)),
                  figure(quantile(times, 0.99)),
                  figure(quantile(times, 0.5) / quiet));
            }
          });
    }
    System.out.print(table.text());
  }

  private CommandService connect(ServerAddress address, String name) throws ServiceException {
    String token =
        Connection.local(address).users().add(new NewUser(name, UserChange.NONE)).token();
    Login login = Login.of("http://" + address, requireNonNull(token), null);
    return Connection.remote(
            login, Map.of("HOME", scratch.resolve("home").toString()), System.err::println)
        .commands();
  }

  private Submission submissionOf(String name, boolean sweep) throws IOException {
    Path project = Files.createDirectory(scratch.resolve(name));
    Files.writeString(project.resolve("input"), name);
    return Submission.of(project.toString(), "", "true", Map.of(), sweep);
  }

  private static double quantile(List<Double> values, double share) {
    return values.stream().sorted().toList().get((int) (values.size() * share));
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
