package csgrid.cloud.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Json;
import csgrid.cloud.images.TestImage;
import csgrid.cloud.images.TestRegistry;
import csgrid.cloud.images.Tools;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIf;

/** Every way in which a command brings its own software, through the packaged programs. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SoftwareIT extends ImageServer {
  private TestImage layered;
  private Path project;

  @Override
  Map<String, String> settings() throws IOException {
    return Map.of(
        "sga_command_network", "request",
        "sga_pool_default_gpus", "2",
        "sga_devices", "gpus=" + device("gpu0") + "," + device("gpu1"),
        "sga_program_ruled_image", "layered:1",
        "sga_program_ruled_env_FROM_RULE", "yes");
  }

  @BeforeAll
  void publish() throws IOException {
    layered =
        TestImage.busybox(folder.resolve("layered"))
            .configure("--config.env=GREETING=from the image")
            .layer(
                root -> {
                  for (String file :
                      List.of("opt/kept", "opt/gone", "opt/cache/old", "root/tool")) {
                    write(root.resolve(file), file);
                  }
                  Files.createLink(root.resolve("opt/twin"), root.resolve("opt/kept"));
                  Files.createSymbolicLink(root.resolve("opt/link"), Path.of("/root/tool"));
                  Files.setPosixFilePermissions(
                      root.resolve("root/tool"), PosixFilePermissions.fromString("rwxr-xr-x"));
                })
            .layer(
                root -> {
                  for (String file :
                      List.of("opt/.wh.gone", "opt/cache/.wh..wh..opq", "opt/cache/new")) {
                    write(root.resolve(file), "");
                  }
                });
    registry.push(layered, "library/layered:1");
  }

  @BeforeEach
  void newProject() throws IOException {
    project = Files.createTempDirectory(folder, "project");
  }

  @Test
  @EnabledIf(Prerequisites.ROOT)
  void aCommandSeesItsImageAsRuncShowsItAndEachLayerIsPulledOnce() throws Exception {
    String look =
        "echo $GREETING $PATH; cat /opt/link /opt/twin; find /opt /root /bin | sort | xargs stat -c"
            + " '%N %A %Y'; find /opt /root /bin -type f | sort | xargs md5sum";
    Path bundle = folder.resolve("bundle");
    Tools.run("umoci", "unpack", "--image", layered.tagged(), bundle);
    ObjectNode config = (ObjectNode) Json.MAPPER.readTree(bundle.resolve("config.json").toFile());
    config
        .withObject("/process")
        .put("terminal", false)
        .putArray("args")
        .add("sh")
        .add("-c")
        .add(look);
    Json.MAPPER.writeValue(bundle.resolve("config.json").toFile(), config);
    String expected =
        Tools.run(
            "runc",
            "--root",
            folder.resolve("runc"),
            "run",
            "-b",
            bundle,
            "look-" + UUID.randomUUID());

    submit(0, "(" + look + ") > seen-{v}", "--image", "layered:1", "--sweep", "v=1,2,3");
    submit(0, "echo $FROM_RULE $GREETING > ruled", "--program", "ruled");

    assertThat(expected)
        .contains("/opt/cache/new", "from the image")
        .doesNotContain("/opt/gone", "cache/old");
    assertThat(project.resolve("seen-3")).content().isEqualTo(expected);
    assertThat(project.resolve("ruled")).hasContent("yes from the image");
    assertThat(registry.downloads()).isNotEmpty().doesNotHaveDuplicates();
  }

  @Test
  void aColleagueBringsAnArchiveAMountAndAPrivateImageOfTheirOwn() throws Exception {
    Map<String, String> remote = Map.of("SGA_SERVER", url, "SGA_TOKEN", addUser("colleague"));
    Path archive = folder.resolve("saved.tar");
    layered.copyTo("docker-archive:" + archive);
    Path data = write(folder.resolve("reference data/genome"), "ACGT").getParent();
    String script =
        "cat '%1$s/genome' > read; echo $A$GREETING > said; ! touch '%1$s/new'".formatted(data);

    submit(
        remote,
        0,
        script,
        "--image",
        "docker-archive:" + archive,
        "--mount",
        "" + data,
        "--env",
        "A=it's ");

    assertThat(project.resolve("read")).hasContent("ACGT");
    assertThat(project.resolve("said")).hasContent("it's from the image");
    try (TestRegistry closed = new TestRegistry(folder.resolve("closed"), true)) {
      String image = closed.push(layered, "private:1");
      Path login = write(folder.resolve("login"), TestRegistry.LOGIN + "\n");
      submit(remote, 0, "test -e /opt/kept", "--image", image, "--registry-login", "file:" + login);
      assertThat(submit(125, "true", "--image", image).err()).contains("wants a login");
    }
  }

  @Test
  void aSecretReachesItsCommandAndNoFileOrProcessList() throws Exception {
    String secret = UUID.randomUUID().toString();
    Gate gate = new Gate();
    String script = "echo $KEY | md5sum > digest; " + gate.script();
    String id = start(Map.of("MY_KEY", secret), script, "--secret", "KEY=env:MY_KEY");
    gate.awaitArrival();

    assertThat(ProcessHandle.allProcesses().flatMap(each -> each.info().commandLine().stream()))
        .noneMatch(line -> line.contains(secret));
    assertThat(filesHolding(secret)).isEmpty();
    gate.open();
    assertThat(sga(0, "status", "--wait", "--json", id).output())
        .contains("sga_secret_KEY")
        .doesNotContain(secret);
    assertThat(project.resolve("digest"))
        .content()
        .isEqualTo(Tools.run("sh", "-c", "echo $0 | md5sum", secret));
    assertThat(filesHolding(secret)).isEmpty();
  }

  @Test
  void aCommandHasOnlyTheNetworkCoresAndDevicesThatItAskedFor() throws Exception {
    String network = "readlink /proc/self/ns/net";
    String look =
        "(echo $SGA_CORES $OMP_NUM_THREADS; ls %s/gpu* | wc -l; %s) > "
            .formatted(folder.resolve("devices"), network);

    submit(0, look + "plain", "--image", "shell");
    submit(0, look + "asked", "--image", "shell", "--cores", "2", "--gpus", "1", "--network");

    String machines = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
    assertThat(project.resolve("plain"))
        .content()
        .startsWith("1 1\n0\nnet:")
        .doesNotContain(machines);
    assertThat(project.resolve("asked")).hasContent("2 2\n1\n" + machines);
    assertThat(submit(125, "true", "--gpus", "3").err()).contains("2 of the 3 gpus");
  }

  @Test
  void aRetryCarriesOnFromItsCheckpointAndGetsMoreMemory() throws Exception {
    String count = "echo x >> state; [ $(wc -l < state) = 3 ]";
    JsonNode counted =
        commandOf(submit(0, count, "--retries", "2", "--checkpoint", "state", "--json"));
    String hungry = "exec dd if=/dev/zero of=/dev/null bs=90M count=1";
    JsonNode grown = commandOf(submit(0, hungry, "--retries", "1", "--memory-mb", "64", "--json"));

    assertThat(counted.path("history").findValuesAsText("ending"))
        .containsExactly("exited", "exited", "succeeded");
    assertThat(grown.path("history").findValuesAsText("ending"))
        .containsExactly("out_of_memory", "succeeded");
  }

  @Test
  void aCheckpointCanBeFetchedAndOutlivesItsMachine() throws Exception {
    Gate gate = new Gate();
    String script =
        "if [ -e state ]; then cp state resumed; else echo half > draft; mv draft state; "
            + gate.script()
            + "; fi";
    String id = start(Map.of(), script, "--checkpoint", "state", "--checkpoint-interval", "1s");
    gate.awaitArrival();
    Path fetched = folder.resolve("fetched");

    await()
        .atMost(Stage.PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptionsInstanceOf(AssertionError.class)
        .until(
            () ->
                sga(0, "fetch", "--into", "" + fetched, id) != null
                    && Files.exists(fetched.resolve("state"))
                    && Files.size(fetched.resolve("state")) > 0);
    cloud.evict(cloud.machines().get(0), Duration.ZERO);

    sga(0, "status", "--wait", id);
    assertThat(project.resolve("resumed")).hasContent("half");
  }

  @Test
  void theExampleRunsARealToolFromAnImageWithNoShell() throws Exception {
    TestImage jq =
        TestImage.empty(folder.resolve("jq"))
            .layer(
                root -> {
                  TestImage.install(root, "jq");
                  Files.move(root.resolve("bin/jq"), root.resolve("jq"));
                });
    ProcessBuilder line =
        new ProcessBuilder(
            System.getProperty("sga.sources") + "/examples/image/run", jq.reference());
    line.environment().put("SGA", Stage.DIST.resolve("bin/sga").toString());

    try (Launched example = Launched.start(folder, temporary -> line)) {
      example.assertExits(0);
      assertThat(example.out()).contains("coast: 43 mm, most on 2025-03-02", "hills: 57 mm");
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void anUnchangedCsGridGainsThemByRulesAndParameters() throws Exception {
    server.close();
    Path shared = write(folder.resolve("shared/key"), "hunter2").getParent();
    Properties settings = cloudSettings();
    settings.setProperty("sga_image_mirror", registry.host());
    settings.setProperty("sga_shared_folders", shared.toString());
    try (MockServer host =
        MockServer.builder(folder.resolve("host")).plugins(Stage.DIST.resolve("plugins")).open()) {
      Sga sga = host.startSga("azure", settings);
      String script = "echo $GREETING $FROM_RULE $KEY $(cat " + shared + "/key)";
      CommandRequest request =
          CommandRequest.of(
              host.createProject("user", "p"), host.installScript("ruled", "1.0.0", script));

      Command command =
          sga.submit(
              request
                  .withParameter("sga_mount", "" + shared)
                  .withParameter("sga_secret_KEY", "file:" + shared + "/key"));

      Stage.finish(command);
      assertThat(command.output("sga-stdout.log"))
          .isEqualTo("from the image yes hunter2 hunter2\n");
      Tools.run(
          "cp", "-r", StringUtils.substringBeforeLast(layered.tagged(), ":"), shared + "/oci");
      Command local = sga.submit(request.withParameter("sga_image", "oci:" + shared + "/oci"));
      Stage.finish(local);
      assertThat(local.output("sga-stdout.log")).isEqualTo("from the image yes\n");
      assertThatThrownBy(() -> sga.submit(request.withParameter("sga_mount", "" + folder)))
          .cause()
          .hasMessageContaining("sga_shared_folders");
    }
  }

  /** In the server's folder, the cloud's storage and the machines' disks, plain or in Base64. */
  private List<Path> filesHolding(String secret) throws IOException {
    Path patterns =
        Files.write(
            folder.resolve("patterns"),
            List.of(secret, Base64.getEncoder().encodeToString(secret.getBytes(UTF_8))));
    // Files may vanish while it reads.
    return Tools.run(
            "sh",
            "-c",
            "grep -rlsF -D skip -f \"$0\" \"$@\" || :",
            patterns,
            folder.resolve("server"),
            folder.resolve("cloud"))
        .lines()
        .map(Path::of)
        .toList();
  }

  private Launched submit(int exitCode, String script, String... options) throws Exception {
    return submit(Map.of(), exitCode, script, options);
  }

  private Launched submit(
      Map<String, String> variables, int exitCode, String script, String... options)
      throws Exception {
    try (Launched client = launch(variables, words(options), "--wait", "--", "sh", "-c", script)) {
      client.assertExits(exitCode);
      return client;
    }
  }

  /** Gives the id, and does not wait. */
  private String start(Map<String, String> variables, String script, String... options)
      throws Exception {
    try (Launched client = launch(variables, words(options), "--", "sh", "-c", script)) {
      client.assertExits(0);
      return client.out().strip();
    }
  }

  private List<String> words(String... options) {
    return Stream.concat(Stream.of("submit", "--project", "" + project), Stream.of(options))
        .toList();
  }

  private static JsonNode commandOf(Launched client) throws IOException {
    return Json.MAPPER.readTree(client.out()).at("/commands/0");
  }

  /** A file stands in for a device. */
  private Path device(String name) throws IOException {
    return write(folder.resolve("devices").resolve(name), "");
  }

  private static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
