package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableCheckpoints;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CheckpointsTest {
  private static final Duration NEVER = Duration.ofDays(1);
  private static final Duration OFTEN = Duration.ofMillis(100);

  @TempDir Path temp;
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private TestServer server;
  private TestNode node;
  private Path project;

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), SandboxKind.NONE);
    project = Files.createDirectory(temp.resolve("project"));
    Files.writeString(Files.createDirectory(project.resolve("state")).resolve("seed"), "seed");
  }

  @AfterEach
  void stop() throws IOException {
    released.complete(null);
    node.close();
    server.close();
  }

  @Test
  void theNextAttemptStartsWithWhatAFailedOneSavedAndReturnsIt() throws IOException {
    Assignment first = saving("echo one >state/n; rm state/seed; echo >other; exit 1", NEVER);
    node.run(first);
    Assignment second = saving("ls . state", NEVER, "never-ran", first.attemptKey());

    node.run(second);

    assertThat(server.result(second, "logs").resolve("sga-stdout.log"))
        .hasContent(".:\nstate\n\nstate:\nn");
    assertThat(server.result(second, "project").resolve("state/n")).hasContent("one");
  }

  @Test
  void aCommandFromCsgridHasThemToo() throws IOException {
    String line = "mkdir -p state; echo x >>state/n; cat state/n";
    Assignment first = withCheckpoints(server.assign("c", line), NEVER);
    node.run(first);
    Assignment second = withCheckpoints(server.assign("c", line), NEVER, first.attemptKey());

    node.run(second);

    assertThat(server.stdout(second)).isEqualTo("x\nx\n");
  }

  @Test
  void theCommandStandsStillWhileOneIsTakenAndTheServerCanReadIt() throws IOException {
    Path ticks = Files.createFile(temp.resolve("ticks"));
    List<Long> atEachCheckpoint = new CopyOnWriteArrayList<>();
    server.results.beforeEachRequest(
        (operation, name) -> {
          if (name.contains("/checkpoints/")) {
            atEachCheckpoint.add(Files.size(ticks));
          }
        });
    Assignment busy = saving("while :; do echo >>state/n; echo >>'" + ticks + "'; done", OFTEN);

    node.begin(busy);

    eventually(() -> atEachCheckpoint.stream().filter(size -> size > 0).distinct().count() >= 3);
    node.wish(busy, Wish.WITHDRAW, 1);
    node.outcome(busy);
    long saved = Files.size(checkpointOf(busy).resolve("state/n"));
    assertThat(atEachCheckpoint).containsAnyOf(saved, saved - 1);
    assertThat(node.channel.newsOf(busy.attemptKey())).anyMatch(s -> s.checkpointAt() != null);
  }

  @Test
  void onlyWhatHasChangedTravels() throws IOException {
    Assignment first =
        saving("head -c 9000000 /dev/urandom >state/a; head -c 300000 state/a >state/b", NEVER);
    node.run(declaringNothing(first));
    server.results.resetCounters();

    node.run(declaringNothing(saving("echo more >>state/a", NEVER, first.attemptKey())));

    assertThat(server.results.bytesWritten()).isBetween(600_000L, 700_000L);
  }

  @Test
  void oneThatWasNotStoredWholeOrIsDamagedIsNeverRestored() throws IOException {
    Assignment whole = saving("echo whole >state/n", NEVER);
    node.run(declaringNothing(whole));
    List<String> sound = server.results.names("");
    Assignment damaged = saving("echo damaged >state/n; mkdir state/half", NEVER);
    node.run(declaringNothing(damaged));
    server.results.names("").stream()
        .filter(name -> !sound.contains(name) && !name.matches(".*/(checkpoints|results)/.*"))
        .forEach(server.results::delete);
    Assignment cut = saving("echo cut >state/n", NEVER);
    server.results.beforeEachRequest(
        (operation, name) -> {
          if (!name.contains("/checkpoints/") && !name.contains("/results/")) {
            throw new IOException("no route");
          }
        });
    assertThat(node.run(declaringNothing(cut)).detail()).contains("could not be saved", "no route");
    server.results.beforeEachRequest((operation, name) -> {});
    Assignment last =
        saving(
            "cat state/n; ls state",
            NEVER,
            cut.attemptKey(),
            damaged.attemptKey(),
            whole.attemptKey());

    Outcome outcome = node.run(last);

    assertThat(server.result(last, "logs").resolve("sga-stdout.log")).hasContent("whole\nn\nseed");
    assertThat(outcome.detail()).contains("A checkpoint was damaged");
  }

  @Test
  void anEvictionIsAnnouncedAndTheAttemptEndsOnceItsCheckpointIsStored() throws IOException {
    Path written = temp.resolve("written");
    Assignment busy = saving("echo late >state/n; touch '" + written + "'; sleep 600", NEVER);
    node.begin(busy);
    eventually(() -> Files.exists(written));

    node.evictionNotice = Optional.of("Evicted");

    assertThat(node.outcome(busy).reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
    assertThat(node.channel.sent).last().matches(NodeStatus::evicted);
    assertThat(checkpointOf(busy).resolve("state/n")).hasContent("late");
  }

  @Test
  void terminateDoesNotWaitForAStalledCheckpoint() throws IOException {
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    server.results.beforeEachRequest(
        (operation, name) -> {
          if (name.contains("/checkpoints/") && stalled.complete(null)) {
            try {
              released.get();
            } catch (InterruptedException | ExecutionException e) {
              throw new IOException(e);
            }
          }
        });
    Assignment busy = saving("sleep 600", OFTEN);
    node.begin(busy);
    eventually(stalled::isDone);

    node.wish(busy, Wish.TERMINATE, 1);

    assertThat(node.outcome(busy).reason()).isEqualTo(Outcome.Reason.TERMINATED);
  }

  private Path checkpointOf(Assignment assignment) throws IOException {
    ChangeSet saved = server.store.results().loadCheckpoint(assignment.attemptKey()).orElseThrow();
    Path folder = Files.createTempDirectory(temp, "checkpoint");
    String tree = assignment.task().project().tree();
    server.store.trees().changes(tree, saved, TreeStore.PROJECT).writeInto(folder);
    return folder;
  }

  private Assignment saving(String line, Duration interval, String... earlier) throws IOException {
    return withCheckpoints(server.assignProject("c", project, line), interval, earlier);
  }

  private static Assignment declaringNothing(Assignment plain) {
    return ImmutableAssignment.copyOf(plain)
        .withTask(ImmutableTask.copyOf(plain.task()).withOutputs(List.of()));
  }

  private static Assignment withCheckpoints(
      Assignment plain, Duration interval, String... earlier) {
    return ImmutableAssignment.copyOf(plain)
        .withEarlierAttempts(earlier)
        .withTask(
            ImmutableTask.copyOf(plain.task())
                .withCheckpoints(
                    ImmutableCheckpoints.builder()
                        .addPaths(TreePath.of("state"))
                        .intervalMillis(interval.toMillis())
                        .build()));
  }
}
