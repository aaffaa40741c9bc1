package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.mock.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One machine, which must live through everything that happens to Service Bus. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrokerFaultsIT extends Stage {
  /** A machine has half of this to reconnect after the SGA has, and the SDK tries every 4.5 s. */
  private static final Duration NODE_TIMEOUT = Duration.ofSeconds(20);

  @Override
  Map<String, String> settings() {
    return Map.of("sga_node_timeout", "2m", "sga_max_machines", "1");
  }

  @AfterEach
  void theFirstMachineIsStillTheOnlyOne() {
    assertThat(cloud.machinesCreated()).isEqualTo(1);
    assertThat(cloud.machines()).hasSize(1);
  }

  /** Last, because its node timeout leaves little time to notice a silent connection. */
  @Test
  @Order(Integer.MAX_VALUE)
  void anOutageLongerThanTheNodeTimeoutKillsNoNode() throws Exception {
    Gate gate = new Gate();
    String id = submit(gate.script() + "; echo ran").id();
    gate.awaitArrival();
    restartWith(Map.of("sga_node_timeout", NODE_TIMEOUT.toSeconds() + "s"));
    Command running = sga.command(id).orElseThrow();
    String machine = runningOn(running);

    cloud.broker().kill();
    Command queued = submit("echo ran");
    gate.open();
    try {
      await()
          .during(NODE_TIMEOUT.plusSeconds(2))
          .atMost(PATIENCE)
          .until(() -> cloud.machines().equals(List.of(machine)));
    } finally {
      cloud.broker().revive();
    }

    assertRanOnce(running);
    assertRanOnce(queued);
    assertThat(cloud.machines()).containsExactly(machine);

    // Probes now leave, and only their echoes show that nothing arrives.
    cloud.broker().pauseDeliveries(true);
    try {
      await()
          .during(NODE_TIMEOUT.plusSeconds(2))
          .atMost(PATIENCE)
          .until(() -> cloud.machines().equals(List.of(machine)));
    } finally {
      cloud.broker().pauseDeliveries(false);
    }
    assertRanOnce(submit("echo ran"));
  }

  @Test
  void theNextMessageArrivesAfterTrafficIsCutThenSilentlyDroppedThenRestored() throws Exception {
    assertRanOnce(submit("echo ran"));

    cloud.broker().dropConnections();
    assertRanOnce(submit("echo ran"));
    azure().broker().dropTraffic();
    Command unheard;
    try {
      unheard = submit("echo ran");
      awaitProgress(unheard, "sga_phase", "assigned");
    } finally {
      azure().broker().restoreTraffic();
    }

    assertRanOnce(unheard);
  }

  @Test
  void lostLocksAndDoubledMessagesGiveOneRunAndOneResult() throws Exception {
    cloud.broker().duplicateDeliveries(true);
    try {
      Gate gate = new Gate();
      Command running = submit(gate.script() + "; echo ran");
      Command queued = submit("echo ran");
      gate.awaitArrival();
      cloud.broker().dropConnections();
      gate.open();
      assertRanOnce(running);
      cloud.broker().dropConnections();
      assertRanOnce(queued);
    } finally {
      cloud.broker().duplicateDeliveries(false);
    }
  }

  private void assertRanOnce(Command command) throws Exception {
    assertThat(finish(command).path("attempts").asInt()).isEqualTo(1);
    assertThat(command.output("sga-stdout.log")).isEqualTo("ran\n");
    assertThat(executorLogs.machinesThatRan(command.id())).hasSize(1);
    assertThat(command.reports()).isEqualTo(1);
  }
}
