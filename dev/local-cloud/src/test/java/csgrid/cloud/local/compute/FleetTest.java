package csgrid.cloud.local.compute;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.local.process.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class FleetTest {
  @TempDir Path dir;

  @Test
  void cancelsTheBootOfADeletedMachine() throws Exception {
    try (Fleet fleet = fleet(Duration.ofHours(1))) {
      Machine machine = fleet.put(spec()).machine();
      assertThat(machine.describe().at("/properties/provisioningState").asText())
          .isEqualTo("Creating");

      Operation deletion = fleet.delete("node").orElseThrow();
      await().until(() -> !deletion.isRunning());
      machine.boot();

      assertThat(machine.creation().status()).isEqualTo("Canceled");
      assertThat(dir.resolve("logs/machines")).isEmptyDirectory();
    }
  }

  @Test
  void endsItsMachinesWhenClosed() throws Exception {
    Fleet fleet = fleet(Duration.ZERO);
    fleet.put(spec());
    ProcessHandle executor = Processes.awaitPid(dir.resolve("machines/node.pid"));

    fleet.close();

    assertThat(executor.isAlive()).isFalse();
    assertThat(dir.resolve("machines")).isEmptyDirectory();
    assertThatThrownBy(() -> fleet.put(spec())).hasMessageContaining("stopping");
  }

  @Test
  void killsAndRestartsAnExecutorOnTheSameDisk() throws Exception {
    try (Fleet fleet = fleet(Duration.ZERO)) {
      fleet.put(spec());
      ProcessHandle first = Processes.awaitPid(dir.resolve("machines/node.pid"));
      Path log = dir.resolve("logs/machines/node.log");
      await().untilAsserted(() -> assertThat(log).hasContent("started"));
      Path kept = Files.writeString(dir.resolve("disks/node/work/record"), "kept");

      assertThat(fleet.host("node").orElseThrow().restartExecutor()).isTrue();

      assertThat(first.isAlive()).isFalse();
      await().untilAsserted(() -> assertThat(log).hasContent("started\nstarted"));
      ProcessHandle second = Processes.awaitPid(dir.resolve("machines/node.pid"));
      assertThat(kept).exists();

      assertThat(fleet.host("node").orElseThrow().killExecutor()).isTrue();

      assertThat(second.isAlive()).isFalse();
      assertThat(fleet.names()).containsExactly("node");
      assertThat(fleet.host("node").orElseThrow().killExecutor()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200})
  void evictsAMachine(int noticeMillis) throws Exception {
    try (Fleet fleet = fleet(Duration.ZERO)) {
      fleet.put(spec());
      ProcessHandle executor = Processes.awaitPid(dir.resolve("machines/node.pid"));

      assertThat(fleet.evict("node", Duration.ofMillis(noticeMillis))).isTrue();

      await().until(() -> fleet.names().isEmpty());
      assertThat(executor.isAlive()).isFalse();
      assertThat(fleet.evict("node", Duration.ZERO)).isFalse();
    }
  }

  private Fleet fleet(Duration bootDelay) throws IOException {
    Path executor = Processes.script(dir.resolve("executor"), "echo started; exec sleep 300");
    MachineImage image = new MachineImage(dir, executor, null);
    image.reset();
    Files.writeString(image.settingsFile(), "");
    return new Fleet(image, bootDelay, 10);
  }

  private static MachineSpec spec() throws ApiException {
    return MachineSpec.parse("node", SampleMachine.json());
  }
}
