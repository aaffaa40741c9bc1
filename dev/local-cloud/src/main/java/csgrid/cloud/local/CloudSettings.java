package csgrid.cloud.local;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.compute.ResourceGroup;
import csgrid.cloud.local.process.Folders;
import csgrid.cloud.local.security.Secrets;
import csgrid.cloud.local.security.TokenIssuer;
import csgrid.cloud.local.security.TokenRoutes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Gathers the settings that lead the plugins and the executors to a local cloud. */
final class CloudSettings {
  static final String CONNECTION_STRING = "connection_string";
  static final String SERVICE_PRINCIPAL = "service_principal";
  static final String MANAGED_IDENTITY = "managed_identity";

  static final String FILES = "csgrid-files";
  static final String RESULTS = "csgrid-results";

  /** Short times, since local machines are quick. */
  static final Map<String, String> LIMITS =
      Map.of(
          "sga_max_machines",
          "4",
          "sga_idle_timeout",
          "30s",
          "sga_heartbeat_interval",
          "2s",
          "sga_node_timeout",
          "15s",
          "sga_boot_time",
          "5s",
          "sga_boot_timeout",
          "90s");

  /** How every OpenSSH ed25519 key starts. The 32 bytes of the key follow. */
  private static final String SSH_KEY_START = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI";

  private final String credential;
  private final Properties everyone = new Properties();
  private final Properties serverOnly = new Properties();
  private final Properties machinesOnly = new Properties();

  CloudSettings(String credential) {
    this.credential = credential;
    everyone.setProperty("azure_credential", credential);
  }

  void addData(Azurite storage, ServiceBusBroker broker) {
    if (credential.equals(CONNECTION_STRING)) {
      everyone.setProperty("azure_storage_connection_string", storage.connectionString());
      everyone.setProperty("azure_servicebus_connection_string", broker.connectionString());
    } else {
      everyone.setProperty("azure_storage_endpoint", storage.endpoint().toString());
      everyone.setProperty("azure_servicebus_namespace", "localhost:" + broker.port());
    }
    everyone.setProperty("azure_storage_container", FILES);
    everyone.setProperty("azure_results_container", RESULTS);
    everyone.setProperty("azure_servicebus_transport", "amqp");
    everyone.setProperty("azure_servicebus_queue", ServiceBusBroker.QUEUE);
    everyone.setProperty("azure_servicebus_topic", ServiceBusBroker.TOPIC);
    everyone.setProperty("azure_servicebus_subscription", ServiceBusBroker.SUBSCRIPTION);
  }

  void addIdentity(TokenIssuer issuer, URI authority, URI metadata, Path certificate) {
    everyone.setProperty("azure_trusted_certificates", certificate.toString());
    everyone.setProperty("azure_identity_endpoint", metadata + TokenRoutes.MANAGED_IDENTITY_PATH);
    everyone.setProperty("azure_client_id", issuer.clientId());
    if (!credential.equals(MANAGED_IDENTITY)) {
      // Machines get the secret only when they sign in with it.
      Properties holders = credential.equals(SERVICE_PRINCIPAL) ? everyone : serverOnly;
      holders.setProperty("azure_authority_host", authority + "/");
      holders.setProperty("azure_tenant_id", issuer.tenantId());
      holders.setProperty("azure_client_secret", issuer.clientSecret());
    }
  }

  /** Gives the machines an identity of their own, and none of the server's secrets. */
  void addMachineIdentity(String clientId) {
    machinesOnly.setProperty("azure_credential", MANAGED_IDENTITY);
    machinesOnly.setProperty("azure_client_id", clientId);
    machinesOnly.setProperty("azure_client_secret", "");
  }

  void addMachines(URI management) {
    serverOnly.setProperty("azure_management_endpoint", management + "/");
    serverOnly.setProperty(
        "azure_management_credential",
        credential.equals(MANAGED_IDENTITY) ? MANAGED_IDENTITY : SERVICE_PRINCIPAL);
    serverOnly.setProperty("azure_subscription_id", ResourceGroup.SUBSCRIPTION);
    serverOnly.setProperty("azure_resource_group", ResourceGroup.NAME);
    serverOnly.setProperty("azure_location", ResourceGroup.LOCATION);
    serverOnly.setProperty("azure_subnet_id", ResourceGroup.SUBNET_ID);
    serverOnly.setProperty("azure_node_identity", ResourceGroup.IDENTITY_ID);
    serverOnly.setProperty("azure_vm_size", "Standard_D2s_v5");
    serverOnly.setProperty("azure_vm_image", "csgrid:executor:local:latest");
    // Well formed, with no private half: nobody logs in to a local machine.
    serverOnly.setProperty(
        "azure_vm_ssh_public_key", SSH_KEY_START + "A" + Secrets.randomKey().substring(0, 42));
    serverOnly.putAll(LIMITS);
  }

  void addHost(Path dir) throws IOException {
    serverOnly.putAll(host(dir, "azure"));
    serverOnly.setProperty("csbase_transfer_name", "azure-copy-mechanism");
  }

  /** CSGrid's own keys. It makes the folders that belong to the server. */
  static Properties host(Path dir, String sgaName) throws IOException {
    Properties host = new Properties();
    Path root = PrivateFiles.folder(dir.resolve("root"));
    host.setProperty("csbase_sga_name", sgaName);
    host.setProperty("csbase_platform_id", "Linux");
    host.setProperty("csbase_machine_time_seconds", "2");
    host.setProperty("csbase_log_level", "INFO");
    host.setProperty("csbase_log_path", PrivateFiles.folder(dir.resolve("logs")).toString());
    host.setProperty(
        "csbase_persistence_path", PrivateFiles.folder(dir.resolve("persistence")).toString());
    host.setProperty("csbase_csfs_root_dir", root.toString());
    host.setProperty("csbase_project_root_directory", root.resolve("project").toString());
    host.setProperty("csbase_algorithm_root_directory", root.resolve("algorithms").toString());
    host.setProperty("csbase_sandbox_root_directory", root.resolve("sandbox").toString());
    return host;
  }

  Properties forServer() {
    Properties all = new Properties();
    all.putAll(everyone);
    all.putAll(serverOnly);
    return all;
  }

  void write(Path serverFile, Path executorFile) throws IOException {
    Properties machines = new Properties();
    machines.putAll(everyone);
    machines.putAll(machinesOnly);
    // A laptop seldom has all that the full sandbox needs.
    Folders.writePrivate(executorFile, format(machines) + "sga_sandbox=auto\n");
    Folders.writePrivate(serverFile, format(forServer()));
  }

  /** Sorted ASCII, without the needless escapes that would trip a shell script reading a value. */
  static String format(Properties properties) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    properties.store(stored, null);
    return stored
        .toString(US_ASCII)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.replace("\\:", ":").replace("\\=", "="))
        .sorted()
        .collect(Collectors.joining("\n", "# Written at each start of the local cloud.\n", "\n"));
  }
}
