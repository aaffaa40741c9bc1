package csgrid.cloud.link;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.Shell;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.script.ShellScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Attempts that release 0.1.0 left on a machine, with its own scripts, or on the server. */
@Tag("slow")
class ReleasedAttemptTest {
  @TempDir Path temp;
  private SshStage stage;
  private Path project;
  private Assignment assignment;
  private Path onServer;

  @BeforeEach
  void start() throws IOException {
    stage = new SshStage(temp);
    project = stage.project("c");
    for (String name : List.of("replaced", "edited", "untouched")) {
      Files.setLastModifiedTime(
          Files.writeString(project.resolve(name), "old"), FileTime.fromMillis(0));
    }
    assignment = stage.assign("c", "");
    onServer = Files.createDirectories(temp.resolve("returns").resolve(assignment.attemptKey()));
  }

  @AfterEach
  void stop() throws IOException {
    if (stage != null) {
      stage.close();
    }
  }

  @Test
  void oneThatIsRunningFinishes() throws IOException {
    Path gate = temp.resolve("gate");
    startAsReleased(
        "until [ -e "
            + gate
            + " ]; do sleep 0.05; done; seq 5000; echo new | tee replaced edited; exit 3");
    stage.deliver(Order.run(assignment));
    edit();
    Files.createFile(gate);

    Outcome outcome = stage.outcome(assignment);
    stage.publish(assignment);

    assertThat(outcome.exitCode()).isEqualTo(3);
    assertThat(List.of(outcome.usage().wallMillis(), outcome.usage().userMillis()))
        .allMatch(time -> time >= 0);
    assertThat(project.resolve(".cmds/logs/sga-stdout.log"))
        .content()
        .contains("bytes cut")
        .endsWith("new\n");
    assertApplied();
  }

  @Test
  void oneThatWasFetchedAndHalfPublishedIsPublished() throws IOException {
    Files.createFile(onServer.resolve("inventory"));
    edit();
    Path files = Files.createDirectories(onServer.resolve("files/sandbox/user/project/c"));
    Files.writeString(files.resolve("replaced"), "new");
    Files.writeString(files.resolve("edited"), "new");
    Files.writeString(project.resolve("placed"), "new");
    Files.writeString(onServer.resolve("sga-stdout.log"), "said");
    Files.writeString(
        onServer.resolve("returned.json"),
        """
        {"version":1,"outcome":{"version":1,"reason":"EXITED","exitCode":3},"folders":["@/empty"],
         "files":["@/placed","@/replaced","@/edited"],"links":{"@/link":"placed"},
         "refused":[{"path":"pipe","reason":"it is not a file, a folder or a link"}]}
        """
            .replace("@", "sandbox/user/project/c"));

    Outcome outcome = stage.workspace.storedOutcome(assignment.attemptKey()).orElseThrow();
    stage.workspace.publish(SshStage.recordOf(assignment, outcome));
    stage.workspace.publish(SshStage.recordOf(assignment, outcome));

    assertThat(project.resolve(".cmds/logs/sga-stdout.log")).hasContent("said");
    assertThat(project.resolve(".cmds/logs/sga-result.json")).content().contains("pipe");
    assertThat(project.resolve("empty")).isEmptyDirectory();
    assertThat(project.resolve("link")).isSymbolicLink().hasContent("new");
    assertApplied();
  }

  private void edit() throws IOException {
    Files.setLastModifiedTime(
        Files.writeString(project.resolve("edited"), "the user's"),
        FileTime.from(Instant.now().plusSeconds(1)));
  }

  private void assertApplied() {
    assertThat(project.resolve("replaced")).hasContent("new");
    assertThat(project.resolve("untouched")).hasContent("old");
    assertThat(project.resolve("edited")).hasContent("the user's");
    assertThat(onServer.resolve("kept/edited")).hasContent("new");
  }

  private void startAsReleased(String line) throws IOException {
    Path sandbox = stage.root.resolve(assignment.task().sandbox().toString());
    Files.createDirectories(sandbox.resolve(".cmds/logs"));
    for (Path file : FileTrees.list(project)) {
      Files.copy(file, sandbox.resolve(file.getFileName()));
    }
    Path state = Files.createDirectories(stage.stateOf(assignment));
    Files.write(
        state.resolve("attempt"), new ShellScript(getClass(), "released/attempt.sh").bytes());
    Files.writeString(
        state.resolve("terms"),
        "key=%s folder=%s line=%s wall_limit=0 grace=10\n"
            .formatted(
                assignment.attemptKey(), Shell.quote(sandbox.toString()), Shell.quote(line)));
    String inventory =
        new ShellScript(getClass(), "released/inventory.sh")
            .with("./" + assignment.task().sandbox());
    try (SshHost host = new SshHost(stage.server.target())) {
      Files.write(
          onServer.resolve("inventory"),
          host.run("cd " + Shell.quote("" + stage.root) + "\n" + inventory)
              .orThrow("list")
              .stdout());
      assertThat(host.run("sh " + state + "/attempt start").stdoutText())
          .contains("version 1", "state running");
    }
  }
}
