package csgrid.cloud.local.compute;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.local.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  private Fleet fleet(Duration bootDelay) throws IOException {
    Path executor = Processes.script(dir.resolve("executor"), "exec sleep 300");
    MachineImage image = new MachineImage(dir, executor, null);
    image.reset();
    return new Fleet(image, bootDelay, 10);
  }

  private static MachineSpec spec() throws ApiException {
    return MachineSpec.parse("node", SampleMachine.json());
  }
}
