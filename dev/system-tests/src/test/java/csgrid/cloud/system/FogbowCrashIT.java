package csgrid.cloud.system;

import static csgrid.cloud.system.Stage.DIST;
import static csgrid.cloud.system.Stage.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.bench.soak.HostProcess;
import csgrid.cloud.bench.soak.HostProcess.Ended;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.Call;
import csgrid.cloud.local.fogbow.FogbowFaults;
import csgrid.cloud.local.fogbow.Site;
import csgrid.cloud.local.vm.Hold;
import csgrid.cloud.local.vm.Vm;
import csgrid.cloud.mock.MockServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The host in a JVM of its own, ended with SIGKILL in each phase of one command's life. */
class FogbowCrashIT {
  private static final int INPUT_BYTES = 3 << 20;

  @Test
  void oneOutcomeAndNoOrderLeft(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws Exception {
    try (LocalFogbow cloud =
            LocalFogbow.builder(folder.resolve("cloud"))
                .site(Site.of("far", "default").needingPublicIps())
                .start();
        HostProcess host =
            new HostProcess(DIST, folder.resolve("host"), "fogbow", cloud.settings())) {
      byte[] input = new byte[INPUT_BYTES];
      new Random(1).nextBytes(input);
      Files.write(host.project("p").resolve("in"), input);
      Gate gate = new Gate();
      Hold ordering = cloud.faults().holdNextReply(Call.CREATE_COMPUTE);
      Hold copyingIn = cloud.sshFaults().holdUploadAfter(INPUT_BYTES / 3);
      Hold copyingOut = cloud.sshFaults().holdDownloadAfter(INPUT_BYTES / 3);
      Hold deleting = cloud.faults().holdNextOrder(FogbowFaults.Stage.PUBLIC_IP_CLOSING);
      host.start();
      String id = host.prepare("p", "echo ran >>runs; " + gate.script() + "; cp in out; exit 5");
      host.execute(id);

      killAt(ordering, host);
      killAt(copyingIn, host);
      ProcessHandle survivor = gate.awaitArrival();
      host.kill();
      host.start();
      assertThat(host.retrieved()).containsExactly(id);
      assertThat(gate.waiting()).containsExactly(survivor);
      gate.open();
      await().atMost(PATIENCE).until(copyingOut::hasArrived);
      assertThat(host.project("p").resolve("out")).as("half a result").doesNotExist();
      killAt(copyingOut, host);
      killAt(deleting, host);

      List<Ended> ended = new ArrayList<>();
      await().atMost(PATIENCE).until(() -> ended.addAll(host.takeDone()));
      await().atMost(PATIENCE).until(() -> cloud.orders().isEmpty());
      assertThat(ended).singleElement().extracting(Ended::outcome).isEqualTo("COMPLETED");
      JsonNode result = new ObjectMapper().readTree(ended.get(0).output("sga-result.json"));
      assertThat(result.path("exit_code").asInt()).isEqualTo(5);
      assertThat(result.path("attempts").asInt()).isEqualTo(1);
      assertThat(host.project("p").resolve("runs")).hasContent("ran");
      assertThat(host.project("p").resolve("out")).hasBinaryContent(input);
      assertThat(cloud.machinesCreated()).isEqualTo(1);
      assertThat(host.breaches()).isEmpty();
    }
  }

  @Test
  void aMachineWithNoWorkAndNoServerPowersOffAndTheNextStartDeletesIt(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
    try (LocalFogbow cloud = LocalFogbow.builder(folder.resolve("cloud")).start()) {
      assumeTrue(cloud.isolatesMachines() || System.getenv("CI") != null, "It needs bubblewrap");
      Properties settings = cloud.settings();
      settings.setProperty("sga_heartbeat_interval", "500ms");
      settings.setProperty("sga_node_timeout", "6s");
      settings.setProperty("sga_orphan_timeout", "4s");
      try (HostProcess host = new HostProcess(DIST, folder.resolve("host"), "fogbow", settings)) {
        Gate gate = new Gate();
        host.start();
        host.execute(host.prepare("p", gate.script() + "; echo ran >>runs"));
        gate.awaitArrival();
        Vm vm = cloud.orders().get(0).vm();

        host.kill();
        gate.open();
        await().atMost(PATIENCE).until(vm::isOff);
        host.start();
        gate.open();

        List<Ended> ended = new ArrayList<>();
        await().atMost(PATIENCE).until(() -> ended.addAll(host.takeDone()));
        await().atMost(PATIENCE).until(() -> cloud.orders().isEmpty());
        assertThat(host.project("p").resolve("runs")).hasContent("ran");
        assertThat(cloud.machinesCreated()).isEqualTo(2);
      }
    }
  }

  @Test
  void aServerWithACopyOfTheJournalIsRefusedAndTheCommandRunsOnce(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
    try (LocalFogbow cloud = LocalFogbow.builder(folder.resolve("cloud")).start();
        HostProcess host =
            new HostProcess(DIST, folder.resolve("host"), "fogbow", cloud.settings());
        MockServer second =
            MockServer.builder(folder.resolve("second")).plugins(DIST.resolve("plugins")).open()) {
      Gate gate = new Gate();
      host.start();
      host.execute(host.prepare("p", gate.script()));
      gate.awaitArrival();
      Properties copied = cloud.settings();
      Path original = Path.of(copied.getProperty("csbase_persistence_path"));
      Path copy = folder.resolve("copy");
      assertThat(
              new ProcessBuilder("cp", "-a", original.toString(), copy.toString())
                  .start()
                  .waitFor())
          .isZero();
      copied.setProperty("csbase_persistence_path", copy.toString());

      assertThatThrownBy(() -> second.startSga("fogbow", copied))
          .hasMessageContaining("in use by another server")
          .hasMessageContaining(original.toRealPath().toString());

      gate.open();
      List<Ended> ended = new ArrayList<>();
      await().atMost(PATIENCE).until(() -> ended.addAll(host.takeDone()));
      assertThat(ended).singleElement().extracting(Ended::outcome).isEqualTo("COMPLETED");
      assertThat(cloud.machinesCreated()).isEqualTo(1);
    }
  }

  private static void killAt(Hold hold, HostProcess host) throws Exception {
    await().atMost(PATIENCE).until(hold::hasArrived);
    host.kill();
    hold.release();
    host.start();
  }
}
