package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.PROGRAM;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.channel.NodeContract;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BubblewrapSandboxTest extends SandboxContract {
  @BeforeAll
  static void needsBubblewrap() throws Exception {
    TestMachine.requireBubblewrap();
  }

  @Override
  SandboxKind kind() {
    return SandboxKind.AUTO;
  }

  @Test
  void commandSeesNeitherTheMachinesFilesNorItsProcesses() throws IOException {
    Path settings = Files.writeString(temp.resolve("executor.properties"), "key=secret");
    String script =
        "for p in '%s' '%s' '%s' /proc/%d /etc/shadow /usr/bin/env; do [ -e \"$p\" ] && echo"
            + " \"$p\"; done";
    Assignment assignment =
        server.assign(
            "c",
            script.formatted(
                settings,
                node.work.root(),
                node.cache.folders().get(0),
                ProcessHandle.current().pid()));

    node.run(assignment);

    assertThat(server.stdout(assignment)).isEqualTo("/usr/bin/env\n");
    assertThat(server.root).doesNotExist();
  }

  @Test
  void onlyTheSandboxAndItsOwnTmpAreWritable() throws IOException {
    String script =
        "for p in . /tmp /dev/shm '%s' / /usr /etc; do [ -w \"$p\" ] && echo \"$p\"; done; grep"
            + " CapEff /proc/self/status";
    Assignment assignment = server.assign("c", script.formatted(server.onNode(PROGRAM)));

    node.run(assignment);

    assertThat(server.stdout(assignment).lines())
        .containsExactly(".", "/tmp", "/dev/shm", "CapEff:\t0000000000000000");
  }

  @Test
  void commandSeesNoOtherCommandsFilesOrProcesses() throws IOException {
    String neighbour = NodeContract.endlessCommand();
    node.begin(server.assign("other", "touch mine /tmp/mine /dev/shm/mine; " + neighbour));
    NodeContract.eventually(() -> NodeContract.isRunning(neighbour));
    Assignment assignment =
        server.assign("c", "ls .. ; ls /tmp/mine /dev/shm/mine; grep -x sleep /proc/*/comm");

    node.run(assignment);

    assertThat(server.stdout(assignment)).isEqualTo("c\n");
  }

  @Test
  void networkIsClosedUnlessTheAdministratorOpensIt() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      String connect = "bash -c ': >/dev/tcp/127.0.0.1/" + listener.getLocalPort() + "'";
      assertThat(node.run(server.assign("closed", connect)).exitCode()).isEqualTo(1);

      restartWith(Map.of("sga_command_network", "on"));

      assertThat(node.run(server.assign("open", connect)).exitCode()).isZero();
    }
  }

  @Test
  void commandFindsItsMachinesNameAndProcessors() throws IOException {
    String line = "getent hosts $(uname -n) && cat /sys/devices/system/cpu/online";

    assertThat(node.run(server.assign("c", line)).exitCode()).isZero();
  }

  @Test
  void theUsualDevicesWorkAndTerminalsAreTheCommandsOwn() throws IOException {
    String line =
        "set -e; echo x >/dev/null; head -qc1 /dev/zero /dev/urandom /dev/full | wc -c; exec"
            + " 3<>/dev/ptmx; ls /dev/pts; echo in | cat /dev/stdin";
    Assignment assignment = server.assign("c", line);

    node.run(assignment);

    assertThat(server.stdout(assignment).lines()).containsExactly("3", "0", "ptmx", "in");
  }

  @Test
  void everyNamespaceIsTheCommandsOwn() throws IOException {
    Assignment assignment = server.assign("c", "cd /proc/self/ns; readlink mnt pid ipc net");

    node.run(assignment);

    List<String> inside = server.stdout(assignment).lines().toList();
    assertThat(inside).hasSize(4);
    for (String kind : List.of("mnt", "pid", "ipc", "net")) {
      assertThat(inside)
          .doesNotContain(Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString());
    }
  }

  @Test
  void settingsInsideASystemFolderAreMasked() throws Exception {
    Path[] standIns = {
      Path.of("/usr/share"), Path.of("/usr/share/doc"), Path.of("/etc/nsswitch.conf")
    };
    try (TestNode masking = new TestNode(server, temp.resolve("other"), kind(), standIns)) {
      Assignment assignment = server.assign("c", "ls /usr/share; cat /etc/nsswitch.conf; echo end");

      masking.run(assignment);

      assertThat(server.stdout(assignment)).isEqualTo("end\n");
    }
  }

  @Test
  void theUsersNameResolvesToItsHome() throws IOException {
    Assignment assignment =
        server.assign("c", "[ $(id -un) = $USER ] && getent passwd $(id -u) | cut -d: -f6; echo ~");

    node.run(assignment);

    assertThat(server.stdout(assignment)).isEqualTo("/tmp\n/tmp\n");
  }

  @Test
  void javaFindsThatHomeToo() throws IOException {
    Path java = Path.of(System.getProperty("java.home"));
    TestMachine.require(java.startsWith("/usr") || java.startsWith("/opt"), "Needs a system Java");
    Assignment assignment =
        server.assign("c", "'" + java + "/bin/java' -XshowSettings:properties -version 2>&1");

    node.run(assignment);

    assertThat(server.stdout(assignment)).contains("user.home = /tmp\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/tmp",
        "/home/ana/work",
        "/root",
        "/opt",
        "/opt/no such/folder",
        "/usr/src",
        "/usr/local/no/such",
        "/usr/share/misc/new",
        "/usr/nothing",
        "/dev/shm/fast",
        "/run/media/disk"
      })
  void aProjectMayLieAlmostAnywhere(String path) throws IOException {
    String line = "cd \"$0\" && touch ~/own && ls -A && echo x >out && [ ! -w /usr/share ]";
    Assignment assignment = inProjectAt(path, "sh", "-c", line, path);

    Outcome outcome = node.run(assignment);

    assertThat(outcome.exitCode()).as(outcome.detail()).isZero();
    assertThat(log(assignment, "sga-stdout.log")).isEqualTo("in\n");
    assertThat(Files.exists(Path.of(path, "out"))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/usr",
        "/usr/bin",
        "/bin/x",
        "/usr/lib/x86_64-linux-gnu",
        "/lib64",
        "/etc",
        "/proc/1/root",
        "/dev",
        "/run",
        "/run/sga/bin",
        "/run/sga-names",
        "/opt/../usr/bin",
        "relative"
      })
  void aProjectCannotCoverTheSystem(String path) throws IOException {
    Outcome outcome = node.run(inProjectAt(path, "true"));

    assertThat(outcome.reason()).isEqualTo(Reason.FAILED);
    assertThat(outcome.detail()).contains("a project cannot be at " + path);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/usr/share/new", "/usr/share/doc/new"})
  void makingRoomForAProjectUncoversNothingHidden(String path) throws Exception {
    Path hidden = Path.of("/usr/share/doc");
    try (TestNode masking = new TestNode(server, temp.resolve("other"), kind(), hidden)) {
      Assignment assignment = inProjectAt(path, "ls", "--ignore=new", "/usr/share/doc");

      assertThat(masking.run(assignment).exitCode()).isZero();
      assertThat(hidden).isNotEmptyDirectory();
      assertThat(log(assignment, "sga-stdout.log")).isEmpty();
    }
  }

  @Test
  void sandboxThatCannotBeBuiltIsNotTakenForAnExitCode() throws IOException {
    ImmutableAssignment usual = ImmutableAssignment.copyOf(server.assign("c", "true"));

    Outcome outcome =
        node.run(
            usual.withTask(
                ImmutableTask.copyOf(usual.task()).withRootFolder("/proc/no-such-root")));

    assertThat(outcome.reason()).isEqualTo(Reason.FAILED);
    assertThat(outcome.exitCode()).isNull();
    assertThat(outcome.detail()).contains("/proc/no-such-root");
  }
}
