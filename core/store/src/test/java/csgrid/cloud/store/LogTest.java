package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.log.ImmutableSnapshot;
import csgrid.cloud.store.log.Replay;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stale caches, races, crashes, snapshots and compaction. */
class LogTest extends StoreFixture {
  @ParameterizedTest
  @ValueSource(strings = {"top", "a/b/c/d", "a/b/c/d/e/f"})
  void aStaleCacheNeitherMissesNorInventsAConflict(String name) throws IOException {
    TreePath path = TreePath.of(name);
    FileStore rival = fresh();
    put(store, path.resolve("inner"), "text");
    rival.remove(path);
    put(rival, path, "a file now");

    assertThatThrownBy(() -> put(store, path.resolve("inner"), "text"))
        .hasMessageContaining("'" + name + "' is not a folder");
    assertThat(text(path)).isEqualTo("a file now");

    rival.remove(path);
    put(store, path.resolve("inner"), "again");
    assertThat(text(path.resolve("inner"))).isEqualTo("again");
  }

  @Test
  void aRefusedFolderLeavesNoneOfItsFilesEvenWhenTheCacheIsStale() throws IOException {
    TreePath top = TreePath.of("a/b");
    store.createFolder(top.parent());
    put(fresh(), top.resolve("inner/taken"), "a file");
    Trees.write(local("in/first"), "text");
    Trees.write(local("in/inner/taken/file"), "text");

    assertThatThrownBy(() -> store.upload(local("in"), top))
        .hasMessageContaining("'a/b/inner/taken' is not a folder");

    assertThat(namesBelow(top)).containsExactly("inner", "inner/taken");
  }

  @Test
  void aFileInPlaceOfADistantParentLeavesNoOrphan() throws IOException {
    TreePath top = SANDBOX.prefix(1);
    Workers.Task replaceTop =
        () -> {
          fresh().remove(top);
          put(fresh(), top, "a file now");
        };
    store.createFolder(SANDBOX);
    replaceTop.run();
    assertThatThrownBy(() -> store.createFolder(SANDBOX)).hasMessageContaining("not a folder");
    assertThat(fresh().stat(SANDBOX)).isEmpty();

    store.remove(top);
    onceBefore("append", Layout.log(SANDBOX), replaceTop);
    assertThatThrownBy(() -> store.createFolder(SANDBOX)).hasMessageContaining("not a folder");
    assertThat(fresh().stat(SANDBOX)).isEmpty();
  }

  @Test
  void aFolderFilledWhileItIsRemovedStaysReachable() throws IOException {
    put(store, SANDBOX.resolve("old"), "text");
    onceBefore(
        "append", Layout.log(SANDBOX.parent()), () -> put(fresh(), SANDBOX.resolve("new"), "text"));

    store.remove(SANDBOX);

    assertThat(namesBelow(SANDBOX.parent())).containsExactly("one", "one/new");
  }

  @Test
  void aFolderRemovedWhileItIsMadeStaysReachable() throws IOException {
    onceBefore("create", Layout.log(SANDBOX), () -> fresh().remove(SANDBOX));

    put(store, SANDBOX.resolve("new"), "text");

    assertThat(namesBelow(SANDBOX.parent())).containsExactly("one", "one/new");
  }

  @Test
  void aCrashAtAnyRequestLeavesNoFileThatItsParentsDoNotList() throws IOException {
    TreePath file = SANDBOX.resolve("f");
    boolean finished = false;
    for (int requests = 0; !finished; requests++) {
      failAfter(requests, ".*", "");
      try {
        FileStore doomed = compactingAt(2);
        put(doomed, file, "text");
        doomed.remove(TreePath.of("sandbox"));
        finished = true;
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("link is down");
      }
      mend();
      assertThat(namesBelow(TreePath.ROOT).contains(file.toString()))
          .isEqualTo(fresh().stat(file).isPresent());
      fresh().remove(TreePath.of("sandbox"));
      assertThat(fresh().stat(file)).isEmpty();
    }
  }

  @Test
  void aSnapshotOutlivesChangesCompactionAndRemoval() throws IOException {
    FileStore host = compactingAt(3);
    Map<String, Map<String, String>> expected = new LinkedHashMap<>();
    for (int i = 0; i < 12; i++) {
      host.upload(Trees.write(local("in/" + i % 5), "text " + i), SANDBOX.resolve("" + i % 5));
      String json = Json.MAPPER.writeValueAsString(store.snapshot(List.of(SANDBOX)));
      expected.put(json, Trees.describe(local("in")));
    }
    assertThat(files.names("retired/")).hasSize(3);
    assertStored(local("in"), SANDBOX);
    host.remove(SANDBOX);

    for (var taken : expected.entrySet()) {
      Path out = Files.createTempDirectory(dir, "out");
      Trees.checkout(fresh(), Json.MAPPER.readValue(taken.getKey(), Snapshot.class), SANDBOX, out);
      assertThat(Trees.describe(out)).isEqualTo(taken.getValue());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"head", "copy", "put", "create"})
  void anAppendDuringCompactionIsKept(String step) throws IOException {
    FileStore host = compactingAt(1);
    put(store, SANDBOX.resolve("a"), "first");
    Path last = Trees.write(local("last"), "last");
    onceBefore(step, "", () -> put(store, SANDBOX.resolve("b"), "rival"));

    host.upload(last, SANDBOX.resolve("c"));

    assertThat(files.names("retired/")).hasSize(1);
    assertThat(
            List.of(
                text(SANDBOX.resolve("a")), text(SANDBOX.resolve("b")), text(SANDBOX.resolve("c"))))
        .containsExactly("first", "rival", "last");
  }

  @Test
  void aListingLongerThanOneAppendAndOnePageIsWhole() throws IOException {
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      items.add(
          new Item(Entry.file(SANDBOX.resolve(i + "x".repeat(3500)), 0, 0644, i), Content.NONE));
    }
    FileStore host = compactingAt(3);
    host.publish(SANDBOX, new ChangeSet(items, List.of(), List.of()), Map.of());
    assertThat(files.head(Layout.log(SANDBOX)).orElseThrow().length())
        .isGreaterThan(Replay.PAGE_BYTES);
    assertThat(namesBelow(SANDBOX)).hasSize(3000);

    put(host, SANDBOX.resolve("compacts"), "text");
    assertThat(files.names("retired/")).hasSize(1);
    assertThat(namesBelow(SANDBOX)).hasSize(3001);
    assertThat(fresh().finishedMillis(SANDBOX)).isPresent();
  }

  @Test
  void aSnapshotOfAnotherVersionIsRefused() {
    Snapshot future = ImmutableSnapshot.builder().version(2).build();

    assertThatThrownBy(() -> Trees.checkout(store, future, SANDBOX, local("out")))
        .hasMessageContaining("format version 2");
  }
}
