package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.mock.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Two pools under the default policy: a cheap one that the cloud refuses, and one that is shared.
 */
class PoolsIT extends Stage {
  @Override
  Map<String, String> settings() {
    return Map.of(
        "sga_policy", "predictive",
        "sga_pools", "cheap, large",
        "sga_pool_cheap_size", "Standard_D2s_v5",
        "sga_pool_cheap_price", "0.1",
        "sga_pool_cheap_max", "1",
        "sga_pool_large_size", "Standard_D16s_v5",
        "sga_pool_large_cores", "16",
        "sga_pool_large_price", "0.8",
        "sga_pool_large_max", "2");
  }

  @Test
  void tenCommandsShareOneMachineAndGiveWayToAnInteractiveOne() throws Exception {
    restartWith(Map.of());
    int before = cloud.machinesCreated();
    assertThatThrownBy(() -> sga.submit(request("true").withParameter("sga_cores", "17")))
        .hasMessageContaining("large has 16 of the 17 cores");
    List<Command> small = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      small.add(sga.submit(request("true").withParameter("sga_pool", "large")));
    }
    for (Command command : small) {
      finish(command);
    }
    assertThat(cloud.machinesCreated()).isEqualTo(before + 1);

    Gate gate = new Gate();
    Command batch =
        sga.submit(request(gate.script() + "; echo ran").withParameter("sga_cores", "16"));
    String machine = runningOn(batch);
    Gate person = new Gate();
    Command urgent = sga.submit(request(person.script()).withParameter("sga_interactive", "yes"));
    assertThat(awaitProgress(batch, "csbase_command_state", "SLEEPING").get("sga_wait_reason"))
        .contains("interactive");
    person.open();
    assertThat(finish(urgent).path("node").asText()).isEqualTo(machine);
    gate.open();
    assertThat(finish(batch).path("attempts").asInt()).isEqualTo(1);
    assertThat(batch.output("sga-stdout.log")).isEqualTo("ran\n");
  }

  @Test
  void theNextSizeIsTriedWhenTheCheapestCannotBeHad() throws Exception {
    restartWith(Map.of());
    int logged = sgaLog().length();
    cloud.machineFaults().refuseNextCreate("SkuNotAvailable");

    finish(submit("true"));

    assertThat(sgaLog().substring(logged))
        .containsSubsequence("in pool cheap", "SkuNotAvailable", "in pool large");
    assertThat(sga.properties()).containsEntry("sga_pool_large_size", "Standard_D16s_v5");
  }
}
