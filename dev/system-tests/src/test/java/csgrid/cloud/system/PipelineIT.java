package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.bench.slurm.PrivateSlurm;
import csgrid.cloud.images.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Graphs as a user runs them, on one server and one local cloud that outlasts it. */
class PipelineIT {
  private static final Path EXAMPLES = Path.of(System.getProperty("sga.sources"), "examples");
  private static final String SGA = Stage.DIST.resolve("bin/sga").toString();
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir static Path shared;
  private static Launched cloud;
  private static Launched server;

  @TempDir Path project;

  @BeforeAll
  static void startCloudAndServer() throws IOException {
    cloud = launch(shared, SGA, "cloud", "--dir", "cloud");
    cloud.awaitOutput("^ready$");
    startServer();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.close();
    cloud.close();
  }

  @Test
  void aPipelineRunsIsDrawnAndIsReusedAlsoFromJava() throws Exception {
    Path example = EXAMPLES.resolve("pipeline");
    for (String name : List.of("count.awk", "merge.awk", "pipeline.jsonl")) {
      Files.copy(example.resolve(name), project.resolve(name));
    }
    Files.writeString(project.resolve("book.txt"), "To be, or\nnot to be,\nto sleep, to\n");

    JsonNode graph =
        json(0, "submit", "--json", "--project", ".", "--graph", "pipeline.jsonl", "--wait");
    assertThat(project.resolve("words.txt")).content().startsWith("4 to\n2 be\n");
    assertThat(project).isDirectoryNotContaining("glob:**/{part,count}-*");

    String dot = run(0, SGA, "graph", graph.path("sweep").asText(), "--trace", "trace.json").out();
    assertThat(dot.lines().filter(line -> line.contains("->"))).hasSize(6);
    assertThat(
            JSON.readTree(project.resolve("trace.json").toFile()).path("traceEvents").valueStream())
        .filteredOn(event -> event.path("ph").asText().equals("X"))
        .extracting(event -> event.path("name").asText())
        .containsExactlyInAnyOrder("split", "count 0", "count 1", "count 2", "merge");

    Files.delete(project.resolve("words.txt"));
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    assertThat(
            run(
                    0,
                    java,
                    "-cp",
                    Stage.DIST + "/lib/sga/*",
                    example.resolve("Words.java").toString(),
                    ".")
                .out())
        .isEqualTo("4 to\n");
    assertThat(json(0, "status", "--json", "--find", "count.awk").findValuesAsText("reused"))
        .containsExactly("false", "false", "false", "true", "true", "true");

    Files.writeString(project.resolve("merge.awk"), "{ print }");
    assertThat(
            run(
                    0,
                    SGA,
                    "submit",
                    "--project",
                    ".",
                    "--graph",
                    "pipeline.jsonl",
                    "--reuse",
                    "--dry-run")
                .out())
        .contains("run    merge: ", "reuse  split: ", "That would take about");
  }

  @Test
  void sparseLuOutlastsAKilledServerAndEqualsASerialFactorisation() throws Exception {
    Tools.find("python3");
    Files.copy(EXAMPLES.resolve("sparselu/sparselu.py"), project.resolve("sparselu.py"));
    String submit =
        "python3 sparselu.py matrix 4 && python3 sparselu.py graph 4 | \"$0\" submit --project ."
            + " --graph -";
    List<String> ids = run(0, "sh", "-c", submit, SGA).out().lines().toList();
    server.awaitOutput(ids.get(1));

    server.signal("KILL");
    server.assertExits(137);
    startServer();

    run(0, SGA, "status", "--wait", ids.get(ids.size() - 1));
    run(0, SGA, "status", "--wait");
    assertThat(run(0, "python3", "sparselu.py", "check", "4").out()).contains("equals a serial");
  }

  @Test
  void aChainDownloadsNothingThatItsNodeMadeAndCarriesOnAfterAFailure() throws Exception {
    Files.writeString(project.resolve("step"), "test $1 = 3 || head -c 100000 /dev/urandom > f$1");
    StringBuilder chain = new StringBuilder();
    for (int link = 1; link <= 5; link++) {
      chain.append(
          "{\"command\": [\"sh\", \"step\", %d], \"inputs\": [\"step\", \"%s\"], \"outputs\": [\"f%d\"]}\n"
              .formatted(link, link == 1 ? "step" : "f" + (link - 1), link));
    }
    Files.writeString(project.resolve("chain"), chain);

    JsonNode failed = json(125, "submit", "--json", "--project", ".", "--graph", "chain", "--wait");
    assertThat(failed.findValuesAsText("phase"))
        .containsExactly("finished", "finished", "finished", "blocked", "blocked");
    assertThat(failed.at("/commands/4/summary").asText())
        .contains(failed.at("/commands/2/id").asText(), "f3");

    Files.writeString(project.resolve("step"), "head -c 100000 /dev/urandom > f$1");
    run(0, SGA, "retry", failed.at("/commands/2/id").asText());
    JsonNode mended = json(0, "status", "--json", "--wait", failed.path("sweep").asText());

    assertThat(project.resolve("f5")).hasSize(100_000);
    assertThat(mended.at("/commands/2/history").findValuesAsText("ending"))
        .containsExactly("exited", "succeeded");
    for (String output : mended.findValuesAsText("output_folder")) {
      JsonNode result = JSON.readTree(Path.of(output, "sga-result.json").toFile());
      assertThat(result.at("/cache/bytes_fetched").asLong()).isLessThan(100_000);
    }
  }

  @Test
  void aCheckpointCanBeFetchedWhileItsCommandRunsAndItsRetryStartsWithIt() throws Exception {
    String script = "test -f state && exec cp state out; echo saved > state; exec sleep 600";
    String id =
        run(
                0,
                SGA,
                "submit",
                "--project",
                ".",
                "--checkpoint",
                "state",
                "--checkpoint-interval",
                "1s",
                "--output",
                "out",
                "sh",
                "-c",
                script)
            .out()
            .strip();

    run(
        0,
        "sh",
        "-c",
        "until \"$0\" fetch \"$1\" --into copy && test -s copy/state; do rm -rf copy; sleep 1;"
            + " done",
        SGA,
        id);
    assertThat(project.resolve("copy/state")).hasContent("saved");

    run(0, SGA, "cancel", id);
    run(143, SGA, "status", "--wait", id);
    run(0, SGA, "retry", id);
    assertThat(run(0, SGA, "status", "--wait", id).err()).contains("Exit code 0");
    assertThat(project.resolve("out")).hasContent("saved");
  }

  @Test
  void theExampleRunsOnSlurm() throws Exception {
    assumeTrue(PrivateSlurm.isInstalled() || System.getenv("CI") != null, PrivateSlurm.ADVICE);
    String slurm = EXAMPLES.resolveSibling("sga-slurm-plugin/private-slurm").toString();
    String cluster = project.resolve("slurm").toString();
    Files.writeString(project.resolve("book"), "to be\nor not\nto go\n");
    Files.writeString(
        project.resolve("slurm.properties"),
        """
        csbase_sga_name=cluster
        csbase_platform_id=Linux
        csbase_csfs_root_dir=%1$s
        csbase_persistence_path=%1$s/journal
        slurm_conf_path=%1$s/slurm/slurm.conf
        """
            .formatted(project));
    run(0, slurm, "start", cluster, "--cpus", "3", "--quick");
    try {
      String example = EXAMPLES.resolve("pipeline/run").toString();

      assertThat(run(0, "env", "SGA=" + SGA, example, "book", "--config", "slurm.properties").out())
          .startsWith("2 to\n1 be\n");
    } finally {
      run(0, slurm, "stop", cluster);
    }
  }

  private static void startServer() throws IOException {
    server =
        launch(
            shared,
            SGA,
            "serve",
            "--config",
            "cloud/azure.properties",
            "--set",
            "sga_max_machines=1",
            "--set",
            "sga_pool_default_min=1");
    server.awaitOutput("^ready$");
  }

  private JsonNode json(int exitCode, String... arguments) throws Exception {
    return JSON.readTree(
        run(exitCode, Stream.concat(Stream.of(SGA), Stream.of(arguments)).toArray(String[]::new))
            .out());
  }

  private Launched run(int exitCode, String... line) throws Exception {
    try (Launched program = launch(project, line)) {
      program.assertExits(exitCode);
      return program;
    }
  }

  private static Launched launch(Path folder, String... line) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(line).directory(folder.toFile());
    builder.environment().put("SGA_DIR", shared.resolve("serve").toString());
    return Launched.start(shared, temporary -> builder);
  }
}
