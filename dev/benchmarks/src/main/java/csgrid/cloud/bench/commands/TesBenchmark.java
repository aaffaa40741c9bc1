package csgrid.cloud.bench.commands;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.bench.Series;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.client.ServerAddress;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * What TES adds to tiny commands, and whether polling slows with the server's past. It takes the
 * distribution, then {@code tasks} or {@code past}, and then how many.
 */
public final class TesBenchmark {
  /** As many as Sprocket has requests under way. */
  private static final int CONNECTIONS = 10;

  private static final int ROUNDS = 3;
  private static final int POLLS = 300;
  private static final int POLL_PAUSE_MILLIS = 50;
  private static final String TINY =
      """
      {"name": "%s", "tags": {"kind": "%1$s"}, "outputs": [%s],
       "executors": [{"image": "%s", "command": ["true"]}]}
      """;

  private final WarmServer server;
  private final ServerAddress address;
  private final String image;

  private TesBenchmark(WarmServer server, String image) throws IOException {
    this.server = server;
    this.address = server.address();
    this.image = image;
  }

  public static void main(String[] arguments)
      throws IOException, InterruptedException, ExecutionException {
    boolean past = arguments.length > 1 && arguments[1].equals("past");
    int count = arguments.length > 2 ? Integer.parseInt(arguments[2]) : past ? 100_000 : 1000;
    System.setProperty("http.maxConnections", "" + CONNECTIONS);
    Path folder = Files.createTempDirectory("sga-bench");
    try (LoopbackRegistry registry = new LoopbackRegistry(folder);
        WarmServer server = new WarmServer(Path.of(arguments[0]).toAbsolutePath(), folder, 1)) {
      Programs.seconds(folder, Programs.script("image.sh", 1));
      TesBenchmark benchmark = new TesBenchmark(server, registry.push());
      if (past) {
        benchmark.past(count);
      } else {
        benchmark.tasks(count, Files.createDirectory(folder.resolve("project")));
      }
    } finally {
      FileTrees.delete(folder);
    }
  }

  private void tasks(int count, Path project)
      throws IOException, InterruptedException, ExecutionException {
    Series submitted = new Series();
    Series created = new Series();
    // The first round warms both ways up.
    for (int round = 0; round <= ROUNDS; round++) {
      double direct =
          server.submit(project, List.of("--image", image, "--copies", "" + count), "true");
      long began = System.nanoTime();
      awaitAll(create(count, TINY.formatted("tiny", "", image)), "COMPLETE");
      if (round > 0) {
        submitted.add(direct);
        created.add((System.nanoTime() - began) / 1e9);
      }
    }
    Report.figure(count + " commands through sga submit --wait (s)", submitted.median());
    Report.figure("the same through TES (s)", created.median());
    Report.atMost("TES over sga submit", created.median() / submitted.median(), 1.5);
  }

  /** The past tasks name a URL that is not granted, so that they end without a machine. */
  private void past(int count) throws IOException, InterruptedException, ExecutionException {
    String failing = TINY.formatted("old", "{\"path\": \"/a/b\", \"url\": \"/nowhere\"}", image);
    List<String> first = create(5, TINY.formatted("first", "", image));
    awaitAll(first, "COMPLETE");
    awaitAll(create(count / 100, failing), "SYSTEM_ERROR");
    pollingMillis(first.get(0));
    Map<String, Double> before = pollingMillis(first.get(0));
    List<String> rest = create(count - count / 100, failing);
    awaitAll(rest.subList(Math.max(0, rest.size() - 100), rest.size()), "SYSTEM_ERROR");
    for (Map.Entry<String, Double> poll : pollingMillis(first.get(0)).entrySet()) {
      double earlier = before.getOrDefault(poll.getKey(), Double.NaN);
      Report.figure(poll.getKey() + ", with " + count / 100 + " past tasks (ms)", earlier);
      Report.figure("the same with " + count + " (ms)", poll.getValue());
      Report.atMost("their ratio", poll.getValue() / earlier, 1.5);
    }
  }

  private Map<String, Double> pollingMillis(String id) throws IOException {
    Map<String, Double> medians = new LinkedHashMap<>();
    for (String query :
        List.of(
            "/ID",
            "/ID?view=FULL",
            "?page_size=10",
            "?state=RUNNING",
            "?state=COMPLETE",
            "?name_prefix=first",
            "?tag_key=kind&tag_value=first")) {
      Series millis = new Series();
      for (int i = 0; i < POLLS; i++) {
        long began = System.nanoTime();
        call(query.replace("ID", id), null);
        millis.add((System.nanoTime() - began) / 1e6);
      }
      medians.put("GET tasks" + query, millis.median());
    }
    return medians;
  }

  private List<String> create(int count, String task)
      throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
    try {
      Callable<String> one = () -> call("", task).path("id").asText();
      List<String> ids = new ArrayList<>();
      for (Future<String> id : threads.invokeAll(Collections.nCopies(count, one))) {
        ids.add(id.get());
      }
      return ids;
    } finally {
      threads.shutdownNow();
    }
  }

  /** Asks for each task until it has ended. */
  private void awaitAll(List<String> ids, String wanted) throws IOException, InterruptedException {
    for (String id : ids) {
      String state = call("/" + id, null).path("state").asText();
      while (List.of("QUEUED", "INITIALIZING", "RUNNING").contains(state)) {
        Thread.sleep(POLL_PAUSE_MILLIS);
        state = call("/" + id, null).path("state").asText();
      }
      if (!state.equals(wanted)) {
        throw new IOException("A task ended as " + call("/" + id + "?view=FULL", null));
      }
    }
  }

  private JsonNode call(String rest, @Nullable String body) throws IOException {
    URI url =
        URI.create(
            "http://" + ServerAddress.HOST + ":" + address.port() + "/ga4gh/tes/v1/tasks" + rest);
    HttpURLConnection call = (HttpURLConnection) url.toURL().openConnection();
    call.setRequestProperty("Authorization", "Bearer " + address.token());
    if (body != null) {
      call.setRequestProperty("Content-Type", "application/json");
      call.setDoOutput(true);
      call.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
    }
    try (InputStream answer = call.getInputStream()) {
      return Json.MAPPER.readTree(answer.readAllBytes());
    }
  }
}
