package csgrid.cloud.sga.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.HostSettings;
import csgrid.cloud.core.daemon.ImmutableHostSettings;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One real Slurm for a class's tests, and for each a back end as the server opens it. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnPrivateSlurm {
  /** A line of shell that says it has begun, and waits until the test makes the file open. */
  static final String GATE = "echo run >>runs; until [ -e open ]; do sleep 0.1; done";

  Path site;
  Path own;
  Path project;
  RecordingListener heard;
  Platform.Parts parts;
  Backend backend;
  private Process cluster;
  private Resources resources = new Resources();

  /** The options of {@code private-slurm}. */
  abstract List<String> clusterOptions() throws IOException;

  @BeforeAll
  void startCluster(@TempDir Path folder) throws IOException {
    Assumptions.assumeTrue(
        System.getenv("CI") != null || Files.exists(Path.of("/usr/sbin/slurmctld")),
        "Install slurmctld and slurmd");
    site = folder.toRealPath();
    List<String> line = new ArrayList<>(List.of("./private-slurm", "run", site + "/c", "--quick"));
    line.addAll(clusterOptions());
    cluster = new ProcessBuilder(line).redirectErrorStream(true).start();
    BufferedReader output = cluster.inputReader(UTF_8);
    assertThat(output.readLine()).startsWith("export SLURM_CONF=");
  }

  @BeforeEach
  void makeFolders(@TempDir Path folder) throws IOException {
    own = folder.toRealPath();
    project = Files.createDirectory(own.resolve("it's 100%j"));
  }

  @AfterEach
  void stopBackend() {
    resources.close();
  }

  @AfterAll
  void stopCluster() throws Exception {
    if (cluster != null) {
      cluster.getOutputStream().close();
      cluster.waitFor();
    }
  }

  /** Opens the platform with no root folder, as a server without CSGrid does. */
  void open(String... pairs) throws IOException {
    resources.close();
    resources = new Resources();
    parts = partsIn(resources, pairs);
    backend = resources.add(parts.backend());
    heard = new RecordingListener();
  }

  Platform.Parts partsIn(Resources holder, String... pairs) throws IOException {
    Properties given = Tasks.properties(pairs);
    given.setProperty("slurm_conf_path", site + "/c/slurm.conf");
    given.setProperty("slurm_poll_interval", "1s");
    given.setProperty("csbase_sga_name", "slurm");
    given.putIfAbsent("csbase_persistence_path", own + "/journal");
    Settings settings = new Settings(given);
    HostSettings host =
        ImmutableHostSettings.copyOf(HostSettings.read(settings)).withRootFolder("");
    return new SlurmPlatform(settings).open(host, holder);
  }

  void start(String... pairs) throws IOException {
    open(pairs);
    backend.start(heard);
  }

  void submit(String id, String partition, String script) throws IOException {
    backend.submit(
        Tasks.inProject(id, project, "bash", "-uc", script),
        ImmutableNeeds.builder().pool(partition).build());
  }

  CommandRecord run(String id, String script) throws IOException {
    submit(id, "main", script);
    return heard.awaitEnd(id);
  }

  void awaitFile(String name) {
    RecordingListener.eventually(() -> Files.exists(project.resolve(name)));
  }

  String log(CommandRecord command, LiveLogs.Stream stream) throws IOException {
    return parts
        .logs()
        .read(command, command.lastAttempt().orElseThrow(), stream, 0, 1 << 20)
        .map(piece -> new String(piece.bytes(), UTF_8))
        .orElse("no log");
  }

  List<Path> jobFolders() throws IOException {
    try (Stream<Path> all = Files.list(stateFolder())) {
      return all.filter(folder -> !folder.endsWith("news") && !folder.endsWith(HostView.TREES))
          .toList();
    }
  }

  Path stateFolder() {
    return own.resolve("jobs/v1/" + parts.journal().owner());
  }

  /** Runs one of Slurm's commands, which must succeed. */
  String slurm(String... words) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().put("SLURM_CONF", site + "/c/slurm.conf");
    Process process = builder.start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).trim();
    assertThat(process.onExit().join().exitValue()).as(said).isZero();
    return said;
  }

  static Path program(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, "#!/bin/sh\n" + text).toFile().setExecutable(true)).isTrue();
    return file;
  }
}
