package csgrid.cloud.system;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.bench.slurm.PrivateSlurm;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.images.TestImage;
import csgrid.cloud.images.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Workflow engines that others wrote, configured as the manual says, each on a scatter and gather.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TesEnginesIT extends ImageServer {
  private static final String SUMMARY = "cat=2,dog=1";

  private Path granted;
  private Path work;
  private String token;
  private TesClient tes;

  @Override
  Map<String, String> settings() {
    return Map.of();
  }

  @BeforeAll
  void addUser() throws Exception {
    granted = Files.createDirectory(folder.resolve("granted"));
    token = addUser("researcher", "--folder", granted.toString());
    tes = new TesClient(url + "/ga4gh/tes/v1", "Bearer " + token);
  }

  @BeforeEach
  void makeFolder() throws IOException {
    work = Files.createTempDirectory(granted, "work");
    Files.writeString(work.resolve("text.txt"), "a cat\na dog\nanother cat\n");
  }

  @Test
  @Order(1)
  void sprocketGathersAndReportsAFailingTask() throws Exception {
    try (Launched run = sprocket("true")) {
      run.assertExits(0);
      assertThat(run.out()).contains(SUMMARY);
    }
    assertThat(sga(0, "report", "--by", "program").out()).containsPattern("(?m)^count +2 ");
    try (Launched run = sprocket("[ $word = dog ] || exit 9")) {
      run.assertExits(1);
      assertThat(run.err()).containsPattern("code 9");
    }
    // The other shard may outlast its engine.
    await().atMost(Stage.PATIENCE).until(tes::isIdle);
  }

  @Test
  @Order(2)
  void sprocketCancelsItsTasksWhenItIsInterrupted() throws Exception {
    Gate gate = new Gate();
    try (Launched run = sprocket(gate.script())) {
      await().atMost(Stage.PATIENCE).until(() -> gate.waiting().size() == 2);
      List<String> ids =
          await()
              .atMost(Stage.PATIENCE)
              .until(() -> tes.ids("state=RUNNING"), found -> found.size() == 2);
      run.signal("INT");
      for (String id : ids) {
        tes.finish(id, "CANCELED");
      }
    }
    assertThat(gate.waiting()).isEmpty();
  }

  @Test
  @Order(3)
  void snakemakeGathers() throws Exception {
    Path script = resource("snakemake_root.py");
    TestImage image =
        TestImage.busybox(folder.resolve("python"), "bash")
            .layer(
                root -> {
                  for (String line :
                      Tools.run("env", "/usr/bin/python3", script, root).lines().toList()) {
                    if (line.startsWith("/")) {
                      TestImage.installLibraries(root, Path.of(line));
                    }
                  }
                });
    registry.push(image, "library/snakemake:7");
    resource("Snakefile");

    try (Launched run =
        engine(
            Map.of("TES_TOKEN", token, "PYTHONPATH", Tools.cache().resolve("py-tes").toString()),
            Tools.find("snakemake").toString(),
            "--tes",
            url,
            "--jobs=4",
            "--container-image=snakemake:7")) {
      run.assertExits(0);
    }
    assertThat(work.resolve("summary.txt")).hasContent(SUMMARY);
  }

  @Test
  @Order(4)
  void cromwellOutlastsAKilledServerAndAKilledMachine() throws Exception {
    Gate gate = new Gate();
    try (Launched run = cromwell("[ $word = dog ] || " + gate.script())) {
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> !gate.waiting().isEmpty() || run.output().contains("Failed"));
      assertThat(run.output()).doesNotContain("Failed");
      ProcessHandle first = gate.awaitArrival();
      await().atMost(Stage.PATIENCE).until(() -> run.output().split("job id: ", -1).length > 2);

      server.signal("KILL");
      server.assertExits(137);
      String before = url;
      serve(cloudSettings());
      assertThat(url).isEqualTo(before);

      assertThat(cloud.evict(cloud.machines().get(0), Duration.ZERO)).isTrue();
      await().atMost(Stage.PATIENCE).until(() -> !gate.waiting().contains(first));
      gate.open();
      run.assertExits(0);
      assertThat(run.out()).contains(SUMMARY);
    }
    JsonNode tasks = tes.get("/tasks?view=BASIC&name_prefix=words.");
    assertThat(tasks.findValuesAsText("state")).containsExactly("COMPLETE", "COMPLETE", "COMPLETE");
    assertThat(tasks.findValuesAsText("attempts")).contains("2");
  }

  @Test
  @Order(5)
  void sprocketGathersOnSlurm() throws Exception {
    server.close();
    try (PrivateSlurm slurm =
        SlurmStage.startSlurm(folder, "--nodes", "1", "--cpus", "2", "--quick")) {
      serve(
          slurm.settings(folder.resolve("cluster"), folder.resolve("slurm-sga")),
          "--share",
          "slurm");
      try (Launched cluster = server;
          Launched run = sprocket("true")) {
        run.assertExits(0);
        assertThat(run.out()).contains(SUMMARY);
        assertThat(tes.get("/tasks?view=BASIC&page_size=3").findValuesAsText("sga"))
            .containsExactly("slurm", "slurm", "slurm");
      }
    }
  }

  private Launched sprocket(String before) throws IOException {
    FileTrees.delete(work.resolve("inputs"));
    Files.createDirectories(work.resolve("inputs/file"));
    Files.writeString(
        work.resolve("sprocket.toml"),
        """
        [run.backends.default]
        type = "tes"
        url = "%1$s/ga4gh/tes/v1/"
        auth = { type = "bearer", token = "%2$s" }
        inputs = "file://%3$s/inputs/"
        outputs = "file://%3$s/outputs/"
        interval = 1
        insecure = true
        """
            .formatted(url, token, work));
    return engine(
        Map.of(),
        "" + Tools.find("sprocket"),
        "run",
        "" + resource("scatter.wdl"),
        "" + inputs(before));
  }

  private Launched cromwell(String before) throws IOException {
    Path jar = Tools.find("cromwell").toRealPath().resolveSibling("../share/cromwell/cromwell.jar");
    Path config =
        Files.writeString(
            work.resolve("cromwell.conf"),
            """
            include required(classpath("application"))
            docker.hash-lookup.enabled = false
            backend.default = TES
            backend.providers.TES {
              actor-factory = "cromwell.backend.impl.tes.TesBackendLifecycleActorFactory"
              config {
                endpoint = "%s/ga4gh/tes/v1/tasks"
                bearer-token = "%s"
                root = "%s/cromwell-executions"
                dockerRoot = "/cromwell-executions"
                poll-backoff { min = 1s, max = 1s, multiplier = 1, randomization-factor = 0 }
              }
            }
            system.new-workflow-poll-rate = 1
            system.job-rate-control.per = 1s
            """
                .formatted(url, token, work));
    return engine(
        Map.of(),
        System.getProperty("java.home") + "/bin/java",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dconfig.file=" + config,
        "-jar",
        jar.toString(),
        "run",
        "--inputs",
        inputs(before).toString(),
        resource("scatter.wdl").toString());
  }

  /** Each shard runs a line of shell before it counts its word. */
  private Path inputs(String before) throws IOException {
    Map<String, Object> inputs =
        Map.of(
            "words.text",
            work + "/text.txt",
            "words.wanted",
            List.of("cat", "dog"),
            "words.before",
            before);
    return Files.write(work.resolve("inputs.json"), Json.MAPPER.writeValueAsBytes(inputs));
  }

  /** It gets none of this computer's credentials, proxies or configuration. */
  private Launched engine(Map<String, String> variables, String... words) throws IOException {
    return Launched.start(
        folder,
        temporary -> {
          ProcessBuilder line = new ProcessBuilder(words).directory(work.toFile());
          line.environment().keySet().retainAll(List.of("PATH", "LC_ALL"));
          line.environment().putAll(variables);
          line.environment().put("HOME", temporary.toString());
          line.environment().put("TMPDIR", temporary.toString());
          return line;
        });
  }

  private Path resource(String name) throws IOException {
    try (InputStream in = requireNonNull(getClass().getResourceAsStream("tes/" + name))) {
      return Files.write(work.resolve(name), in.readAllBytes());
    }
  }
}
