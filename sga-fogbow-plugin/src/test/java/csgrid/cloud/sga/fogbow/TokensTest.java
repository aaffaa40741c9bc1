package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.Call;
import csgrid.cloud.local.fogbow.Order;
import csgrid.cloud.sga.fogbow.api.FixedToken;
import csgrid.cloud.sga.fogbow.api.Http;
import csgrid.cloud.sga.fogbow.api.Ras;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class TokensTest {
  private static final Instant START = Instant.now().truncatedTo(ChronoUnit.SECONDS);

  @TempDir Path dir;
  private LocalFogbow cloud;
  private Client client;
  private final HandClock clock = new HandClock(START);

  @BeforeEach
  void start() throws IOException {
    cloud = LocalFogbow.builder(dir).clock(clock).start();
    client = Client.open(cloud, dir.resolve("owner"), clock);
  }

  @AfterEach
  void stop() {
    client.close();
    cloud.close();
  }

  @Test
  void renewsItsOwnTokenBeforeItEndsAndKeepsItWhileRenewalFails() {
    client.machines().list().join();
    client.machines().list().join();
    assertThat(cloud.calls(Call.TOKEN)).isOne();
    clock.now = hour(13);
    cloud.faults().refuseNext(Call.TOKEN, 500);
    client.machines().list().join();
    clock.now = hour(14);
    client.machines().list().join();
    clock.now = hour(25);
    client.machines().list().join();
    assertThat(cloud.calls(Call.TOKEN)).isEqualTo(3);
    assertThat(cloud.calls(Call.LIST_COMPUTES)).as("none was refused").isEqualTo(5);
    assertThat(client.tokens().expiry(Tokens.OWN)).isEmpty();
  }

  @Test
  void signsInAgainWhenAnOrderGets401() {
    cloud.faults().refuseNext(Call.CREATE_COMPUTE, 401);
    client.create("m").join();
    assertThat(cloud.calls(Call.TOKEN)).isEqualTo(2);
    assertThat(cloud.machinesCreated()).isOne();
  }

  @Test
  void triesAWrongPasswordOnceAndNamesTheSetting() throws IOException {
    restart("fogbow_credential_password=hunter2");
    assertThatThrownBy(() -> client.create("m").join())
        .hasMessageContaining("fogbow_credential_")
        .hasMessageNotContaining("hunter2");
    client.machines().delete("m").join();
    assertThat(cloud.calls(Call.TOKEN)).isOne();
  }

  @Test
  void followsTheTokenFileAsItChanges() throws IOException {
    Path file = dir.resolve("token");
    write(file, cloud.accounts().token("ana") + "\n");
    restart(
        "fogbow_credential_username=",
        "fogbow_credential_password=",
        "fogbow_default_token=" + file);
    client.create("m").join();
    assertThat(cloud.compute("m").user()).isEqualTo("ana");
    clock.now = hour(5);
    write(file, "");
    assertThat(client.tokens().expiry(Tokens.OWN)).contains(hour(23));
    clock.now = hour(24);
    assertThatThrownBy(() -> client.machines().delete("m").join())
        .hasMessageContaining("Put a new token in " + file);
    write(file, cloud.accounts().token("ana"));
    assertThat(client.tokens().expiry(Tokens.OWN)).contains(hour(47));
    client.machines().delete("m").join();
    assertThat(cloud.orders()).isEmpty();
  }

  @Test
  void keepsACommandsTokenPrivatelyUntilItHasExpiredWithNoOrder() throws IOException {
    String token = cloud.accounts().token("ana");
    String tenant = client.tokens().keep(token);
    Path file = dir.resolve("owner/tokens/" + tenant + ".json");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    client.create("hers", tenant).join();
    client.create("ours").join();
    assertThat(cloud.compute("hers").user()).isEqualTo("ana");

    clock.now = hour(5);
    restart();
    assertThat(client.tokens().keep(token)).isEqualTo(tenant);
    assertThat(client.tokens().expiry(tenant)).contains(hour(23));
    assertThat(client.machines().list().join()).containsExactly("hers", "ours");
    client.machines().delete("hers").join();
    assertThat(client.machines().list().join()).containsExactly("ours");
    assertThat(file).exists();
    clock.now = hour(24);
    client.machines().list().join();
    assertThat(file).doesNotExist();
    assertThat(client.tokens().expiry(tenant)).contains(Instant.EPOCH);
  }

  @Test
  void aMachineOutlivingItsTokenStaysListedUntilANewerTokenOfItsUserDeletesIt() throws IOException {
    String token = cloud.accounts().token("ana");
    client.create("m", client.tokens().keep(token)).join();
    clock.now = hour(25);
    assertThat(client.machines().list().join()).containsExactly("m");
    assertThatThrownBy(() -> client.machines().delete("m").join())
        .hasMessageContaining(cloud.compute("m").name())
        .hasMessageNotContaining(token);
    client.tokens().keep(cloud.accounts().token("ana"));
    client.machines().delete("m").join();
    assertThat(cloud.orders()).isEmpty();
  }

  @Test
  void aMachineOutlivingItsTokenIsPoweredOffAndNamedUntilItsOwnerDeletesIt() throws Exception {
    assumeTrue(cloud.isolatesMachines() || System.getenv("CI") != null, "It needs bubblewrap");
    client.create("m", client.tokens().keep(cloud.accounts().token("ana"))).join();
    Order order = cloud.compute("m");
    clock.now = hour(25);
    restart();

    for (int again = 0; again < 2; again++) {
      assertThatThrownBy(() -> client.machines().delete("m").join())
          .hasMessageContaining(cloud.compute("m").name());
      await().atMost(Duration.ofMinutes(1)).until(order.vm()::isOff);
    }

    try (Http http = new Http(cloud.endpoint(), "ras", Duration.ofMinutes(1))) {
      new Ras(http, new FixedToken(cloud.accounts().token("ana"), hour(49), ""))
          .delete(Ras.Kind.COMPUTE, order.id());
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> cloud.orders().isEmpty());
    client.machines().delete("m").join();
    assertThat(client.machines().list().join()).isEmpty();
  }

  @Test
  void afterAStartInTheMarginResultsGetAMinuteBeforeTheirMachinesGo() {
    TokenLife life =
        new TokenLife(tenant -> Optional.of(START.plusSeconds(600)), Duration.ofMinutes(30), clock);
    assertThat(life.machinesMustGo("t")).isEmpty();

    clock.now = START.plusSeconds(60);

    assertThat(life.machinesMustGo("t")).isPresent();
  }

  @Test
  void aFogbowThatRefusesTheOnlyTokenStillCountsAsAnswering() throws IOException {
    restart("fogbow_credential_password=expired", "fogbow_max_retries=0");
    TokenLimitedMachines machines =
        new TokenLimitedMachines(
            client.machines(), new TokenLife(client.tokens()::expiry, Duration.ZERO, clock));

    assertThatCode(machines::confirmReachable).doesNotThrowAnyException();
    cloud.close();
    assertThatThrownBy(machines::confirmReachable).hasMessageContaining("does not answer");
  }

  @Test
  void aRefusedTokenCountsAsExpiredAndLeavesNothingToDelete() throws IOException {
    String tenant = client.tokens().keep("made-up");
    assertThatThrownBy(() -> client.create("m", tenant).join())
        .hasMessageContaining(Tokens.PARAMETER)
        .hasMessageNotContaining("made-up");
    assertThat(client.tokens().expiry(tenant)).contains(Instant.EPOCH);
    client.machines().delete("m").join();
    assertThat(client.machines().list().join()).isEmpty();
    assertThatThrownBy(() -> client.tokens().keep("first\nsecond"))
        .hasMessageContaining("one line")
        .hasMessageNotContaining("first");
  }

  private static Instant hour(int hours) {
    return START.plus(Duration.ofHours(hours));
  }

  private void write(Path file, String text) throws IOException {
    Files.setLastModifiedTime(Files.writeString(file, text), FileTime.from(clock.now));
  }

  private void restart(String... changes) throws IOException {
    client.close();
    client = Client.open(cloud, dir.resolve("owner"), clock, changes);
  }
}
