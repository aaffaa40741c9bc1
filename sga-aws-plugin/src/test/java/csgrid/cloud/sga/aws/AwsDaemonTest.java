package csgrid.cloud.sga.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csbase.server.plugin.service.sgaservice.SGADaemonException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AwsDaemonTest {
  @Test
  void oneMessageListsEveryBadSettingAndNoSecret() {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "aws_ec2_endpoint", "http://ec2.invalid",
            "aws_sqs_queue", "https://sqs.invalid/1/standard",
            "aws_subnet_ids", "subnet-1;subnet-2",
            "aws_instance_type", "Standard_D2s_v5",
            "aws_executor_source", "/",
            "aws_instance_imgae", "ami-1"));
    String[] named =
        properties.stringPropertyNames().stream()
            .map(key -> "\n  " + key + ": ")
            .toArray(String[]::new);
    properties.setProperty("aws_secret_access_key", "hunter2");
    AwsDaemon daemon = new AwsDaemon(name -> null);
    daemon.setProperties(properties);

    assertThatThrownBy(daemon::start)
        .isInstanceOf(SGADaemonException.class)
        .hasMessageContainingAll(named)
        .hasMessageContainingAll("aws_node_profile: missing", "aws_metadata_endpoint: missing")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({"0, 1800", "1, 915", "500, 8400"})
  void theGuardShutsDownAMachineWhoseExecutorNeverStartsOrFallsSilent(
      int pulses, int secondsUntilShutdown, @TempDir Path machine) throws Exception {
    Files.writeString(machine.resolve("node.properties"), "aws_power_off_command=cp slept off\n");
    Files.copy(Path.of("../deploy/node/aws.sh"), machine.resolve("cloud.sh"));
    Files.writeString(machine.resolve("guard.seconds"), "1800 900 15\n");
    Files.writeString(machine.resolve("slept"), "0\n");
    // It stands in for the clock and the executor, and after the shutdown it ends the guard.
    Files.writeString(
        machine.resolve("sleep"),
        """
        #!/bin/sh
        [ ! -e off ] || exit 9
        read -r now <slept
        echo $((now + $1)) >slept
        [ "$now" -ge %d ] || echo "$now" >pulse
        """
            .formatted(15 * pulses));
    assertThat(machine.resolve("sleep").toFile().setExecutable(true)).isTrue();
    ProcessBuilder script = new ProcessBuilder("../deploy/node/sga-node", "guard");
    script.environment().put("PATH", machine + ":" + System.getenv("PATH"));
    for (String kind : List.of("CONFIGURATION", "STATE", "RUNTIME")) {
      script.environment().put(kind + "_DIRECTORY", machine.toString());
    }

    assertThat(script.start().waitFor()).isEqualTo(9);
    assertThat(machine.resolve("off")).hasContent(Integer.toString(secondsUntilShutdown));
  }
}
