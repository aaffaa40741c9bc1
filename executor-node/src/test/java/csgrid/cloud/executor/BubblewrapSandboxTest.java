package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.PROGRAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BubblewrapSandboxTest extends SandboxContract {
  @BeforeAll
  static void needsBubblewrap(@TempDir Path scratch) throws Exception {
    try {
      SandboxKind.BUBBLEWRAP.open(List.of(), scratch);
    } catch (IOException e) {
      // Where bubblewrap itself works, a failure here is ours and must not skip the suite.
      String plainUse = "bwrap --unshare-pid --ro-bind / / --proc /proc true";
      assumeTrue(new ProcessBuilder("sh", "-c", plainUse).start().waitFor() == 0, e.getMessage());
      throw e;
    }
  }

  @Override
  SandboxKind kind() {
    return SandboxKind.BUBBLEWRAP;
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
        "for p in . /tmp '%s' / /usr /etc; do [ -w \"$p\" ] && echo \"$p\"; done; grep CapEff"
            + " /proc/self/status";
    Assignment assignment = server.assign("c", script.formatted(server.onNode(PROGRAM)));

    node.run(assignment);

    assertThat(server.stdout(assignment).lines())
        .containsExactly(".", "/tmp", "CapEff:\t0000000000000000");
  }

  @Test
  void settingsInsideASystemFolderAreMasked() throws Exception {
    Path[] standIns = {Path.of("/usr/share"), Path.of("/usr/share/doc"), Path.of("/etc/passwd")};
    try (TestNode masking = new TestNode(server, temp.resolve("other"), kind(), standIns)) {
      Assignment assignment = server.assign("c", "ls /usr/share; cat /etc/passwd; echo end");

      masking.run(assignment);

      assertThat(server.stdout(assignment)).isEqualTo("end\n");
    }
  }

  @Test
  void sandboxThatCannotBeBuiltIsNotTakenForAnExitCode() throws IOException {
    ImmutableAssignment usual = ImmutableAssignment.copyOf(server.assign("c", "true"));

    Outcome outcome =
        node.run(
            usual.withTask(ImmutableTask.copyOf(usual.task()).withRootFolder("/usr/no-such-root")));

    assertThat(outcome.reason()).isEqualTo(Reason.FAILED);
    assertThat(outcome.exitCode()).isNull();
    assertThat(outcome.detail()).contains("/usr/no-such-root");
  }
}
