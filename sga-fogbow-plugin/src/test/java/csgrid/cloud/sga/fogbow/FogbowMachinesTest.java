package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.Call;
import csgrid.cloud.local.fogbow.FogbowFaults.Stage;
import csgrid.cloud.local.fogbow.Order;
import csgrid.cloud.local.fogbow.Site;
import csgrid.cloud.local.vm.Hold;
import csgrid.cloud.ssh.HostKeyException;
import csgrid.cloud.ssh.KeyPairs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class FogbowMachinesTest {
  @TempDir Path dir;
  private LocalFogbow cloud;
  private Client client;

  @BeforeEach
  void start() throws IOException {
    cloud =
        LocalFogbow.builder(dir)
            .site(Site.of("near", "openstack"))
            .site(Site.of("far", "aws").needingPublicIps())
            .site(Site.of("old", "opennebula").keeping(Site.UserData.SHELL_SCRIPTS))
            .start();
    client = Client.open(cloud, dir.resolve("owner"), Clock.systemUTC());
  }

  @AfterEach
  void stop() {
    client.close();
    cloud.close();
  }

  @Test
  void ordersWhatThePoolStatesAndReachesItAgainAfterARestart() throws IOException {
    restart(
        "sga_pool_default_cores=4",
        "sga_pool_default_memory_mb=2048",
        "fogbow_requirements=gpu=true && Glue2RAM >= 1024 && Glue2Disk >= 30");
    client.create("m").join();
    JsonNode request = cloud.compute("m").request();
    assertThat(Stream.of("vCPU", "ram", "disk").map(key -> request.get(key).asText()))
        .containsExactly("4", "2048", "30");
    assertThat(request.get("name").asText()).matches("csgrid-owner-[0-9a-f]{8}-m");
    assertThat(request.get("requirements").toString()).isEqualTo("{\"gpu\":\"true\"}");
    client.run("m", "echo kept > note");
    assertThat(dir.resolve("owner/machines/m.json")).content().doesNotContain("PRIVATE KEY");

    restart();
    assertThat(client.run("m", "cat note")).isEqualTo("kept");
    cloud.compute("m").vm().changeHostKey();
    assertThatThrownBy(() -> client.run("m", "true")).isInstanceOf(HostKeyException.class);
    deleteLeavesNothing();
  }

  @Test
  void ordersTheImagesLeastSizesWhereThePoolStatesNone() {
    client.create("m").join();

    JsonNode request = cloud.compute("m").request();
    assertThat(Stream.of("vCPU", "ram", "disk").map(key -> request.get(key).asInt()))
        .containsExactly(1, Site.LEAST_RAM_MB, Site.LEAST_DISK_GB);
  }

  @Test
  void aProvidersOwn401IsNotHeldAgainstACommandsToken() throws IOException {
    String tenant = client.tokens().keep(cloud.accounts().token("ana"));
    List.of("near", "far", "old").forEach(provider -> cloud.setTrusting(provider, false));

    assertThatThrownBy(() -> client.create("m", tenant).join())
        .hasMessageContaining("old/opennebula: ")
        .hasMessageContaining("the provider does not");

    assertThat(client.tokens().expiry(tenant).orElseThrow()).isAfter(Instant.now());
  }

  @Test
  void aMachineThatAListingOmitsStillExistsAndIsStillDeleted() throws IOException {
    client.create("m").join();
    cloud.faults().freezeListing(List.of());
    restart();

    assertThat(client.machines().list().join()).isEmpty();
    assertThat(client.machines().exists("m").join()).isTrue();
    cloud.setAvailable("near", false);
    assertThatThrownBy(() -> client.machines().exists("m").join()).hasMessageContaining("503");
    cloud.setAvailable("near", true);

    client.machines().delete("m").join();
    soon().until(() -> cloud.orders().isEmpty());
  }

  @Test
  void aMachineThatALateListingShowsIsKnownToBeGone() throws IOException {
    client.create("m").join();
    cloud.faults().freezeListing(cloud.orders());
    cloud.compute("m").vanish();

    assertThat(client.machines().list().join()).containsExactly("m");
    assertThat(client.machines().exists("m").join()).isFalse();

    CompletableFuture<Void> deletion = client.machines().delete("m");
    soon().until(() -> cloud.orders().isEmpty());
    cloud.faults().mendListing();
    deletion.join();
    assertThat(dir.resolve("owner/machines")).isEmptyDirectory();
  }

  @Test
  void pinsTheFirstKeyOnlyWhereItIsToldTo() throws IOException {
    Path key = dir.resolve("key");
    KeyPairs.writePrivateKey(key, KeyPairs.generate().privateText());
    restart("fogbow_providers=old", "fogbow_public_ip=no", "fogbow_pin_first_host_key=no");
    client.create("m").join();
    assertThatThrownBy(() -> client.run("m", "true")).isInstanceOf(HostKeyException.class);
    deleteLeavesNothing();

    restart(
        "fogbow_providers=old",
        "fogbow_public_ip=no",
        "fogbow_pin_first_host_key=old",
        "fogbow_ssh_private_key_path=" + key);
    client.create("m").join();
    assertThat(client.run("m", "echo in")).isEqualTo("in");
    assertThat(cloud.compute("m").request().get("publicKey").asText())
        .isEqualTo(KeyPairs.publicLine(key));
    restart();
    cloud.compute("m").vm().changeHostKey();
    assertThatThrownBy(() -> client.run("m", "true")).isInstanceOf(HostKeyException.class);
    deleteLeavesNothing();
  }

  @ParameterizedTest
  @ValueSource(strings = {"quota", "failed", "unavailable", "distrustful", "slow", "vanished"})
  void movesOnToTheNextProviderAndDeletesTheFailedOrder(String trouble) throws Exception {
    restart(
        "fogbow_providers=near,far",
        "fogbow_public_ip=far",
        "fogbow_pin_first_host_key=no",
        "fogbow_order_timeout=" + (trouble.equals("slow") ? "300ms" : "1h"));
    Hold boot = new Hold();
    switch (trouble) {
      case "quota" -> cloud.setQuota("near", 0);
      case "failed" -> cloud.faults().failNextCompute("The hypervisor is down.");
      case "unavailable" -> cloud.setAvailable("near", false);
      case "distrustful" -> cloud.setTrusting("near", false);
      default -> boot = cloud.faults().holdNextOrder(Stage.DISPATCHED);
    }
    CompletableFuture<Void> creation = client.create("m");
    if (trouble.equals("vanished")) {
      boot.awaitArrival();
      cloud.compute("m").vanish();
    }
    creation.join();
    soon().until(() -> cloud.orders().size() == 2);
    assertThat(cloud.orders()).allMatch(order -> order.site().provider().equals("far"));
    assertThat(client.machines().reach("m").host()).isEqualTo(cloud.orders().get(1).address());
    deleteLeavesNothing();
  }

  @Test
  void saysWhyEachProviderFailed() {
    cloud.setQuota("near", 0);
    cloud.faults().rejectNextPublicIp("No floating IP is left.");
    cloud.setAvailable("old", false);
    assertThatThrownBy(() -> client.create("m").join())
        .hasMessageContaining("near/openstack: the VM is ERROR: Quota exceeded")
        .hasMessageContaining("far/aws: the public IP is ERROR: No floating IP is left")
        .hasMessageContaining("gave 503");
    soon().until(() -> cloud.orders().isEmpty());
    assertThatThrownBy(() -> client.machines().reach("m")).hasMessageContaining("Quota exceeded");
  }

  @Test
  void findsAnImageByIdAndListsTheNamesWhenThereIsNone() throws IOException {
    restart("fogbow_image=ubuntu");
    assertThatThrownBy(() -> client.create("m").join())
        .hasMessageContaining("No image is named ubuntu")
        .hasMessageContaining(Site.IMAGE);
    assertThat(cloud.calls(Call.CREATE_COMPUTE)).isZero();
    deleteLeavesNothing();
    restart("fogbow_image=" + Site.of("near", "openstack").imageId());
    client.create("m").join();
    assertThat(cloud.machinesCreated()).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = "QUOTA", mode = EnumSource.Mode.EXCLUDE)
  void survivesALostReplyALostRequestAndAServerErrorInAnyCall(Call call) throws IOException {
    restartFar();
    cloud.faults().refuseNext(call, 415);
    cloud.faults().loseNextRequest(call);
    cloud.faults().loseNextReply(call);
    client.create("m").join();
    assertThat(cloud.orders()).extracting(Order::isPublicIp).containsExactly(false, true);
    deleteLeavesNothing();
    assertThat(cloud.machinesCreated()).isOne();
    assertThat(cloud.calls(call)).isGreaterThanOrEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource(
      names = {"IMAGES", "CREATE_COMPUTE", "GET_COMPUTE", "CREATE_PUBLIC_IP", "GET_PUBLIC_IP"})
  void takesUpAnOrderingThatARestartCutShort(Call call) throws Exception {
    restartFar();
    Hold reply = cloud.faults().holdNextReply(call);
    CompletableFuture<Void> creation = client.create("m");
    reply.awaitArrival();
    restartFar();
    assertThat(creation).isCompletedExceptionally();
    soon().ignoreExceptions().until(() -> client.machines().reach("m") != null);
    assertThat(client.run("m", "echo in")).isEqualTo("in");
    assertThat(cloud.calls(Call.CREATE_COMPUTE)).isOne();
    assertThat(cloud.calls(Call.CREATE_PUBLIC_IP)).isOne();
    deleteLeavesNothing();
  }

  @ParameterizedTest
  @EnumSource(names = {"PUBLIC_IP_CLOSING", "DELETING", "CLOSING"})
  void finishesADeletionThatARestartCutShortOnlyWhenTheOrderHasClosed(Stage stage)
      throws Exception {
    restartFar();
    client.create("m").join();
    Hold held = cloud.faults().holdNextOrder(stage);
    CompletableFuture<Void> first = client.machines().delete("m");
    held.awaitArrival();
    restartFar();
    assertThat(first).isCompletedExceptionally();
    assertThatThrownBy(() -> client.machines().reach("m")).hasMessageContaining("deleted");
    assertThat(client.machines().list().join()).containsExactly("m");
    int looks = cloud.calls(Call.LIST_COMPUTES);
    CompletableFuture<Void> second = client.machines().delete("m");
    soon().until(() -> cloud.calls(Call.LIST_COMPUTES) > looks + 2);
    assertThat(second).isNotDone();
    held.release();
    deleteLeavesNothing();
  }

  @Test
  void aDeletionEndsTheOrderingAtOnceAndCatchesTheOrderOnItsWay() throws Exception {
    Hold request = cloud.faults().holdNextRequest(Call.CREATE_COMPUTE);
    CompletableFuture<Void> creation = client.create("m");
    request.awaitArrival();
    CompletableFuture<Void> deletion = client.machines().delete("m");
    assertThat(creation).isCompletedExceptionally();
    request.release();
    deletion.join();
    assertThat(cloud.calls(Call.DELETE_COMPUTE)).isOne();
    assertThat(cloud.orders()).isEmpty();
  }

  @Test
  void cancellingAnOrderingEndsItsThread() throws Exception {
    Hold boot = cloud.faults().holdNextOrder(Stage.CREATING);
    CompletableFuture<Void> creation = client.create("m");
    boot.awaitArrival();
    creation.cancel(true);
    soon()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("sga-fogbow-m")));
    deleteLeavesNothing();
  }

  @Test
  void deletesADuplicateThatArrivedLate() throws Exception {
    Hold request = cloud.faults().holdNextRequest(Call.CREATE_COMPUTE);
    CompletableFuture<Void> creation = client.create("m");
    request.awaitArrival();
    restart();
    assertThat(creation).isCompletedExceptionally();
    client.create("m").join();
    request.release();
    soon().until(() -> cloud.machines().size() == 2 || cloud.calls(Call.DELETE_COMPUTE) == 1);
    deleteLeavesNothing();
    assertThat(cloud.calls(Call.DELETE_COMPUTE)).isEqualTo(2);
  }

  @Test
  void deletesAVanishedVmWhoseFileIsDamagedAndSparesItsNeighbour() throws IOException {
    restartFar();
    client.create("m").join();
    client.create("m2").join();
    cloud.compute("m").vanish();
    Files.writeString(dir.resolve("owner/machines/m.json"), "{");
    assertThat(client.machines().list().join()).containsExactly("m", "m2");
    client.machines().delete("m").join();
    assertThat(cloud.orders())
        .extracting(Order::name)
        .hasSize(2)
        .allMatch(name -> name.endsWith("-m2"));
  }

  @Test
  void aListingThatFailsIsNotAnEmptyOne() throws IOException {
    restart("fogbow_max_retries=0");
    cloud.faults().refuseNext(Call.LIST_COMPUTES, 503);
    assertThatThrownBy(() -> client.machines().list().join()).hasMessageContaining("gave 503");
  }

  @Test
  void refusesAFileOfALaterVersion() throws IOException {
    Files.writeString(dir.resolve("owner/machines/m.json"), "{\"version\":2}");
    assertThatThrownBy(() -> client.machines().reach("m")).hasMessageContaining("later version");
  }

  private void restartFar() throws IOException {
    restart("fogbow_providers=far", "fogbow_public_ip=true", "fogbow_pin_first_host_key=false");
  }

  private void restart(String... changes) throws IOException {
    client.close();
    client = Client.open(cloud, dir.resolve("owner"), Clock.systemUTC(), changes);
  }

  private void deleteLeavesNothing() {
    client.machines().delete("m").join();
    assertThat(cloud.orders()).isEmpty();
    assertThat(dir.resolve("owner/machines")).isEmptyDirectory();
  }

  private static ConditionFactory soon() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
  }
}
