package csgrid.cloud.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Holes;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import csgrid.cloud.store.result.ImmutableReturnedFiles;
import csgrid.cloud.store.result.ReturnedFiles;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TreeStoreTest extends ProjectFixture {
  private static final String DEEP = "mkdir -p " + "d/".repeat(2000);

  @Test
  void aSecondSnapshotSendsOnlyWhatHasChanged() throws Exception {
    Trees.write(project().resolve("big"), Trees.random(1, 2 * CHUNK + 5));
    user("echo one >small");
    String first = snapshot();
    files.resetCounters();

    assertThat(snapshot()).isEqualTo(first);
    assertThat(files.bytesWritten()).isZero();
    user("echo two >small");
    assertThat(snapshot()).isNotEqualTo(first);
    assertThat(files.bytesWritten()).isLessThan(1000);

    fresh().trees().checkout(first, local("node"));
    assertThat(local("node/small")).hasContent("one");
    assertThat(local("node/big")).hasSameBinaryContentAs(project().resolve("big"));
  }

  @Test
  void equalSizeAndTimeHideNoChangeFromASnapshotThatTrustsItsLast() throws Exception {
    user("mkdir d; for f in edited moved d/gone; do echo old >$f; done; touch -d 2020-01-01 *");
    crowd(project(), 100);
    snapshot();

    user("echo new >edited; echo new >x; mv x moved; rm -r d; echo new >d; touch -d 2020-01-01 *");
    fresh().trees().checkout(snapshot(), local("node"));

    assertThat(state(local("node"))).isEqualTo(state(project()));
  }

  @Test
  void aCommandThatChangesNothingReturnsNothingAndCostsTheServerNoManifest() throws Exception {
    user("mkdir -m 555 d; seq 100000 >f; ln -s a//b/ l; touch $(printf 'caf\\351')");
    String tree = snapshot();
    ChangeSet result = resultOf(attempt(tree, "cat f >/dev/null"));
    files.resetCounters();

    assertThat(result.changed()).isEmpty();
    assertThat(store.trees().changes(tree, result, TreeStore.PROJECT).isEmpty()).isTrue();
    assertThat(files.requests()).isEmpty();
  }

  @Test
  void whatACommandWillNotFindIsNamed() throws Exception {
    user(
        "mkfifo pipe; mkdir d; ln -s $PWD/d in; ln -s ../in d/up; ln -s ../../data d/out; ln -s"
            + " /nowhere/data abs");

    assertThat(store.trees().snapshot(project(), PathFilter.all()).warnings())
        .map(warning -> warning.split("'")[1])
        .containsExactlyInAnyOrder("pipe", "d/out", "abs");
  }

  @Test
  void aFileThatChangesOrGoesDuringASnapshotDoesNotStopIt() throws Exception {
    Path log = Trees.write(project().resolve("log"), "start\n");
    Path gone = Trees.write(project().resolve("gone"), "soon");
    Trees.write(project().resolve("z"), "last");
    PathFilter meddling =
        (path, isFolder) -> {
          if (path.name().equals("z")) {
            Files.writeString(log, "more\n", StandardOpenOption.APPEND);
            Files.delete(gone);
          }
          return true;
        };

    String tree = store.trees().snapshot(project(), meddling).hash();

    assertThat(store.trees().read(tree).versions().keySet())
        .map(TreePath::name)
        .containsExactly("log", "z");
    store.trees().checkout(tree, local("node"));
    assertThat(local("node/log")).hasContent("start\nmore\n");
  }

  @Test
  void aLogThatNeverStopsGrowingIsTakenAsFarAsItWas() throws Exception {
    Path log = Trees.write(project().resolve("log"), "start\n");
    Process writer =
        new ProcessBuilder("sh", "-c", "while :; do echo line; done >>log")
            .directory(project().toFile())
            .start();
    try {
      await().until(() -> Files.size(log) > 300_000);

      store.trees().checkout(snapshot(), local("node"));
      byte[] taken = Files.readAllBytes(local("node/log"));

      assertThat(taken).hasSizeGreaterThan(300_000);
      try (InputStream whole = Files.newInputStream(log)) {
        assertThat(Arrays.equals(taken, whole.readNBytes(taken.length))).isTrue();
      }
    } finally {
      writer.destroyForcibly().waitFor();
    }
  }

  @Test
  void aCopyInAnotherStoreHasTheSameNameAndIsSentOnce() throws Exception {
    user("truncate -s 100M sparse; echo end >>sparse; seq 100000 >medium; mkdir d; echo a >d/a");
    String tree = snapshot();
    InMemoryObjectStore far = new InMemoryObjectStore();
    try (FileStore other = new FileStore(far, new InMemoryObjectStore())) {
      store.trees().copyTo(tree, other);
      far.resetCounters();
      store.trees().copyTo(tree, other);

      assertThat(far.bytesWritten()).isZero();
      assertThat(other.trees().keep(tree)).isTrue();
      assertThat(other.trees().holes(tree, TreePath.of("sparse")).cardinality()).isEqualTo(25);
      other.trees().checkout(tree, local("far"));
      user("diff -r . ../far");
    }
  }

  @Test
  void csgridsTreeStoresItsZerosSinceOlderExecutorsFetchEveryChunk() throws Exception {
    user("truncate -s 8M zeros");

    snapshot();
    assertThat(files.names(Layout.content(Holes.CHUNK))).isEmpty();
    store.upload(project(), SANDBOX);
    assertThat(files.names(Layout.content(Hash.of(new byte[CHUNK])))).hasSize(1);
  }

  @Test
  void changesThatAServerStreamsAreTheSameResult() throws Exception {
    user("mkdir -p d/e; echo a >d/e/f; echo a >d/again; echo a >same; cp -a . ../local");
    String tree = snapshot();
    byte[] big = Arrays.copyOf(Trees.random(1, 10), 18 * CHUNK + 7);
    ChangeSetBuilder builder = store.trees().newChanges();
    builder.remove(TreePath.of("project/d"));
    builder.addFile(
        Entry.file(TreePath.of("project/d/again"), 2, 0644, 5),
        new ByteArrayInputStream("a\n".getBytes(UTF_8)));
    builder.addFile(
        Entry.file(TreePath.of("project/new/big"), big.length, 0600, 5),
        new ByteArrayInputStream(big));
    builder.add(Entry.link(TreePath.of("project/l"), "/absolute", 5));
    builder.add(Entry.folder(TreePath.of("project" + "/x".repeat(256)), 0755, 5));
    ChangeSet result = builder.build();

    assertThat(clashes(apply(store.trees().changes(tree, result, TreeStore.PROJECT)))).isEmpty();

    assertThat(user("find * | sort; readlink l").split("\n"))
        .containsExactly("d", "d/again", "l", "new", "new/big", "same", "/absolute");
    assertThat(Arrays.equals(Files.readAllBytes(project().resolve("new/big")), big)).isTrue();
    assertThat(results.bytesWritten()).isLessThan(2L * CHUNK);
    assertThat(result.refused()).singleElement().asString().contains("256 folders deep");
  }

  @Test
  void changesThatAServerHoldsInAFolderAreTheSameResult() throws Exception {
    user("mkdir -m 700 private; mkdir d; echo a >private/f; echo a >d/again; echo a >d/gone");
    String tree = snapshot();
    Trees.shell(local("changed"), "mkdir private d; echo b >private/f; cp -p ../project/d/again d");
    ReturnedFiles returned =
        ImmutableReturnedFiles.builder()
            .changed(local("changed"))
            .addRemoved(TreePath.of("d"))
            .putFolderModes(TreePath.of("d"), 0750)
            .logs(local("no-logs"))
            .build();

    apply(
        store.trees().changes(tree, store.trees().storeChanges(tree, returned), TreeStore.PROJECT));

    assertThat(user("stat -c %a private d; ls d; cat private/f")).isEqualTo("700\n750\nagain\nb\n");
  }

  @Test
  void aNodeCannotPointAtUploadedContentOrWriteBelowALink() throws Exception {
    user("echo secret >f");
    String tree = snapshot();
    Item stolen =
        new Item(
            Entry.file(TreePath.of("project/g"), 7, 0644, 0),
            new Content.Slice(Hash.of(new byte[7]), Area.FILES, Hash.of(new byte[7]), 0));
    Item link = new Item(Entry.link(TreePath.of("project/l"), "..", 0), Content.NONE);
    Item below = new Item(Entry.file(TreePath.of("project/l/x/f"), 0, 0644, 0), Content.NONE);

    for (List<Item> items : List.of(List.of(stolen), List.of(link, below))) {
      ChangeSet result = new ChangeSet(items, List.of(), List.of());
      assertThatThrownBy(() -> store.trees().changes(tree, result, TreeStore.PROJECT))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("cannot be applied");
    }
  }

  @Test
  void aFolderTooDeepIsRefusedGoingIn() throws Exception {
    user(DEEP);
    try {
      assertThatThrownBy(this::snapshot)
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("more than 256 folders deep");
      assertThatThrownBy(() -> store.upload(project(), SANDBOX))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("more than 256 folders deep");
      assertThatThrownBy(() -> store.createFolder(SANDBOX.resolve("d/".repeat(2000))))
          .isInstanceOf(StoreException.class);
      assertThat(files.requests()).isEmpty();
    } finally {
      FileTrees.delete(project());
    }
  }

  @Test
  void aFolderTooDeepIsNamedComingOutAndTheRestReturns() throws Exception {
    user("true");
    Checkout sandbox = Trees.checkout(store, Snapshot.empty(), SANDBOX, local("box"));
    try {
      Trees.shell(local("box"), DEEP + "; echo a >out");

      for (ChangeSet result :
          List.of(sandbox.storeChanges(), resultOf(attempt(snapshot(), DEEP + "; echo a >out")))) {
        store.saveResult("saved", new byte[0], result);
        assertThat(result.refused())
            .singleElement()
            .asString()
            .contains("more than 256 folders deep");
        assertThat(result.changed()).anyMatch(entry -> entry.path().name().equals("out"));
      }
    } finally {
      FileTrees.delete(local("box"));
      FileTrees.delete(local("attempt1"));
    }
  }
}
