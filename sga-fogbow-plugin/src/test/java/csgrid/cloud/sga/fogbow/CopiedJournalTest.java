package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Json;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.Order;
import csgrid.cloud.sga.fogbow.api.Ras;
import csgrid.cloud.ssh.SshHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two servers whose journals have one owner, as they do when one's folder is a copy. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class CopiedJournalTest {
  private final HandClock clock = new HandClock(Instant.now());
  private final List<Client> clients = new ArrayList<>();
  @TempDir Path dir;
  private LocalFogbow cloud;
  private Client first;

  @BeforeEach
  void start() throws IOException {
    cloud = LocalFogbow.builder(dir).start();
    first = open("first");
  }

  @AfterEach
  void stop() {
    clients.forEach(Client::close);
    cloud.close();
  }

  @Test
  void aCopyIsRefusedUntilTheFirstServersLeaseEndsAndThenTheFirstIs() throws Exception {
    first.create("m").join();
    beat(first, "m");
    Client second = openCopy();

    pass(Duration.ofSeconds(100));
    beat(first, "m");
    pass(Duration.ofSeconds(100));
    assertThatThrownBy(second.machines()::takeOver)
        .hasMessageContaining("in use by another server")
        .hasMessageContaining(dir.toRealPath().resolve("first").toString())
        .hasMessageContaining("again in 21 s");

    pass(Duration.ofSeconds(21));
    second.machines().takeOver();
    CompletableFuture<String> lost = new CompletableFuture<>();
    first.machines().whenLost(lost::complete);
    assertThatThrownBy(() -> beat(first, "m")).hasMessageContaining("in use by another server");
    assertThat(lost.get()).contains(dir.toRealPath().resolve("second").toString());

    beat(second, "m");
    assertThat(second.machines().list().join()).containsExactly("m");
    second.machines().delete("m").join();
    assertThat(cloud.orders()).isEmpty();
  }

  @Test
  void neitherTouchesWhatTheOtherOrdersUntilItHasBeenOffForLong() throws IOException {
    Client second = openCopy();
    first.create("mine").join();
    second.create("yours").join();
    Order mine = cloud.compute("mine");

    assertThat(first.machines().list().join()).containsExactly("mine");
    assertThat(second.machines().list().join()).containsExactly("yours");
    second.machines().delete("mine").join();
    assertThat(cloud.orders()).hasSize(2);

    for (Order.State state : List.of(Order.State.UNKNOWN, Order.State.READY, Order.State.UNKNOWN)) {
      mine.report(state, "");
      assertThat(second.machines().list().join()).containsExactly("yours");
      pass(Duration.ofMinutes(9));
    }
    pass(Duration.ofMinutes(1));
    assertThat(second.machines().list().join()).containsExactly("mine", "yours");
    second.machines().delete("mine").join();
    assertThat(cloud.orders()).containsExactly(cloud.compute("yours"));
  }

  @Test
  void aCommandCannotStopItsServerWithALeaseFromElsewhere() throws IOException {
    Client second = openCopy();
    first.create("m").join();
    second.create("other").join();
    beat(second, "other");

    for (String forged : List.of(second.run("other", "cat .sga/.holder"), "=A", "AAAA")) {
      first.run("m", "mkdir -p .sga; echo " + forged + " >.sga/.holder");
      pass(Duration.ofSeconds(31));
      beat(first, "m");
      assertThat(first.run("m", "cat .sga/.holder")).isNotEqualTo(forged);
    }
  }

  @Test
  void theUnmarkedOrdersOfTheFirstReleaseAreFoundAndDeleted() throws IOException {
    first.create("model").join();
    ObjectNode request = (ObjectNode) cloud.compute("model").request();
    Ras ras = first.tokens().rasFor(Tokens.OWN);
    Path model = dir.resolve("first/owner/machines/model.json");
    ObjectNode file = (ObjectNode) Json.MAPPER.readTree(model.toFile());
    file.remove(List.of("mark", "computeId"));
    Files.writeString(model.resolveSibling("filed.json"), file.toString());
    for (String name : List.of("filed", "stray")) {
      request.put("name", "csgrid-owner-" + name);
      ras.order(Ras.Kind.COMPUTE, Json.MAPPER.convertValue(request, Map.class));
    }

    assertThat(first.machines().list().join()).containsExactly("filed", "model", "stray");
    first.machines().delete("filed").join();
    first.machines().delete("stray").join();
    assertThat(cloud.orders()).containsExactly(cloud.compute("model"));
  }

  private Client openCopy() throws IOException {
    PathUtils.copyDirectory(
        dir.resolve("first"), dir.resolve("second"), StandardCopyOption.COPY_ATTRIBUTES);
    return open("second");
  }

  private Client open(String place) throws IOException {
    Path folder = Files.createDirectories(dir.resolve(place)).resolve("owner");
    Client client =
        Client.open(cloud, folder, clock, "sga_node_timeout=2m", "sga_orphan_timeout=10m");
    clients.add(client);
    return client;
  }

  private void pass(Duration time) {
    clock.now = clock.now.plus(time);
  }

  private static void beat(Client server, String name) throws IOException {
    try (SshHost host = new SshHost(server.machines().reach(name))) {
      server.machines().keepOn(name, host);
    }
  }
}
