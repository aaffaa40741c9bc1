package csgrid.cloud.sga.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.azure.AzureAccess;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.elastic.MachineProvider;
import csgrid.cloud.core.elastic.MachineProviderContract;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.protocol.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureMachinesTest extends MachineProviderContract {
  private static LocalCloud cloud;
  private final Resources resources = new Resources();

  @BeforeAll
  static void startCloud(@TempDir Path folder) throws IOException {
    Path idler = Files.writeString(folder.resolve("idler"), "#!/bin/sh\nexec sleep 600\n");
    assertThat(idler.toFile().setExecutable(true)).isTrue();
    cloud = LocalCloud.builder(folder.resolve("cloud")).executor(idler).start();
  }

  @AfterAll
  static void stopCloud() {
    cloud.close();
  }

  @AfterEach
  void leavesNoDiskOrNetworkInterface() {
    resources.close();
    assertThat(cloud.leftovers()).isEmpty();
  }

  @Override
  protected MachineProvider provider(String owner) {
    return provider(owner, Map.of());
  }

  @Test
  void signsInWithAManagedIdentity() {
    MachineProvider provider =
        provider(
            "managed",
            Map.of("azure_management_credential", "managed_identity", "azure_client_secret", ""));
    provider.create("managed-1").join();
    assertThat(provider.list().join()).containsExactly("managed-1");
  }

  @Test
  void namesAzuresReasonWhetherItComesAtOnceOrLater() {
    cloud.machineFaults().refuseNextCreate("SkuNotAvailable");
    assertThatThrownBy(provider("refused").create("refused-1")::join)
        .hasMessageContaining("SkuNotAvailable");
    cloud.machineFaults().failNextCreate("AllocationFailed");
    assertThatThrownBy(provider("refused").create("refused-2")::join)
        .hasMessageContaining("AllocationFailed");
  }

  @Test
  void aLostReplyMakesOneMachine() {
    cloud.machineFaults().loseNextCreateReply();
    int before = cloud.machinesCreated();
    provider("unlucky").create("unlucky-1").join();
    assertThat(cloud.machinesCreated()).isEqualTo(before + 1);
  }

  @Test
  void aWrongSecretIsRefusedAndNotQuoted() {
    assertThatThrownBy(provider("one", Map.of("azure_client_secret", "hunter2")).list()::join)
        .hasMessageContaining("Cannot list the machines")
        .hasMessageNotContaining("hunter2");
  }

  private MachineProvider provider(String owner, Map<String, String> changes) {
    Properties properties = cloud.settings();
    properties.putAll(changes);
    Settings settings = new Settings(properties);
    AzureAccess access = resources.add(new AzureAccess(settings));
    MachineSettings machine = MachineSettings.read(settings, access.credentialKind());
    return new AzureMachines(
        machine,
        new MachineTemplate(machine, owner, Map.of()),
        access.httpClient(),
        access.tokenCredential(settings, machine.credential()).get());
  }
}
