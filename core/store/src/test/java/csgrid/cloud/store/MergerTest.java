package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several nodes change copies of a sandbox that holds {@code f}, {@code d/x} and {@code d/y}. */
class MergerTest extends StoreFixture {
  private final Merger merger = new Merger(SANDBOX, SANDBOX.resolve("logs"));

  @BeforeEach
  void fill() throws Exception {
    Trees.shell(local("in"), "mkdir d; for f in f d/x d/y; do echo old > $f; done");
    store.upload(local("in"), SANDBOX);
  }

  @Test
  void changesThatAgreeOrDoNotMeetAllComeBack() throws Exception {
    assertThat(
            run(
                "mkdir out; echo 0 > out/a; echo same > s; rm d/y",
                "mkdir out; echo 1 > out/b; echo same > s; rm d/y",
                "echo 2 > d/x"))
        .isEqualTo("{d/x=2, f=old, out/a=0, out/b=1, s=same}");
    assertThat(merger.clashes()).isEmpty();
  }

  @Test
  void theLowestRankWinsAndEveryOtherVersionIsKept() throws Exception {
    assertThat(run("true", "echo 1 > f", "echo 2 > f", "echo 1 > f", "echo 4 > f"))
        .isEqualTo("{d/x=old, d/y=old, f=1, logs/sga-clashes/2-n2/f=2, logs/sga-clashes/4-n4/f=4}");
    assertThat(clashes()).containsExactly("f: n1 over n2", "f: n1 over n4");
  }

  @Test
  void aNewTimeAloneGivesWayToNewContent() throws Exception {
    assertThat(run("touch -d 2001-01-01 f d/x d/y", "echo 1 > f; rm d/y"))
        .isEqualTo("{d/x=old, f=1}");
    assertThat(merger.clashes()).isEmpty();
    assertThat(fresh().stat(SANDBOX.resolve("d/x")).orElseThrow().modifiedMillis())
        .isLessThan(1_000_000_000_000L);
  }

  @Test
  void aFileAndAFolderWithOneNameClash() throws Exception {
    assertThat(
            run(
                "echo 0 > p; mkdir q; echo 0 > q/z; echo 0 > d/x",
                "mkdir p; echo 1 > p/z; echo 1 > q; rm -r d; echo 1 > d"))
        .isEqualTo(
            "{d/x=0, f=old, logs/sga-clashes/1-n1/d=1, logs/sga-clashes/1-n1/p/z=1,"
                + " logs/sga-clashes/1-n1/q=1, p=0, q/z=0}");
  }

  @Test
  void aRemovalLosesNobodysWork() throws Exception {
    assertThat(run("echo 0 > f; rm -r d", "rm f; echo 1 > d/x; echo 1 > d/new"))
        .isEqualTo("{d/new=1, f=0, logs/sga-clashes/1-n1/d/x=1}");
    assertThat(clashes()).containsExactly("f: n0 over n1", "d/x: n0 over n1");
    assertThat(merger.clashes().get(0).copy()).isNull();
  }

  @Test
  void theCopiesKeepOutOfTheWayOfTheCommandsOwnFiles() throws Exception {
    assertThat(run("mkdir logs; echo own > logs/sga-clashes; rm -r d; echo 0 > f", "echo 1 > f"))
        .isEqualTo("{f=0, logs/sga-clashes=own, logs/sga-clashes-2/1-n1/f=1}");
  }

  @Test
  void aPathOutsideTheSandboxIsRefused() {
    ChangeSet stray =
        new ChangeSet(List.of(Item.newFolder(TreePath.of("elsewhere"))), List.of(), List.of());

    assertThatThrownBy(() -> merger.add(1, "n1", stray))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("n1 returned 'elsewhere'");
  }

  /** Runs a line on each node, publishes twice, and describes the sandbox's files. */
  private String run(String... lines) throws Exception {
    Snapshot snapshot = store.snapshot(List.of(SANDBOX));
    for (int rank = 0; rank < lines.length; rank++) {
      String node = "n" + rank;
      Checkout checkout = Trees.checkout(store, snapshot, SANDBOX, local(node));
      Trees.shell(local(node), lines[rank]);
      store.saveResult(node, new byte[0], checkout.storeChanges());
      merger.add(rank, node, store.loadResult(node).orElseThrow().changes());
    }
    ChangeSet merged = merger.merge();
    store.publish(SANDBOX, merged, Map.of());
    fresh().publish(SANDBOX, merged, Map.of());
    Path copy = fetched(SANDBOX);
    Map<String, String> texts = new TreeMap<>();
    for (String name : namesBelow(SANDBOX)) {
      if (Files.isRegularFile(copy.resolve(name))) {
        texts.put(name, Files.readString(copy.resolve(name)).strip());
      }
    }
    return texts.toString();
  }

  private List<String> clashes() {
    return merger.clashes().stream()
        .map(c -> c.path().below(SANDBOX) + ": " + c.winner() + " over " + c.loser())
        .toList();
  }
}
