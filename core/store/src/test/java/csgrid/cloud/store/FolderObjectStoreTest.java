package csgrid.cloud.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.store.object.FolderObjectStore;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderObjectStoreTest extends ObjectStoreContract {
  @TempDir Path folder;

  @Override
  protected ObjectStore newStore() throws IOException {
    return new FolderObjectStore(folder);
  }

  @Test
  void everythingIsPrivateWhoeverMadeTheFolder() throws IOException {
    Files.setAttribute(folder, "unix:mode", 0755);

    newStore().putIfAbsent("v1/content/../x", new byte[1]);

    for (Path path : Trees.walk(folder)) {
      assertThat(FileStatus.of(path).mode() & 077).as("%s", path).isZero();
    }
  }

  @Test
  void anAppendThatACrashCutShortNeverShows() throws IOException {
    ObjectStore store = newStore();
    String empty = store.createLog("log", Map.of(), null).orElseThrow();
    String etag = store.append("log", "one".getBytes(UTF_8), empty, 0).orElseThrow();
    Files.writeString(onlyFile(), "half of a", StandardOpenOption.APPEND);

    newStore().append("log", "two".getBytes(UTF_8), etag, 3).orElseThrow();

    assertThat(store.read("log", 0, 100).orElseThrow().bytes()).asString(UTF_8).isEqualTo("onetwo");
  }

  @Test
  void anObjectWithADamagedHeaderIsEmptyAndCanBeReplaced() throws IOException {
    ObjectStore store = newStore();
    store.putIfAbsent("a", new byte[100]);
    Files.writeString(onlyFile(), "junk");

    assertThat(store.read("a", 0, 100).orElseThrow().bytes()).isEmpty();
    store.put("a", new byte[100]);
    assertThat(store.read("a", 0, 200).orElseThrow().bytes()).hasSize(100);
  }

  private Path onlyFile() throws IOException {
    return Trees.walk(folder).stream().filter(Files::isRegularFile).findFirst().orElseThrow();
  }
}
