package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.images.Tools;
import csgrid.cloud.local.EmulatedCloud;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Outcome;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ownership lease, self-deletion and eviction notices, from the packaged jars. */
class LeakGuardsIT {
  private static final Path DIST = Path.of(System.getProperty("sga.dist"));
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String JOURNAL_FOLDER = "csbase_persistence_path";

  @TempDir Path folder;
  private EmulatedCloud cloud;
  private MockServer server;
  private Properties settings;

  String cloudName() {
    return Stage.CHOSEN_CLOUD;
  }

  @BeforeEach
  void start() throws IOException {
    cloud =
        EmulatedCloud.start(cloudName(), folder.resolve("cloud"), DIST.resolve("bin/sga-executor"));
    server =
        MockServer.builder(folder.resolve("server"))
            .plugins(DIST.resolve("plugins"))
            .allowEarlierCommands()
            .open();
    settings = cloud.settings();
    // So that no timer of the SGA's can pass for the guard under test.
    settings.setProperty("sga_idle_timeout", "1h");
    settings.setProperty("sga_node_timeout", "1h");
  }

  @AfterEach
  void stop() throws Exception {
    try (EmulatedCloud closing = cloud) {
      server.shutdown();
      assertThat(closing.leftovers()).isEmpty();
    }
  }

  @Test
  void afterAKillTheNodeFinishesAndDeletesItselfAndOnlyTheSameJournalMayStart() throws Exception {
    settings.setProperty("sga_orphan_timeout", "3s");
    try (Launched run = launchRun("sleep", "5")) {
      run.awaitOutput("Command running on");
      run.signal("KILL");
      run.assertExits(137);
    }
    String machine = cloud.machines().get(0);
    if (onAzure()) {
      cloud.machineFaults().refuseNextDelete("Conflict");
    }
    String statuses = onAzure() ? "topic status" : "queue csgrid.fifo";
    Path journals = Path.of(settings.getProperty(JOURNAL_FOLDER));

    assertRefused(Map.of(JOURNAL_FOLDER, folder.resolve("empty").toString()), statuses);
    assertRefused(
        onAzure()
            ? Map.of(JOURNAL_FOLDER, copy(journals), "azure_servicebus_topic", "other")
            : Map.of(
                JOURNAL_FOLDER,
                copy(journals),
                "aws_sqs_queue",
                settings.getProperty("aws_sqs_queue").replace("csgrid", "other")),
        "owner id");

    await().atMost(PATIENCE).until(() -> cloud.machines().isEmpty());
    assertThat(log(machine))
        .containsSubsequence(
            "exited with code 0", "no word from the SGA", onAzure() ? "Conflict" : "");

    // This refusal shows that the dead server's lease has not yet run out.
    assertRefused(Map.of(JOURNAL_FOLDER, copy(journals)), statuses);
    assertThat(server.startSga(cloud.name(), settings).isRegistered()).isTrue();
  }

  @Test
  void aNoticeMovesTheCommandAndItsNewNodeLivesUntilTheSgaLosesTheLease() throws Exception {
    Tools.find("curl");
    settings.setProperty("sga_pool_default_spot", "true");
    settings.setProperty("sga_orphan_timeout", "4s");
    Sga sga = server.startSga(cloud.name(), settings);
    CommandRequest request =
        CommandRequest.of(
            server.createProject("user", "p"),
            server.installScript("idle", "1.0.0", "sleep 600; true"));
    Command command = sga.submit(request);
    String doomed = runningOn(command, "1");

    cloud.evict(doomed, Duration.ofHours(1));

    String successor = runningOn(command, "2");
    assertThat(successor).isNotEqualTo(doomed);
    assertThat(log(doomed)).contains(onAzure() ? "Preempt" : "spot interruption");
    await().atMost(PATIENCE).until(() -> endSleepOn(successor));
    assertThat(command.await(PATIENCE)).isEqualTo(Outcome.COMPLETED);
    await()
        .during(Duration.ofSeconds(5))
        .atMost(PATIENCE)
        .until(() -> cloud.machines().equals(List.of(successor)));

    takeOverTheLease();

    await().atMost(PATIENCE).until(() -> Files.readString(sgaLog()).contains("taken over"));
    assertThatThrownBy(() -> sga.submit(request)).hasStackTraceContaining("taken over");
    // This would delete an idle machine, if the SGA were still the owner.
    sga.stop();
    await().atMost(PATIENCE).until(() -> cloud.machines().isEmpty());
    assertThat(log(successor)).contains("no word from the SGA");
  }

  private boolean endSleepOn(String machine) throws IOException {
    String pid = Files.readString(folder.resolve("cloud/machines/" + machine + ".pid"));
    return ProcessHandle.of(Long.parseLong(pid.strip()))
        .orElseThrow()
        .descendants()
        .filter(process -> process.info().command().orElse("").endsWith("/sleep"))
        .anyMatch(ProcessHandle::destroy);
  }

  private Launched launchRun(String... command) throws IOException {
    Path config = folder.resolve("run.properties");
    try (OutputStream out = Files.newOutputStream(config)) {
      settings.store(out, null);
    }
    Path project = Files.createDirectory(folder.resolve("project"));
    Stream<String> run =
        Stream.of(DIST.resolve("bin/sga"), "run", "--config", config, "--project", project, "--")
            .map(Object::toString);
    ProcessBuilder line = new ProcessBuilder(Stream.concat(run, Stream.of(command)).toList());
    return Launched.start(
        folder,
        temporary -> {
          line.environment().put("SGA_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary);
          return line;
        });
  }

  private void assertRefused(Map<String, String> changes, String subject) throws IOException {
    Properties copied = (Properties) settings.clone();
    copied.putAll(changes);
    String holder = Path.of(settings.getProperty(JOURNAL_FOLDER)).toRealPath().toString();
    assertThatThrownBy(() -> server.startSga(cloud.name(), copied))
        .hasMessageContainingAll(subject, "is in use by", holder, "Stop that server");
  }

  private String copy(Path journals) throws Exception {
    String copy = Files.createTempDirectory(folder, "copy").toString();
    assertThat(new ProcessBuilder("cp", "-R", journals + "/.", copy).start().waitFor()).isZero();
    return copy;
  }

  private String log(String machine) throws IOException {
    return Files.readString(folder.resolve("cloud/logs/machines/" + machine + ".log"));
  }

  private Path sgaLog() {
    return folder.resolve("cloud/logs/sga-" + cloud.name() + ".log");
  }

  private static String runningOn(Command command, String attempt) {
    return await()
        .atMost(PATIENCE)
        .until(
            command::poll,
            progress ->
                "running".equals(progress.get("sga_phase"))
                    && attempt.equals(progress.get("sga_attempts")))
        .get("csbase_command_exec_host");
  }

  /** What another server does once the lease has run out, without the minute's wait. */
  private void takeOverTheLease() throws Exception {
    String lease = onAzure() ? "127.0.0.1/status/sga" : "csgrid.fifo";
    StoredObjects.put(
        settings,
        "v1/leases/subscriptions/" + lease + ".json",
        "{\"version\":1,\"lease_id\":\"rival\",\"host\":\"other\",\"journal\":\"/j\"}");
  }

  private boolean onAzure() {
    return cloud.name().equals("azure");
  }
}
