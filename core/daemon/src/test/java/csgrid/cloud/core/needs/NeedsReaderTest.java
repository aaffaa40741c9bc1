package csgrid.cloud.core.needs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class NeedsReaderTest {
  private final NeedsReader reader =
      readerOf(
          Map.of(
              "sga_program_p_cores",
              "4",
              "sga_program_p_tags",
              "mpi",
              "sga_program_p_memory_mb",
              "900"));

  @Test
  void aCommandsOwnWordsComeBeforeItsProgramsRule() throws SettingsException {
    Needs needs =
        read(reader, Map.of("sga_cores", " 2", "sga_tags", "r, gdal", "sga_interactive", "Yes"));
    assertThat(needs)
        .isEqualTo(
            ImmutableNeeds.builder()
                .user("user")
                .program("p")
                .resources(ResourceVector.of(2, 900, 0))
                .addTags("mpi", "r", "gdal")
                .interactive(true)
                .build());
  }

  @Test
  void aLocalImagesPathMayHoldAnAtSign() {
    assertThat(Parameters.imagePath("oci:/home/jo@lab.org/image:v1"))
        .contains("/home/jo@lab.org/image");
  }

  @Test
  void namesEveryBadParameter() {
    assertThatThrownBy(() -> read(reader, Map.of("sga_cores", "0", "sga_prefer", "blue")))
        .hasMessageContainingAll("sga_cores", "sga_prefer", "cheapest");
  }

  @Test
  void nodeBoundsCompleteEachOtherAndMustAgree() throws SettingsException {
    Needs fromMinimum = read(reader, Map.of("sga_min_nodes", "3"));
    Needs byRule = read(readerOf(Map.of("sga_program_p_max_nodes", "5")), Map.of("sga_nodes", "2"));

    assertThat(List.of(fromMinimum.nodes(), fromMinimum.mostNodes())).containsExactly(3, 6);
    assertThat(read(reader, Map.of("sga_nodes", "1")).spansNodes()).isTrue();
    assertThat(List.of(byRule.fewestNodes(), byRule.mostNodes())).containsExactly(2, 5);
    assertThatThrownBy(() -> read(reader, Map.of("sga_nodes", "4", "sga_max_nodes", "3")))
        .hasMessageContainingAll("sga_nodes", "sga_max_nodes");
  }

  @Test
  void countedResourcesRetriesAndEdgesComeFromRuleAndParameters() throws SettingsException {
    NeedsReader ruled =
        readerOf(
            Map.of(
                "sga_program_p_gpus", "2",
                "sga_program_p_resource_fpga", "1",
                "sga_program_p_max_memory_mb", "800"));

    Needs needs =
        read(
            ruled,
            Map.of(
                "sga_gpus",
                "0",
                "sga_resource_Licence",
                "3",
                "sga_retries",
                "4",
                "sga_after",
                "a, b"));

    assertThat(needs.resources().counted()).isEqualTo(Map.of("fpga", 1, "licence", 3));
    assertThat(List.of(needs.retries(), needs.maxMemoryMb(), needs.memoryMb()))
        .containsExactly(4, 800, 0);
    assertThat(needs.after()).containsExactly("a", "b");
  }

  @Test
  void namesEveryBadParameterForSoftwareAndShowsNoSecret() {
    Map<String, String> parameters =
        Map.of(
            "sga_image", "Debian:12",
            "sga_mount", "/data:relative",
            "sga_checkpoint", "../state",
            "sga_env_1ST", "x",
            "sga_secret_A-B", "value:aHVudGVyMg==",
            "sga_network", "yes",
            "sga_retrys", "1");

    assertThatThrownBy(() -> read(reader, parameters))
        .hasMessageContainingAll(parameters.keySet().toArray(String[]::new))
        .hasMessageContainingAll("sga_command_network", "Did you mean sga_retries?")
        .hasMessageNotContaining("aHVudGVy");
  }

  private static NeedsReader readerOf(Map<String, String> rules) {
    Properties properties = new Properties();
    properties.putAll(rules);
    return new NeedsReader(new Settings(properties), needs -> Optional.empty());
  }

  private static Needs read(NeedsReader reader, Map<String, String> parameters)
      throws SettingsException {
    return reader.read(Requester.of("user", false), "p", parameters);
  }
}
