package csgrid.cloud.server.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.host.Delivery;
import csgrid.cloud.host.PluginContainer;
import csgrid.cloud.server.SgaServer;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.sga.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real server, with a {@link ShellSga} behind the adapter. */
@Timeout(120)
abstract class ContractStage {
  static final Duration LIMIT = Duration.ofSeconds(60);

  final CopyTransfer transfer = new CopyTransfer();
  final List<String> events = new CopyOnWriteArrayList<>();
  final Properties settings = new Properties();
  @TempDir Path folder;
  Path project;
  Path root;
  ShellSga sga;
  ContractHost host;
  CommandService service;
  private SgaServer server;

  interface Maker {
    Sga make() throws IOException;
  }

  @BeforeEach
  void makeProject() throws IOException {
    project = Files.createDirectory(folder.resolve("project"));
    root = folder.resolve("the node's root");
  }

  @AfterEach
  void end() throws IOException {
    stopServer();
    sga.jobs.values().forEach(job -> job.control(null, null));
  }

  void startPlugin(Delivery delivery) throws Exception {
    sga = new ShellSga(delivery, root);
    startPlugin();
  }

  void startPlugin() throws Exception {
    startServer(() -> host.plugin(ShellSga.NAME, settings));
  }

  void startServer(Maker maker) throws Exception {
    ServerFolder own = new ServerFolder(folder.resolve("serve"));
    host =
        new ContractHost(
            own,
            null,
            Map.of(
                PluginContainer.DAEMONS.key(ShellSga.NAME),
                services -> sga.servedBy(services.getService("SGAService")),
                PluginContainer.TRANSFERS.key("copy"),
                services -> transfer),
            events::add);
    server = SgaServer.start(own, List.of(maker.make()), SgaServer.DEFAULT_RETENTION, events::add);
    service = server.service();
  }

  void stopServer() throws IOException {
    if (server != null) {
      server.close();
      host.close();
      server = null;
    }
  }

  Accepted offer(String script) throws Exception {
    return service.submit(
        new Submission(
            "" + project,
            List.of(),
            List.of(),
            "alicia",
            "sh",
            Map.of("sga_cores", "2"),
            0027,
            false,
            Submission.Mode.PLAIN,
            null,
            null),
        List.of(new CommandSpec(List.of("sh", "-c", script), Map.of("word", "it's $(text)"))));
  }

  String submit(String script) throws Exception {
    return offer(script).ids().get(0);
  }

  List<CommandInfo> commands(Selection which) throws Exception {
    return service
        .commands(new CommandQuery(which, CommandQuery.Order.SUBMITTED, 0, 100))
        .commands();
  }

  CommandInfo command(String id) throws Exception {
    return commands(Selection.of(List.of(id))).get(0);
  }

  CommandInfo ended(String id) throws Exception {
    until(() -> command(id).done());
    return command(id);
  }

  String log(String id, LogRequest.Output stream) throws Exception {
    return new String(service.log(new LogRequest(id, 0, stream, 0)).bytes(), UTF_8);
  }

  /** A script's wait for the test to call {@link #openGate}. It first writes its process id. */
  String gate() {
    return "echo $$ >'%1$s/p' && mv '%1$s/p' '%1$s/pid'; until [ -e '%1$s/open' ]; do sleep 0.05; done; "
        .formatted(folder);
  }

  long awaitGate() throws IOException {
    until(() -> Files.exists(folder.resolve("pid")));
    return Long.parseLong(Files.readString(folder.resolve("pid")).strip());
  }

  void openGate() throws IOException {
    Files.createFile(folder.resolve("open"));
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(LIMIT).pollInterval(Duration.ofMillis(20)).until(condition);
  }
}
