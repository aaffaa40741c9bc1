package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/**
 * One life of a shared server. Its users ana and bo are two Unix accounts, on computers that share
 * no file with it. Each test leaves the server to the next.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@EnabledIf(Prerequisites.ROOT)
class LabIT {
  private static final String ANA = "daemon";
  private static final String BO = "nobody";

  @TempDir static Path folder;
  private static Laptops laptops;
  private static Path serverFolder;
  private static Launched server;
  private static JsonNode ready;
  private static Map<String, String> bosVariables;
  private static String anasCommand;

  @BeforeAll
  static void start() throws Exception {
    laptops = new Laptops(folder);
    serverFolder = folder.resolve("server");
    String token = json(owner("user", "add", "ana", "--json")).path("token").asText();
    serve();
    bosVariables =
        Map.of(
            "SGA_SERVER",
            ready.path("url").asText(),
            "SGA_TOKEN",
            owner("user", "add", "bo").out().strip());
    Files.writeString(laptops.home(ANA).resolve("token"), "\uFEFF" + token + " \r\n");
    assertThat(ana("sga login " + ready.path("url").asText() + " <token").out())
        .contains("as ana", "You may queue 100000 more");
  }

  @AfterAll
  static void stop() throws Exception {
    if (server != null) {
      server.close();
    }
    if (laptops != null) {
      laptops.close();
    }
  }

  @Test
  @Order(1)
  void aLaptopSendsItsProjectMountAndSecretAndWritesItsResults() throws Exception {
    Launched submit =
        ana(
            """
            mkdir work tools; echo data >work/in; echo old >work/gone; echo tool >tools/a
            KEY=hush sga submit --project work --mount tools --secret KEY=env:KEY --wait -- \\
              sh -c 'cat in "$0/tools/a" >out; echo ${#KEY} >>out; rm gone; echo said' "$HOME"
            """);
    anasCommand = submit.out().strip();

    Path work = laptops.home(ANA).resolve("work");
    assertThat(work.resolve("out")).hasContent("data\ntool\n4");
    assertThat(Files.getOwner(work.resolve("out")).getName()).isEqualTo(ANA);
    assertThat(work.resolve("gone")).doesNotExist();
    assertThat(Path.of("/home", ANA)).doesNotExist();
    assertThat(ready.path("url").asText()).startsWith("https://" + laptops.serverAddress());
  }

  @Test
  @Order(2)
  void aColleagueReachesNeitherThoseCommandsNorTheServersFiles() throws Exception {
    String script =
        """
        sga cancel %s || echo refused $?
        sga submit --project . --user ana -- true || echo refused $?
        sga submit --project . --mount '%s' -- true || echo refused $?
        """;
    Launched bo = laptops.start(BO, bosVariables, script.formatted(anasCommand, serverFolder));
    bo.assertExits(0);

    assertThat(bo.out().lines()).containsExactly("refused 125", "refused 125", "refused 125");
    assertThat(bo.err())
        .contains(
            "There is no command",
            "Only an administrator may use --user",
            "is not in a folder that you have been granted");
  }

  @Test
  @Order(3)
  void aGraphWaitsForABudgetOutlastsARestoreAndIsFetchedLater() throws Exception {
    owner("user", "set", "ana", "--daily-budget", "0");
    Files.writeString(
        laptops.home(ANA).resolve("graph"),
        """
        {"command": ["sh", "-c", "cat out >a"], "inputs": ["out"], "outputs": ["a"]}
        {"command": ["sh", "-c", "wc -l <a >b; echo more >>a"], "inputs": ["a"], "outputs": ["a", "b"]}
        """);
    Launched submit = ana("sga submit --project work --graph graph --json >ids; sga status");
    String graph =
        new ObjectMapper()
            .readTree(laptops.home(ANA).resolve("ids").toFile())
            .path("sweep")
            .asText();
    assertThat(submit.out())
        .contains("0.00 of 0.00 is left", "The daily budget of 0.00 for ana is spent");

    String url = ready.path("url").asText();
    owner("backup", "" + folder.resolve("backup"));
    server.close();
    Path lost = Files.move(serverFolder, folder.resolve("lost"));
    serverFolder = folder.resolve("restored");

    owner("backup", "--restore", "" + folder.resolve("backup"));
    // A real cloud's storage outlasts the server's disk. The copy holds a lease for another minute.
    Path blobs = Path.of("local-azure", "blobs");
    FileTrees.delete(serverFolder.resolve(blobs));
    Files.move(lost.resolve(blobs), serverFolder.resolve(blobs));
    serve();
    assertThat(ready.path("url").asText()).isEqualTo(url);
    await()
        .atMost(Stage.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(json(owner("status", "--json", graph)).findValuesAsText("wait_reason"))
                    .anyMatch(reason -> reason.contains("budget")));

    owner("user", "set", "ana", "--daily-budget", "none");
    owner("status", "--wait", graph);
    Path work = laptops.home(ANA).resolve("work");
    assertThat(work.resolve("a")).doesNotExist();
    assertThat(ana("sga fetch " + graph + " >&2; sga logs " + anasCommand).out())
        .isEqualTo("said\n");
    assertThat(work.resolve("a")).hasContent("data\ntool\n4\nmore");
    assertThat(work.resolve("b")).hasContent("3");
  }

  @Test
  @Order(4)
  void aMonitorThatTrustsTheCertificateReadsHealthAndMetrics() throws Exception {
    String token = owner("user", "add", "monitor", "--admin").out().strip();
    String script =
        "for route in healthz metrics; do curl -fsS --noproxy '*' --cacert \"$1\" -u \":$2\""
            + " \"$3/$route\"; done";
    Launched curl =
        Launched.start(
            folder,
            temporary ->
                new ProcessBuilder(
                    "sh",
                    "-ec",
                    script,
                    "sh",
                    ready.path("certificate").asText(),
                    token,
                    ready.path("url").asText()));
    curl.assertExits(0);

    assertThat(curl.out()).contains("{\"status\":\"ok\"}", "_bucket{sga=\"azure\"");
    assertThat(owner("user", "audit").out())
        .containsPattern("ana +submit +" + anasCommand)
        .containsPattern("bo +submit .*Refused: Only an administrator")
        .doesNotContain("hush", token);
    assertThat(server.err()).doesNotContain("\tat ");
  }

  private static void serve() throws IOException {
    server =
        launch(
            "serve",
            "--json",
            "--bind",
            laptops.serverAddress() + ":0",
            "--set",
            "sga_max_machines=1");
    server.awaitOutput("\"sgas\".*\n");
    ready = json(server);
  }

  private static Launched ana(String script) throws Exception {
    Launched client = laptops.start(ANA, Map.of(), script);
    client.assertExits(0);
    return client;
  }

  private static Launched owner(String... arguments) throws Exception {
    Launched client = launch(arguments);
    client.assertExits(0);
    return client;
  }

  private static JsonNode json(Launched client) throws IOException {
    return new ObjectMapper().readTree(client.out());
  }

  private static Launched launch(String... arguments) throws IOException {
    List<String> line =
        new ArrayList<>(
            List.of("env", "SGA_DIR=" + serverFolder, "" + Stage.DIST.resolve("bin/sga")));
    line.addAll(List.of(arguments));
    return Launched.start(folder, temporary -> new ProcessBuilder(line));
  }
}
