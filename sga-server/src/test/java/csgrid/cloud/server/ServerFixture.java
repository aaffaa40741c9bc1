package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server on two fake SGAs, with one project. */
abstract class ServerFixture {
  @TempDir Path folder;
  Path project;
  FakeSga first;
  FakeSga second;
  ServerFolder serverFolder;
  SgaServer server;
  CommandService service;
  Duration retention = SgaServer.DEFAULT_RETENTION;

  @BeforeEach
  void open() throws Exception {
    project = Files.createDirectory(folder.resolve("work"));
    Files.writeString(project.resolve("f"), "submitted");
    first = new FakeSga("first", folder);
    second = new FakeSga("second", folder);
    serverFolder = new ServerFolder(folder.resolve("server"));
    start();
  }

  @AfterEach
  void stop() throws IOException {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  void start() throws Exception {
    server = SgaServer.start(serverFolder, List.of(first, second), retention, line -> {});
    service = server.service();
  }

  void restart() throws Exception {
    stop();
    start();
  }

  Submission submission(boolean sweep) {
    return Submission.of(project.toString(), "user", "make", Map.of(), sweep);
  }

  static List<CommandSpec> copies(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(copy -> new CommandSpec(List.of("make"), Map.of("copy", "" + copy)))
        .toList();
  }

  String submitOne() throws ServiceException {
    return service.submit(submission(false), copies(1)).ids().get(0);
  }

  static Selection named(String... ids) {
    return Selection.of(List.of(ids));
  }

  List<CommandInfo> list(Selection selection) throws ServiceException {
    return service
        .commands(new CommandQuery(selection, CommandQuery.Order.SUBMITTED, 0, 1000))
        .commands();
  }

  CommandInfo info(String id) throws ServiceException {
    return list(named(id)).get(0);
  }

  CommandInfo done(String id) {
    return await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1))
        .until(() -> info(id), CommandInfo::done);
  }

  String log(String id, int attempt) throws ServiceException {
    return new String(
        service.log(new LogRequest(id, attempt, LogRequest.Output.STDOUT, 0)).bytes(), UTF_8);
  }

  static FakeSga.Work writes(String name, String text) {
    return copy -> Files.writeString(copy.resolve(name), text);
  }
}
