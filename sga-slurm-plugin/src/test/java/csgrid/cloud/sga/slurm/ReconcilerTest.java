package csgrid.cloud.sga.slurm;

import static csgrid.cloud.sga.slurm.RecordingListener.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.tracking.Decision;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the SGA asks of a site under load, on a clock that the test moves. */
class ReconcilerTest {
  private static final Duration NODES_INTERVAL = Duration.ofSeconds(10);

  private final ScriptedSlurm slurm = new ScriptedSlurm();
  private RecordingListener heard = new RecordingListener();
  private Journal journal;
  private OpenCommands commands;
  private Reconciler reconciler;
  private long now;

  @BeforeEach
  void openJournal(@TempDir Path folder) throws IOException {
    journal = Journal.open(folder.resolve("journal"));
  }

  @AfterEach
  void closeJournal() throws IOException {
    journal.close();
  }

  @Test
  void endlessNewsIsPolledAboutOnceASecond() throws IOException {
    start();
    add("a", 1, Needs.none());
    slurm.alwaysHasNews = true;

    pass(100);

    assertThat(slurm.count("poll")).isBetween(95L, 110L);
  }

  @Test
  void allCallsKeepWithinASitesRateLimit() throws IOException {
    slurm.config = "SlurmctldParameters     = enable_configless,rl_enable\n";
    slurm.alwaysHasNews = true;
    start();
    add("a", 400, Needs.none());

    for (int second = 1; second <= 100; second++) {
      pass(1);
      long calls =
          slurm.count("prepare", "show_config", "poll", "make_folder", "try_options")
              + 2 * slurm.count("list_nodes");
      assertThat(calls).isLessThanOrEqualTo(30 + 2L * second);
    }
    assertThat(slurm.jobs).hasSizeGreaterThan(70);
  }

  @Test
  void aPollReadsOnlyTheFoldersOfJobsThatChanged() throws IOException {
    start();
    add("a", 200, Needs.none());
    pass(5);
    slurm.foldersRead = 0;

    pass(60);
    slurm.endJobs(3);
    pass(60);

    assertThat(heard.ended).containsOnlyKeys("a0", "a1", "a2");
    assertThat(slurm.foldersRead).isEqualTo(3);
  }

  @Test
  void atASubmitLimitTheRestWaitAndOneProbes() throws IOException {
    slurm.mostJobs = 5;
    start();
    add("a", 100, Needs.none());
    add("b", 100, ImmutableNeeds.builder().user("bea").build());

    pass(600);

    assertThat(slurm.folders).hasSize(5);
    assertThat(slurm.count("make_folder")).isEqualTo(6);
    assertThat(slurm.count("try_options")).isBetween(10L, 16L);
    assertThat(
            reconciler.whyNotSubmitted(
                CommandRecord.queued(Tasks.inProject("any", "/p", "true"), Needs.none(), 0)))
        .contains("AssocMaxSubmitJobLimit");

    slurm.endJobs(2);
    pass(10);
    assertThat(slurm.jobs).hasSize(7);
    assertThat(slurm.folders).hasSize(7);
  }

  @Test
  @Tag("slow")
  void aHugeSweepWaitsInTheJournalAndHoldsUpNobody() throws IOException {
    start();
    List<String> sweep = add("a", 20_000, Needs.none());
    pass(10);
    assertThat(slurm.jobs).hasSize(500);

    add("b", 1, ImmutableNeeds.builder().user("bea").build());
    pass(1);
    assertThat(slurm.jobs).hasSize(501);

    start();
    slurm.endJobs(20);
    pass(10);
    assertThat(slurm.waitingJobs()).isEqualTo(500);
    assertThat(slurm.count("make_folder")).isEqualTo(520);

    assertThat(commands.control(sweep.subList(1000, sweep.size()), Control.TERMINATE)).isEmpty();
    pass(1);
    assertThat(heard.ended).hasSize(20 + 19_000);
    assertThat(heard.ended.get("a19999").outcome().reason()).isEqualTo(Outcome.Reason.TERMINATED);
  }

  @Test
  void aCommandThatIsHeldBeforeItHasAJobGetsOneWhenReleased() throws IOException {
    start();
    commands.control(add("a", 1, Needs.none()), Control.HOLD);
    pass(5);
    assertThat(slurm.jobs).isEmpty();

    commands.control(List.of("a0"), Control.RELEASE);
    pass(1);
    assertThat(slurm.jobs).hasSize(1);
  }

  @Test
  void afterAnErrorTheWorkIsTakenUpAgainAndAfterManyTheBackEndHalts() throws IOException {
    AtomicBoolean failed = new AtomicBoolean();
    heard =
        new RecordingListener() {
          @Override
          public void ended(CommandRecord command) {
            if (!failed.getAndSet(true)) {
              throw new IllegalStateException("the listener's own fault");
            }
            super.ended(command);
          }
        };
    SlurmSettings settings = Tasks.settings("slurm_poll_interval=50ms");
    SlurmClient client =
        new SlurmClient(slurm, settings, "/s", "me", null, System::currentTimeMillis);
    try (SlurmBackend backend =
        new SlurmBackend(
            journal, client, null, settings, NODES_INTERVAL, System::currentTimeMillis)) {
      backend.start(heard);
      slurm.throwErrors(1);
      backend.submit(Tasks.sweep("a", 3, "/p"), Needs.none());
      eventually(() -> slurm.waitingJobs() == 3);
      slurm.endJobs(2);
      eventually(() -> heard.ended.size() == 2);
      assertThat(slurm.count("make_folder")).isEqualTo(3);
      assertThat(heard.halts).isEmpty();

      slurm.throwErrors(100);
      eventually(() -> !heard.halts.isEmpty());
      assertThatThrownBy(() -> backend.submit(Tasks.sweep("b", 1, "/p"), Needs.none()))
          .hasMessageContaining("a fault of our own");
    }
  }

  @Test
  void aBatchIsTakenUpToItsFirstRefusal() throws IOException {
    SlurmSettings settings = Tasks.settings("sga_max_queue=3");
    SlurmClient client = new SlurmClient(slurm, settings, "/s", "me", null, () -> now);
    try (SlurmBackend backend =
        new SlurmBackend(journal, client, null, settings, NODES_INTERVAL, () -> now)) {
      backend.start(heard);
      List<Task> flawed =
          List.of(Tasks.inProject("a0", "/p", "true"), Tasks.inProject("x", "/p", "\0"));

      assertThat(backend.submit(flawed, Needs.none()).refusal().orElseThrow()).contains("NUL");
      assertThat(backend.submit(Tasks.sweep("a", 5, "/p"), Needs.none()).accepted())
          .extracting(CommandRecord::id)
          .containsExactly("a0", "a1", "a2");
      assertThat(backend.refusal(Needs.none()).orElseThrow()).contains("sga_max_queue");
      assertThat(journal.openCommands()).hasSize(3);
    }
  }

  private void start() throws IOException {
    SlurmSettings settings = Tasks.settings();
    commands = new OpenCommands(journal, heard, Decision::whyWaiting);
    commands.load();
    SlurmClient client = new SlurmClient(slurm, settings, "/s", "me", null, () -> now);
    reconciler = new Reconciler(client, null, commands, settings, NODES_INTERVAL, () -> now);
  }

  private List<String> add(String stem, int count, Needs needs) throws IOException {
    List<Task> tasks = Tasks.sweep(stem, count, "/p");
    commands.add(tasks.stream().map(task -> CommandRecord.queued(task, needs, 0)).toList());
    return tasks.stream().map(Task::commandId).toList();
  }

  private void pass(int seconds) throws IOException {
    for (int tick = 0; tick < 10 * seconds; tick++) {
      now += 100;
      reconciler.run(false);
    }
  }
}
