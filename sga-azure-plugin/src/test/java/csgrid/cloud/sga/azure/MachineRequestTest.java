package csgrid.cloud.sga.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.azure.CredentialKind;
import csgrid.cloud.azure.bus.ServiceBus;
import csgrid.cloud.core.cloud.boot.CloudInit;
import csgrid.cloud.core.cloud.boot.CustomData;
import csgrid.cloud.core.cloud.boot.NodeProperties;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.files.Json;
import csgrid.cloud.protocol.seal.MachineKeys;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a new machine is sent. It leaves samples in target/samples for deploy/validate. */
class MachineRequestTest {
  private static final Path SAMPLES = Path.of("target/samples");
  private static final String GROUP = "/subscriptions/0/resourceGroups/g/providers/";
  private static final String CERTIFICATE =
      "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

  @TempDir Path temp;
  private final Properties properties = new Properties();

  @BeforeEach
  void describeAStockImage() throws IOException {
    Files.createDirectories(SAMPLES);
    Files.createDirectories(temp.resolve("lib/executor"));
    Files.createFile(Files.createDirectory(temp.resolve("bin")).resolve("sga-executor"));
    properties.put("azure_location", "brazilsouth");
    properties.put("azure_vm_size", "Standard_D2s_v5");
    properties.put("azure_vm_image", "Canonical:ubuntu-24_04-lts:server:latest");
    properties.put("azure_vm_ssh_public_key", "ssh-ed25519 AAAA");
    properties.put("azure_subnet_id", GROUP + "Microsoft.Network/virtualNetworks/n/subnets/s");
    properties.put(
        "azure_node_identity", GROUP + "Microsoft.ManagedIdentity/userAssignedIdentities/i");
    properties.put("azure_executor_source", temp.toString());
    properties.put("azure_node_metadata_endpoint", "http://192.0.2.10:8080/");
    properties.put("azure_node_blocked_addresses", "192.0.2.16");
    properties.put("azure_node_client_id", "the-node");
    properties.put("azure_client_id", "the-server");
    properties.put("azure_client_secret", "hunter2");
    properties.put("azure_storage_endpoint", "https://blobs.invalid/?sig=hunter2");
    properties.put("azure_servicebus_namespace", "bus.invalid");
  }

  @Test
  void aStockImageGetsCloudInitThatSignsInAsTheNodeAndHoldsNoSecret() throws Exception {
    trust("-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n" + CERTIFICATE);

    String data = send("stock", cloudInit());

    Files.writeString(SAMPLES.resolve("cloud-config.yaml"), data);
    assertThat(data).startsWith("#cloud-config\n").doesNotContain("hunter2", "the-server");
    JsonNode config = Json.MAPPER.readTree(data.substring(data.indexOf('\n')));
    assertThat(config.fieldNames()).toIterable().containsExactly("write_files", "runcmd");
    assertThat(config.at("/runcmd/0").toString()).contains("enable", "sga-guard.service");
    assertThat(config.findValuesAsText("content"))
        .contains(
            CERTIFICATE,
            "1800 900 15\n",
            Files.readString(Path.of("../deploy/node/sga-guard.service")),
            Files.readString(Path.of("../deploy/node/azure.sh")),
            Files.readString(Path.of("../deploy/node/sga-node")),
            Files.readString(Path.of("../deploy/node/sga-executor.service")))
        .anySatisfy(
            settings ->
                assertThat(settings.lines())
                    .contains(
                        "azure_credential=managed_identity",
                        "azure_client_id=the-node",
                        "azure_scheduled_events_endpoint=http://192.0.2.10:8080/metadata/scheduledevents",
                        "sga_blocked_addresses=192.0.2.10, 192.0.2.16"));
  }

  @Test
  void anImageWithItsOwnExecutorGetsPropertiesWithItsKey() throws Exception {
    properties.keySet().removeIf(key -> key.toString().matches("azure_(executor|node)_.*"));
    properties.put("azure_vm_image", GROUP + "Microsoft.Compute/images/mine");
    properties.put("azure_vm_spot", "true");
    properties.put("sga_pool_default_disk_gb", "64");
    BootSettings boot = boot();
    MachineKeys keys = MachineKeys.open(temp.resolve("keys"), List.of());

    assertThat(boot.stockImage()).isEmpty();
    assertThat(boot.nodeSettings()).isEmpty();
    assertThat(
            send(
                "spot",
                new NodeProperties(
                    Map.of("azure_servicebus_queue", "q"),
                    name -> ServiceBus.settingsFor(keys.of(name)))))
        .matches(
            "azure_node_key=[0-9a-f]{64}\n"
                + "azure_servicebus_queue=q\n"
                + "sga_custom_data_version=2\n"
                + "sga_node_name=vm\n");
  }

  @Test
  void certificatesAreTakenOnlyWhileCustomDataFits() throws Exception {
    String usual = CERTIFICATE.replace("AAAA\n", ("A".repeat(64) + "\r\n").repeat(14));
    trust(usual.repeat(40));
    assertThat(cloudInit().of("vm").getBytes(UTF_8)).hasSizeBetween(40_000, 65_535);

    trust(usual.repeat(42));
    assertThatThrownBy(this::boot).hasMessageContaining("azure_trusted_certificates: is too large");
  }

  @Test
  void whatAStockImageLacksIsNamed() {
    properties.keySet().removeIf(key -> key.toString().startsWith("azure_node_"));
    properties.put("azure_executor_source", temp.resolve("bin").toString());

    assertThatThrownBy(this::boot)
        .hasMessageContainingAll(
            "lacks bin/sga-executor",
            "azure_node_identity: missing",
            "azure_node_client_id: missing",
            "azure_node_metadata_endpoint: missing");
  }

  private void trust(String pem) throws IOException {
    properties.put(
        "azure_trusted_certificates", Files.writeString(temp.resolve("pem"), pem).toString());
  }

  private BootSettings boot() throws Exception {
    Settings settings = new Settings(properties);
    BootSettings boot = new BootSettings(settings);
    settings.check();
    return boot;
  }

  private CloudInit cloudInit() throws Exception {
    BootSettings boot = boot();
    return new CloudInit(
        new NodeProperties(boot.nodeSettings(), name -> Map.of()),
        "0".repeat(64),
        boot.stockImage().orElseThrow(),
        Duration.ofMinutes(15),
        Duration.ofMinutes(10));
  }

  /** Returns the custom data. */
  private String send(String sample, CustomData data) throws IOException {
    Settings settings = new Settings(properties);
    AzurePools.complete(settings);
    VirtualMachineInner vm =
        new MachineTemplate(
                MachineSettings.read(settings, CredentialKind.SERVICE_PRINCIPAL), "owner", data)
            .describe("vm", PoolSettings.read(settings, 1).pools().get(0), sample.equals("stock"));
    Files.writeString(SAMPLES.resolve(sample + ".json"), vm.toJsonString());
    return new String(Base64.getDecoder().decode(vm.osProfile().customData()), UTF_8);
  }
}
