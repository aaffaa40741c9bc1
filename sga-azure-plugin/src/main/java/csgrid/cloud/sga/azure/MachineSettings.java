package csgrid.cloud.sga.azure;

import csgrid.cloud.azure.CredentialKind;
import csgrid.cloud.azure.machine.ManagementSettings;
import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.ValueType;
import java.net.URI;
import java.util.Optional;
import org.immutables.value.Value;

/** Where and what the SGA's virtual machines are. */
@Value.Immutable
interface MachineSettings {
  Setting<String> LOCATION =
      Setting.of("azure_location", ValueType.TEXT, "the machines' region, such as brazilsouth");
  Setting<String> SIZE =
      Setting.of(
          "azure_vm_size",
          ValueType.matching("[\\w-]+", "a size's name"),
          "the machines' size, such as Standard_D2s_v5");
  Setting<String> IMAGE =
      Setting.of(
          "azure_vm_image",
          ValueType.matching(
              "/\\S+|[^:\\s]+(:[^:\\s]+){3}", "a resource id or publisher:offer:sku:version"),
          "an image that starts sga-executor");
  Setting<String> SUBNET =
      Setting.of(
          "azure_subnet_id",
          ValueType.matching("(?i)/subscriptions/.+/subnets/[^/]+", "a subnet's resource id"),
          "a subnet with outbound access");
  Setting<String> IDENTITY =
      Setting.of(
          "azure_node_identity",
          ValueType.matching(
              "(?i)/subscriptions/.+/userAssignedIdentities/[^/]+",
              "a user-assigned identity's resource id"),
          "the identity that the machines sign in with");
  Setting<String> SSH_KEY =
      Setting.of(
          "azure_vm_ssh_public_key",
          ValueType.matching("(ssh|ecdsa)-\\S+ \\S+.*", "an OpenSSH public key"),
          "the one line of a .pub file, which Azure requires of a Linux machine");
  Setting<String> SPOT =
      Setting.of(
              "azure_vm_spot",
              ValueType.matching("(?i)true|false", "true or false"),
              "true for spot machines, which cost less and may be evicted")
          .withDefault("false");

  URI endpoint();

  CredentialKind credential();

  String subscription();

  String resourceGroup();

  String location();

  String size();

  String image();

  String subnet();

  Optional<String> identity();

  String sshKey();

  boolean spot();

  static MachineSettings read(Settings settings, CredentialKind dataCredential) {
    CredentialKind credential =
        ManagementSettings.credential(
            settings,
            dataCredential == CredentialKind.CONNECTION_STRING
                ? CredentialKind.SERVICE_PRINCIPAL
                : dataCredential);
    if (settings.text(SSH_KEY).orElse("").contains("PRIVATE KEY")) {
      // Said first, because the usual message would quote it.
      settings.reject(SSH_KEY, "is a private key. Set it to " + SSH_KEY.description());
    }
    return ImmutableMachineSettings.builder()
        .endpoint(settings.get(ManagementSettings.ENDPOINT))
        .credential(credential)
        .subscription(settings.get(ManagementSettings.SUBSCRIPTION))
        .resourceGroup(settings.get(ManagementSettings.RESOURCE_GROUP))
        .location(settings.get(LOCATION))
        .size(settings.get(SIZE))
        .image(settings.get(IMAGE))
        .subnet(settings.get(SUBNET))
        .identity(settings.find(IDENTITY))
        .sshKey(settings.get(SSH_KEY))
        .spot(Boolean.parseBoolean(settings.get(SPOT)))
        .build();
  }
}
