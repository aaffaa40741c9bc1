package csgrid.cloud.core.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import csgrid.cloud.core.Backend;
import csgrid.cloud.core.elastic.Cloud;
import csgrid.cloud.core.elastic.ElasticBackend;
import csgrid.cloud.core.elastic.FakeMachines;
import csgrid.cloud.core.elastic.ImmutableCloud;
import csgrid.cloud.core.elastic.StoreWorkspace;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.channel.InMemoryLink;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sgaidl.CompletedCommandInfo;
import sgaidl.InvalidActionException;
import sgaidl.InvalidPathException;
import sgaidl.InvalidTransitionException;
import sgaidl.JobControlAction;
import sgaidl.MissingParameterException;
import sgaidl.Pair;
import sgaidl.PathNotFoundException;
import sgaidl.SGACommand;
import sgaidl.SGAControlAction;
import sgaidl.SystemException;

/** The real daemon, journal, scheduler and store, with the test playing the host and the nodes. */
class SgaDaemonTest {
  private static final String OUTPUT = "/R/sandbox/u/p/d/.cmds/d/logs";

  private final FakeHost host = new FakeHost();
  private final InMemoryLink link = new InMemoryLink();
  private final InMemoryObjectStore files = new InMemoryObjectStore();
  private final FileStore store = new FileStore(files, new InMemoryObjectStore());
  private final BlockingQueue<Map.Entry<String, Assignment>> assignments =
      new LinkedBlockingQueue<>();
  private final FakeMachines machines = new FakeMachines(this::boot);
  private final Properties properties = new Properties();
  private final SgaDaemon daemon = new SgaDaemon(name -> host, this::platform);

  private Backend backend;
  @TempDir Path folder;

  @BeforeEach
  void start() throws SGADaemonException {
    properties.putAll(
        Map.of(
            "csbase_sga_name",
            "test",
            "csbase_platform_id",
            "Linux",
            "csbase_csfs_root_dir",
            "/R/",
            "csbase_persistence_path",
            folder.toString(),
            "csbase_log_path",
            folder.toString(),
            "csbase_machine_time_seconds",
            "3600",
            "sga_policy",
            "eager",
            "sga_max_attempts",
            "1",
            "sga_max_machines",
            "1",
            "site_password",
            "hunter2"));
    daemon.setProperties(properties);
    daemon.start();
  }

  @AfterEach
  void stop() {
    daemon.stop();
    store.close();
  }

  @Test
  void reportsACommandWithItsTimesAndResultAndThenReleasesItsMachine() throws Exception {
    SGACommand command = submit("c1");
    assertThat(progress(command)).containsEntry("csbase_command_state", "WAITING");
    assertThatThrownBy(() -> command.control(JobControlAction.RESUME, null))
        .isInstanceOf(InvalidTransitionException.class);
    finish(Samples.exited(7));
    await().until(() -> host.calls.contains("completed c1"));

    assertThat(progress(command)).containsEntry("csbase_command_state", "FINISHED");
    assertThat(host.completion)
        .usingRecursiveComparison()
        .isEqualTo(new CompletedCommandInfo(5, 2, 3));
    assertThat(result().path("exit_code").asInt()).isEqualTo(7);
    assertThat(daemon.getPaths(OUTPUT))
        .extracting(path -> path.path)
        .containsExactly(OUTPUT + "/sga-result.json");
    daemon.stop();
    assertThat(machines.names()).isEmpty();
  }

  @Test
  void reportsALostCommandAndStoresWhy() throws Exception {
    submit("c1");
    finish(Samples.nodeFault());
    await().until(() -> host.calls.contains("lost c1"));
    assertThat(result().path("detail").asText()).isEqualTo("disk full");
  }

  @Test
  void registersAgainAndRepeatsTheReportWhenForgotten() throws Exception {
    submit("c1");
    host.registered = false;
    finish(Samples.exited(0));
    await().until(() -> host.calls.contains("completed c1"));
    assertThat(host.calls)
        .containsExactly("register", "retrieved []", "register", "retrieved [c1]", "completed c1");
  }

  @Test
  void repeatsAReportThatTheHostRefuses() throws Exception {
    host.reportsToRefuse.set(3);
    submit("c1");
    finish(Samples.exited(0));
    await().until(() -> host.calls.contains("completed c1"));
  }

  @Test
  void publishesOnceTheStoreIsBack() throws Exception {
    submit("c1");
    AtomicInteger failures = new AtomicInteger(2);
    files.beforeEachRequest(
        (operation, name) -> {
          if (failures.getAndDecrement() > 0) {
            throw new IOException("unreachable");
          }
        });
    finish(Samples.exited(0));
    await().until(() -> host.calls.contains("completed c1"));
    assertThat(result().path("reason").asText()).isEqualTo("exited");
  }

  @Test
  void aKnownIdRunsOnceEvenAfterARestart() throws Exception {
    assertThat(submit("c1")).isSameAs(submit("c1"));
    finish(Samples.exited(0));
    await().until(() -> host.calls.contains("completed c1"));
    daemon.stop();
    daemon.start();
    assertThat(progress(submit("c1")))
        .containsEntry("csbase_command_state", "FINISHED")
        .containsEntry("sga_attempts", "1");
    assertThat(assignments).isEmpty();
  }

  @Test
  void reportsACommandThatEndedWhileItWasStopped() throws Exception {
    submit("c1");
    await().until(() -> !assignments.isEmpty());
    daemon.stop();
    assertThat(machines.names()).hasSize(1);
    finish(Samples.exited(0));
    daemon.start();
    await().until(() -> host.calls.contains("completed c1"));
    assertThat(host.calls).endsWith("unregister", "register", "retrieved [c1]", "completed c1");
  }

  @Test
  void terminatesACommandThatNeverHadAMachine() throws Exception {
    submit("c0");
    await().until(() -> !assignments.isEmpty());
    SGACommand command = submit("c1");
    assertThatThrownBy(() -> command.control(JobControlAction.TERMINATE, "child"))
        .isInstanceOf(InvalidActionException.class);
    command.control(JobControlAction.HOLD, "");
    assertThat(progress(command)).containsEntry("sga_phase", "held");
    command.control(JobControlAction.TERMINATE, null);
    await().until(() -> host.calls.contains("completed c1"));
    assertThat(result().path("reason").asText()).isEqualTo("terminated");
    assertThat(result().path("node").isNull()).isTrue();
  }

  @Test
  void restartsAndShutsDownWhenTheHostAsks() throws Exception {
    assertThat(Pairs.toMap(host.properties.properties))
        .containsEntry("csbase_job_control_actions.5", "TERMINATE")
        .containsEntry("csbase_sga_control_actions.2", "RESTART");
    submit("c1");
    daemon.control(SGAControlAction.RESTART);
    daemon.control(SGAControlAction.SHUTDOWN);
    daemon.control(SGAControlAction.RESTART);
    daemon.stop();
    assertThat(host.calls)
        .containsExactly(
            "register", "retrieved []", "unregister", "register", "retrieved [c1]", "unregister");
  }

  @Test
  void onceAbandonedItRefusesWorkAndDeletesNothing() throws Exception {
    submit("c1");
    finish(Samples.exited(0));
    await().until(() -> host.calls.contains("completed c1"));
    backend.abandon("Another server has the lease");
    assertThatThrownBy(() -> submit("c2")).hasMessageContaining("Another server has the lease");
    daemon.stop();
    assertThat(machines.names()).hasSize(1);
  }

  @Test
  void publishesTheCatalogueAndRefusesWhatCanNeverFit() throws Exception {
    restartWith(
        Map.of(
            "sga_pools",
            "big",
            "sga_pool_big_cores",
            "8",
            "sga_pool_big_tags",
            "mpi",
            "sga_program_a_cores",
            "8"));
    assertThat(Pairs.toMap(host.properties.properties))
        .containsEntry("sga_pools", "big")
        .containsEntry("sga_pool_big_cores", "8");
    assertThat(Pairs.toMap(host.properties.nodesProperties[0]))
        .containsEntry("csbase_num_processors", "8")
        .containsValue("mpi");
    Pair[] tooLarge =
        Pairs.of(
            Map.of(
                "csbase_command_path",
                "/R/a",
                "csbase_command_output_path",
                OUTPUT,
                "sga_cores",
                "9"));
    assertThatThrownBy(() -> daemon.executeCommand("true", "c0", tooLarge))
        .hasMessageContaining("big has 8 of the 9 cores");
    submit("c1");
    SGACommand second = submit("c2");
    await().until(() -> !assignments.isEmpty());
    await()
        .untilAsserted(
            () -> assertThat(progress(second).get("sga_wait_reason")).contains("sga_max_machines"));
  }

  @Test
  void aBadRuleOrPoolStopsTheStart() {
    assertThatThrownBy(
            () ->
                restartWith(
                    Map.of(
                        "sga_program_a_cores",
                        "2",
                        "sga_program_b_core",
                        "1",
                        "sga_pool_big_cores",
                        "8")))
        .hasMessageContainingAll(
            "default has 1 of the 2 cores", "sga_program_b_core", "sga_pool_big_cores");
  }

  @Test
  void namesEveryMissingParameter() {
    assertThatThrownBy(() -> daemon.executeCommand("true", "c1", null))
        .isInstanceOfSatisfying(
            MissingParameterException.class,
            e ->
                assertThat(e.parameters)
                    .containsExactly("csbase_command_path", "csbase_command_output_path"));
  }

  @Test
  void refusesACommandLineThatCouldNeverReachANode() {
    Pair[] parameters =
        Pairs.of(Map.of("csbase_command_path", "/R/a", "csbase_command_output_path", OUTPUT));
    assertThatThrownBy(() -> daemon.executeCommand("x".repeat(300_000), "c1", parameters))
        .hasMessageContaining("Put a long command line in a script");
  }

  @Test
  void refusesPathsThatLeaveTheRoot() {
    for (String path : List.of("/etc", "/R2/x", "/R/../etc", "/R/a/../../etc", "../x")) {
      assertThatThrownBy(() -> daemon.getPath(path))
          .as(path)
          .isInstanceOf(InvalidPathException.class);
      assertThatThrownBy(() -> submit("c1", path + "/.cmds/d"))
          .as(path)
          .isInstanceOf(SystemException.class);
    }
    assertThatThrownBy(() -> submit("c1", "/R/.cmds/d")).isInstanceOf(SystemException.class);
    assertThatThrownBy(() -> daemon.getPath("/R/absent")).isInstanceOf(PathNotFoundException.class);
  }

  @Test
  void givesTheHostItsMandatoryKeysButNoOtherSetting() {
    assertThat(Pairs.toMap(host.properties.properties))
        .containsEntry("csbase_odd", "-1")
        .containsEntry("csbase_csfs_root_dir", "/R")
        .doesNotContainValue("hunter2");
    assertThat(Pairs.toMap(host.properties.nodesProperties[0]))
        .containsEntry("csbase_odd", "-1")
        .containsEntry("csbase_platform_id", "Linux");
  }

  @Test
  void aRefusedStartLeavesNothingOpen() throws Exception {
    daemon.stop();
    host.nameTaken = true;
    assertThatThrownBy(daemon::start).hasMessageContaining("change csbase_sga_name");
    host.nameTaken = false;
    assertThat(daemon.start()).isTrue();
  }

  private Platform platform(Settings settings) {
    Limits limits = Limits.read(settings);
    return new Platform() {
      @Override
      public Optional<String> misfit(Needs needs) {
        return limits.misfit(needs);
      }

      @Override
      public Parts open(HostSettings hostSettings, Resources resources) throws IOException {
        Journal journal = resources.add(Journal.open(folder.resolve("journal")));
        Cloud cloud =
            ImmutableCloud.of(
                machines.provider(journal.owner()),
                resources.add(link.server()),
                new StoreWorkspace(store));
        backend = new ElasticBackend(journal, cloud, limits);
        return ImmutableParts.builder().store(store).backend(backend).build();
      }
    };
  }

  private void restartWith(Map<String, String> settings) throws SGADaemonException {
    daemon.stop();
    properties.putAll(settings);
    daemon.setProperties(properties);
    daemon.start();
  }

  private void boot(String name) {
    NodeChannel node = link.node(name);
    node.listen(
        order -> {
          if (order.assignment() != null) {
            assignments.add(Map.entry(name, order.assignment()));
          }
        });
    try {
      node.send(Samples.heartbeat(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private SGACommand submit(String id) throws Exception {
    return submit(id, OUTPUT);
  }

  private SGACommand submit(String id, String output) throws Exception {
    return daemon.executeCommand(
        "true",
        id,
        Pairs.of(
            Map.of(
                "csbase_command_path",
                "/R/algorithms/a/versions/v/bin",
                "csbase_command_output_path",
                output)));
  }

  private void finish(Outcome outcome) throws Exception {
    var assigned = assignments.poll(30, TimeUnit.SECONDS);
    String key = assigned.getValue().attemptKey();
    store.saveResult(key, Messages.encode(outcome), ChangeSet.empty());
    link.node(assigned.getKey()).send(Samples.ended(assigned.getKey(), key, outcome));
  }

  private JsonNode result() throws IOException {
    Path file = folder.resolve("result.json");
    store.download(TreePath.of(OUTPUT.substring("/R/".length()), "sga-result.json"), file);
    return Json.MAPPER.readTree(file.toFile());
  }

  private static Map<String, String> progress(SGACommand command) {
    return Pairs.toMap(command.getRunningCommandInfo().processData[0]);
  }
}
