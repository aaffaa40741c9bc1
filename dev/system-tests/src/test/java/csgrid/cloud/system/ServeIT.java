package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.images.Tools;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One life of {@code sga serve}, from the packaged jars. Each test leaves a server to the next. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServeIT {
  private static final String SPEAK_AND_WAIT = "echo begun; echo trouble >&2; exec sleep 600";

  @TempDir static Path folder;
  private static Path project;
  private static Launched server;

  @BeforeAll
  static void start() throws IOException {
    project = Files.createDirectory(folder.resolve("my project"));
    serve();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.close();
  }

  @Test
  @Order(1)
  void aSweepsValuesStayTextAndItsWaitGivesTheFirstFailure() throws Exception {
    String script = "printf %s \"$1\" > \"out-$v\"; test \"$v\" = 007";

    JsonNode commands =
        json(
                1,
                "submit",
                "--project",
                project.toString(),
                "--user",
                "ana",
                "--wait",
                "--json",
                "--sweep",
                "v=007,it's $(id)",
                "--",
                "sh",
                "-c",
                script,
                "sh",
                "{v}")
            .path("commands");

    assertThat(commands).extracting(row -> row.path("exit_code").asInt()).containsExactly(0, 1);
    assertThat(project.resolve("out-007")).hasContent("007");
    assertThat(project.resolve("out-it's $(id)")).hasContent("it's $(id)");
  }

  @Test
  @Order(2)
  void mistakesAreNamed() throws Exception {
    assertThat(sga(125, "serve").err()).contains("A server is already running in");
    assertThat(sga(125, "logs", "nope").err()).contains("There is no command 'nope'");
    assertThat(sga(125, "submit", "--project", project.toString(), "--cores", "64", "true").err())
        .contains("No pool fits");
    assertThat(submitting(125, "--param", "sga_memroy_mb=10", "true").err())
        .contains("sga_memroy_mb", "Did you mean sga_memory_mb?");
    assertThat(submitting(125, "--user", "a".repeat(300), "true").err()).contains("at most 128");
    assertThat(sga(125, "logs", "no\033[2J\u202Epe").err()).contains("no?[2J?pe");
    assertThat(Files.getPosixFilePermissions(folder.resolve("my server/address.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  @Order(3)
  void commandsOutliveAnInterruptedFollowerAndAKilledServer() throws Exception {
    String running = submit(SPEAK_AND_WAIT);
    try (Launched follower = launch("logs", "--follow", running)) {
      follower.awaitOutput("^begun$");
      follower.awaitOutput("^trouble$");
      follower.signal("INT");
      follower.assertExits(130);
      assertThat(follower.out()).isEqualTo("begun\n");
    }
    // Under the name sh it would count as brief, and be sent to wait on the machine.
    String late = "cat out-007 > late; echo finished";
    String queued = submitting(0, "--program", "late", "sh", "-c", late).out().strip();
    assertThat(sga(0, "status").out())
        .containsPattern(running + " .* running ")
        .containsPattern(queued + " .* queued +\\w");

    server.signal("KILL");
    server.assertExits(137);
    assertThat(sga(125, "status").err()).contains("No server is running in");
    serve();

    assertThat(sga(0, "cancel", running).out()).isEqualTo(running + " cancelled\n");
    String shortName = queued.substring(queued.indexOf('.') + 1);
    assertThat(sga(0, "logs", "--follow", shortName).out()).isEqualTo("finished\n");
    assertThat(project.resolve("late")).hasContent("007");
    assertThat(json(0, "status", "--json").path("commands"))
        .extracting(row -> row.path("exit_code").asInt())
        .containsExactly(0, 1, 143, 0);
  }

  @Test
  @Order(4)
  void thePageNeedsTheTokenThatOnlyItsOwnerIsGiven() throws Exception {
    Matcher link = Pattern.compile("Page: (\\S+)#token=(\\w+)").matcher(sga(0, "status").out());
    assertThat(link.find()).isTrue();

    assertThat(answerTo(link.group(1) + "api/v1/status", "wrong")).isEqualTo(401);
    assertThat(answerTo(link.group(1) + "api/v1/status", link.group(2))).isEqualTo(200);
    assertThat(answerTo(link.group(1) + "metrics", "none")).isEqualTo(200);
    assertThat(server.output()).doesNotContain(link.group(2));
    assertThat(folder.resolve("my server/local-azure/logs/sga-azure.log"))
        .content()
        .contains(link.group(1))
        .doesNotContain(link.group(2));
  }

  @Test
  @Order(5)
  void aTablesSweepIsWaitedForRetriedAndCancelledByItsId() throws Exception {
    Path table = folder.resolve("table.csv");
    Files.writeString(table, "\uFEFFMy doses;\r\nid;dose\r\n\r\n01;1,5\r\n02;\033\u202E\r\n");
    String script = "cat verdict; test $id = 01 || grep -q yes verdict && echo \"$dose\" >d$id";
    Files.writeString(project.resolve("verdict"), "no\n");

    Launched submit = submitting(0, "--sweep-csv", table.toString(), "sh", "-c", script);

    String sweep = sweepOf(submit);
    List<String> ids = submit.out().lines().toList();
    assertThat(ids).hasSize(2);
    assertThat(sga(1, "status", "--wait", sweep).err()).contains("2 of 2 ended, 1 failed");
    assertThat(project.resolve("d01")).hasContent("1,5");
    assertThat(sga(0, "status", "--failed", sweep).out())
        .contains(ids.get(1), "dose='??'")
        .doesNotContain(ids.get(0));

    Files.writeString(project.resolve("verdict"), "yes\n");
    assertThat(sga(0, "retry", sweep).out()).isEqualTo(ids.get(1) + " retried\n");
    sga(0, "status", "--wait", sweep);
    assertThat(sga(0, "logs", ids.get(1)).out()).isEqualTo("yes\n");
    assertThat(sga(0, "logs", "--attempt", "1", ids.get(1)).out()).isEqualTo("no\n");

    String sleepers = sweepOf(submitting(0, "--copies", "3", "sleep", "600"));
    assertThat(sga(0, "cancel", sleepers).out().lines()).hasSize(3);
    assertThat(sga(143, "status", "--wait", sleepers).err()).contains("3 cancelled");
    // Only the first test's command has failed and not been retried.
    assertThat(json(1, "retry", "--failed", "--wait", "--json").path("commands")).hasSize(1);
    assertThat(sga(0, "status", "--wait").err()).contains("1 command had failed before this wait");
  }

  @Test
  @Order(6)
  void aSubmitThatTheServerRunsEndsAtCtrlCAndLeavesItsCommand() throws Exception {
    Path classes = folder.resolve("classes.log");
    ProcessBuilder line =
        new ProcessBuilder("env", "--default-signal=INT", Stage.DIST + "/bin/sga");
    line.command().addAll(List.of("submit", "--project", "my project", "--wait", "sleep", "600"));
    line.directory(folder.toFile()).environment().put("SGA_DIR", "my server");
    line.environment().put("SGA_JAVA_OPTS", "-Xlog:class+load:file=classes.log");

    try (Launched client = Launched.start(folder, temporary -> line)) {
      client.awaitOutput("@my");
      client.signal("INT");
      client.assertExits(130);

      assertThat(classes).content().contains("RelayClient").doesNotContain("picocli");
      String id = client.out().strip();
      assertThat(sga(0, "cancel", id).out()).isEqualTo(id + " cancelled\n");
      sga(143, "status", "--wait", id);
    }
  }

  @Test
  @Order(7)
  void aClashLeavesACommandUnfetchedUntilItIsFetched() throws Exception {
    Files.writeString(project.resolve(".sgaignore"), "*.big\n");
    Files.writeString(project.resolve("a.big"), "");
    Files.writeString(project.resolve("b.raw"), "");
    String script = "echo $copy >>all.csv; echo *.big *.raw >seen";

    Launched submit =
        submitting(125, "--copies", "3", "--exclude", "*.raw", "--wait", "sh", "-c", script);

    List<String> ids = submit.out().lines().toList();
    assertThat(submit.err()).contains("Not fetched: all.csv", "2 unfetched", "sga fetch");
    assertThat(project.resolve("seen")).hasContent("*.big *.raw");
    assertThat(project.resolve("all.csv")).hasContent("1");
    assertThat(sga(125, "fetch", ids.get(1)).err()).contains("all.csv");
    sga(0, "fetch", ids.get(1), "--into", folder.resolve("theirs").toString());
    assertThat(folder.resolve("theirs/all.csv")).hasContent("2");
    assertThat(project.resolve("all.csv")).hasContent("1");
    sga(0, "fetch", "--force", ids.get(2));
    assertThat(project.resolve("all.csv")).hasContent("3");
    assertThat(json(0, "status", "--json", ids.get(2), ids.get(1)).path("commands"))
        .extracting(row -> row.path("id").asText() + " " + row.path("phase").asText())
        .containsExactly(ids.get(2) + " finished", ids.get(1) + " finished");
  }

  @Test
  @Order(8)
  void snakemakeRunsItsJobsThroughSubmit() throws Exception {
    Path workflow = Files.createDirectory(folder.resolve("workflow"));
    Files.writeString(
        workflow.resolve("Snakefile"),
        """
        rule join:
            input: "parts/a.txt", "parts/b.txt"
            output: "all.txt"
            shell: "cat {input} > {output}"
        rule part:
            output: "parts/{name}.txt"
            shell: "echo {wildcards.name} > {output}"
        """);
    ProcessBuilder line =
        new ProcessBuilder(
            Tools.find("snakemake").toString(),
            "--jobs",
            "2",
            "--cluster",
            "sga submit --project . --");
    line.directory(workflow.toFile())
        .environment()
        .put("SGA_DIR", folder.resolve("my server").toString());
    line.environment()
        .merge("PATH", Stage.DIST.resolve("bin").toString(), (old, bin) -> bin + ":" + old);

    try (Launched snakemake = Launched.start(folder, temporary -> line)) {
      snakemake.assertExits(0);

      assertThat(workflow.resolve("all.txt")).hasContent("a\nb");
      assertThat(json(0, "status", "--all", "--json").path("commands"))
          .filteredOn(row -> row.path("project").asText().endsWith("/workflow"))
          .extracting(row -> row.path("id").asText())
          .hasSize(3)
          .allSatisfy((ThrowingConsumer<String>) id -> sga(0, "status", "--wait", id));
    }
  }

  @Test
  @Order(9)
  void aDrainWaitsForOpenCommandsAndTheReportOutlastsTheServer() throws Exception {
    String used = anasRow();
    assertThat(used).startsWith("commands,ana,3,2,");
    String open = submit("exec sleep 600");

    try (Launched drain = launch("drain")) {
      drain.awaitOutput("Draining, with 1 open command");
      assertThat(sga(125, "submit", "--project", project.toString(), "true").err())
          .contains("draining");
      sga(0, "cancel", open);
      drain.assertExits(0);
    }

    server.assertExits(0);
    assertThat(server.err()).doesNotContain("Warning", "\tat ");
    assertThat(folder.resolve("my server/local-azure/machines"))
        .isDirectoryNotContaining("glob:**.pid");
    assertThat(anasRow()).isEqualTo(used);
  }

  private static void serve() throws IOException {
    server =
        launch(
            "serve",
            "--set",
            "sga_max_machines=1",
            "--set",
            "sga_heartbeat_interval=1s",
            "--set",
            "sga_node_timeout=6s");
    server.awaitOutput("^ready$");
    assertThat(server.out()).contains("Status page: http://127.0.0.1:");
  }

  private static String anasRow() throws Exception {
    String report = sga(0, "report", "--by", "user", "--format", "csv").out();
    return report.lines().filter(row -> row.contains(",ana,")).findFirst().orElseThrow();
  }

  private static int answerTo(String url, String token) throws IOException {
    HttpURLConnection page = (HttpURLConnection) URI.create(url).toURL().openConnection();
    page.setRequestProperty("Authorization", "Bearer " + token);
    return page.getResponseCode();
  }

  private static String sweepOf(Launched submit) {
    return Pattern.compile("Sweep (\\S+)")
        .matcher(submit.err())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private static Launched submitting(int exitCode, String... arguments) throws Exception {
    List<String> line = new ArrayList<>(List.of("submit", "--project", project.toString()));
    line.addAll(List.of(arguments));
    return sga(exitCode, line.toArray(String[]::new));
  }

  private static String submit(String script) throws Exception {
    return sga(0, "submit", "--project", project.toString(), "sh", "-c", script).out().strip();
  }

  private static JsonNode json(int exitCode, String... arguments) throws Exception {
    return new ObjectMapper().readTree(sga(exitCode, arguments).out());
  }

  private static Launched sga(int exitCode, String... arguments) throws Exception {
    try (Launched client = launch(arguments)) {
      client.assertExits(exitCode);
      return client;
    }
  }

  private static Launched launch(String... arguments) throws IOException {
    // A build that runs in the background ignores SIGINT, and its children would inherit that.
    List<String> line = new ArrayList<>(List.of("env", "--default-signal=INT"));
    line.add("SGA_DIR=" + folder.resolve("my server"));
    line.add(System.getProperty("sga.dist") + "/bin/sga");
    line.addAll(List.of(arguments));
    return Launched.start(folder, temporary -> new ProcessBuilder(line));
  }
}
