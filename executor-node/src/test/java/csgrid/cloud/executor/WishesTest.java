package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.sandboxOf;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.store.InMemoryObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Wishes that come before a command's process starts, or after it has ended. */
@Tag("slow")
class WishesTest {
  @TempDir Path temp;
  private final CompletableFuture<Void> stalled = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private TestServer server;
  private TestNode node;
  private Path ran;
  private Assignment assignment;

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), SandboxKind.NONE);
    ran = temp.resolve("ran");
    server.put(sandboxOf("c").resolve("in"), "input");
    assignment = server.assign("c", "touch '" + ran + "'; exit 3");
  }

  @AfterEach
  void stop() throws IOException {
    released.complete(null);
    node.close();
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"TERMINATE,TERMINATED", "WITHDRAW,WITHDRAWN"})
  void finalWishMayBeTheFirstOrder(Wish wish, Reason reason) throws IOException {
    server.files.resetCounters();

    node.wish(assignment, wish, 1);
    node.wish(assignment, Wish.RUN, 2);

    assertThat(node.outcome(assignment).reason()).isEqualTo(reason);
    assertThat(server.files.requests()).isEmpty();
    assertThat(server.savedOutcome(assignment).isPresent()).isEqualTo(reason.hasFiles());
    assertThat(ran).doesNotExist();
  }

  @Test
  void terminateDoesNotWaitForAStalledFetch() throws IOException {
    stall(server.files);
    node.begin(assignment);
    eventually(stalled::isDone);

    node.wish(assignment, Wish.TERMINATE, 1);

    Outcome outcome = node.outcome(assignment);
    released.complete(null);
    assertThat(outcome.reason()).isEqualTo(Reason.TERMINATED);
    assertThat(server.savedOutcome(assignment)).contains(outcome);
    assertThat(server.returned(assignment).toFile().list()).containsExactly("in");
    eventually(() -> FileTrees.list(node.work.scratch()).isEmpty());
    assertThat(ran).doesNotExist();
  }

  @Test
  void suspendBeforeTheStartHoldsTheProcessBack() throws IOException {
    node.wish(assignment, Wish.SUSPEND, 1);
    node.begin(assignment);
    eventually(() -> Files.exists(server.onNode(sandboxOf("c")).resolve("in")));
    node.run(server.assign("later", "true"));
    assertThat(node.channel.newsOf(assignment.attemptKey()))
        .extracting(AttemptStatus::phase)
        .containsOnly(Phase.FETCHING);

    node.wish(assignment, Wish.RUN, 2);

    assertThat(node.outcome(assignment).exitCode()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"TERMINATE", "WITHDRAW", "SUSPEND"})
  void wishAfterTheProcessHasEndedLeavesTheResult(Wish wish) throws IOException {
    stall(server.results);
    node.begin(assignment);
    eventually(stalled::isDone);

    node.wish(assignment, wish, 1);
    released.complete(null);
    Outcome outcome = node.outcome(assignment);
    node.wish(assignment, Wish.TERMINATE, 2);

    assertThat(outcome.reason()).isEqualTo(Reason.EXITED);
    assertThat(node.channel.outcomesOf(assignment.attemptKey())).containsExactly(outcome, outcome);
  }

  private void stall(InMemoryObjectStore store) {
    store.beforeEachRequest(
        (operation, name) -> {
          stalled.complete(null);
          released.join();
        });
  }
}
