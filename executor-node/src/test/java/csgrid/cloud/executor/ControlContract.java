package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestNode.endlessCommand;
import static csgrid.cloud.executor.TestNode.eventually;
import static csgrid.cloud.executor.TestNode.isRunning;
import static csgrid.cloud.executor.TestServer.sandboxOf;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.Folders;
import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a running command is steered, in every kind of sandbox. */
abstract class ControlContract {
  @TempDir Path temp;
  TestServer server;
  TestNode node;

  abstract SandboxKind kind();

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), kind());
  }

  @AfterEach
  void stop() throws IOException {
    if (node != null) {
      node.close();
    }
    server.close();
  }

  void restartWith(Map<String, String> keys) throws Exception {
    node.close();
    node = new TestNode(server, temp.resolve("work"), kind(), keys);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void terminateLetsEveryProcessWriteItsLastOutput(boolean suspended) throws IOException {
    server.put(
        sandboxOf("c").resolve("work"),
        "#!/bin/sh\ntrap 'sleep 0.1; echo saved >$1; echo $1 leaves; exit' TERM\n$2 & wait");
    String child = endlessCommand();
    String daemon = endlessCommand();
    Assignment assignment =
        server.assign("c", "(setsid ./work a '%s' &); ./work b '%s'; :".formatted(daemon, child));
    node.begin(assignment);
    eventually(() -> isRunning(child) && isRunning(daemon));
    if (suspended) {
      node.wish(assignment, Wish.SUSPEND, 1);
    }

    node.wish(assignment, Wish.TERMINATE, 2);

    Outcome outcome = node.outcome(assignment);
    assertThat(outcome.reason()).isEqualTo(Reason.TERMINATED);
    assertThat(outcome.exitCode()).isNull();
    assertThat(outcome.detail()).doesNotContain("killed");
    assertThat(server.savedOutcome(assignment)).contains(outcome);
    assertThat(server.returned(assignment).resolve("a")).hasContent("saved");
    assertThat(server.stdout(assignment).lines()).containsExactlyInAnyOrder("a leaves", "b leaves");
    assertThat(List.of(child, daemon)).noneMatch(TestNode::isRunning);
  }

  @Test
  void commandThatIgnoresSigtermIsKilledAfterTheGrace() throws Exception {
    restartWith(Map.of("sga_terminate_grace", "100ms"));
    String command = endlessCommand();
    Assignment assignment = server.assign("c", "trap '' TERM; echo so far; " + command);
    node.begin(assignment);
    eventually(() -> isRunning(command));

    node.wish(assignment, Wish.TERMINATE, 1);

    assertThat(node.outcome(assignment).detail()).contains("killed", "100 ms after SIGTERM");
    assertThat(server.stdout(assignment)).isEqualTo("so far\n");
    assertThat(isRunning(command)).isFalse();
  }

  @Test
  void terminateAtTheMomentOfStartNeedsNoForce() throws IOException {
    Assignment assignment = server.assign("c", "exec " + endlessCommand());
    node.begin(assignment);
    while (node.channel.newsOf(assignment.attemptKey()).size() < 2) {
      Thread.yield();
    }

    node.wish(assignment, Wish.TERMINATE, 1);

    assertThat(node.outcome(assignment).detail()).contains("terminated").doesNotContain("killed");
  }

  @Test
  void suspendStopsOneCommandAndAStaleOrderDoesNotResumeIt() throws IOException {
    String daemon = endlessCommand();
    String bystander = endlessCommand();
    Assignment assignment = server.assign("c", "(setsid %s &); sleep 600".formatted(daemon));
    node.begin(assignment);
    node.begin(server.assign("other", bystander));
    eventually(() -> isRunning(daemon) && isRunning(bystander));

    node.wish(assignment, Wish.SUSPEND, 3);
    node.wish(assignment, Wish.RUN, 2);
    eventually(() -> isStopped(daemon));
    assertThat(isStopped(bystander)).isFalse();
    node.channel.deliver(Order.report());
    eventually(
        () ->
            node.channel.heartbeats().stream()
                .flatMap(heartbeat -> heartbeat.attempts().stream())
                .anyMatch(status -> status.revision() == 3));

    node.wish(assignment, Wish.RUN, 4);
    assertThat(isStopped(daemon)).isFalse();
  }

  @Test
  void wallLimitEndsACommandButNotWhileItIsSuspended() throws IOException {
    Assignment resting = limited("resting", endlessCommand(), 1000);
    node.begin(resting);
    eventually(() -> node.channel.newsOf(resting.attemptKey()).size() == 2);
    node.wish(resting, Wish.SUSPEND, 1);

    Assignment running = limited("running", "echo so far; " + endlessCommand(), 1000);
    Outcome outcome = node.run(running);
    assertThat(outcome.reason()).isEqualTo(Reason.TIMED_OUT);
    assertThat(outcome.detail()).contains("wall-time limit of 1 s");
    assertThat(outcome.usage().wallMillis()).isGreaterThanOrEqualTo(1000);
    assertThat(server.stdout(running)).isEqualTo("so far\n");

    node.wish(resting, Wish.TERMINATE, 2);
    assertThat(node.outcome(resting).reason()).isEqualTo(Reason.TERMINATED);
    assertThat(node.outcome(resting).usage().wallMillis()).isLessThan(outcome.usage().wallMillis());
  }

  @Test
  void withdrawKillsAndReturnsNothing() throws IOException {
    String command = endlessCommand();
    Assignment assignment = server.assign("c", "trap '' TERM; touch made; " + command);
    node.begin(assignment);
    eventually(() -> isRunning(command));

    node.wish(assignment, Wish.WITHDRAW, 1);

    assertThat(node.channel.newsOf(assignment.attemptKey()))
        .extracting(AttemptStatus::phase)
        .doesNotContain(AttemptStatus.Phase.RETURNING);
    assertThat(node.outcome(assignment).reason()).isEqualTo(Reason.WITHDRAWN);
    assertThat(isRunning(command)).isFalse();
    assertThat(server.savedOutcome(assignment)).isEmpty();
    eventually(() -> Folders.list(node.work.scratch()).isEmpty());
  }

  private Assignment limited(String id, String line, long millis) throws IOException {
    return ImmutableAssignment.copyOf(server.assign(id, line)).withWallLimitMillis(millis);
  }

  private static boolean isStopped(String command) throws IOException {
    long pid = TestNode.processOf(command).orElseThrow().pid();
    return Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") T ");
  }
}
