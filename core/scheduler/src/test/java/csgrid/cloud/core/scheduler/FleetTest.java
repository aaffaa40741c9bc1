package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.timing.Backoff;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Samples;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FleetTest {
  private final World world = new World();

  @Test
  void startsAMachineForEachCommandUpToTheLimit() {
    List<String> effects =
        IntStream.range(0, 10).mapToObj(i -> world.submit("c" + i)).flatMap(List::stream).toList();
    assertThat(effects).containsExactly("create m1", "create m2", "create m3");
  }

  @Test
  void aMachineBeingDeletedStillCountsTowardTheLimit() {
    IntStream.range(0, 3).forEach(i -> world.submit("c" + i));
    world.boot("m1");
    assertThat(world.hear(Samples.ended("m1", "a1", Samples.nodeFault())))
        .containsExactly("delete m1");
    assertThat(world.on(scheduler -> scheduler.fleet().deleted("m1"))).containsExactly("create m4");
  }

  @Test
  void releasesAnIdleMachineAndRepeatsAFailedDelete() {
    world.submit("c1");
    world.boot("m1");
    world.hear(Samples.ended("m1", "a1", Samples.exited(0)));
    assertThat(world.pass(59_999)).isEmpty();
    assertThat(world.pass(1)).contains("delete m1");
    world.on(scheduler -> scheduler.fleet().deleteFailed("m1", "busy"));
    assertThat(world.pass(Fleet.DELETE_RETRY)).containsExactly("delete m1");
    assertThat(world.restart()).contains("delete m1");
    world.on(scheduler -> scheduler.fleet().deleted("m1"));
    assertThat(world.scheduler.capacity().machines()).isZero();
  }

  @Test
  void deletesAFailedMachineAndPausesLongerEachTime() {
    world.submit("c1");
    assertThat(world.on(scheduler -> scheduler.fleet().createFailed("m1", "quota")))
        .containsExactly("delete m1");
    assertThat(world.scheduler.capacity().startFailure()).isEqualTo("quota");
    assertThat(world.pass(Backoff.FIRST_PAUSE)).containsExactly("create m2");
    world.on(scheduler -> scheduler.fleet().createFailed("m2", "quota"));
    assertThat(world.pass(Backoff.FIRST_PAUSE)).isEmpty();
    assertThat(world.pass(Backoff.FIRST_PAUSE)).containsExactly("create m3");
  }

  @Test
  void deletesAMachineThatNeverReports() {
    world.submit("c1");
    world.on(scheduler -> scheduler.fleet().created("m1"));
    assertThat(world.pass(World.LIMITS.bootTimeout())).containsExactly("probe m1");
    world.echo("m1");
    assertThat(world.pass(1)).containsExactly("delete m1");
  }

  @Test
  void deletesItInTheEndEvenIfNoEchoComes() {
    world.submit("c1");
    assertThat(world.pass(3 * World.LIMITS.bootTimeout())).contains("delete m1");
  }

  @Test
  void deletesAgainAMachineWhoseCreateEndedAfterItsDeleteBegan() {
    world.submit("c1");
    world.on(Scheduler::stop);
    world.on(scheduler -> scheduler.fleet().deleted("m1"));
    assertThat(world.pass(1)).isEmpty();
    world.on(scheduler -> scheduler.fleet().created("m1"));
    assertThat(world.pass(1)).containsExactly("delete m1");
    world.on(scheduler -> scheduler.fleet().deleted("m1"));
    assertThat(world.scheduler.fleet().isReleasing()).isFalse();
  }

  @Test
  void aListingThatOmitsAMachineWhichReportsChangesNothing() {
    world.submit("c1");
    world.boot("m1");
    world.pass(Fleet.SWEEP_INTERVAL);
    world.tell("c1", AttemptStatus.Phase.RUNNING);
    assertThat(world.on(scheduler -> scheduler.fleet().listed(Set.of(), world.now()))).isEmpty();
  }

  @Test
  void aLateListingDoesNotReplaceARecordThatIsNotYetSaved() {
    world.submit("c1");
    world.boot("m1");
    world.hear(Samples.ended("m1", "a1", Samples.nodeFault()));
    world.on(
        scheduler -> {
          scheduler.fleet().deleted("m1");
          scheduler.checkDeadlines();
          scheduler.fleet().listed(Set.of("m1"), world.now());
        });
    assertThat(world.machines.get("m1").pool()).isEqualTo("default");
  }

  @Test
  void aMachineThatWillNotDeleteBacksOffAloneAndKeepsNoPoolWaiting() {
    World pools = new World("sga_pools=a,b sga_max_machines=2 sga_idle_timeout=1h");
    pools.submit("c1", needs -> needs.withPool("a"));
    pools.boot("m1");
    pools.hear(Samples.ended("m1", "a1", Samples.nodeFault()));
    pools.boot("m2");
    pools.finish("c1");
    assertThat(pools.submit("c2", needs -> needs.withPool("b"))).isEmpty();

    assertThat(pools.on(scheduler -> scheduler.fleet().deleteFailed("m1", "locked")))
        .containsExactly("delete m2");
    assertThat(pools.on(scheduler -> scheduler.fleet().deleted("m2")))
        .containsExactly("create m3 b");
    for (long seconds : List.of(5, 10, 20, 40, 80, 160, 300, 300)) {
      assertThat(pools.pass(1000 * seconds - 1)).doesNotContain("delete m1");
      assertThat(pools.pass(1)).contains("delete m1");
      pools.on(scheduler -> scheduler.fleet().deleteFailed("m1", "locked"));
    }
  }

  @Test
  void aSweepDeletesStraysAndNoticesAVanishedMachineButNotANewOne() {
    world.submit("c1");
    world.boot("m1");
    assertThat(world.on(scheduler -> scheduler.fleet().listed(Set.of("stray"), world.now())))
        .containsExactly("delete stray");
    world.pass(Fleet.SWEEP_INTERVAL);
    assertThat(world.on(scheduler -> scheduler.fleet().listed(Set.of(), world.now())))
        .containsExactly("look up m1");
    assertThat(world.on(scheduler -> scheduler.fleet().vanished("m1")))
        .containsExactly("delete m1", "check a1");
  }
}
