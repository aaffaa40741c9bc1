package csgrid.cloud.system;

import static csgrid.cloud.system.Stage.DIST;
import static csgrid.cloud.system.Stage.PATIENCE;
import static csgrid.cloud.system.Stage.awaitProgress;
import static csgrid.cloud.system.Stage.finish;
import static csgrid.cloud.system.Stage.runningOn;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.FogbowFaults;
import csgrid.cloud.local.fogbow.Order;
import csgrid.cloud.local.vm.Hold;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Program;
import csgrid.cloud.mock.Project;
import csgrid.cloud.mock.Sga;
import csgrid.cloud.system.oldhost.StatusReader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import sgaidl.JobControlAction;

/** The packaged Fogbow plugin in a strict host, on the local Fogbow. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FogbowIT {
  private static final String TOKEN = "fogbow_federation_token";

  private Path folder;
  private LocalFogbow cloud;
  private MockServer server;
  private Program shell;
  private Project project;
  private Sga sga;
  private Map<String, String> changed;
  private int projects;

  @BeforeAll
  void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path temporary) throws Exception {
    folder = temporary;
    cloud = LocalFogbow.builder(folder.resolve("cloud")).start();
    server = MockServer.builder(folder.resolve("server")).plugins(DIST.resolve("plugins")).open();
    shell = server.installScript("shell", "1.0.0", "eval \"$1\"");
  }

  @BeforeEach
  void createProject() throws Exception {
    project = server.createProject("user", "p" + ++projects);
  }

  @AfterEach
  void keptTheContractAndLeftNoOrder() {
    assertThat(server.takeViolations()).isEmpty();
    await().atMost(PATIENCE).until(() -> cloud.orders().isEmpty());
  }

  @AfterAll
  void stop() throws Exception {
    try (LocalFogbow closing = cloud) {
      server.close();
      assertThat(closing.orders()).isEmpty();
    }
  }

  @Test
  void eachCommandGetsAFreshMachineAndItsFilesAsTheyWereSubmitted() throws Exception {
    use(Map.of());
    project.write("in", "at submission");
    Hold boot = cloud.faults().holdNextOrder(FogbowFaults.Stage.CREATING);
    Command first = submit("cp in out; echo mine >in; touch ~/mark; echo said; exit 3");
    project.write("in", "edited since");
    boot.release();
    JsonNode result = finish(first);
    JsonNode next =
        finish(
            sga.submit(
                CommandRequest.of(project, shell, "test ! -e ~/mark")
                    .withParameter("sga_nodes", "1")));

    assertThat(project.read("out")).isEqualTo("at submission");
    assertThat(project.read("in")).isEqualTo("edited since");
    assertThat(result.path("refused").findValuesAsText("path"))
        .singleElement()
        .asString()
        .endsWith("/in");
    assertThat(first.output("sga-stdout.log")).isEqualTo("said\n");
    assertThat(result.path("exit_code").asInt()).isEqualTo(3);
    assertThat(next.path("exit_code").asInt(-1)).isZero();
    assertThat(next.path("node")).isNotEqualTo(result.path("node"));
  }

  @Test
  void allFiveControlActionsWorkAndTheLogCanBeReadMeanwhile() throws Exception {
    use(Map.of());
    Gate gate = new Gate();
    Hold boot = cloud.faults().holdNextOrder(FogbowFaults.Stage.CREATING);
    Command command = submit("echo begun | tee partial; " + gate.script());
    await().atMost(PATIENCE).until(boot::hasArrived);
    command.control(JobControlAction.HOLD);
    awaitProgress(command, "sga_phase", "held");
    await().atMost(PATIENCE).until(() -> cloud.orders().isEmpty());
    command.control(JobControlAction.RELEASE);
    runningOn(command);
    Path stat = Path.of("/proc/" + gate.awaitArrival().pid() + "/stat");
    await().atMost(PATIENCE).until(() -> log(command).equals("begun\n"));

    command.control(JobControlAction.SUSPEND);
    awaitProgress(command, "csbase_command_state", "SLEEPING");
    await().atMost(PATIENCE).until(() -> Files.readString(stat).contains(") T "));
    command.control(JobControlAction.RESUME);
    awaitProgress(command, "csbase_command_state", "RUNNING");
    assertThat(Files.readString(stat)).doesNotContain(") T ");
    command.control(JobControlAction.TERMINATE);

    assertThat(finish(command).path("reason").asText()).isEqualTo("terminated");
    assertThat(project.read("partial")).isEqualTo("begun\n");
    assertThat(log(command)).isEqualTo("begun\n");
  }

  @Test
  void aDroppedConnectionCostsNothingAndAChangedKeyOrALostMachineCostsOneAttempt()
      throws Exception {
    use(Map.of());
    Gate gate = new Gate();
    Command command = submit(gate.script() + "; echo done >>out");
    Order first = cloud.compute(runningOn(command));
    first.vm().changeHostKey();
    awaitProgress(command, "sga_attempts", "2");
    cloud.compute(runningOn(command)).vanish();
    awaitProgress(command, "sga_attempts", "3");
    Order third = cloud.compute(runningOn(command));
    await().atMost(PATIENCE).until(() -> cloud.orders().size() == 1);
    gate.awaitArrival();
    third.vm().dropConnections();
    gate.open();

    assertThat(finish(command).path("attempts").asInt()).isEqualTo(3);
    assertThat(project.read("out")).isEqualTo("done\n");
  }

  @Test
  void aKeptMachineServesOnlyItsUser() throws Exception {
    use(Map.of("fogbow_keep_instance", "true", "sga_policy", "eager"));
    project.write("private", "mine");
    String mine = finish(submit("pwd >~/first")).path("node").asText();
    JsonNode again = finish(submit("test -s ~/first && test ! -e \"$(cat ~/first)\""));
    project = server.createProject("other", "p");

    assertThat(again.path("node").asText()).isEqualTo(mine);
    assertThat(again.path("exit_code").asInt(-1)).isZero();
    assertThat(finish(submit("true")).path("node").asText()).isNotEqualTo(mine);
    use(Map.of());
  }

  @Test
  void aCommandEndsWhileItsOwnTokenCanStillDeleteItsMachine() throws Exception {
    // The token seems to have 72 s left, of which the last 60 are the margin.
    use(Map.of("fogbow_assumed_token_age", "86328s", "fogbow_token_margin", "60s"));
    String token = cloud.accounts().token("researcher");
    CommandRequest request =
        CommandRequest.of(project, shell, "env >partial; sleep 600").withParameter(TOKEN, token);
    Command command = sga.submit(request);
    assertThat(cloud.compute(runningOn(command)).user()).isEqualTo("researcher");

    JsonNode result = finish(command);
    assertThat(result.path("reason").asText()).isEqualTo("terminated");
    assertThat(result.path("detail").asText()).contains("expires at about", TOKEN);
    assertThat(project.read("partial")).contains("PATH=").doesNotContain(token);
    assertThatThrownBy(() -> sga.submit(request)).hasMessageContaining("would not end in time");
    await().atMost(PATIENCE).until(() -> cloud.orders().isEmpty());
    try (var files = Files.walk(folder.resolve("cloud"))) {
      for (Path file :
          files.filter(path -> path.toString().matches(".*\\.(log|journal.*)")).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).as("" + file).doesNotContain(token);
      }
    }
  }

  @Test
  void aTokenThatFogbowRefusesEndsItsCommandWithTheReason() throws Exception {
    use(Map.of());
    Command command =
        sga.submit(
            CommandRequest.of(project, shell, "true").withParameter(TOKEN, "bm90IGEgdG9rZW4="));
    assertThat(finish(command).path("detail").asText()).contains("Fogbow refuses its " + TOKEN);
  }

  private Command submit(String script) throws Exception {
    return sga.submit(CommandRequest.of(project, shell, script));
  }

  private String log(Command command) throws Exception {
    String query = "api/v1/log?stream=stdout&id=" + URLEncoder.encode(command.id(), ISO_8859_1);
    try (var body = StatusReader.open(sga.properties(), query)) {
      return new String(body.readAllBytes(), ISO_8859_1);
    }
  }

  private void use(Map<String, String> changes) throws Exception {
    if (changes.equals(changed)) {
      return;
    }
    if (sga != null) {
      sga.stop();
    }
    Properties settings = cloud.settings();
    settings.setProperty("sga_status_port", "0");
    settings.setProperty("sga_heartbeat_interval", "500ms");
    settings.setProperty("sga_node_timeout", "6s");
    settings.putAll(changes);
    sga = server.startSga("fogbow", settings);
    changed = changes;
  }
}
