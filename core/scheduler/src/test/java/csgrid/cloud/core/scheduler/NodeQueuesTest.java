package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Brief commands wait on their nodes. */
class NodeQueuesTest {
  private static final Outcome WITHDRAWN =
      ImmutableOutcome.builder().reason(Outcome.Reason.WITHDRAWN).build();

  private World world;

  private void start(String settings, int commands) {
    world = new World(settings);
    world.capabilities = Set.of(Capability.QUEUE);
    world.remember("", 20);
    IntStream.rangeClosed(1, commands).forEach(i -> world.submit("c" + i));
    world.boot("m1");
  }

  @Test
  void aBacklogGoesAheadUpToALimitAndIsToppedUp() {
    start("sga_max_machines=1 sga_pool_default_cores=4", 200);

    assertThat(world.placed()).hasSize(4 + Machine.MOST_AHEAD);
    assertThat(world.lastAssignment.room().cores()).isEqualTo(4);
    assertThat(world.finish("c1")).hasSize(2).contains("publish c1");
    assertThat(world.phase("c133")).isEqualTo(CommandPhase.ASSIGNED);
  }

  @Test
  void theTimeForWhichResultsWaitOnTheNodeDoesNotShortenItsQueue() {
    start("sga_max_machines=1", 300);
    Outcome bundled =
        ImmutableOutcome.copyOf(Samples.exited(0))
            .withUsage(ImmutableUsage.builder().wallMillis(10).build())
            .withReturnMillis(500);
    IntStream.rangeClosed(1, 150).forEach(i -> world.end("c" + i, bundled));

    assertThat(world.placed()).hasSize(1 + Machine.MOST_AHEAD);
  }

  @Test
  void nothingWaitsOnAnOlderExecutorOrIsOfALongProgram() {
    start("sga_max_machines=1", 1);
    world.remember("long", 60_000);
    assertThat(world.submit("long", needs -> needs.withProgram("long"))).isEmpty();
    assertThat(world.submit("brief")).as("it would pass the long one").isEmpty();

    World older = new World("sga_max_machines=1");
    older.remember("", 20);
    older.submit("c1");
    older.boot("m1");
    assertThat(older.submit("c2")).isEmpty();
    assertThat(older.lastAssignment.room()).isNull();
  }

  @Test
  void aStalledMachineGivesThemBackInTheirOrderWithNoAttemptUsed() {
    start("sga_max_machines=1", 3);

    assertThat(world.pass(Machine.STALL_MILLIS))
        .containsExactly("RECALL a1--1 m1", "RECALL a1--2 m1");
    world.submit("c4");
    world.end("c3", WITHDRAWN);
    world.end("c2", WITHDRAWN);

    assertThat(world.commands.get("c2").attempts()).isEmpty();
    assertThat(world.placed()).containsExactly("c1@m1");
    world.finish("c1");
    assertThat(List.of("c2", "c3", "c4"))
        .map(id -> world.attempt(id).key())
        .containsExactly("a1--3", "a1--4", "a1--5");
  }

  @Test
  void commandsThatTakeFarLongerThanTheirProgramUsedToDoNotHoldUpOthersForLong() {
    start("sga_max_machines=1", 100);
    for (int i = 1; i <= 4; i++) {
      assertThat(world.pass(2000)).noneMatch(effect -> effect.startsWith("RECALL"));
      world.finish("c" + i);
    }

    assertThat(world.pass(2000)).filteredOn(effect -> effect.startsWith("RECALL")).hasSize(95);
  }

  @Test
  void aMachineThatIsFreeFirstGetsHalfOfThem() {
    start("sga_max_machines=2", 5);
    world.boot("m2");

    assertThat(world.pass(200)).containsExactly("RECALL a1--3 m1", "RECALL a1--4 m1");
    assertThat(world.pass(200)).as("one round at a time").isEmpty();
    assertThat(world.end("c4", WITHDRAWN)).containsExactly("assign a2--0 m2");
  }

  @Test
  void oneThatHadBegunKeepsItsResult() {
    start("sga_max_machines=1", 2);
    world.pass(Machine.STALL_MILLIS);
    world.finish("c1");

    Outcome ran =
        ImmutableOutcome.copyOf(Samples.exited(0))
            .withUsage(ImmutableUsage.builder().wallMillis(15).build());
    assertThat(world.end("c2", ran)).containsExactly("publish c2");
    assertThat(world.attempt("c2").startedAt()).isEqualTo(world.now() - 15);
    assertThat(world.attempt("c2").assignedAt())
        .as("its wait is not charged")
        .isEqualTo(world.now() - 15);
  }

  @Test
  void theLossOfTheirMachineCostsThemNoAttempt() {
    start("sga_max_machines=1 sga_max_attempts=1", 2);
    world.restart();
    world.on(scheduler -> scheduler.fleet().vanished("m1"));

    assertThat(world.on(scheduler -> scheduler.resultChecked("c1", null)))
        .containsExactly("publish c1");
    world.on(scheduler -> scheduler.resultChecked("c2", null));
    assertThat(world.phase("c2")).isEqualTo(CommandPhase.QUEUED);
  }

  @Test
  void theyCountTowardTheirUsersCap() {
    start("sga_max_machines=1 sga_max_cores_per_user=3", 10);

    assertThat(world.placed()).hasSize(3);
  }
}
