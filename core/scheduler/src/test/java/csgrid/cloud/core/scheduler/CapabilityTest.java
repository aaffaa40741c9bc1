package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.scheduler.placing.CapabilityCheck;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CapabilityTest {
  private World world = new World("sga_idle_timeout=1h");

  @Test
  void aReleasedExecutorFinishesWhatItHasAndMakesWayForANewOne() {
    world = new World("sga_pool_default_cores=2 sga_max_machines=1");
    world.submit("old");
    world.boot("m1");
    world.restart();
    world.tell("old", AttemptStatus.Phase.RUNNING);

    assertThat(project("p")).isEmpty();
    assertThat(world.finish("old")).containsExactly("delete m1", "publish old");
    assertThat(world.on(scheduler -> scheduler.fleet().deleted("m1"))).containsExactly("create m2");
    assertThat(bootWithProjects("m2")).containsExactly("assign a2 m2");
  }

  @Test
  void aReleasedExecutorGetsNoPartOfANewGang() {
    world = new World("sga_max_machines=2 sga_idle_timeout=1h");
    world.capabilities = Set.of();
    world.submit("old");
    world.boot("m1");
    world.restart();
    world.tell("old", AttemptStatus.Phase.RUNNING);
    world.capabilities = Set.of(Capability.GANGS);

    assertThat(world.submit("g", needs -> needs.withNodes(2))).containsExactly("create m2");
    world.boot("m2");
    world.capabilities = Set.of();
    assertThat(world.finish("old")).containsExactly("delete m1", "publish old");
    world.capabilities = Set.of(Capability.GANGS);
    assertThat(world.on(scheduler -> scheduler.fleet().deleted("m1"))).containsExactly("create m3");
    assertThat(world.boot("m3")).containsExactly("assign a2 m2", "assign a3 m3");
  }

  @Test
  void anOutdatedImageFailsTheCommandsThatNeedMoreAndRunsTheOthers() {
    project("p1");
    project("p2");
    world.submit("plain");

    assertThat(world.boot("m1")).containsExactly("publish p1", "publish p2", "assign a1 m1");
    Outcome outcome = world.commands.get("p1").outcome();
    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail())
        .contains("pool default lacks the capability projects", "sga-executor");
    assertThat(project("p3")).containsExactly("publish p3");
  }

  @Test
  void aMendedImageIsNoticedWithoutARestart() {
    project("p1");
    world.boot("m1");
    world.pass(CapabilityCheck.TRUSTED_MILLIS);

    assertThat(project("p2")).containsExactly("delete m1", "create m2");
    assertThat(bootWithProjects("m2")).containsExactly("assign a1 m2");
  }

  @Test
  void anotherPoolTakesWhatAnOutdatedOneCannot() {
    world = new World("sga_pools=old,new sga_pool_new_price=1");
    assertThat(project("p")).containsExactly("create m1 old");
    assertThat(world.boot("m1")).containsExactly("create m2 new");
    assertThat(bootWithProjects("m2")).containsExactly("assign a1 m2");
  }

  @Test
  void aGangFailsIfThePoolsThatAreLeftCannotHoldIt() {
    world = new World("sga_pools=old,new sga_pool_new_price=1 sga_pool_new_max=1");
    world.submit(Samples.projectTask("g"), needs -> needs.withNodes(2));
    assertThat(world.boot("m1")).contains("publish g");
  }

  @Test
  void aCountedResourceLimitsWhatSharesAMachine() {
    world = new World("sga_max_machines=1 sga_pool_default_cores=8 sga_pool_default_gpus=2");

    ResourceVector oneGpu = ResourceVector.ofCores(1).withCounted(Map.of("gpus", 1));
    List.of("g1", "g2", "g3").forEach(id -> world.submit(id, needs -> needs.withResources(oneGpu)));
    world.capabilities = Set.of(Capability.RESOURCES);
    world.boot("m1");
    assertThat(world.lastAssignment.resources()).isEqualTo(Map.of("gpus", 1));
    assertThat(world.placed()).containsExactly("g1@m1", "g2@m1");
    assertThat(world.finish("g1")).contains("assign a3 m1");
    Needs three = ImmutableNeeds.builder().resources(oneGpu.withCounted(Map.of("gpus", 3))).build();
    assertThat(world.scheduler.refusal(three).orElseThrow()).contains("has 2 of the 3 gpus");
  }

  private List<String> project(String id) {
    return world.submit(Samples.projectTask(id), needs -> needs);
  }

  private List<String> bootWithProjects(String machine) {
    world.on(scheduler -> scheduler.fleet().created(machine));
    return world.hear(
        ImmutableNodeStatus.copyOf(Samples.heartbeat(machine))
            .withCapabilities(Capability.PROJECTS));
  }
}
