package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSetBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Once any reader has found a stored object damaged, sending its files again mends it. */
class MendingTest extends StoreFixture {
  @ParameterizedTest
  @ValueSource(ints = {100, 300_000, CHUNK + 1})
  void anUploadToTheSamePathMendsEachObjectOfAFolder(int size) throws IOException {
    Trees.write(local("in/a"), Trees.random(1, size));
    Trees.write(local("in/b"), Trees.random(2, 100));
    store.upload(local("in"), SANDBOX);

    for (String object : files.names("content/")) {
      files.damage(object, 0);
      assertThatThrownBy(() -> fetched(SANDBOX)).hasMessageContaining("damaged");
      store.upload(local("in"), SANDBOX);
      assertStored(local("in"), SANDBOX);
    }
  }

  @Test
  void oneFileOfALostPackIsMendedAlone() throws IOException {
    Path file = Trees.write(local("in/a"), Trees.random(1, 20_000));
    Trees.write(local("in/b"), Trees.random(2, 100));
    store.upload(local("in"), SANDBOX);
    files.names("content/").forEach(files::delete);
    assertThatThrownBy(() -> fetched(SANDBOX.resolve("a"))).hasMessageContaining("missing");

    store.upload(file, SANDBOX.resolve("a"));

    assertStored(file, SANDBOX.resolve("a"));
  }

  @Test
  void aNewSnapshotMendsEachObjectThatANodeFoundDamaged() throws IOException {
    Trees.write(local("in/a"), Trees.random(1, CHUNK + 1));
    Trees.write(local("in/b"), "small");
    String tree = store.trees().snapshot(local("in"), PathFilter.all()).hash();

    for (String object : files.names("v1/")) {
      files.damage(object, 0);
      files.resetCounters();
      results.resetCounters();
      assertThatThrownBy(() -> checkOut(tree))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("damaged");
      // That is all that a node's role allows.
      assertThat(files.requests()).containsOnly("read");
      assertThat(results.requests()).doesNotContain("list", "delete");

      store.trees().snapshot(local("in"), PathFilter.all());
      assertThat(checkOut(tree).resolve("a")).hasSameBinaryContentAs(local("in/a"));
    }
  }

  @Test
  void aCommandThatWritesTheSameOutputAgainMendsIt() throws IOException {
    Path out = Trees.write(local("out"), "output".repeat(9000));
    Changes first = returned(out);
    results.damage(results.names("content/").get(0), 0);
    assertThat(first.writeInto(local("into")).failures()).hasSize(1);

    assertThat(returned(out).writeInto(local("into")).isComplete()).isTrue();
    assertThat(local("into/out")).hasSameBinaryContentAs(out);
  }

  private Changes returned(Path file) throws IOException {
    ChangeSetBuilder builder = fresh().trees().newChanges();
    builder.addLocal(file, TreeStore.PROJECT.resolve("out"));
    return store.trees().changes(null, builder.build(), TreeStore.PROJECT);
  }

  private Path checkOut(String tree) throws IOException {
    Path folder = Files.createTempDirectory(dir, "node");
    fresh().trees().checkout(tree, folder, (hash, fetch) -> fetch.get());
    return folder;
  }
}
