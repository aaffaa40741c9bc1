package csgrid.cloud.server.tes.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.users.Grants;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocationsTest {
  private final Locations locations = new Locations(List.of());
  private Path granted;
  private Path outside;
  private Grants grants;

  /** Each file's text and each link's target, by path. */
  private static Map<String, String> contentsOf(Location location) throws IOException {
    Map<String, String> found = new TreeMap<>();
    location.read(
        new Location.Visitor() {
          @Override
          public void file(Entry file, Location.@Nullable Version version, Location.Content content)
              throws IOException {
            try (InputStream in = content.open()) {
              found.put(file.path().toString(), new String(in.readAllBytes(), UTF_8));
            }
          }

          @Override
          public void folderOrLink(Entry entry) {
            if (entry.kind() == Entry.Kind.LINK) {
              found.put(entry.path().toString(), "-> " + entry.linkTarget());
            }
          }
        });
    return found;
  }

  @BeforeEach
  void grant(@TempDir Path folder) throws IOException {
    granted = Files.createDirectory(folder.toRealPath().resolve("data"));
    outside = Files.createDirectory(folder.toRealPath().resolve("data-of-others"));
    Files.writeString(outside.resolve("file"), "private");
    Files.writeString(Files.createDirectory(granted.resolve("a b")).resolve("file"), "own");
    grants = new Grants(List.of(granted), List.of());
  }

  @Test
  void aPathCountsByWhereItsLinksLead() throws IOException {
    Files.createSymbolicLink(granted.resolve("in"), Path.of("a b"));
    Files.createSymbolicLink(granted.resolve("out"), outside);

    for (String url :
        List.of(
            granted + "/in/file",
            "file://" + granted + "/a%20b/file",
            "file:" + granted + "/a b//file")) {
      assertThat(contentsOf(locations.find(url, grants))).isEqualTo(Map.of("", "own"));
    }
    assertThat(contentsOf(locations.find(granted + "/", grants)))
        .isEqualTo(Map.of("a b/file", "own", "in", "-> a b", "out", "-> " + outside));
    for (String url :
        List.of(
            outside + "/file",
            granted + "/out/file",
            granted + "/out/absent",
            granted + "/absent/../../data-of-others/file",
            "file://" + granted + "/%2e%2e/data-of-others/file")) {
      assertThatThrownBy(() -> locations.find(url, grants)).hasMessageContaining("not in a folder");
    }
    assertThatThrownBy(() -> locations.find(granted + "/in", Grants.NONE))
        .hasMessageContaining("--folder");
    assertThatThrownBy(() -> locations.find("data/in", grants)).hasMessageContaining("absolute");
  }

  @Test
  void aLinkThatAppearsAfterTheCheckIsNotFollowed() throws IOException {
    for (Path swapped : List.of(granted.resolve("a b/file"), granted.resolve("a b"), granted)) {
      Location file = locations.find(granted + "/a b/file", grants);
      Location fresh = locations.find(granted + "/a b/file/new/file", grants);
      Path aside = Files.move(swapped, outside.resolveSibling("aside"));
      Files.createSymbolicLink(
          swapped, Files.isDirectory(aside) ? outside : outside.resolve("file"));

      assertThatThrownBy(() -> contentsOf(file)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> write(fresh, "planted")).isInstanceOf(IOException.class);

      Files.delete(swapped);
      Files.move(aside, swapped);
    }
    Location file = locations.find(granted + "/later", grants);
    Files.createSymbolicLink(granted.resolve("later"), outside.resolve("file"));
    write(file, "replaces the link");
    assertThat(FileTrees.list(outside)).containsExactly(outside.resolve("file"));
    assertThat(outside.resolve("file")).hasContent("private");
  }

  @Test
  void anOutputAppearsWholeWithTheRightsOfItsFolder() throws IOException {
    Files.setPosixFilePermissions(granted, PosixFilePermissions.fromString("rwxrwx---"));
    Location output = locations.find(granted + "/x/y/out", grants);
    write(output, "first");
    InputStream cut =
        new SequenceInputStream(
            new ByteArrayInputStream(new byte[10]),
            new InputStream() {
              @Override
              public int read() throws IOException {
                throw new IOException("cut");
              }
            });

    assertThatThrownBy(() -> output.write(Entry.file(TreePath.ROOT, 20, 0644, 0), cut))
        .hasMessage("cut");

    assertThat(contentsOf(locations.find(granted + "/x", grants)))
        .isEqualTo(Map.of("y/out", "first"));
    assertThat(Files.getPosixFilePermissions(granted.resolve("x/y/out")))
        .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
    assertThat(granted.toFile().list()).containsExactlyInAnyOrder("a b", "x");
  }

  @Test
  void eachRedirectMustBeGranted() throws IOException {
    List<String> asked = new CopyOnWriteArrayList<>();
    HttpServer web =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext(
        "/",
        call -> {
          try (call) {
            asked.add(call.getRequestURI().getPath());
            String next = call.getRequestURI().getQuery();
            if (next != null) {
              call.getResponseHeaders().set("Location", next);
            }
            call.sendResponseHeaders(next == null ? 200 : 302, 0);
            call.getResponseBody().write("page".getBytes(UTF_8));
          }
        });
    web.start();
    try {
      String open = "http://127.0.0.1:" + web.getAddress().getPort() + "/open";
      Grants urls = new Grants(List.of(), List.of(open));

      assertThat(contentsOf(locations.find(open + "/a?/open/b", urls)))
          .isEqualTo(Map.of("", "page"));
      for (String rest :
          List.of(
              "/a?/closed", "/a?file:" + outside + "/file", "ed", "/../closed", "/%2e%2e/closed")) {
        assertThatThrownBy(() -> contentsOf(locations.find(open + rest, urls)))
            .hasMessageContaining("not been granted");
      }
      assertThatThrownBy(() -> locations.find(open, urls).checkWritable())
          .hasMessageContaining("only be read");
      assertThat(asked).containsOnly("/open/a", "/open/b");
    } finally {
      web.stop(0);
    }
  }

  private static void write(Location location, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    location.write(
        Entry.file(TreePath.ROOT, bytes.length, 0644, 0), new ByteArrayInputStream(bytes));
  }
}
