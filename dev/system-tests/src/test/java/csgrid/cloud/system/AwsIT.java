package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.local.aws.Instances;
import csgrid.cloud.mock.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIf;

/** Commands on AWS, through the faults that its queues and machines may have. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@EnabledIf(Prerequisites.MOTO)
class AwsIT extends Stage {
  @Override
  String cloudName() {
    return "aws";
  }

  @Override
  Map<String, String> settings() {
    return Map.of(
        "sga_max_machines", "2", "sga_node_timeout", "2m", "sga_heartbeat_interval", "2s");
  }

  @Test
  @Order(1)
  void aGangRunsOnMachinesThatEc2DoesNotListYet() throws Exception {
    Instances instances = ((LocalAws) cloud).instances();
    instances.delayNewInstances(true);
    instances.throttle(2);
    cloud.machineFaults().loseNextCreateReply();
    int before = cloud.machinesCreated();
    project.write("input", "data\n");
    try {
      String script =
          "for node in $(cat \"$SGA_HOSTFILE\"); do launch $node 'cp input from-$SGA_RANK'; done";
      finish(sga.submit(request(script).withParameter("sga_nodes", "2")));
    } finally {
      instances.delayNewInstances(false);
    }

    assertThat(project.read("from-0") + project.read("from-1")).isEqualTo("data\ndata\n");
    assertThat(cloud.machinesCreated()).isEqualTo(before + 2);
  }

  @Test
  void doubledReorderedAndThrottledMessagesGiveOneRunAndOneResultEach() throws Exception {
    cloud.broker().duplicateDeliveries(true);
    cloud.broker().throttleSends(3);
    try {
      List<Command> commands = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        commands.add(submit("echo ran >> out-" + i));
      }
      for (int i = 0; i < commands.size(); i++) {
        Command command = commands.get(i);
        assertThat(finish(command).path("attempts").asInt()).isEqualTo(1);
        assertThat(project.read("out-" + i)).isEqualTo("ran\n");
        assertThat(executorLogs.machinesThatRan(command.id())).hasSize(1);
        assertThat(command.reports()).isEqualTo(1);
      }
    } finally {
      cloud.broker().duplicateDeliveries(false);
    }
  }
}
