package csgrid.cloud.core.status;

import static csgrid.cloud.core.status.Records.attempt;

import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.status.answer.Words;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * How the status routes fare with a long queue and a long history. See
 * docs/internals/monitoring.md.
 */
public final class StatusBenchmark {
  private static final int COMMANDS = 100_000;
  private static final int BATCH = 5_000;

  private StatusBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path file = Files.createTempDirectory("sga-status-").resolve("journal");
    try (Journal journal = Journal.open(file)) {
      ShownBackend backend = new ShownBackend(journal);
      try (StatusPage page =
          StatusPage.open(
              PageFixture.settings(file.resolveSibling("page"), Map.of()),
              "bench",
              backend,
              journal,
              LiveLogs.NONE)) {
        ShownBackend.startUnheard(page.backend());
        fill(backend, "past", id -> Records.finished(id, "ann", 1, attempt("m", 1, 2, 0)));
        fill(backend, "queued", id -> Records.queued(id, "bob", 1));
        double reading = medianMillis(3, journal::openCommands);
        System.out.printf(
            Locale.ROOT, "%-44s %8.1f ms%n", "Reading the queue from the journal", reading);
        String today = "api/v1/report?since=" + Words.time(Records.at(30));
        for (String route :
            List.of(
                "api/v1/status?limit=50",
                "api/v1/status?limit=50&q=99",
                "metrics",
                today,
                "api/v1/report")) {
          double millis = medianMillis(route.contains("report") ? 3 : 31, () -> get(page, route));
          System.out.printf(
              Locale.ROOT, "%-44s %8.1f ms, %.3f of that%n", route, millis, millis / reading);
        }
        Callable<Object> write =
            () -> {
              backend.show(Records.queued("new" + System.nanoTime(), "bob", 1));
              return backend;
            };
        double alone = medianMillis(501, write);
        FutureTask<Object> report = new FutureTask<>(() -> get(page, "api/v1/report"));
        new Thread(report).start();
        long start = System.nanoTime();
        long longest = 0;
        int writes = 0;
        for (; !report.isDone(); writes++) {
          longest = Math.max(longest, (long) Math.ceil(medianMillis(1, write)));
        }
        System.out.printf(
            Locale.ROOT,
            "A journal write: %.2f ms alone; during a report %.2f ms on average, %d ms at most%n",
            alone,
            (System.nanoTime() - start) / 1e6 / writes,
            longest);
        report.get();
      }
    } finally {
      FileTrees.delete(file.getParent());
    }
  }

  private static void fill(
      ShownBackend backend, String prefix, Function<String, CommandRecord> record)
      throws IOException {
    for (int from = 0; from < COMMANDS; from += BATCH) {
      backend.show(
          IntStream.range(from, from + BATCH).mapToObj(i -> record.apply(prefix + i)).toList(),
          "All are busy");
    }
  }

  private static byte[] get(StatusPage page, String route) throws IOException {
    URLConnection connection = URI.create(page.url() + route).toURL().openConnection();
    connection.setRequestProperty("Authorization", "Bearer " + page.token());
    try (InputStream in = connection.getInputStream()) {
      return in.readAllBytes();
    }
  }

  private static double medianMillis(int runs, Callable<?> work) throws Exception {
    double[] millis = new double[runs];
    for (int i = 0; i < runs; i++) {
      long start = System.nanoTime();
      work.call();
      millis[i] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    return millis[runs / 2];
  }
}
