package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.users.UrlPrefix;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WebhooksTest extends LabFixture {
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final Queue<Integer> answers = new ConcurrentLinkedQueue<>();
  private HttpServer receiver;
  private String origin;

  @BeforeEach
  void listen() throws Exception {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    origin = "http://127.0.0.1:" + receiver.getAddress().getPort();
    receiver.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            exchange.getResponseHeaders().add("Location", origin + "/elsewhere");
            exchange.sendResponseHeaders(requireNonNullElse(answers.poll(), 200), -1);
            calls.add(exchange.getRequestURI() + " " + body);
          }
        });
    receiver.start();
    webhooks = List.of(UrlPrefix.parse(origin + "/hooks"));
    restart();
  }

  @AfterEach
  void stopListening() {
    receiver.stop(0);
  }

  @Test
  void theEndOfASweepIsToldAcrossARestartAndUntilItIsHeard() throws Exception {
    Connection ana = remote(addUser("ana"));
    String sweep = ana.commands().submit(unsigned(true), copies(2)).sweep();
    ana.addWebhook(new Webhook(origin + "/hooks/secret", sweep));
    answers.add(307);
    first.end(0, 0, copy -> {});
    restart();
    first.end(1, 3, copy -> {});

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                FileTrees.list(serverFolder.state().resolve("webhooks")).isEmpty()
                    && calls.size() > 1);
    assertThat(calls)
        .allSatisfy(
            call ->
                assertThat(call)
                    .startsWith("/hooks/secret ")
                    .contains(
                        "\"result\":\"failed\"", sweep + " has ended: 1 of 2 commands succeeded"));
    assertThat(administration.audit(10).entries().toString())
        .contains("webhook")
        .doesNotContain("secret");
  }

  @Test
  void onlyAllowedAddressesAndOwnCommandsAreTaken() throws Exception {
    Connection ana = remote(addUser("ana"));
    String others = submitOne();

    for (String rest :
        List.of(
            "/", "/hooksmith", "/hooks/../admin", "/hooks/%2e%2e/admin", "@lab.invalid/hooks")) {
      assertRefused(
          Kind.FORBIDDEN,
          "--allow-webhook",
          () -> ana.addWebhook(new Webhook(origin + rest, null)));
    }
    assertRefused(
        Kind.NOT_FOUND,
        "There is no",
        () -> ana.addWebhook(new Webhook(origin + "/hooks", others)));
    assertThat(calls).isEmpty();
  }
}
