package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Search;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.bodies.ContentRequest;
import csgrid.cloud.server.api.bodies.DrainRequest;
import csgrid.cloud.server.api.bodies.ExtendRequest;
import csgrid.cloud.server.api.bodies.SubmitRequest;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.api.bodies.WrittenReport;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.files.SnapshotTime;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.server.client.ServerAddress;
import csgrid.cloud.server.http.CommandRoutes;
import csgrid.cloud.server.http.OperationRoutes;
import csgrid.cloud.server.http.RemoteRoutes;
import csgrid.cloud.server.http.UserRoutes;
import csgrid.cloud.server.users.UrlPrefix;
import io.javalin.Javalin;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpApiTest extends LabFixture {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Set<String> exercised = new TreeSet<>();
  private ServerAddress address;
  private JsonNode description;

  @BeforeEach
  void listen() throws Exception {
    webhooks = List.of(UrlPrefix.parse("http://127.0.0.1:1/"));
    restart();
    address = serverFolder.address().orElseThrow();
    description = new YAMLMapper().readTree(send("/v1/openapi.yaml", null, address.token()).body());
  }

  @Test
  void everyRouteAnswersAsTheOpenApiFileSays() throws Exception {
    callRoutesOfCommands();
    callRoutesOfRemoteClients();
    call(
        "POST /v1/users",
        new NewUser("ana", new UserChange(false, List.of(), List.of(), Limits.USUAL, false)));
    call("PUT /v1/users/{name}", UserChange.NONE, "ana");
    call("DELETE /v1/users/{name}", null, "ana");
    call("POST /v1/webhooks", new Webhook("http://127.0.0.1:1/only-checked", null));
    for (String route :
        "v1/me v1/users v1/audit v1/timeline v1/openapi.yaml metrics healthz".split(" ")) {
      call("GET /" + route, null);
    }

    Set<String> described = new TreeSet<>();
    description
        .path("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry(
                    (method, operation) ->
                        described.add(method.toUpperCase(Locale.ROOT) + " " + path)));
    assertThat(described).isEqualTo(exercised);
    Javalin all =
        Javalin.create(
            config ->
                Stream.of(
                        new CommandRoutes(),
                        new RemoteRoutes(null, null),
                        new UserRoutes(null),
                        new OperationRoutes(null, null, null))
                    .forEach(routes -> routes.addTo(config.routes)));
    assertThat(all.unsafe.internalRouter.allHttpHandlers())
        .extracting(route -> route.endpoint.method + " " + route.endpoint.path)
        .isNotEmpty()
        .isSubsetOf(described);
  }

  private void callRoutesOfCommands() throws Exception {
    CommandSpec full =
        new CommandSpec(
            List.of("make"),
            Map.of("a", "b"),
            "name",
            Map.of("c", "d"),
            List.of("f"),
            List.of("f"),
            List.of(),
            List.of("d"),
            List.of(),
            Map.of("e", "f"),
            "make",
            1,
            null);
    String sweep =
        call("POST /v1/submissions", new SubmitRequest(submission(true), List.of(full)))
            .path("sweep")
            .asText();
    call("POST /v1/sweeps/{id}/commands", new ExtendRequest(copies(1)), sweep);
    Files.writeString(project.resolve("f"), "edited");
    first.end(0, 0, writes("f", "clash"));
    String id = first.tasks.get(0).commandId();
    done(id);
    call("POST /v1/tally", new TallyRequest(named(sweep), 0, 30_000));
    call("GET /v1/status", null);
    Selection failed = Selection.ALL.only(Selection.State.FAILED).matching(Search.ANY);
    call("POST /v1/commands", new CommandQuery(failed, CommandQuery.Order.LAST_ENDED_FIRST, 0, 10));
    call("POST /v1/log", new LogRequest(id, 1, LogRequest.Output.STDOUT, 0));
    for (String rest : List.of("", "/graph", "/files", "/submission")) {
      call("GET /v1/commands/{id}" + rest, null, id);
    }
    assertThat(call("GET /v1/commands/{id}/log?stream=stdout", null, id).asText())
        .isEqualTo("exit 0");
    assertThat(call("GET /v1/commands/{id}/file?path=f", null, id).asText()).isEqualTo("clash");
    call("POST /v1/fetch", new FetchRequest(named(sweep), null, false));
    call("POST /v1/retry", named(sweep));
    call("POST /v1/cancel", named(sweep));
    call("POST /v1/drain", new DrainRequest(false));
    call("GET /v1/report", null);
  }

  private void callRoutesOfRemoteClients() throws Exception {
    String hash = DigestUtils.sha256Hex("piece");
    call("PUT /v1/pieces/{hash}", "piece".getBytes(UTF_8), hash);
    assertThat(call("GET /v1/pieces/{hash}", null, hash).path("present").asBoolean()).isTrue();
    String id = remote(address.token()).commands().submit(unsigned(false), copies(1)).ids().get(0);
    String tree = first.tasks.get(first.tasks.size() - 1).project().tree();
    assertThat(call("GET /v1/trees/{hash}", null, tree).path("present").asBoolean()).isTrue();
    exercised.add("POST /v1/trees");
    Upload upload = new Upload(Map.of("/a", tree), new SnapshotTime(1, 1));
    call("PUT /v1/uploads/{id}", upload, "mine");
    first.end(first.tasks.size() - 1, 0, writes("new", "bytes"));
    done(id);
    call("GET /v1/commands/{id}/changes", null, id);
    assertThat(
            call("POST /v1/commands/{id}/contents", new ContentRequest(List.of("new"), 2), id)
                .asText())
        .isEqualTo("ytes");
    call("POST /v1/commands/{id}/written", new WrittenReport(1, List.of(), null), id);

    String other = addUser("bo");
    assertThat(send("/v1/pieces/" + hash, null, other).body()).contains("\"present\":false");
    assertThat(send("/v1/trees/" + tree, null, other).body()).contains("\"present\":false");
    assertThat(
            send(
                    "PUT",
                    "/v1/uploads/mine",
                    ApiJson.MAPPER.writeValueAsBytes(upload),
                    "Bearer " + other)
                .statusCode())
        .isEqualTo(404);
  }

  @Test
  void onlyTheConsolesFilesAndTheHealthNeedNoToken() throws Exception {
    String token = addUser("ana");
    String basic =
        "Basic " + Base64.getEncoder().encodeToString(("anyone:" + token).getBytes(UTF_8));

    assertThat(send("GET", "/v1/me", null, basic).body()).contains("\"ana\"");
    for (String open : List.of("/healthz", "/page.css")) {
      assertThat(send(open, null, "").statusCode()).as(open).isEqualTo(200);
    }
    for (String closed :
        List.of("/metrics", "/metrics/", "/v1/openapi.yaml", "/v1/me", "/nothing")) {
      assertThat(send(closed, null, "").statusCode()).as(closed).isEqualTo(401);
    }
    for (String route : List.of("/metrics", "/v1/timeline", "/v1/audit", "/v1/users")) {
      assertThat(send(route, null, token).statusCode()).as(route).isEqualTo(403);
    }
    HttpRequest forged =
        HttpRequest.newBuilder(URI.create("http://" + address + "/v1/me"))
            .header("Authorization", basic)
            .header("Sec-Fetch-Site", "cross-site")
            .build();
    assertThat(http.send(forged, HttpResponse.BodyHandlers.ofString()).statusCode()).isEqualTo(403);
  }

  @Test
  void refusedCallsGiveBackTheirShareAndOneUsersRateIsNotAnothers() throws Exception {
    String token = addUser("ana");
    for (int call = 0; call < 110; call++) {
      assertThat(
              send(call % 2 == 0 ? "/v1/nothing" : "/v1/commands/AAAA", null, token).statusCode())
          .isEqualTo(404);
    }
    limit("ana", new Limits(null, null, null, null, 1L));

    await()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(() -> send("/v1/me", null, token).statusCode() == 429);
    assertThat(send("/v1/me", null, addUser("bo")).statusCode()).isEqualTo(200);
  }

  @Test
  void theClientGivesWhatTheServiceGives() throws Exception {
    Accepted sweep = service.submit(submission(true), copies(1));
    service.extend(sweep.sweep(), copies(1));
    first.end(0, 4, copy -> {});
    String id = sweep.ids().get(0);

    assertThat(done(id).exitCode()).isEqualTo(4);
    assertThat(log(id, 0)).isEqualTo("exit 4");
    CommandQuery all = new CommandQuery(Selection.ALL, CommandQuery.Order.SUBMITTED, 0, 10);
    assertThat(service.commands(all)).isEqualTo(server.service().commands(all));
    assertThatThrownBy(() -> info("AAAA"))
        .isInstanceOfSatisfying(
            ServiceException.class, e -> assertThat(e.kind().status()).isEqualTo(404))
        .hasMessageContaining("There is no command 'AAAA'");
  }

  @Test
  void aWrongRequestGetsItsStatusAndCancelsNothing() throws Exception {
    submitOne();

    assertThat(send("/v1/cancel", "{\"state\": \"open\"}", "guess").statusCode()).isEqualTo(401);
    for (String body :
        List.of(
            "[]",
            "{}",
            "",
            "null",
            "{\"ids\": []}",
            "{\"ids\": [null]}",
            "{\"state\": 0}",
            "{\"idz\": [\"A\"], \"state\": \"open\"}")) {
      assertFailure("/v1/cancel", body, 400);
    }
    assertThat(assertFailure("/v1/submissions", "{\"commands\": []}", 400))
        .contains("submission is missing");
    assertFailure("/v1/report?since=never", null, 400);
    assertFailure("/v1/cancel", null, 405);
    assertFailure("/v1/nothing", null, 404);
    service.drain(true);
    assertFailure("/v1/retry", "{\"state\": \"failed\"}", 409);
    assertThat(first.cancelled).isEmpty();
  }

  @Test
  void aHugeRequestIsRefusedBeforeItIsRead() throws Exception {
    try (Socket socket = new Socket(ServerAddress.HOST, address.port())) {
      String head =
          "POST /v1/submissions HTTP/1.1\r\n"
              + "Host: x\r\n"
              + "Connection: close\r\n"
              + "Authorization: Bearer %s\r\n"
              + "Content-Length: 400000000\r\n\r\n"
              + "{";
      socket.getOutputStream().write(head.formatted(address.token()).getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains(" 413 ", "at most 8 MiB");
    }
  }

  @Test
  void othersCannotReadTheTokenOrTheState() throws Exception {
    try (Stream<Path> entries = Files.list(serverFolder.path())) {
      assertThat(entries.toList())
          .hasSize(4)
          .allSatisfy(
              entry ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)))
                      .endsWith("------"));
    }
  }

  /** Takes a method and a path as the file has them, and gives the answer as JSON or as text. */
  private JsonNode call(String route, Object body, String... names) throws Exception {
    String[] parts = route.split("[ ?]", -1);
    JsonNode operation =
        description.path("paths").path(parts[1]).required(parts[0].toLowerCase(Locale.ROOT));
    byte[] bytes =
        body == null || body instanceof byte[]
            ? (byte[]) body
            : ApiJson.MAPPER.writeValueAsBytes(body);
    if (body instanceof Record) {
      assertValid(operation.path("requestBody"), new String(bytes, UTF_8));
    }
    String path =
        route
            .substring(route.indexOf('/'))
            .replaceAll("\\{\\w+}", "%s")
            .formatted((Object[]) names);
    HttpResponse<String> answer = send(parts[0], path, bytes, "Bearer " + address.token());
    exercised.add(parts[0] + " " + parts[1]);
    JsonNode expected = operation.path("responses").path("" + answer.statusCode());
    assertThat(expected.isMissingNode()).as("%s: %s", route, answer.body()).isFalse();
    String type = answer.headers().firstValue("Content-Type").orElseThrow().replaceFirst(";.*", "");
    if (type.equals("application/json")) {
      return assertValid(expected, answer.body());
    }
    assertThat(expected.path("content").has(type)).as("%s gives %s", route, type).isTrue();
    return new TextNode(answer.body());
  }

  /** The file allows fields that it does not name, but today's server must have none. */
  private JsonNode assertValid(JsonNode message, String json) throws IOException {
    JsonNode whole =
        message.has("$ref") ? description.at(message.get("$ref").asText().substring(1)) : message;
    ObjectNode schema = whole.requiredAt("/content/application~1json/schema").deepCopy();
    schema.set("components", description.get("components").deepCopy());
    schema
        .at("/components/schemas")
        .valueStream()
        .filter(each -> each.has("properties"))
        .forEach(
            each ->
                ((ObjectNode) each)
                    .put("additionalProperties", false)
                    .put("minProperties", each.get("properties").size()));
    // A command leaves out what it does not state.
    ((ObjectNode) schema.at("/components/schemas/CommandSpec")).remove("minProperties");
    JsonNode value = ApiJson.MAPPER.readTree(json);
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(schema)
                .validate(value))
        .isEmpty();
    return value;
  }

  private String assertFailure(String route, String body, int status) throws Exception {
    HttpResponse<String> answer = send(route, body, address.token());
    assertThat(answer.statusCode())
        .as("%s with %s: %s", route, body, answer.body())
        .isEqualTo(status);
    return ApiJson.MAPPER.readTree(answer.body()).required("error").asText();
  }

  private HttpResponse<String> send(String route, String body, String token) throws Exception {
    return send(
        body == null ? "GET" : "POST",
        route,
        body == null ? null : body.getBytes(UTF_8),
        "Bearer " + token);
  }

  private HttpResponse<String> send(String method, String route, byte[] body, String authorization)
      throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + route))
            .header("Authorization", authorization)
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    return http.send(request, HttpResponse.BodyHandlers.ofString());
  }
}
