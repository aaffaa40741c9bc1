package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.collection.Pin;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.project.UserStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TreeCollectionTest extends CollectionFixture {
  private String tree;

  @BeforeEach
  void snapshot() throws IOException {
    Trees.write(local("in/small"), "text");
    // Mostly a hole, but long enough to need an index.
    try (FileChannel big = PrivateFiles.create(local("in/big"))) {
      big.write(ByteBuffer.wrap(Trees.random(1, 100)), 17L * CHUNK);
    }
    tree = store.trees().snapshot(local("in"), PathFilter.all()).hash();
  }

  @Test
  void aPinnedTreeStaysWholeAndGoesOnceItIsReleased() throws IOException {
    List<String> stored = files.names("content/");
    pins.holdOnly(List.of(Pin.ofTree(tree)));
    collectForWeeks();
    assertThat(files.names("content/")).isEqualTo(stored).hasSize(3);

    pins.holdOnly(List.of());
    collect();
    assertThat(files.names("")).isEmpty();
    assertThat(store.trees().keep(tree)).isFalse();
  }

  @Test
  void keepingATreeStartsItsRetentionAgain() throws IOException {
    pass(6);
    assertThat(store.trees().keep(tree)).isTrue();
    pass(6);
    collect();

    fresh().trees().checkout(tree, local("node"));
    assertThat(local("node/small")).hasContent("text");
    assertThat(Files.mismatch(local("node/big"), local("in/big"))).isEqualTo(-1);
  }

  @Test
  void aTreeThatIsKeptWhileItExpiresIsWholeOrSaysThatItIsGone() throws IOException {
    pass(8);
    onceBefore("delete", "trees/", () -> assertThat(store.trees().keep(tree)).isTrue());
    collect();

    fresh().trees().checkout(tree, local("node"));
    assertThat(local("node/small")).hasContent("text");
    assertThat(files.names("content/")).hasSize(3);
  }

  @Test
  void aComposedTreeKeepsWhatItTookFromAnExpiredOne() throws IOException {
    String part = store.trees().select(tree, PathPatterns.of(List.of("small")));
    pins.holdOnly(List.of(Pin.ofTree(part)));
    collectForWeeks();

    assertThat(files.names("content/")).hasSize(1);
    assertThat(fresh().trees().open(part, TreePath.of("small"))).hasContent("text");
    assertThatThrownBy(() -> fresh().trees().newTree(tree)).hasMessageContaining("retention");
  }

  @Test
  void aUsersContentStaysWithItsTreeAndGoesWithIt() throws IOException {
    UserStorage user = store.trees().receiverFor("one");
    String sent = TreeSender.send(local("in"), PathFilter.all(), user, local("memory")).hash();
    pins.holdOnly(List.of(Pin.ofTree(sent)));
    collectForWeeks();

    assertThat(user.keep(sent)).isTrue();
    assertThat(fresh().trees().open(sent, TreePath.of("small"))).hasContent("text");
    pins.holdOnly(List.of());
    collectForWeeks();
    assertThat(files.names("")).isEmpty();
  }

  @Test
  void aDamagedManifestDoesNotStopCollectionAndTheListOfDamageExpires() throws IOException {
    files.damage(Layout.tree(Hash.parse(tree)), 0);
    assertThatThrownBy(() -> fresh().trees().read(tree))
        .hasMessageContaining("Submit the command again");
    assertThat(results.names("damaged")).hasSize(1);

    collectForWeeks();

    assertThat(files.names("")).isEmpty();
    assertThat(results.names("")).isEmpty();
  }
}
