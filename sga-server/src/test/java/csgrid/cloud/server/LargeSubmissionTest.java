package csgrid.cloud.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.launch.Backlog;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Submissions that take several steps, between which others are served or the server dies. */
class LargeSubmissionTest extends GraphFixture {
  @Test
  void theEndOfALongSweepStaysWithTheServerUntilItsTurnComes() throws Exception {
    first.hasNoMachine = true;
    String sweep = service.submit(submission(true), copies(1_000)).sweep();
    while (first.tasks.size() < Backlog.WINDOW) {
      service.extend(sweep, copies(1_000));
    }
    List<String> held = service.extend(sweep, copies(3)).ids();

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> info(held.get(0)).waitReason().contains("earlier commands of its sweep"));
    String other = submitOne();
    service.cancel(named(held.get(1)));
    assertThat(info(held.get(1)).cancelled()).isTrue();
    assertThat(first.tasks).hasSize(Backlog.WINDOW + 1);

    first.hasNoMachine = false;
    assertThat(IntStream.range(0, 3).mapToObj(at -> first.task(Backlog.WINDOW + at).commandId()))
        .containsExactly(other, held.get(0), held.get(2));
    first.end(Backlog.WINDOW + 2, 0, writes("last", "result"));
    done(held.get(2));
    assertThat(project.resolve("last")).hasContent("result");
  }

  @Test
  void aRefusalBetweenTwoStepsAnswersWithThoseThatWereTaken() throws Exception {
    first.room = Slices.SIZE;
    second.room = 0;

    Accepted accepted = service.submit(submission(true), copies(2 * Slices.SIZE));

    assertThat(accepted.refusal()).contains("is full");
    assertThat(list(Selection.ALL))
        .extracting(CommandInfo::id)
        .hasSize(Slices.SIZE)
        .isEqualTo(accepted.ids());
  }

  @Test
  void tooManyPairsOfCommandsAreRefusedAtOnce() throws Exception {
    String sweep = service.submit(submission(true), copies(11)).sweep();
    Submission huge =
        submission(true).withMode(new Submission.Mode(1_000_000, false, false, false));
    List<CommandSpec> later = List.of(copies(1).get(0).withAfter(List.of(sweep)));

    assertThatThrownBy(() -> service.submit(huge, later)).hasMessageContaining("10000000 pairs");
    assertThat(service.submit(submission(true), later).ids()).hasSize(1);
  }

  @Test
  void aSmallSubmissionThatIsStuckDoesNotStopALargeOne() throws Exception {
    CompletableFuture<Boolean> stuck = new CompletableFuture<>();
    CompletableFuture<Boolean> freed = new CompletableFuture<>();
    first.beforeTaking =
        () -> {
          if (stuck.complete(true)) {
            freed.join();
          }
        };
    FutureTask<String> small = new FutureTask<>(this::submitOne);
    new Thread(small).start();
    stuck.get();

    try {
      assertThat(service.submit(submission(true), copies(3 * Slices.SIZE)).ids())
          .hasSize(3 * Slices.SIZE);
    } finally {
      freed.complete(true);
    }
    assertThat(info(small.get()).phase()).isEqualTo("running");
  }

  @Test
  void aFaultLateInACallLeavesNoneOfItsCommands() throws Exception {
    String sweep = service.submit(submission(true), List.of(step("a", "f", "x"))).sweep();
    List<CommandSpec> more = new ArrayList<>();
    while (more.size() < Slices.SIZE) {
      more.add(step("b", "f", "y" + more.size()));
    }
    more.add(step("c", "missing", "z"));

    assertThatThrownBy(() -> service.extend(sweep, more)).hasMessageContaining("missing");

    assertThatThrownBy(() -> service.extend(sweep, List.of(step("d", "y0", "w"))))
        .hasMessageContaining("no earlier command has it as an output");
    assertThat(list(Selection.ALL)).extracting(CommandInfo::name).containsExactly("a");
  }

  @Test
  void aCrashWhileASweepGrowsLosesNoneOfItsEarlierCommands() throws Exception {
    String sweep = service.submit(submission(true), List.of(step("a", "f", "x"))).sweep();
    first.task(0);

    restartWithDraft(sweep);

    assertThat(list(Selection.ALL)).extracting(CommandInfo::name).containsExactly("a");
  }

  @Test
  void aGraphThatWasPartlyAcceptedIsWholeAfterACrash() throws Exception {
    String graph = graph(step("a", "f", "x")).sweep();
    first.task(0);

    restartWithDraft(graph);

    assertThat(first.task(1).argv()).containsExactly("late");
  }

  @Test
  void aGraphThatAFullDiskCutShortIsWholeOnceThereIsRoom() throws Exception {
    stop();
    try (Connection database =
            DriverManager.getConnection(
                "jdbc:sqlite:" + serverFolder.state().resolve("server.db"));
        Statement statement = database.createStatement()) {
      statement.execute(
          """
          CREATE TRIGGER disk BEFORE UPDATE ON commands
          WHEN old.name = 'c149' AND NOT EXISTS (SELECT 1 FROM commands WHERE name = 'room')
          BEGIN SELECT RAISE(ABORT, 'the disk is full'); END
          """);
    }
    retention = Duration.ofSeconds(1);
    start();
    List<CommandSpec> steps =
        IntStream.range(0, 150).mapToObj(at -> step("c" + at, "f", "o" + at)).toList();

    assertThatThrownBy(() -> graph(false, false, steps))
        .hasMessageContainingAll("the disk is full", "the rest follows");
    assertThat(list(Selection.ALL)).isNotEmpty().hasSizeLessThan(150);

    submit(step("room", "f", "r"));
    assertThat(first.task(150)).isNotNull();
    assertThat(first.tasks).anyMatch(task -> task.argv().contains("c149"));
  }

  @Test
  void theChildrenThatACrashLeftWaitingAreBlockedOrStarted() throws Exception {
    graph(step("a", "f", "x"), step("b", "x", "y"), step("c", "y", "z"), step("d", "f", "w"));
    first.task(1);
    stop();
    try (ServerState state = openState()) {
      StoredCommand failed = state.commands().find(ids.get("a")).orElseThrow().command();
      state.commands().finish(failed.endedWith(Ending.without(Ending.Reason.LOST, "Lost")), false);
      StoredCommand free = state.commands().find(ids.get("d")).orElseThrow().command();
      state.commands().save(free, CommandState.WAITING);
    }

    start();

    assertThat(info(ids.get("c")).phase()).isEqualTo("blocked");
    assertThat(first.task(2).argv()).containsExactly("d");
  }

  private ServerState openState() throws IOException {
    return ServerState.open(serverFolder.state().resolve("server.db"), Clock.systemUTC());
  }

  private void restartWithDraft(String id) throws Exception {
    stop();
    try (ServerState state = openState()) {
      Submission request = state.submissions().get(id).request();
      StoredCommand draft =
          StoredCommand.first("user@work.BBBBBBBBBBBB", state.mark(), id, step("late", "f", "y"));
      state.commands().insert(draft, request, CommandState.DRAFT);
    }
    start();
  }
}
