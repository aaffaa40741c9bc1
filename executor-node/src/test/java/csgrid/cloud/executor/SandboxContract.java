package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.PROGRAM;
import static csgrid.cloud.executor.TestServer.sandboxOf;
import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a command may rely on in every kind of sandbox. */
abstract class SandboxContract extends ControlContract {
  @Test
  void runsAProgramAtTheHostsPathsAndReturnsItsFiles() throws IOException {
    server.put(
        PROGRAM.resolve("shout"),
        "#!/bin/sh\ntr a-z A-Z <\"$1\" >'ação $x'; pwd; echo warn >&2; exit 7");
    server.put(sandboxOf("c").resolve("in"), "hello");
    Path sandbox = server.onNode(sandboxOf("c"));
    Assignment assignment =
        server.assign("c", "'%s/shout' '%s/in'".formatted(server.onNode(PROGRAM), sandbox));

    Outcome outcome = node.run(assignment);

    assertThat(outcome.reason()).isEqualTo(Reason.EXITED);
    assertThat(outcome.exitCode()).isEqualTo(7);
    assertThat(server.savedOutcome(assignment)).contains(outcome);
    Path returned = server.returned(assignment);
    assertThat(returned.resolve("ação $x")).hasContent("HELLO");
    assertThat(returned.resolve(".cmds/logs/sga-stdout.log")).hasContent(sandbox.toString());
    assertThat(returned.resolve(".cmds/logs/sga-stderr.log")).hasContent("warn");
    assertThat(node.channel.newsOf(assignment.attemptKey()))
        .extracting(AttemptStatus::phase)
        .containsExactly(Phase.FETCHING, Phase.RUNNING, Phase.RETURNING, Phase.ENDED);
  }

  @Test
  void givesACleanEnvironmentAndNoInput() throws IOException {
    Assignment assignment =
        server.assign("c", "cat && test -d .cmds/logs && touch \"$HOME/x\" && env | cut -d= -f1");

    assertThat(node.run(assignment).exitCode()).isZero();
    assertThat(server.stdout(assignment).lines())
        .contains("PATH", "HOME", "LANG")
        .isSubsetOf(
            "USER",
            "LOGNAME",
            "PATH",
            "HOME",
            "LANG",
            "TMPDIR",
            "SGA_ATTEMPT",
            "PWD",
            "OLDPWD",
            "SHLVL",
            "_");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sandbox/user/project/c", "sandbox/user/project/c/bin", "sandbox/user"})
  void programMayOverlapTheSandbox(String folder) throws IOException {
    TreePath program = TreePath.of(folder);
    server.put(program.resolve("tool"), "#!/bin/sh\necho done >out");
    Assignment assignment = server.assign("c", "'" + server.onNode(program) + "/tool'", program);

    assertThat(node.run(assignment).exitCode()).isZero();
    assertThat(server.returned(assignment).resolve("out")).hasContent("done");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rm -r .cmds",
        "rm -r .cmds; ln -s '%s' .cmds",
        "rmdir .cmds/logs; echo file >.cmds/logs",
        "ln -s '%s/log' .cmds/logs/sga-stdout.log; mkdir -p .cmds/logs/sga-stderr.log/x",
        "chmod 0 .cmds/logs .cmds"
      })
  void logsArriveWhateverBecameOfTheOutputFolder(String mischief) throws IOException {
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Assignment assignment = server.assign("c", "echo kept; " + mischief.formatted(outside));

    assertThat(node.run(assignment).exitCode()).isZero();
    assertThat(server.stdout(assignment)).isEqualTo("kept\n");
    assertThat(outside).isEmptyDirectory();
  }

  @Test
  void absoluteLinkWithinTheSandboxComesBackRelative() throws IOException {
    Assignment assignment = server.assign("c", "echo x >file; ln -s \"$PWD/file\" link");

    node.run(assignment);

    assertThat(Files.readSymbolicLink(server.returned(assignment).resolve("link")))
        .hasToString("file");
  }

  @Test
  void foldersTooDeepToReturnFromCsgridsSandboxAreNotTheNodesFault() throws IOException {
    Outcome outcome = node.run(server.assign("c", "mkdir -p " + "d/".repeat(2100)));

    assertThat(outcome.reason()).as(outcome.detail()).isEqualTo(Reason.EXITED);
    eventually(this::isTidy);
  }

  @Test
  void removesFoldersNestedBeyondTheLongestPath() throws IOException {
    String line = "cd \"$HOME\" && mkdir -p " + ("d".repeat(200) + "/").repeat(30);

    assertThat(node.run(server.assign("c", line)).exitCode()).isZero();
    eventually(() -> FileTrees.list(node.work.scratch()).isEmpty());
  }

  @Test
  void removesItsFilesEvenFromReadOnlyFolders() throws IOException {
    node.run(
        server.assign("c", "mkdir -p a/b \"$HOME/h\"; touch a/b/f; chmod 500 a/b a \"$HOME\""));

    eventually(() -> FileTrees.list(node.work.scratch()).isEmpty());
    eventually(() -> !Files.exists(server.onNode(sandboxOf("c"))));
  }

  @Test
  void reportsTheCpuTimeThatTheKernelCounted() throws IOException {
    // Field 14 is the shell's own user time, in hundredths of a second.
    String burn =
        "while read -r s </proc/$$/stat; set -- $s; [ ${14} -lt 10 ]; do i=0; while [ $i -lt 999 ];"
            + " do i=$((i+1)); done; done";

    Usage usage = node.run(server.assign("c", burn)).usage();

    assertThat(usage.userMillis()).isPositive();
    assertThat(usage.userMillis() + usage.systemMillis()).isBetween(100L, 300L);
    assertThat(usage.wallMillis()).isPositive();
  }

  @Test
  void heartbeatsShowARunningCommandsUse() throws IOException {
    node.begin(
        server.assign("c", "x=$(head -c 20000000 /dev/zero | tr '\\0' x); while :; do :; done"));

    eventually(
        () -> {
          node.channel.deliver(Order.report());
          return node.channel.heartbeats().stream()
              .flatMap(heartbeat -> heartbeat.attempts().stream())
              .map(AttemptStatus::usage)
              .anyMatch(use -> use != null && use.memoryKb() > 19_000 && use.cpuPercent() > 0);
        });
  }

  @Test
  void stoppingKillsCommandsAndHandsThemBack() throws IOException {
    String command = endlessCommand();
    Assignment assignment = server.assign("c", command);
    node.begin(assignment);
    eventually(() -> isRunning(command));

    node.close();

    assertThat(isRunning(command)).isFalse();
    assertThat(node.outcome(assignment).reason()).isEqualTo(Reason.NODE_FAULT);
    assertThat(node.outcome(assignment).exitCode()).isNull();
  }

  @Test
  void concurrentCommandsShareAProgram() throws IOException {
    server.put(PROGRAM.resolve("tool"), "#!/bin/sh\nbasename \"$PWD\"");
    List<Assignment> assignments = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      assignments.add(server.assign("c" + i, "'" + server.onNode(PROGRAM) + "/tool'"));
    }
    for (Assignment assignment : assignments) {
      node.begin(assignment);
    }

    for (Assignment assignment : assignments) {
      assertThat(node.outcome(assignment).exitCode()).isZero();
      assertThat(server.stdout(assignment)).isEqualTo(assignment.task().commandId() + "\n");
    }
  }
}
