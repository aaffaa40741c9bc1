package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Outcome;
import csgrid.cloud.mock.Program;
import csgrid.cloud.mock.Project;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugins and executor, between the strict host and the local cloud. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AzureSgaIT {
  private static final Path DIST = Path.of(System.getProperty("sga.dist"));
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String UNTIL_SIGNALLED = "sleep 600; true";

  private LocalCloud cloud;
  private MockServer server;
  private Sga sga;
  private Program shell;
  private Project project;
  private int projects;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    cloud =
        LocalCloud.builder(folder.resolve("cloud"))
            .executor(DIST.resolve("bin/sga-executor"))
            .start();
    server = MockServer.builder(folder.resolve("server")).plugins(DIST.resolve("plugins")).open();
    Properties settings = cloud.settings();
    settings.putAll(
        Map.of(
            "sga_max_machines",
            "2",
            "sga_idle_timeout",
            "10m",
            "sga_heartbeat_interval",
            "500ms",
            "sga_node_timeout",
            "8s"));
    sga = server.startSga("azure", settings);
    shell = server.installScript("shell", "1.0.0", "eval \"$1\"");
  }

  @BeforeEach
  void createProject() throws IOException {
    project = server.createProject("user", "p" + ++projects);
  }

  @AfterEach
  void keptTheContractAndTheLimit() {
    assertThat(server.takeViolations()).isEmpty();
    assertThat(cloud.machines()).hasSizeLessThanOrEqualTo(2);
  }

  @AfterAll
  void stoppingReleasesEverything() throws Exception {
    try (LocalCloud closing = cloud) {
      server.close();
      assertThat(closing.machines()).isEmpty();
      assertThat(closing.leftovers()).isEmpty();
    }
  }

  @Test
  void returnsChangedFilesLogsAndTheExitCode() throws Exception {
    project.write("in put.txt", "ação");
    project.write("edited", "old");
    Command command =
        finish(
            submit(
                "mkdir d; cat 'in put.txt' > d/copy; echo new > edited; echo out; echo err >&2;"
                    + " exit 7"));

    assertThat(project.read("d/copy")).isEqualTo("ação");
    assertThat(project.read("edited")).isEqualTo("new\n");
    assertThat(command.output("sga-stdout.log")).isEqualTo("out\n");
    assertThat(command.output("sga-stderr.log")).isEqualTo("err\n");
    assertThat(result(command).path("exit_code").asInt()).isEqualTo(7);
    assertThat(result(command).path("attempts").asInt()).isEqualTo(1);
  }

  @Test
  void runsAtTheHostsPathsAndAnswersForThem() throws Exception {
    project.write("data", "x".repeat(2048));
    Command command = finish(submit("pwd"));
    String sandbox = sga.properties().get("csbase_csfs_root_dir") + "/" + command.remoteSandbox();

    assertThat(command.output("sga-stdout.log")).isEqualTo(sandbox + "\n");
    assertThat(sga.daemon().getPath(sandbox + "/data").sizeKB).isEqualTo(2.0);
    assertThat(sga.daemon().getPaths(sandbox))
        .extracting(path -> path.path, path -> path.isDir)
        .containsExactlyInAnyOrder(
            tuple(sandbox + "/.cmds", true), tuple(sandbox + "/data", false));
  }

  @Test
  void showsARunningCommandsFiguresAndCarriesItAcrossARestart() throws Exception {
    Command command = submit(UNTIL_SIGNALLED);
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              Map<String, String> progress = command.poll();
              assertThat(progress)
                  .containsEntry("csbase_command_state", "RUNNING")
                  .containsEntry("sga_phase", "running");
              assertThat(cloud.machines()).contains(progress.get("csbase_command_exec_host"));
              assertThat(Double.parseDouble(progress.get("csbase_command_memory_ram_size_mb")))
                  .isPositive();
              assertThat(Double.parseDouble(progress.get("csbase_command_cpu_perc")))
                  .isNotNegative();
              assertThat(Integer.parseInt(progress.get("csbase_command_wall_time_sec")))
                  .isPositive();
            });
    ProcessHandle sleeper = sleeper(command);
    sga.stop();
    sleeper.destroy();
    sga.start();

    assertThat(sga.retrieved()).containsExactly(command.id());
    assertThat(result(finish(command)).path("attempts").asInt()).isEqualTo(1);
    assertThat(command.completion().orElseThrow().elapsedTimeSec).isPositive();
  }

  @Test
  void retriesOnAnotherMachineWhenOneDies() throws Exception {
    Command command = submit(UNTIL_SIGNALLED);
    ProcessHandle firstRun = sleeper(command);
    String node = runningOn(command);
    executor(node).destroyForcibly();
    await().atMost(PATIENCE).until(() -> "2".equals(command.poll().get("sga_attempts")));
    sleeper(command).destroy();

    assertThat(result(finish(command)).path("node").asText()).isNotEqualTo(node);
    await().atMost(PATIENCE).until(() -> !firstRun.isAlive() && !cloud.machines().contains(node));
  }

  @Test
  void registersAgainWhenForgotten() throws Exception {
    int before = sga.registrations();
    sga.forget();
    await().atMost(PATIENCE).until(() -> sga.registrations() > before);
    assertThat(finish(submit("true")).reports()).isEqualTo(1);
  }

  @Test
  void repeatedSubmissionsAndMessagesRunACommandOnce() throws Exception {
    cloud.broker().duplicateDeliveries(true);
    List<Command> commands = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      commands.add(submit("echo ran"));
      commands.get(i).execute();
    }
    for (Command command : commands) {
      assertThat(finish(command).output("sga-stdout.log")).isEqualTo("ran\n");
      assertThat(result(command).path("attempts").asInt()).isEqualTo(1);
      assertThat(command.reports()).isEqualTo(1);
    }
    cloud.broker().duplicateDeliveries(false);
  }

  @Test
  void noSecretReachesTheHostALogOrACommand() throws Exception {
    Command command = finish(submit("env; cat /proc/*/environ /proc/*/cmdline"));
    Properties settings = cloud.settings();
    String storageKey =
        settings
            .getProperty("azure_storage_connection_string")
            .replaceAll(".*AccountKey=([^;]+).*", "$1");
    StringBuilder seen = new StringBuilder(sga.properties() + command.output("sga-stdout.log"));
    try (Stream<Path> files = Files.walk(cloud.settingsFile().getParent())) {
      for (Path log :
          files
              .filter(
                  file -> file.toString().endsWith(".log") && !file.toString().contains(".cmds"))
              .toList()) {
        seen.append(Files.readString(log));
      }
    }
    assertThat(seen)
        .contains("PATH=", "Registered as")
        .doesNotContain(storageKey, settings.getProperty("azure_client_secret"));
  }

  private Command submit(String script) throws Exception {
    return sga.submit(CommandRequest.of(project, shell, script));
  }

  private static Command finish(Command command) throws Exception {
    assertThat(command.await(PATIENCE)).isEqualTo(Outcome.COMPLETED);
    return command;
  }

  private static JsonNode result(Command command) throws IOException {
    return new ObjectMapper().readTree(command.output("sga-result.json"));
  }

  private static String runningOn(Command command) {
    return await()
        .atMost(PATIENCE)
        .until(command::poll, progress -> "running".equals(progress.get("sga_phase")))
        .get("csbase_command_exec_host");
  }

  private ProcessHandle executor(String node) throws IOException {
    String pid =
        Files.readString(cloud.settingsFile().resolveSibling("machines").resolve(node + ".pid"));
    return ProcessHandle.of(Long.parseLong(pid.trim())).orElseThrow();
  }

  /** The command's {@code sleep}, found among the processes of the machine that runs it. */
  private ProcessHandle sleeper(Command command) throws IOException {
    ProcessHandle executor = executor(runningOn(command));
    return await()
        .atMost(PATIENCE)
        .until(
            () ->
                executor
                    .descendants()
                    .filter(process -> process.info().command().orElse("").endsWith("/sleep"))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }
}
