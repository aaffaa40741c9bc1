package csgrid.cloud.images;

import static csgrid.cloud.images.ImagesFixture.write;
import static csgrid.cloud.images.RegistryFront.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.protocol.message.Image;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RegistryImageTest {
  private static final Map<String, String> FILES =
      Map.of("etc", "/", "etc/kept", "1", "etc/changed", "new", "var", "/", "var/new", "2");
  private static final byte[] NOTHING = {};

  @TempDir static Path shared;
  private static TestRegistry registry;
  private static TestImage image;
  private static String tool;

  @TempDir Path folder;

  @BeforeAll
  static void publish() throws IOException {
    registry = new TestRegistry(shared.resolve("registry"), false);
    image =
        TestImage.empty(shared.resolve("image"))
            .configure("--config.env=WHO=a=b", "--config.workingdir=/var")
            .layer(
                root -> {
                  for (String file : List.of("etc/kept", "etc/changed", "etc/gone", "var/old")) {
                    write(root, file, "1");
                  }
                })
            .layer(
                root -> {
                  write(root, "etc/changed", "new");
                  write(root, "etc/.wh.gone", "");
                  write(root, "var/.wh..wh..opq", "");
                  write(root, "var/new", "2");
                });
    tool = registry.push(image, "library/tool:1");
  }

  @AfterAll
  static void stop() {
    if (registry != null) {
      registry.close();
    }
  }

  @Test
  void everyFormOfAnImageGivesTheSameFiles() throws Exception {
    Path archive = folder.resolve("saved.tar");
    image.copyTo("docker-archive:" + archive + ":tool:1");
    Tools.run("gzip", "--keep", archive);
    try (TestRegistry other = new TestRegistry(folder.resolve("other"), false)) {
      String zstd = other.push(image, "zstd:1", "--dest-compress-format=zstd");
      assertThat(manifest(zstd).toString()).contains("tar+zstd");
      for (String reference :
          List.of(
              tool,
              zstd,
              registry.push(image, "docker:1", "--format=v2s2"),
              image.reference(),
              "oci:" + shared.resolve("image"),
              "docker-archive:" + archive,
              "docker-archive:" + archive + ".gz:tool:1")) {
        try (ImagesFixture fixture = new ImagesFixture(folder)) {
          Image stored = fixture.get(reference);
          assertThat(fixture.files(stored)).as(reference).isEqualTo(FILES);
          assertThat(stored.environment()).isEqualTo(Map.of("WHO", "a=b"));
          assertThat(stored.workingFolder()).isEqualTo("/var");
        }
      }
    }
  }

  @Test
  void anImageThatWasSentAsATreeIsRead() throws Exception {
    Path alone = Files.createDirectory(folder.resolve("alone"));
    image.copyTo("docker-archive:" + alone.resolve("saved.tar"));
    try (ImagesFixture fixture = new ImagesFixture(folder)) {
      for (Map.Entry<String, Path> sent :
          Map.of("docker-archive:/far/saved.tar", alone, "oci:/far", shared.resolve("image"))
              .entrySet()) {
        String tree = fixture.store.trees().snapshot(sent.getValue(), PathFilter.all()).hash();
        PulledImage read = fixture.images.readSent(ImageName.parse(sent.getKey()), tree, "user");
        assertThat(fixture.files(read.image())).isEqualTo(FILES);
      }
    }
  }

  @Test
  void eachLayerIsFetchedOnceAndAMovedTagIsFollowed() throws Exception {
    Path copy = folder.resolve("copy");
    TestImage growing = TestImage.empty(copy).layer(root -> write(root, "first", "1"));
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try (TestRegistry own = new TestRegistry(folder.resolve("own"), false);
        ImagesFixture fixture = new ImagesFixture(folder)) {
      ImageName name = ImageName.parse(own.push(growing, "moving:latest"));
      Callable<PulledImage> pull = () -> fixture.images.pull(name, null);
      List<Future<PulledImage>> first = threads.invokeAll(Collections.nCopies(4, pull));
      own.push(growing.layer(root -> write(root, "second", "2")), "moving:latest");

      assertThat(fixture.files(pull.call().image())).containsOnlyKeys("first", "second");
      for (Future<PulledImage> each : first) {
        assertThat(fixture.files(fixture.get(each.get().pinned()))).containsOnlyKeys("first");
      }
      // Two manifests, two configurations and two layers.
      await().untilAsserted(() -> assertThat(own.downloads()).hasSize(6).doesNotHaveDuplicates());
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void anIndexGivesTheMachinesPlatformOrNamesThoseThatItHas() throws Exception {
    TestImage arm =
        TestImage.empty(folder.resolve("arm"))
            .configure("--architecture=arm64")
            .layer(root -> write(root, "arm", ""));
    String armOnly = registry.push(arm, "library/tool:arm");
    ObjectNode index = Json.MAPPER.createObjectNode().put("schemaVersion", 2);
    index.put("mediaType", "application/vnd.oci.image.index.v1+json");
    ArrayNode variants = index.putArray("manifests");
    for (List<String> variant : List.of(List.of(armOnly, "arm64"), List.of(tool, "amd64"))) {
      byte[] bytes = manifestBytes(variant.get(0));
      variants
          .addObject()
          .put("mediaType", "application/vnd.oci.image.manifest.v1+json")
          .put("digest", "sha256:" + Hash.of(bytes))
          .put("size", bytes.length)
          .putObject("platform")
          .put("os", "linux")
          .put("architecture", variant.get(1));
    }
    String both = registry.host() + "/library/tool:both";
    HttpURLConnection put = manifestCall(both);
    put.setRequestMethod("PUT");
    put.setRequestProperty("Content-Type", index.get("mediaType").asText());
    put.setDoOutput(true);
    Json.MAPPER.writeValue(put.getOutputStream(), index);
    assertThat(put.getResponseCode()).isEqualTo(201);

    try (ImagesFixture usual = new ImagesFixture(folder);
        ImagesFixture onArm = new ImagesFixture(folder, "sga_image_platform", "linux/arm64");
        ImagesFixture other = new ImagesFixture(folder, "sga_image_platform", "linux/s390x")) {
      assertThat(usual.files(usual.get(both))).isEqualTo(FILES);
      assertThat(onArm.files(onArm.get(both))).containsOnlyKeys("arm");
      assertThatThrownBy(() -> other.get(both)).hasMessageContaining("linux/amd64, linux/arm64");
      assertThatThrownBy(() -> usual.get(armOnly)).hasMessageContaining("is for linux/arm64");
    }
  }

  @Test
  void aPrivateImageThatIsStoredStillNeedsItsLogin() throws Exception {
    try (TestRegistry closed = new TestRegistry(folder.resolve("closed"), true);
        ImagesFixture fixture = new ImagesFixture(folder)) {
      ImageName name = ImageName.parse(closed.push(image, "secret:1"));
      PulledImage pulled = fixture.images.pull(name, TestRegistry.LOGIN);
      String auth = Base64.getEncoder().encodeToString(TestRegistry.LOGIN.getBytes(UTF_8));
      String config = "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}";

      assertThat(fixture.images.pull(name, config.formatted(closed.host(), auth)))
          .isEqualTo(pulled);
      assertThatThrownBy(() -> fixture.images.pull(name, config.formatted("elsewhere.test", auth)))
          .hasMessageContaining("wants a login");
      assertThatThrownBy(() -> fixture.get(pulled.pinned())).hasMessageContaining("wants a login");
      assertThatThrownBy(() -> fixture.images.pull(name, "user:wrong"))
          .hasMessageContaining("refuses the login")
          .hasMessageNotContaining("wrong");
    }
  }

  @Test
  void aManifestThatNamesAStoredLayerGivesNoAccessToIt() throws Exception {
    String layer = manifest(tool).at("/layers/0/digest").asText();
    registry.push(image, "borrowed:1");
    try (RegistryFront front =
            new RegistryFront(
                registry,
                call ->
                    call.getRequestURI().getPath().equals("/v2/borrowed/blobs/" + layer)
                        && send(call, 404, "{\"errors\":[]}".getBytes(UTF_8)));
        ImagesFixture fixture = new ImagesFixture(folder)) {
      fixture.get(front.host() + "/library/tool:1");
      assertThatThrownBy(() -> fixture.get(front.host() + "/borrowed:1"))
          .hasMessageContaining("cannot be used");
    }
  }

  @Test
  void aMirrorStandsForDockerHubAndTheListOfRegistriesHolds() throws Exception {
    try (ImagesFixture fixture =
        new ImagesFixture(
            folder,
            "sga_image_mirror",
            "http://" + registry.host() + "/",
            "sga_image_registries",
            "docker.io/library, " + registry.host() + "/lib")) {
      assertThat(fixture.files(fixture.get("tool:1"))).isEqualTo(FILES);
      assertThat(fixture.files(fixture.get("docker.io/tool:1"))).isEqualTo(FILES);
      assertThatThrownBy(() -> fixture.get("tool:2")).hasMessageContaining("no such image or tag");
      assertThatThrownBy(() -> fixture.get(tool)).hasMessageContaining("allows only images from");
    }
  }

  @Test
  void itGetsATokenAndOutlastsThrottling() throws Exception {
    AtomicInteger calls = new AtomicInteger();
    RegistryFront.Rule hub =
        call -> {
          if (call.getRequestURI().getPath().equals("/token")) {
            return send(call, 200, "{\"token\": \"ticket\"}".getBytes(UTF_8));
          } else if (!"Bearer ticket".equals(call.getRequestHeaders().getFirst("Authorization"))) {
            String realm = "http://" + call.getRequestHeaders().getFirst("Host") + "/token";
            call.getResponseHeaders()
                .set("WWW-Authenticate", "Bearer realm=\"" + realm + "\",service=\"hub\"");
            return send(call, 401, NOTHING);
          }
          call.getResponseHeaders().set("Retry-After", "0");
          int number = calls.incrementAndGet();
          return List.of(2, 5, 7, 8).contains(number)
              && send(call, number == 5 ? 503 : 429, NOTHING);
        };
    try (RegistryFront front = new RegistryFront(registry, hub);
        ImagesFixture fixture = new ImagesFixture(folder)) {
      assertThat(fixture.files(fixture.get(front.host() + "/library/tool:1"))).isEqualTo(FILES);
      assertThat(calls).hasValueGreaterThan(8);
    }
  }

  @Test
  void aRegistryThatMisbehavesIsRefused() throws Exception {
    String layer = manifest(tool).at("/layers/1/digest").asText();
    assertRefused("digest", call -> isFor(call, layer) && send(call, 200, new byte[1024]));
    assertRefused(
        "sends more than", call -> isFor(call, layer) && send(call, 200, new byte[5 << 20]));
    assertRefused(
        "sends more than",
        call -> isFor(call, "/manifests/sha256") && send(call, 200, new byte[5 << 20]));
    assertRefused(
        "still throttles",
        call -> {
          call.getResponseHeaders().set("Retry-After", "0");
          return send(call, 429, NOTHING);
        });
    // The same registry, by a spelling that does not count as this computer.
    String elsewhere = "http://" + registry.host().replace("127.0.0.1", "127.1");
    assertRefused(
        "plain HTTP",
        call -> {
          call.getResponseHeaders().set("Location", elsewhere + call.getRequestURI());
          return isFor(call, layer) && send(call, 307, NOTHING);
        });
  }

  private void assertRefused(String reason, RegistryFront.Rule rule) throws Exception {
    try (RegistryFront front = new RegistryFront(registry, rule);
        ImagesFixture fixture = new ImagesFixture(folder)) {
      assertThatThrownBy(() -> fixture.get(front.host() + "/library/tool:1"))
          .hasMessageContainingAll("cannot be used", reason);
      assertThat(folder.resolve("downloads")).isEmptyDirectory();
    }
  }

  private static boolean isFor(HttpExchange call, String part) {
    return call.getRequestURI().getPath().contains(part);
  }

  private static JsonNode manifest(String reference) throws IOException {
    return Json.MAPPER.readTree(manifestBytes(reference));
  }

  private static byte[] manifestBytes(String reference) throws IOException {
    HttpURLConnection call = manifestCall(reference);
    call.setRequestProperty("Accept", "application/vnd.oci.image.manifest.v1+json");
    return call.getInputStream().readAllBytes();
  }

  private static HttpURLConnection manifestCall(String reference) throws IOException {
    String url = reference.replaceFirst("(.*?)/(.*):(.*)", "http://$1/v2/$2/manifests/$3");
    return (HttpURLConnection) URI.create(url).toURL().openConnection();
  }
}
