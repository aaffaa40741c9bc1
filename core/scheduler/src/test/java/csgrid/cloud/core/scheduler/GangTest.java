package csgrid.cloud.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.files.Json;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Peer;
import csgrid.cloud.protocol.message.Samples;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class GangTest {
  /** No probe, repeat or boot deadline gets among the effects. */
  private static final String CALM =
      "sga_heartbeat_interval=10h sga_node_timeout=100h sga_orphan_timeout=100h"
          + " sga_boot_timeout=10h ";

  private static final String POOLS =
      "sga_max_machines=20 sga_pools=a,b,c sga_pool_a_max=2 sga_pool_b_max=3 sga_pool_c_max=4"
          + " sga_pool_a_price=1 sga_pool_b_price=2 sga_pool_c_price=3";

  private World world;

  @Test
  void itStartsWhenAllHoldItsFilesAndEndsWhenAllHaveReturnedTheirs() {
    world = new World(CALM);
    assertThat(gang("g", 3)).containsExactly("create m1", "create m2", "create m3");
    world.boot("m1");
    assertThat(world.boot("m2")).isEmpty();
    assertThat(world.why("g")).contains("when it has all 3");
    assertThat(world.boot("m3")).containsExactly("assign a1 m1", "assign a2 m2", "assign a3 m3");
    assertThat(runs("g", 1)).isEmpty();
    assertThat(runs("g", 2)).containsExactly("RUN a1 m1");
    assertThat(peers()).extracting(Peer::node).containsExactly("m2", "m3");
    runs("g", 0);
    assertThat(world.views.get("g").peerUsage()).containsOnlyKeys("m2", "m3");

    assertThat(ends("g", 0, Reason.EXITED)).containsExactly("TERMINATE a2 m2", "TERMINATE a3 m3");
    assertThat(ends("g", 1, Reason.TERMINATED)).isEmpty();
    assertThat(ends("g", 2, Reason.TERMINATED)).containsExactly("publish g");
    assertThat(world.commands.get("g").outcome().reason()).isEqualTo(Reason.EXITED);
    assertThat(world.commands.get("g").outcome().usage().userMillis()).isEqualTo(30);
  }

  @Test
  void aFileThatAPeerCouldNotReturnFailsTheWholeCommand() throws Exception {
    started(CALM, needs -> needs.withNodes(2));
    world.hear(Samples.ended("m1", "a1", Samples.exited(0)));
    world.hear(
        Samples.ended(
            "m2",
            "a2",
            ImmutableOutcome.builder()
                .reason(Reason.TERMINATED)
                .outOfMemory(true)
                .addLostOutputs("deep")
                .detail("deep is too deep")
                .build()));

    JsonNode result = Json.MAPPER.readTree(ResultFile.render(world.commands.get("g"), List.of()));
    assertThat(result.get("reason").asText()).isEqualTo("failed");
    assertThat(result.get("detail").asText()).endsWith("On m2: deep is too deep");
    assertThat(result.get("lost_outputs")).hasSize(1);
    assertThat(result.get("out_of_memory").asBoolean()).isTrue();
  }

  @Test
  void losingAMemberRetriesTheWholeGangAndControlReachesEachOne() throws Exception {
    started(CALM, needs -> needs.withNodes(2));
    assertThat(world.control("g", Control.SUSPEND))
        .containsExactly("SUSPEND a1 m1", "SUSPEND a2 m2");
    assertThat(world.control("g", Control.RESUME)).containsExactly("RUN a1 m1", "RUN a2 m2");
    world.restart();
    assertThat(ends("g", 1, Reason.NODE_FAULT)).containsExactly("delete m2", "WITHDRAW a1 m1");
    assertThat(ends("g", 0, Reason.WITHDRAWN)).containsExactly("create m3");
    assertThat(world.boot("m3")).containsExactly("assign a3 m1", "assign a4 m3");
    assertThat(world.commands.get("g").attempts().get(0).outcome().detail()).contains("On m2");
  }

  @Test
  void aMemberThatStoppedByItselfAfterTheFirstKeepsTheResultWhicheverIsHeardFirst() {
    started(CALM, needs -> needs.withNodes(2));
    ends("g", 1, Reason.TERMINATED);
    assertThat(ends("g", 0, Reason.EXITED)).containsExactly("publish g");
    assertThat(world.commands.get("g").outcome().reason()).isEqualTo(Reason.EXITED);
  }

  @Test
  void aMemberThatStopsByItselfWhileTheFirstStillRunsCostsTheAttempt() {
    started(CALM + "sga_max_attempts=1", needs -> needs.withNodes(2));
    assertThat(ends("g", 1, Reason.TERMINATED)).containsExactly("WITHDRAW a1 m1");
    ends("g", 0, Reason.WITHDRAWN);
    assertThat(world.commands.get("g").outcome().detail()).contains("m2", "unasked");
  }

  @Test
  void itsMachinesHearFromTheSgaWellWithinTheOrphanTimeout() {
    started(CALM.replace("orphan_timeout=100h", "orphan_timeout=4m"), needs -> needs.withNodes(2));
    assertThat(world.pass(60_000)).contains("probe m1", "probe m2");
  }

  @Test
  void aMemberThatLeavesUnaskedIsNamed() {
    world = new World(CALM + "sga_max_attempts=1");
    gang("g", 2);
    world.boot("m1");
    world.boot("m2");
    ends("g", 1, Reason.EXITED);
    ends("g", 0, Reason.WITHDRAWN);
    assertThat(world.commands.get("g").outcome().detail()).contains("m2", "unasked");
  }

  @Test
  void onePoolIsPreferredThenTheFewestThenTheCheapest() {
    assertThat(poolsFor(2)).containsExactly("a", "a");
    assertThat(poolsFor(3)).containsExactly("b", "b", "b");
    assertThat(poolsFor(5)).containsExactly("a", "a", "b", "b", "b");
    assertThat(poolsFor(6)).containsExactly("a", "a", "c", "c", "c", "c");
    assertThat(poolsFor(7)).containsOnly("b", "c");
    assertThat(world.scheduler.refusal(ImmutableNeeds.builder().nodes(10).build()).orElseThrow())
        .contains("needs 10 machines", "may have 9");
  }

  @Test
  void twoGangsThatCannotBothFitTakeTurns() {
    world = new World(CALM);
    gang("first", 2);
    assertThat(world.submit("second", needs -> needs.withNodes(2).withUser("other"))).isEmpty();
    world.boot("m1");
    world.boot("m2");
    assertThat(world.placed()).containsExactly("first@m1");
    ends("first", 0, Reason.EXITED);
    ends("first", 1, Reason.TERMINATED);
    assertThat(world.placed()).containsExactly("second@m1");
  }

  @Test
  void aShortCommandFillsTheGapAndALongOneWaits() {
    world = new World(CALM + "sga_max_machines=2 sga_fair_share=off");
    world.submit("past", needs -> needs.withProgram("slow"));
    world.boot("m1");
    world.pass(600_000);
    world.submit("busy", needs -> needs.withProgram("slow"));
    world.hear(Samples.ended("m1", "a1", ImmutableOutcome.builder().reason(Reason.EXITED).build()));
    gang("g", 2);
    world.boot("m2");
    assertThat(world.placed()).containsExactly("busy@m1");

    assertThat(world.submit("unknown", needs -> needs.withProgram("u"))).isEmpty();
    assertThat(world.submit("long", limited("l", 601_000))).isEmpty();
    assertThat(world.submit("short", limited("s", 599_000))).containsExactly("assign a3 m2");
    assertThat(world.finish("short")).containsExactly("publish short");
    assertThat(world.finish("busy")).contains("assign a4 m1", "assign a5 m2");
    assertThat(world.placed()).singleElement().asString().startsWith("g@");
  }

  @Test
  void aReservationExpiresAndTheNextLastsLonger() {
    world = new World(CALM + "sga_max_machines=2 sga_gang_reservation=10m sga_fair_share=off");
    world.submit("busy");
    world.boot("m1");
    gang("g", 2);
    world.boot("m2");
    world.submit("small", needs -> needs.withProgram("s"));
    world.pass(599_000);
    assertThat(world.phase("small")).isEqualTo(CommandPhase.QUEUED);
    world.pass(1000);
    assertThat(world.pass(1)).containsExactly("assign a2 m2");
    assertThat(world.why("g")).contains("sga_gang_reservation");

    world.pass(600_000);
    world.submit("next", needs -> needs.withProgram("n"));
    world.finish("small");
    world.pass(1_100_000);
    world.pass(1);
    assertThat(world.phase("next")).isEqualTo(CommandPhase.QUEUED);
    world.finish("busy");
    assertThat(world.phase("g")).isEqualTo(CommandPhase.ASSIGNED);
  }

  @Test
  void aBusyCommandGainsANodeWithoutWaitingAndShedsOneOnlyByConsent() {
    started(
        CALM + "sga_max_machines=9", needs -> needs.withNodes(2).withMinNodes(2).withMaxNodes(3));
    assertThat(read(90)).isEmpty();
    assertThat(read(90)).isEmpty();
    assertThat(read(90)).containsExactly("create m3");
    assertThat(read(90)).isEmpty();
    assertThat(world.boot("m3")).containsExactly("assign a3 m3");
    assertThat(runs("g", 2)).containsExactly("RUN a1 m1");
    assertThat(read(90)).as("at its maximum").isEmpty();

    assertThat(read(10)).isEmpty();
    assertThat(read(10)).containsExactly("RUN a1 m1");
    assertThat(peers()).extracting(Peer::askedToGo).containsExactly(false, true);
    assertThat(read(10)).as("without consent").isEmpty();
    assertThat(say("g", 0, news -> news.withConsents("a3")))
        .containsExactly("RUN a1 m1", "TERMINATE a3 m3");
    ends("g", 2, Reason.TERMINATED);
    assertThat(read(10)).as("at its minimum").isEmpty();
    assertThat(world.commands.get("g").attempts().get(0).contributors()).hasSize(3);
  }

  @Test
  void aNewcomerIsNotLetGoBeforeTheProgramCouldUseIt() {
    world = new World(CALM);
    world.submit("g", needs -> needs.withMaxNodes(2));
    world.boot("m1");
    runs("g", 0);
    for (int reading = 0; reading < 3; reading++) {
      say("g", 0, news -> news.withUsage(ImmutableUsage.builder().cpuPercent(100).build()));
      world.pass(30_000);
    }
    world.boot("m2");
    runs("g", 1);

    assertThat(read(0)).isEmpty();
    assertThat(read(0)).isEmpty();
    assertThat(read(0)).containsExactly("RUN a1 m1");
  }

  private static UnaryOperator<ImmutableNeeds> limited(String program, long millis) {
    return needs -> needs.withProgram(program).withWallLimitMillis(millis);
  }

  private List<String> poolsFor(int nodes) {
    world = new World(POOLS);
    gang("g", nodes);
    return world.machines.values().stream().map(MachineRecord::pool).toList();
  }

  private List<String> gang(String id, int nodes) {
    return world.submit(id, needs -> needs.withNodes(nodes));
  }

  private void started(String settings, UnaryOperator<ImmutableNeeds> needs) {
    world = new World(settings);
    world.submit("g", needs);
    world.boot("m1");
    world.boot("m2");
    runs("g", 1);
    runs("g", 0);
  }

  /** The workers report this load while the first node idles, and a period passes. */
  private List<String> read(double percent) {
    for (int rank = 0; rank < world.commands.get("g").attempts().get(0).members().size(); rank++) {
      double load = rank == 0 ? 0 : percent;
      say("g", rank, news -> news.withUsage(ImmutableUsage.builder().cpuPercent(load).build()));
    }
    return world.pass(30_000);
  }

  private List<Peer> peers() {
    return world.lastAssignment.membership().peers();
  }

  private List<String> runs(String id, int rank) {
    return say(id, rank, news -> news.withContact(rank == 0 ? null : "here"));
  }

  private List<String> ends(String id, int rank, Reason reason) {
    Attempt part = part(id, rank);
    return world.hear(
        Samples.ended(
            part.node(),
            part.key(),
            ImmutableOutcome.builder()
                .reason(reason)
                .usage(ImmutableUsage.builder().userMillis(10).systemMillis(1).build())
                .build()));
  }

  private List<String> say(String id, int rank, UnaryOperator<ImmutableAttemptStatus> change) {
    Attempt part = part(id, rank);
    ImmutableAttemptStatus news =
        ImmutableAttemptStatus.builder()
            .attemptKey(part.key())
            .phase(Phase.RUNNING)
            .revision(part.revision())
            .build();
    return world.hear(
        ImmutableNodeStatus.builder().node(part.node()).addAttempts(change.apply(news)).build());
  }

  private Attempt part(String id, int rank) {
    return world.commands.get(id).lastAttempt().orElseThrow().members().get(rank).attempt();
  }
}
