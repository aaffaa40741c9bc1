package csgrid.cloud.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.scheduler.settings.Policies;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.simulator.Event.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each policy's behaviour under the real scheduler. Times are in seconds, and a boot takes 120. */
@Tag("slow")
class PoliciesTest {
  private final List<Submission> commands = new ArrayList<>();
  private final List<Submission> history = new ArrayList<>();

  @ParameterizedTest
  @EnumSource(Policies.Name.class)
  void mixedWorkOnSharedMachinesEndsWithinTheCapAndLeavesNoMachine(Policies.Name policy)
      throws Exception {
    Random random = new Random(7);
    for (int i = 0; i < 150; i++) {
      commands.add(
          new Submission(
              "c" + i,
              random.nextInt(3_000_000),
              random.nextInt(random.nextBoolean() ? 20_000 : 900_000),
              ImmutableNeeds.builder()
                  .program("p" + i % 5)
                  .resources(ResourceVector.ofCores(1 + random.nextInt(8)))
                  .build()));
    }

    Result result =
        run(
            "sga_policy=" + policy,
            "sga_pools=small,large",
            "sga_pool_small_cores=2",
            "sga_pool_large_cores=8",
            "sga_max_machines=9");

    assertThat(result.count(Kind.FINISH)).isEqualTo(150);
    assertThat(mostMachines(result)).isBetween(2, 9);
    assertThat(times(result, Kind.DELETE))
        .hasSameSizeAs(times(result, Kind.REQUEST))
        .allMatch(time -> time < result.makespanSeconds() + 600);
  }

  @ParameterizedTest
  @EnumSource(Policies.Name.class)
  void theSpendCapDelaysLongCommandsAndLosesNone(Policies.Name policy) throws Exception {
    submit(40, 0, 0, 3000);
    submit(3, 0, 0, 36_000);

    Result result =
        run("sga_policy=" + policy, "sga_pool_default_price=1", "sga_max_spend_per_day=20");

    assertThat(result.count(Kind.FINISH)).isEqualTo(43);
  }

  @ParameterizedTest
  @EnumSource(Policies.Name.class)
  void theSpendCapHolds(Policies.Name policy) throws Exception {
    submit(200, 0, 10, 400);

    Result result =
        run("sga_policy=" + policy, "sga_pool_default_price=1", "sga_max_spend_per_day=20");

    Map<String, Long> billedAt = new HashMap<>();
    long firstDay = 0;
    for (Event event : result.events()) {
      if (event.kind() == Kind.BILL) {
        billedAt.put(event.node(), event.atMillis());
      } else if (event.kind() == Kind.DELETE && event.atMillis() < 86_400_000) {
        firstDay += event.atMillis() - billedAt.get(event.node());
      }
    }
    assertThat(firstDay / 3.6e6).isBetween(10.0, 20.0);
    assertThat(result.count(Kind.FINISH)).isEqualTo(200);
  }

  @Test
  void predictiveStartsFewMachinesForManyShortCommands() throws Exception {
    remember(64, 1);
    submit(1000, 0, 0, 1);

    Result result = run();

    assertThat(mostMachines(result)).isBetween(50, 200);
    assertThat(result.makespanSeconds()).isLessThan(180);
  }

  @Test
  void predictiveWaitsForACommandThatIsAboutToEnd() throws Exception {
    remember(20, 600);
    submit(1, 0, 0, 600);
    submit(1, 650, 0, 600);

    assertThat(times(run(), Kind.REQUEST)).containsExactly(0L);
  }

  @Test
  void predictiveNoticesACommandThatOutlivesItsForecast() throws Exception {
    remember(20, 600);
    submit(1, 0, 0, 90_000);
    submit(1, 650, 0, 600);

    // The first was expected to end at 722.
    assertThat(times(run(), Kind.REQUEST).get(1)).isBetween(722L, 735L);
  }

  @Test
  void predictiveRecoversWhenAWholeBurstIsLongerThanItsHistory() throws Exception {
    remember(64, 5);
    submit(100, 0, 0, 5000);

    assertThat(run().waits().longest()).isLessThan(400);
  }

  @Test
  void predictiveDoesNotCountOnAnEndThatIsOnlyPossible() throws Exception {
    remember(20, 100);
    remember(20, 50_000);
    submit(2, 0, 0, 50_000);
    submit(1, 150, 0, 100);

    // One of the two is expected to end in time, but one time in four neither does.
    assertThat(times(run(), Kind.REQUEST)).containsExactly(0L, 0L, 150L);
  }

  @Test
  void predictiveLearnsTheBootTime() throws Exception {
    remember(20, 100);
    submit(1, 0, 0, 100);
    submit(20, 5000, 0, 100);

    // Were boots as quick as the setting says, each command would get a machine.
    assertThat(mostMachines(run("sga_boot_time=5"))).isEqualTo(11);
  }

  @ParameterizedTest
  @CsvSource({
    // Commands, milliseconds between them, a machine's cores, the expected boot, machines.
    "3, 300, 1, 5, 3",
    "10, 500, 10, 5, 1",
    "10, 1000, 10, 120, 1",
    "10, 550, 1, 120, 10"
  })
  void aFewSecondsOfArrivalsAreNoTrend(int count, long gap, int cores, int boot, int machines)
      throws Exception {
    for (int i = 0; i < count; i++) {
      commands.add(Submission.of("c" + i, i * gap, 30_000, "u", "p"));
    }

    Result result = run("sga_pool_default_cores=" + cores, "sga_boot_time=" + boot);

    assertThat(result.count(Kind.REQUEST)).isEqualTo(machines);
  }

  @Test
  void predictiveCountsSharesOfAMachine() throws Exception {
    submit(20, 0, 0, 1000);

    Result result = run("sga_pool_default_cores=8");

    assertThat(times(result, Kind.REQUEST)).containsExactly(0L, 0L, 0L);
    assertThat(result.waits().longest()).isEqualTo(120);
  }

  @Test
  void predictiveKeepsSparesUnderLoadUntilTheWorkStopsGrowing() throws Exception {
    submit(200, 0, 0, 20_000);
    submit(3, 1000, 0, 20_000);

    Result result = run();

    assertThat(times(result, Kind.START)).filteredOn(time -> time == 1000).hasSize(3);
    assertThat(times(result, Kind.DELETE)).filteredOn(time -> time < 6000).hasSize(3);
  }

  @Test
  void predictiveLearnsToKeepAMachineThroughRegularLulls() throws Exception {
    submit(20, 0, 250, 100);

    assertThat(run().count(Kind.REQUEST)).isLessThanOrEqualTo(2);
  }

  @Test
  void predictiveSeesOnlyThePast() throws Exception {
    submit(100, 0, 7, 300);
    List<Event> alone = run().events().stream().filter(e -> e.atMillis() < 800_000).toList();
    submit(100, 800, 1, 30);

    assertThat(run().events()).startsWith(alone.toArray(Event[]::new));
  }

  @Test
  void theIdleTimeoutOverridesReleases() throws Exception {
    submit(1, 0, 0, 100);

    assertThat(times(run("sga_idle_timeout=500"), Kind.DELETE)).containsExactly(722L);
  }

  @Test
  void theDissertationLetsALongCommandStarveTheQueue() throws Exception {
    submit(2, 0, 200, 5000);

    assertThat(times(run("sga_policy=dissertation"), Kind.START)).containsExactly(120L, 5122L);
  }

  @Test
  void theDissertationAppliesItsFactorAndUsesTheLongestIdleMachine() throws Exception {
    submit(1, 0, 0, 10);
    submit(1, 150, 0, 10);

    Result result = run("sga_policy=dissertation", "sga_policy_factor=2");

    assertThat(result.events())
        .filteredOn(event -> event.kind() == Kind.START)
        .extracting(Event::node)
        .containsExactly("vm1", "vm2");
  }

  @Test
  void compssStartsAMachineForEachThresholdOfWork() throws Exception {
    remember(5, 28);
    submit(40, 0, 0, 28);

    assertThat(mostMachines(run("sga_policy=compss"))).isEqualTo(10);
    assertThat(mostMachines(run("sga_policy=compss", "sga_policy_threshold=2"))).isEqualTo(5);
  }

  @Test
  void autoElasticGrowsOneMachineAtATime() throws Exception {
    submit(3, 0, 0, 2000);

    List<Long> requests = times(run("sga_policy=autoelastic"), Kind.REQUEST);

    assertThat(requests).hasSizeGreaterThanOrEqualTo(3);
    for (int i = 1; i < requests.size(); i++) {
      assertThat(requests.get(i) - requests.get(i - 1)).isBetween(120L, 240L);
    }
  }

  private void submit(int count, long first, long gap, long runs) {
    for (int i = 0; i < count; i++) {
      commands.add(
          Submission.of("c" + commands.size(), 1000 * (first + i * gap), 1000 * runs, "u", "p"));
    }
  }

  private void remember(int count, long runs) {
    for (int i = 0; i < count; i++) {
      history.add(Submission.of("h" + i, 0, 1000 * runs, "u", "p"));
    }
  }

  private Result run(String... settings) throws SettingsException {
    Map<String, String> map = new HashMap<>();
    for (String setting : settings) {
      map.put(setting.split("=")[0], setting.split("=")[1]);
    }
    return Simulation.run(new Workload(commands, history), CloudModel.DISSERTATION, map);
  }

  private static List<Long> times(Result result, Kind kind) {
    return result.events().stream()
        .filter(event -> event.kind() == kind)
        .map(event -> event.atMillis() / 1000)
        .toList();
  }

  private static int mostMachines(Result result) {
    int machines = 0;
    int most = 0;
    for (Event event : result.events()) {
      machines += event.kind() == Kind.REQUEST ? 1 : event.kind() == Kind.DELETE ? -1 : 0;
      most = Math.max(most, machines);
    }
    return most;
  }
}
