package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.compute.ApiFaults;
import csgrid.cloud.local.compute.ResourceGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An administrator's way from the template's outputs to a first command, and what can go wrong. */
class DoctorIT {
  private static final Path SOURCES = Path.of(System.getProperty("sga.sources"));

  @TempDir static Path folder;
  private static LocalCloud cloud;
  private static String settings;

  @BeforeAll
  static void deploy() throws Exception {
    cloud =
        LocalCloud.builder(folder.resolve("cloud"))
            .tokenCredential("service_principal")
            .executor(Doctor.stockImage(folder))
            .start();

    Path state = Files.createDirectory(folder.resolve("sga état"));
    Files.writeString(state.resolve("client-secret"), local("azure_client_secret") + "\n");
    settings =
        Doctor.settingsOf(
                    Map.of(
                        "properties",
                        Map.of("outputs", Map.of("settings", Map.of("value", templateOutputs())))),
                    state)
                .replace("=/AzureBlobStorage", "=" + local("csbase_csfs_root_dir"))
            + "azure_trusted_certificates="
            + local("azure_trusted_certificates")
            + "\n";
  }

  @AfterEach
  void mend() {
    cloud.apiFaults().restoreAnswers();
    cloud.setQuota(Integer.MAX_VALUE);
  }

  @AfterAll
  static void stop() {
    cloud.close();
  }

  @Test
  void theTemplatesOutputsRunACommandOnAStockImage() throws Exception {
    try (Launched doctor = doctor().run("", "--smoke", "--timeout", "2m")) {
      doctor.assertExits(0);

      assertThat(doctor.out())
          .containsPattern("ok +command: It ran on sga-")
          .containsPattern("ok +machine gone: ")
          .containsPattern("ok +queue options: ")
          .contains("All is well", "0 skipped");
      // The containers are new.
      assertThat(doctor.out().lines().filter(line -> line.startsWith("warning")))
          .allMatch(line -> line.contains("container"));
      assertThat(doctor.temporaryFolder()).isEmptyDirectory();
    }
    assertThat(cloud.machines()).isEmpty();
    assertThat(folder.resolve("sga état/journal")).doesNotExist();
  }

  @Test
  void namesEachFaultOfTheServicesWithItsFixAndStartsNoMachine() throws Exception {
    ApiFaults api = cloud.apiFaults();
    api.amend("/queues/assignments", "/properties/requiresSession", false);
    api.amend("/topics/status", "/properties/autoDeleteOnIdle", "P14D");
    api.amend("/permissions", "/value/0/notActions", List.of("microsoft.compute/*/delete"));
    api.amend("/subnets/nodes", "/properties/defaultOutboundAccess", false);
    api.amend("/csgrid-node", "/properties/clientId", "another");
    api.forbid("/images/private");
    cloud.setQuota(0);
    int machines = cloud.machinesCreated();

    Map<String, String> found =
        doctor()
            .findings(
                """
                csbase_log_path=/dev/null/logs
                azure_servicebus_subscription=absent
                sga_pools=typo,greedy,hidden,gpu
                sga_pool_default_cores=
                sga_pool_typo_size=Standard_D2s_v55
                sga_pool_typo_image=Cannonical:ubuntu:server:latest
                sga_pool_greedy_memory_mb=9000
                sga_pool_gpu_gpus=1
                sga_pool_hidden_image=/subscriptions/0/images/private
                """,
                "--smoke");

    Map.ofEntries(
            Map.entry("csbase_log_path", "failed .*/dev/null is not a folder.*Set it to"),
            Map.entry("queue assignments", "ok "),
            Map.entry("subscription absent", "failed .*correct azure_servicebus_subscription"),
            Map.entry("queue options", "failed requiresSession is off.*with sessions enabled"),
            Map.entry("topic options", "failed autoDeleteOnIdle is P14D.*Turn that off"),
            Map.entry("rights", "failed The server lacks [\\w./]+/delete Give it"),
            Map.entry("subnet", "failed .*NAT gateway"),
            Map.entry("node identity", "failed .*azure_node_client_id to another"),
            Map.entry("size of typo", "failed .*no size Standard_D2s_v55.*sga_pool_typo_size"),
            Map.entry("image of typo", "failed .*Cannonical.*sga_pool_typo_image"),
            Map.entry("size of greedy", "failed .*8192 MB.*Lower sga_pool_greedy_memory_mb"),
            Map.entry("size of gpu", "failed .*has 0 GPUs.*Lower sga_pool_gpu_gpus"),
            Map.entry("quota of greedy", "failed .*virtualMachines is 0.*Raise it to 10"),
            Map.entry("image of hidden", "skipped .*AuthorizationFailed"),
            Map.entry("command", "skipped "))
        .forEach(
            (check, pattern) -> assertThat(found.get(check)).as(check).matches(pattern + ".*"));
    assertThat(cloud.machinesCreated()).isEqualTo(machines);
  }

  @Test
  void namesASizeThatHasQuotaAndOneThatCannotBootTheImage() throws Exception {
    cloud.apiFaults().amend("/usages", "/value/3/limit", 0);
    cloud
        .apiFaults()
        .amend(
            "/skus",
            "/value/0/capabilities",
            List.of(
                Map.of("name", "TrustedLaunchDisabled", "value", "True"),
                Map.of("name", "CpuArchitectureType", "value", "x64")));

    Map<String, String> found =
        doctor().findings("azure_vm_image=" + ResourceGroup.TRUSTED_IMAGE_ID + "/versions/1.0.0");

    assertThat(found.get("quota")).matches("failed .*to Standard_E2s_v5, which has quota");
    assertThat(found.get("image")).matches("failed .*needs Trusted Launch.*");
  }

  @Test
  void aWrongSecretIsNamedAndNotShown() throws Exception {
    assertThat(doctor().findings("azure_client_secret=hunter2").get("credentials"))
        .startsWith("failed")
        .contains("AADSTS7000215", "azure_client_secret");
  }

  @Test
  void badSettingsAreListedTogether() throws Exception {
    assertThat(
            doctor()
                .findings(
                    "sga_max_machines=many\n"
                        + "azure_credential=connection_string\n"
                        + "azure_storage_connection_string=hunter2")
                .get("settings"))
        .startsWith("failed")
        .contains("sga_max_machines", "azure_storage_connection_string");
  }

  @Test
  void fogbowIsCheckedAndTriedToo() throws Exception {
    try (LocalFogbow fogbow = LocalFogbow.builder(folder.resolve("fogbow")).start()) {
      Doctor checks =
          new Doctor(folder, Files.readString(fogbow.settingsFile()), List.of(), "hunter2");
      try (Launched doctor = checks.run("", "--smoke", "--timeout", "2m")) {
        doctor.assertExits(0);

        assertThat(doctor.out())
            .containsPattern("(?s)ok +credentials: .*ok +image .*ok +command: .*ok +deletion: ");
        assertThat(fogbow.machinesCreated()).isOne();
        assertThat(fogbow.machines()).isEmpty();
      }
      assertThat(checks.findings("fogbow_credential_password=hunter2").get("credentials"))
          .startsWith("failed");
    }
  }

  private static Doctor doctor() {
    return new Doctor(folder, settings, cloud.trustJvmOptions(), local("azure_client_secret"));
  }

  /** The keys that the template puts out, with the local cloud's values. */
  private static Map<String, String> templateOutputs() throws IOException {
    Properties values = cloud.settings();
    values.put(
        "azure_node_metadata_endpoint",
        local("azure_identity_endpoint").replaceFirst("/metadata/.*", ""));
    values.put("azure_identity_endpoint", "");
    values.put("azure_node_client_id", local("azure_client_id"));

    values.put("azure_servicebus_resource_id", ResourceGroup.NAMESPACE_ID);
    values.put("azure_vm_image", "Canonical:ubuntu-24_04-lts:server:latest");
    values.put("sga_pool_default_cores", "2");
    String template = Files.readString(SOURCES.resolve("deploy/azure/main.bicep"));
    Map<String, String> outputs = new TreeMap<>();
    Pattern.compile("(?m)^  (\\w+): ")
        .matcher(template.substring(template.indexOf("output settings object")))
        .results()
        .forEach(key -> outputs.put(key.group(1), values.getProperty(key.group(1))));
    assertThat(outputs).doesNotContainValue(null);
    return outputs;
  }

  private static String local(String key) {
    return cloud.settings().getProperty(key);
  }
}
