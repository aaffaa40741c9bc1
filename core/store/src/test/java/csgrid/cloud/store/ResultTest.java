package csgrid.cloud.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command's round trip: checkout, changes, result and publication. */
@Tag("slow")
class ResultTest extends StoreFixture {
  private static final byte[] OUTCOME = "{\"exit\":0}".getBytes(UTF_8);
  private static final Path VISIBLE = Path.of("/AzureBlobStorage/" + SANDBOX);

  private final FileStore node = fresh();

  @ParameterizedTest
  @ValueSource(strings = {"box", "a/b/box", "a/b/c/box", "a/b/c/d/e/box"})
  void publishingMakesTheSandboxEqualTheNodesFolder(String name) throws Exception {
    TreePath sandbox = TreePath.of(name);
    Trees.shell(
        local("in"),
        "mkdir -p gone/deep tofile; for f in kept edit tofolder run gone/deep/f tofile/f; do echo"
            + " $f > $f; done");
    store.upload(local("in"), sandbox);

    ChangeSet changes =
        run(
            sandbox,
            "echo more >> edit; chmod 755 run; touch run; rm -r gone tofile tofolder; echo x >"
                + " tofile; mkdir -p tofolder/empty; seq 900000 > tofolder/large; ln -s kept link");
    store.publish(sandbox, changes, Map.of());

    assertThat(changes.refused()).isEmpty();
    assertThat(Files.readString(fetched(sandbox.resolve("edit")))).isEqualTo("edit\nmore\n");
    assertThat(withoutTimes(fetched(sandbox))).isEqualTo(withoutTimes(local("node")));
    files.resetCounters();
    fresh().publish(sandbox, changes, Map.of());
    assertThat(files.requests()).containsOnly("read");
  }

  @Test
  void aCommandThatWritesOnlyEmptyFilesCostsOnePutAndOneAppend() throws Exception {
    Trees.write(local("in/input"), Trees.random(1, CHUNK + 1));
    store.upload(local("in"), SANDBOX);
    assertThat(store.finishedMillis(SANDBOX)).isEmpty();

    ChangeSet changes = run(SANDBOX, "touch empty");
    assertThat(changes.changed()).extracting(entry -> entry.path().name()).containsExactly("empty");
    assertThat(results.requests()).containsExactly("put", "read");

    files.resetCounters();
    store.publish(SANDBOX, changes, Map.of(SANDBOX.resolve("logs/result.json"), OUTCOME));
    assertThat(files.requests()).containsExactly("append");
    assertThat(text(SANDBOX.resolve("logs/result.json"))).isEqualTo("{\"exit\":0}");
    assertThat(fresh().finishedMillis(SANDBOX)).isPresent();
  }

  @Test
  void aNodeOnlyReadsFilesAndTheServerCopiesNoBytes() throws Exception {
    store.upload(Trees.write(local("input"), Trees.random(1, 1_000_000)), SANDBOX.resolve("input"));
    files.resetCounters();

    ChangeSet changes = run(SANDBOX, "touch -d 2001-01-01 input; seq 200000 > output");
    assertThat(files.requests()).containsOnly("head", "read");
    assertThat(results.names("content/")).hasSize(1);

    store.publish(SANDBOX, changes, Map.of());
    assertThat(files.bytesWritten() + results.bytesRead()).isLessThan(2000);
    assertStored(local("node"), SANDBOX);
  }

  @Test
  void anAbsentSandboxIsEmptyAndACommandMayWriteNothing() throws Exception {
    store.publish(SANDBOX, run(SANDBOX, "true"), Map.of());

    assertThat(local("node")).isEmptyDirectory();
    assertThat(fetched(SANDBOX)).isEmptyDirectory();
  }

  @Test
  void changedContentGetsAChangedTimeOnceOnly() throws Exception {
    TreePath file = SANDBOX.resolve("f");
    put(store, file, "old\n");
    long before = store.stat(file).orElseThrow().modifiedMillis();
    ChangeSet changes = run(SANDBOX, "touch -r f t; echo new > f; touch -r t f; rm t");

    for (int i = 0; i < 2; i++) {
      store.publish(SANDBOX, changes, Map.of());
      assertThat(store.stat(file).orElseThrow().modifiedMillis()).isEqualTo(before + 1);
    }
    assertThat(text(file)).isEqualTo("new\n");
  }

  @Test
  void linksThatStayInsideReturnAndTheRestAreRefusedByName() throws Exception {
    Trees.link(local("in/users"), "/elsewhere");
    Trees.shell(local("in"), "ln -s d/ slash");
    store.upload(local("in"), SANDBOX);

    ChangeSet changes =
        run(
            SANDBOX,
            "mkdir d; touch f; mkfifo pipe; ln -s ../f d/up; ln -s .. d/top; ln -s loop loop;"
                + " ln -s nothing dangling; ln -s /elsewhere/f absolute; ln -s ../../two d/out;"
                + " ln -s d/top/.. sly; ln -s "
                + VISIBLE
                + "/f d/inside; ln -s "
                + VISIBLE
                + "2 beside; touch \"$(printf 'bad\\377')\"");
    store.publish(SANDBOX, changes, Map.of());

    assertThat(changes.refused())
        .extracting(Refusal::path)
        .containsExactlyInAnyOrder("pipe", "absolute", "d/out", "sly", "beside", "bad\\xff");
    assertThat(store.walk(SANDBOX).stream().filter(entry -> entry.kind() == Entry.Kind.LINK))
        .map(link -> link.path().below(SANDBOX) + " > " + link.linkTarget())
        .containsExactly(
            "d/inside > ../f",
            "d/top > ..",
            "d/up > ../f",
            "dangling > nothing",
            "loop > loop",
            "slash > d/",
            "users > /elsewhere");
  }

  @Test
  void theServersFilesWinOverWhatTheCommandLeftInTheirWay() throws Exception {
    put(store, SANDBOX.resolve(".cmds/one/script"), "text");
    ChangeSet changes = run(SANDBOX, "rm -r .cmds; ln -s elsewhere .cmds");

    store.publish(SANDBOX, changes, Map.of(SANDBOX.resolve(".cmds/one/logs/result"), OUTCOME));

    assertThat(namesBelow(SANDBOX))
        .containsExactly(".cmds", ".cmds/one", ".cmds/one/logs", ".cmds/one/logs/result");
  }

  @Test
  void publicationRefusesAResultThatLeavesItsSandbox() throws IOException {
    TreePath other = SANDBOX.parent().resolve("one2/f");
    put(store, other, "theirs");
    Item fine = emptyFile(SANDBOX.resolve("fine"));
    Item escape = new Item(Entry.link(SANDBOX.resolve("l"), "../one2", 0), Content.NONE);
    for (ChangeSet changes :
        List.of(
            changes(fine, emptyFile(other)),
            changes(emptyFile(SANDBOX)),
            changes(fine, escape),
            changes(fine, emptyFile(SANDBOX.resolve("fine/below"))),
            new ChangeSet(List.of(fine), List.of(other), List.of()))) {
      assertThatThrownBy(() -> store.publish(SANDBOX, changes, Map.of()))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("Nothing was published");
    }
    assertThat(store.stat(SANDBOX)).isEmpty();
    assertThat(text(other)).isEqualTo("theirs");
  }

  @Test
  void aResultCannotPointAtAnotherUsersInput() throws IOException {
    byte[] bytes = Trees.random(1, 100_000);
    store.upload(Trees.write(local("theirs"), bytes), TreePath.of("sandbox/other/p/c/f"));
    Content theirs = new Content.Slice(Hash.of(bytes), Area.FILES, Hash.of(bytes), 0);

    store.publish(
        SANDBOX,
        changes(new Item(Entry.file(SANDBOX.resolve("f"), 100_000, 0644, 0), theirs)),
        Map.of());

    assertThat(namesBelow(SANDBOX)).isEmpty();
  }

  @Test
  void theFirstResultWinsAndADamagedOneIsRefused() throws IOException {
    assertThat(store.loadResult("c/1")).isEmpty();
    node.saveResult("c/1", OUTCOME, ChangeSet.empty());
    node.saveResult("c/1", new byte[] {1}, ChangeSet.empty());
    results.garbleReads("results/", 1);
    assertThat(store.loadResult("c/1").orElseThrow().outcomeJson()).isEqualTo(OUTCOME);

    results.damage(Layout.result("c/1"), 15);
    assertThatThrownBy(() -> store.loadResult("c/1"))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("c/1", "checksum");
  }

  private ChangeSet run(TreePath sandbox, String line) throws Exception {
    Checkout checkout =
        node.checkout(
            store.snapshot(List.of(sandbox)),
            sandbox,
            local("node"),
            VISIBLE,
            (hash, fetch) -> fetch.get());
    Trees.shell(local("node"), line);
    node.saveResult("attempt", OUTCOME, checkout.storeChanges());
    return store.loadResult("attempt").orElseThrow().changes();
  }

  /** A file changed in the millisecond that it was written in is published a millisecond later. */
  private static Map<String, String> withoutTimes(Path tree) throws IOException {
    Map<String, String> described = Trees.describe(tree);
    described.replaceAll((name, text) -> text.replaceFirst(" \\d+ ", " "));
    return described;
  }

  private static Item emptyFile(TreePath path) {
    return new Item(Entry.file(path, 0, 0644, 0), Content.NONE);
  }

  private static ChangeSet changes(Item... items) {
    return new ChangeSet(List.of(items), List.of(), List.of());
  }
}
