package csgrid.cloud.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.core.management.exception.ManagementException;
import com.azure.json.JsonProviders;
import com.azure.resourcemanager.compute.fluent.VirtualMachinesClient;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import csgrid.cloud.local.compute.ResourceGroup;
import csgrid.cloud.local.compute.SampleMachine;
import csgrid.cloud.local.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The VM API as Microsoft's compute SDK sees it. */
@Timeout(60)
@Tag("slow")
class MachinesTest {
  private static final String GROUP = ResourceGroup.NAME;
  private static final String EXECUTOR =
      """
      echo "$1 $3 $5 $7 $8"; cat "$2" "$4"
      sleep 300 &
      echo $! >"$6/child"
      echo $$ >"$6/self"
      wait
      """;

  private static Path dir;
  private static LocalCloud cloud;
  private static CloudClients clients;
  private static VirtualMachinesClient api;

  @BeforeAll
  static void start(@TempDir Path temp) throws IOException {
    dir = temp.resolve("my cloud");
    cloud =
        LocalCloud.builder(dir).executor(Processes.script(temp.resolve("exec"), EXECUTOR)).start();
    cloud.hideFromCommands(Path.of("/opt/server"));
    clients = new CloudClients(cloud.settings());
    api = clients.machines();
  }

  @AfterEach
  void deleteAll() {
    cloud.setQuota(Integer.MAX_VALUE);
    cloud.machines().forEach(name -> api.deleteWithResponseAsync(GROUP, name, null).block());
    await().until(() -> cloud.machines().isEmpty());
  }

  @AfterAll
  static void stop() {
    cloud.close();
  }

  @Test
  void runsAnExecutorFromCreationToDeletion() throws IOException {
    VirtualMachineInner created = api.createOrUpdate(GROUP, "vm", sample());

    assertThat(created.provisioningState()).isEqualTo("Succeeded");
    assertThat(created.osProfile().customData()).isNull();
    ProcessHandle executor = Processes.awaitPid(dir.resolve("disks/vm/work/self"));
    ProcessHandle child = Processes.awaitPid(dir.resolve("disks/vm/work/child"));
    assertThat(dir.resolve("machines/vm.pid")).hasContent(Long.toString(executor.pid()));
    assertThat(dir.resolve("logs/machines/vm.log"))
        .content()
        .contains(
            "--config --custom-data --work-dir --hide /opt/server",
            "AccountKey=",
            "sga_node_name=node")
        .doesNotContain("azure_client_secret");

    api.delete(GROUP, "vm");

    assertThat(executor.isAlive()).isFalse();
    Processes.awaitEnd(child);
    assertThat(dir.resolve("machines")).isEmptyDirectory();
    assertThat(dir.resolve("disks")).isEmptyDirectory();
    assertThat(cloud.leftovers()).noneMatch(name -> name.contains("vm_OsDisk"));
    assertRefused(() -> api.getByResourceGroup(GROUP, "vm"), "ResourceNotFound");
    api.delete(GROUP, "vm");
  }

  @Test
  void keepsAMachineWhoseExecutorDies() throws IOException {
    put("crash");
    Processes.awaitPid(dir.resolve("machines/crash.pid")).destroyForcibly();

    await().untilAsserted(() -> assertThat(dir.resolve("machines")).isEmptyDirectory());
    assertThat(cloud.machines()).containsExactly("crash");
  }

  @Test
  void listsMachinesWithTheirTagsOverSeveralPages() throws IOException {
    List<String> names = List.of("a", "b", "c", "d");
    for (String name : names) {
      put(name);
    }

    assertThat(api.listByResourceGroup(GROUP).iterableByPage()).hasSize(2);
    assertThat(api.listByResourceGroup(GROUP))
        .allSatisfy(machine -> assertThat(machine.tags()).containsEntry("owner", "test"))
        .extracting(VirtualMachineInner::name)
        .isEqualTo(names);
  }

  @Test
  void makesOneMachineWhenALostCreateIsRepeated() throws IOException {
    int before = cloud.machinesCreated();
    cloud.machineFaults().loseNextCreateReply();

    assertThatThrownBy(() -> put("lost")).isNotInstanceOf(ManagementException.class);
    assertThat(put("lost")).isEqualTo(200);

    assertThat(cloud.machinesCreated()).isEqualTo(before + 1);
    VirtualMachineInner changed = sample();
    changed.osProfile().withCustomData("b3RoZXI=");
    assertRefused(() -> api.createOrUpdate(GROUP, "lost", changed), "PropertyChangeNotAllowed");
  }

  @Test
  void refusesAMachineOverTheQuota() throws IOException {
    cloud.setQuota(1);

    assertThat(put("first")).isEqualTo(201);
    assertRefused(() -> put("second"), "OperationNotAllowed");
    assertThat(cloud.machines()).containsExactly("first");
  }

  @Test
  void countsWhatADeletedMachineLeavesBehind() throws IOException {
    api.createOrUpdateWithResponseAsync(
            GROUP, "leaky", parse(SampleMachine.json().replace("Delete", "Detach")), null, null)
        .block();

    deleteAll();

    assertThat(cloud.leftovers()).containsExactly("networkInterfaces/nic", "disks/leaky_OsDisk");
  }

  @Test
  void meetsEachFaultOnce() throws IOException {
    cloud.machineFaults().refuseNextCreate("SkuNotAvailable");
    cloud.machineFaults().failNextCreate("AllocationFailed");
    cloud.machineFaults().neverBootNextMachine();

    assertRefused(() -> put("refused"), "SkuNotAvailable");
    assertRefused(() -> api.createOrUpdate(GROUP, "failed", sample()), "AllocationFailed");
    assertThat(api.createOrUpdate(GROUP, "silent", sample()).provisioningState())
        .isEqualTo("Succeeded");

    assertThat(cloud.machines()).containsExactly("failed", "silent");
    assertThat(api.getByResourceGroup(GROUP, "failed").provisioningState()).isEqualTo("Failed");
    assertThat(dir.resolve("machines")).isEmptyDirectory();
  }

  @Test
  void refusesATokenForAnotherServiceAndAnUnknownGroup() {
    VirtualMachinesClient withStorageToken = clients.machines("https://storage.azure.com/.default");

    assertRefused(
        () -> withStorageToken.getByResourceGroup(GROUP, "vm"), "InvalidAuthenticationToken");
    assertRefused(() -> api.getByResourceGroup("other", "vm"), "ResourceGroupNotFound");
  }

  /** Sends the request without waiting for the machine, and returns the status. */
  private static int put(String name) throws IOException {
    return api.createOrUpdateWithResponseAsync(GROUP, name, sample(), null, null)
        .block()
        .getStatusCode();
  }

  private static VirtualMachineInner sample() throws IOException {
    return parse(SampleMachine.json());
  }

  private static VirtualMachineInner parse(String json) throws IOException {
    return VirtualMachineInner.fromJson(JsonProviders.createReader(json));
  }

  private static void assertRefused(ThrowingCallable call, String code) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            ManagementException.class, e -> assertThat(e.getValue().getCode()).isEqualTo(code));
  }
}
