package csgrid.cloud.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.bodies.SubmitRequest;
import csgrid.cloud.server.client.ServerClient;
import csgrid.cloud.server.client.ServerFolder;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class RelayTest {
  private static final String ACCEPTED = "{\"ids\": [\"a\"], \"warnings\": [\"Mind\"]}";

  private final List<SubmitRequest> submitted = new CopyOnWriteArrayList<>();
  private final BlockingQueue<HttpExchange> waits = new LinkedBlockingQueue<>();
  private final List<String> lastLines = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private @TempDir Path dir;
  private ServerFolder folder;
  private HttpServer api;
  private CommandService service;
  private RelayServer relay;

  @BeforeEach
  void start() throws Exception {
    api = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    api.createContext(
        "/v1/submissions",
        call -> {
          submitted.add(ApiJson.MAPPER.readValue(call.getRequestBody(), SubmitRequest.class));
          answer(call, 201, ACCEPTED);
        });
    api.createContext("/v1/tally", waits::add);
    api.start();
    folder = new ServerFolder(dir);
    folder.prepare();
    folder.publishAddress(api.getAddress().getPort(), "token");
    service = new ServerClient(folder.address().orElseThrow());
    relay = new RelayServer(folder, service);
  }

  @AfterEach
  void stop() throws IOException {
    relay.close();
    api.stop(0);
  }

  @Test
  void theServerSubmitsAndTheClientPrints() {
    assertThat(submit("--cores", "2", "--", "echo", "é\n", "", "@file")).hasValue(0);

    assertThat(submitted.get(0).commands().get(0).command())
        .containsExactly("echo", "é\n", "", "@file");
    assertThat(submitted.get(0).submission().parameters()).containsEntry("sga_cores", "2");
    assertThat(out.toString(UTF_8)).isEqualTo("a\n");
    assertThat(err.toString(UTF_8)).isEqualTo("sga: Warning: Mind\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"debian:12", "oci:/images/bio:1"})
  void anImageThatIsNamedInFullIsTaken(String image) {
    assertThat(submit("--image", image, "true")).hasValue(0);

    assertThat(submitted.get(0).submission().parameters()).containsEntry("sga_image", image);
  }

  @Test
  void theClientsWorkingFolderAndUmaskCount() throws IOException {
    Path project = Files.createDirectory(dir.resolve("work"));

    try (SocketChannel client = offer("--project", "work", "true")) {
      assertThat(Channels.newInputStream(client).readAllBytes()).startsWith(Frame.TAKEN);
    }

    assertThat(submitted.get(0).submission().project()).isEqualTo(project.toString());
    assertThat(submitted.get(0).submission().umask()).isEqualTo(0077);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--env PATH true",
        "--secret A=env:PATH true",
        "--mount . true",
        "--image oci:image:1 true",
        "--image docker-archive:image.tar true",
        "--image debian:12 --registry-login env:PATH true",
        "--graph -",
        "--copies 5001 true",
        "--help",
        "--cores many true",
        "--input ../outside true"
      })
  void whatNeedsTheClientsProcessOrIsMistakenIsLeftToIt(String words) {
    assertThat(submit(words.split(" "))).isEmpty();

    assertThat(submitted).isEmpty();
    assertThat(out.size() + err.size()).isZero();
  }

  @Test
  void anArgumentOfTheCommandDoesNotChooseTheServer() {
    List<String> words = List.of("--project", dir.toString(), "ls", "--dir", dir.toString());

    assertThat(RelayClient.submit(words, terminal())).isEmpty();
  }

  @Test
  void aClientOfAnotherBuildIsLeftAlone() throws IOException {
    try (SocketChannel client = connect()) {
      new DataOutputStream(Channels.newOutputStream(client)).writeUTF("another");

      assertThat(Channels.newInputStream(client).readAllBytes()).isEmpty();
    }
  }

  @Test
  void aServerThatIsStoppingTakesNothing() throws IOException {
    folder.withdrawAddress();

    assertThat(submit("true")).isEmpty();
  }

  @Test
  void aRefusalGivesItsReasonAndCode() throws Exception {
    CompletableFuture<OptionalInt> client =
        CompletableFuture.supplyAsync(() -> submit("--wait", "true"));
    answer(waits.take(), 404, "{\"error\": \"It is gone\"}");

    assertThat(client.get()).hasValue(125);
    assertThat(err.toString(UTF_8)).endsWith("sga: It is gone\n");
    assertThat(lastLines).anyMatch(line -> line.startsWith("Stopped waiting")).endsWith("");
  }

  @Test
  void aServerThatStopsMidwayIsNotAskedAgain() throws Exception {
    CompletableFuture<OptionalInt> client =
        CompletableFuture.supplyAsync(() -> submit("--wait", "true"));
    waits.take();
    relay.close();

    assertThat(client.get()).hasValue(125);
    assertThat(err.toString(UTF_8)).contains("The server has stopped answering");
    assertThat(submitted).hasSize(1);
  }

  @Test
  void theServerStopsWaitingForAClientThatHasGone() throws Exception {
    SocketChannel client = offer("--project", ".", "--wait", "true");
    HttpExchange first = waits.take();
    client.close();
    answer(first, 200, "{\"open\": 1, \"sweeps\": []}");

    relay.finish();

    assertThat(waits).isEmpty();
  }

  @Test
  void aFolderWhosePathIsTooLongForASocketStillServes() throws Exception {
    ServerFolder deep = new ServerFolder(dir.resolve("d".repeat(120)));
    deep.prepare();
    RelayServer deaf = new RelayServer(deep, service);

    try (deaf) {
      List<String> words = List.of("--dir", "" + deep.path(), "--project", "" + dir, "true");
      assertThat(RelayClient.submit(words, terminal())).isEmpty();
    }
  }

  private OptionalInt submit(String... more) {
    List<String> words = new ArrayList<>(List.of("--dir=" + dir, "--project", dir.toString()));
    words.addAll(List.of(more));
    return RelayClient.submit(words, terminal());
  }

  private Terminal terminal() {
    return new Terminal(
        new PrintStream(out, true, UTF_8),
        new PrintStream(err, true, UTF_8),
        false,
        lastLines::add);
  }

  private SocketChannel offer(String... words) throws IOException {
    SocketChannel client = connect();
    new Invocation(List.of(words), dir.toString(), "", 0077, false)
        .writeTo(new DataOutputStream(Channels.newOutputStream(client)));
    return client;
  }

  private SocketChannel connect() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(folder.relaySocket()));
  }

  private static void answer(HttpExchange call, int status, String json) throws IOException {
    try (call) {
      call.getRequestBody().close();
      call.getResponseHeaders().add("Content-Type", "application/json");
      call.sendResponseHeaders(status, json.length());
      call.getResponseBody().write(json.getBytes(UTF_8));
    }
  }
}
