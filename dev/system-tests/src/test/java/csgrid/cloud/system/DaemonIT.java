package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.bench.slurm.PrivateSlurm;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Outcome;
import csgrid.cloud.mock.Project;
import csgrid.cloud.mock.Sga;
import csgrid.cloud.mock.corba.Endpoint;
import csgrid.cloud.ssh.OpenSshServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sgaidl.SGAControlAction;

/**
 * {@code sga daemon} from the packaged jars, with each back end, under the mock and under {@code
 * sga serve}.
 */
class DaemonIT extends SgaProcesses {
  private static final String TEXT = "a\u00e7\u00e3o \u65e5\u672c";

  @TempDir static Path shared;
  private static PrivateSlurm cluster;

  @AfterAll
  static void stopSlurm() throws Exception {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void azureRunsACommandAndObeysShutdown() throws Exception {
    try (LocalCloud cloud =
        LocalCloud.builder(folder.resolve("cloud"))
            .executor(Stage.DIST.resolve("bin/sga-executor"))
            .start()) {
      JsonNode ready = runOneCommand("azure", cloud.settings(), false);

      assertThat(ready.path("needs").toString())
          .contains("azure-copy-mechanism", "azure_storage_connection_string from its own file:");
      runUnderServe("azure", cloud.settings(), false);
      assertThat(cloud.machines()).isEmpty();
    }
  }

  @Test
  void fogbowRunsACommandAfterARestartAndFromAnotherAccount() throws Exception {
    try (LocalFogbow cloud = LocalFogbow.builder(folder.resolve("cloud")).start()) {
      JsonNode ready = runOneCommand("fogbow", cloud.settings(), true);

      assertThat(ready.path("needs").toString()).contains("at the same paths");
      runUnderServe("fogbow", cloud.settings(), true);
      assertThat(cloud.machines()).isEmpty();
    }
  }

  @Test
  void slurmRunsACommandWhoseFilesTheServerCopiesOverSsh() throws Exception {
    PrivateSlurm slurm = slurm();
    try (OpenSshServer sshd = OpenSshServer.start(Files.createDirectory(folder.resolve("sshd")))) {
      Path remote = Files.createDirectory(folder.resolve("remote"));
      Properties settings = slurm.settings(remote, folder.resolve("sga"));
      settings.putAll(sshd.settings());
      settings.setProperty("csbase_transfer_name", "ssh-datatransfer");

      JsonNode ready = runOneCommand("slurm", settings, false);

      assertThat(ready.path("needs").toString()).contains("ssh-datatransfer");
      assertThat(remote).isDirectoryRecursivelyContaining("glob:**/sandbox/**/out");

      Launched server = launch("serve", "--on", "slurm", "--config", "" + save(settings));
      server.awaitOutput("^ready$");
      assertRunsAsIfLocally();
      sga(0, "drain");
    }
  }

  @Test
  void slurmsCommandsOutliveAKilledDaemonAndAKilledServer() throws Exception {
    PrivateSlurm slurm = slurm();
    Path project = Files.createDirectory(folder.resolve("project"));
    Path config = save(slurm.settings(folder, folder.resolve("sga")));
    String door = "127.0.0.1:" + freePort();
    String manager = "corbaloc::" + door + "/SGAManager";
    Launched daemon = daemon("slurm", config, manager);
    daemon.awaitOutput("Waiting for the server at");
    Launched server = launch("serve", "--daemon", "slurm", "--listen", door);
    server.awaitOutput("^ready$");
    daemon.awaitOutput("\"needs\"");
    String script = SlurmStage.GATE + "; echo once >> ran; echo said; exit 7";
    String id = sga(0, "submit", "--project", "" + project, "sh", "-c", script).out().strip();
    assertThat(sga(125, "submit", "--project", "" + project, "--cores", "64", "true").err())
        .contains("The SGA refused the command: ");

    kill(daemon);
    daemon = daemon("slurm", config, manager);
    daemon.awaitOutput("Registered as slurm, with 1 command");
    assertThat(server.err()).doesNotContain("\tat ");
    kill(server);
    Files.createFile(project.resolve("open"));
    await().atMost(Stage.PATIENCE).until(() -> slurm.run("squeue", "--noheader").isEmpty());
    server = launch("serve", "--daemon", "slurm", "--listen", door);
    server.awaitOutput("^ready$");

    assertThat(sga(0, "logs", "--follow", id).out()).isEqualTo("said\n");
    assertThat(sga(0, "status").out()).contains("SGA slurm: registered", "code 7");
    assertThat(project.resolve("ran")).hasContent("once");
    daemon.signal("TERM");
    daemon.assertExits(143);
    assertThat(daemon.err() + server.err()).doesNotContain("Warning", "\tat ");
    assertThat(sga(125, "submit", "--project", "" + project, "true").err())
        .contains("slurm is not registered");
  }

  @Test
  void aPluginWithOnlyTheContractRunsUnderServe() throws Exception {
    dist = folder.resolve("dist");
    String install =
        """
        mkdir -p dist/plugins classes; cp -R "$1/bin" dist; ln -s "$1/lib" dist/lib
        javac -cp "$1/lib/sga/*" -d classes "$2"/src/example/*.java
        jar cf dist/plugins/local.jar -C "$2" plugin.xml -C classes .
        """;
    String example = System.getProperty("sga.sources") + "/examples/plugin";
    ProcessBuilder build = new ProcessBuilder("sh", "-ec", install, "sh", "" + Stage.DIST, example);
    Launched.start(folder, temporary -> build.directory(folder.toFile())).assertExits(0);
    Properties settings = new Properties();
    settings.setProperty("csbase_sga_name", "example");

    launch("serve", "--on", "local", "--config", "" + save(settings)).awaitOutput("^ready$");

    assertRunsAsIfLocally();
  }

  private void assertJoinsOnlyOnceCertificatesAreExchanged(
      Launched server, Launched daemon, Path trusted) throws IOException {
    Path ours = Path.of(System.getenv("SGA_TLS_DIR"));
    Path theirs = folder.resolve("keys");
    daemon.awaitOutput("its certificate is not trusted here");

    Files.copy(ours.resolve("own/certificate.pem"), theirs.resolve("trusted/server.pem"));
    server.awaitOutput("Refused a caller at 127.0.0.1.*Empty client certificate");
    assertThat(server.err()).doesNotContain("has registered");

    Files.copy(theirs.resolve("own/certificate.pem"), trusted);
  }

  /** The server has a folder of its own, and the daemon is told nothing but its address. */
  private void runUnderServe(String backend, Properties settings, boolean ownKeys)
      throws Exception {
    Path own = Files.createDirectory(folder.resolve("daemon"));
    settings.setProperty("csbase_log_path", "" + own.resolve("logs"));
    settings.setProperty("csbase_persistence_path", "" + own.resolve("journal"));
    settings.setProperty("sga_status_port", "0");
    String door = "127.0.0.1:" + freePort();
    String manager = "corbaloc::" + door + "/SGAManager";
    Launched server = launch("serve", "--daemon", backend, "--listen", door);
    String variable = ownKeys ? "SGA_TLS_DIR=" + folder.resolve("keys") : "SGA_DIR=";
    Launched daemon =
        launchWith(variable, "daemon", "--config", "" + save(settings), "--manager", manager);
    Path trusted = Path.of(System.getenv("SGA_TLS_DIR"), "trusted", folder.getFileName() + ".pem");
    if (ownKeys) {
      assertJoinsOnlyOnceCertificatesAreExchanged(server, daemon, trusted);
    }
    server.awaitOutput("^ready$");
    daemon.awaitOutput("^ready$");

    assertRunsAsIfLocally();

    Path project = folder.resolve("project");
    String script = "rm kept; echo early; exec sleep 600";
    String id = sga(0, "submit", "--project", "" + project, "sh", "-c", script).out().strip();
    Launched follower = launch("logs", "--follow", id);
    follower.awaitOutput("^early$");
    sga(0, "cancel", id);
    sga(143, "status", "--wait", id);
    follower.assertExits(0);
    assertThat(follower.output()).isEqualTo("early\n");
    assertThat(project.toFile().list()).containsExactlyInAnyOrder("out", "empty");

    assertThat(sga(0, "report", "--by", "user").out()).contains("alicia");
    assertThat(sga(0, "status", "--json").out()).contains("\"problem\":null");
    ProcessBuilder readable =
        new ProcessBuilder(
            "find",
            "" + own,
            "-mindepth",
            "1",
            "!",
            "-perm",
            "/077",
            "-prune",
            "-o",
            "-type",
            "f",
            "-print");
    assertThat(readable.start().getInputStream()).as("what other accounts can read").hasContent("");
    daemon.close();
    Files.deleteIfExists(trusted);
  }

  private void assertRunsAsIfLocally() throws Exception {
    Path project = Files.createDirectory(folder.resolve("project"));
    for (String name : new String[] {"kept", "gone", "in"}) {
      Files.writeString(project.resolve(name), name + TEXT);
    }
    String script = "rm gone; mv in out; mkdir empty; echo said; exit 7";

    Launched client =
        sga(
            7,
            "submit",
            "--project",
            "" + project,
            "--user",
            "alicia",
            "--wait",
            "sh",
            "-c",
            script);

    assertThat(project.toFile().list()).containsExactlyInAnyOrder("kept", "out", "empty");
    assertThat(Files.readString(project.resolve("out"))).isEqualTo("in" + TEXT);
    assertThat(client.warnings()).isEmpty();
    assertThat(sga(0, "logs", client.out().strip()).out()).isEqualTo("said\n");

    // All but the first of a sweep's commands get the project from one shared copy.
    Path swept = Files.createDirectory(folder.resolve("swept"));
    for (String name : new String[] {"1", "2", "3", "kept"}) {
      Files.writeString(swept.resolve(name), name);
    }
    String move = "cat kept $n >out-$n && rm $n";
    sga(0, "submit", "--project", "" + swept, "--wait", "--sweep", "n=1,2,3", "sh", "-c", move);
    assertThat(swept.toFile().list()).containsExactlyInAnyOrder("kept", "out-1", "out-2", "out-3");
    assertThat(swept.resolve("out-3")).hasContent("kept3");
  }

  /** Gives what the daemon printed when it was ready. */
  private JsonNode runOneCommand(String backend, Properties settings, boolean restart)
      throws Exception {
    try (MockServer server =
        MockServer.builder(folder.resolve("server"))
            .plugins(Stage.DIST.resolve("plugins"))
            .open()) {
      Sga sga = server.expectDaemon(settings.getProperty("csbase_sga_name"));
      Launched daemon = daemon(backend, save(settings), "" + server.listen(Endpoint.LOOPBACK));
      daemon.awaitOutput("\"needs\"");
      if (restart) {
        sga.control(SGAControlAction.RESTART);
        await().atMost(Stage.PATIENCE).until(() -> sga.registrations() == 2);
      }
      Project project = server.createProject("ana", "test");
      project.write("in", TEXT);

      Command command =
          server.submit(
              CommandRequest.of(project, server.installScript("copy", "1.0.0", "cp in out")));

      assertThat(command.await(Stage.PATIENCE)).isEqualTo(Outcome.COMPLETED);
      assertThat(project.read("out")).isEqualTo(TEXT);
      sga.control(SGAControlAction.SHUTDOWN);
      daemon.assertExits(0);
      assertThat(sga.isRegistered()).isFalse();
      return new ObjectMapper().readTree(daemon.out());
    }
  }

  private Launched daemon(String backend, Path config, String manager) throws IOException {
    return launch(
        "daemon", "--on", backend, "--config", "" + config, "--manager", manager, "--json");
  }

  /** One cluster serves the tests that need one. */
  private static PrivateSlurm slurm() throws IOException {
    if (cluster == null) {
      cluster = SlurmStage.startSlurm(shared, "--quick");
    }
    return cluster;
  }

  private static void kill(Launched process) throws Exception {
    process.signal("KILL");
    process.assertExits(137);
  }

  /** From below the ports that the kernel hands out, so that it is still free when it is used. */
  private static int freePort() throws IOException {
    int port = ThreadLocalRandom.current().nextInt(5_000, 10_000);
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (BindException taken) {
      return freePort();
    }
  }
}
