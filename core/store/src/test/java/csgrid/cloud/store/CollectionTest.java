package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.collection.CollectionReport;
import csgrid.cloud.store.collection.CollectionReport.Kind;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import csgrid.cloud.store.result.EncodedResult;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectionTest extends CollectionFixture {
  @Test
  void everyFormOfLiveContentStaysAndGoesOnceRemoved() throws IOException {
    Path tree = local("tree");
    Trees.write(tree.resolve("packed"), "small");
    Trees.write(tree.resolve("chunks"), Trees.random(1, CHUNK + 1));
    try (RandomAccessFile indexed = new RandomAccessFile(tree.resolve("indexed").toFile(), "rw")) {
      indexed.setLength(17L * CHUNK);
    }
    FileStore compacting = compactingAt(2);
    compacting.upload(tree, PROGRAM);
    for (String name : List.of("a", "b", "c", "d")) {
      compacting.upload(Trees.write(tree.resolve(name), name), PROGRAM.resolve(name));
    }

    collectForWeeks();
    assertThat(files.names("retired")).isNotEmpty();
    assertStored(tree, PROGRAM);

    store.remove(PROGRAM.prefix(1));
    collectForWeeks();
    assertThat(files.names("v1/")).containsExactly(Layout.log(TreePath.ROOT));
  }

  @Test
  void overwrittenContentStaysForTheRetentionAfterItWasLastCurrent() throws IOException {
    upload(TOOL, 1);
    pass(30);
    Path second = upload(TOOL, 2);
    pass(6);
    assertThat(collect().isEmpty()).isTrue();

    pass(8);
    CollectionReport report = collect();

    assertThat(report.count(Kind.UPLOADED_CONTENT)).isOne();
    assertThat(report.bytes(Kind.UPLOADED_CONTENT)).isEqualTo(OBJECT_BYTES);
    assertStored(second, TOOL);
  }

  @Test
  void overwrittenContentLeavesALogThatNeverRests() throws IOException {
    upload(TOOL, 1);
    Path second = upload(TOOL, 2);
    for (int day = 0; day < 24; day++) {
      put(store, PROGRAM.resolve("day" + day), "text");
      pass(1);
      collect();
    }

    assertThat(files.names("content")).doesNotContain(objectOf(1));
    assertStored(second, TOOL);
    assertThat(text(PROGRAM.resolve("day0"))).isEqualTo("text");
  }

  @Test
  void aDryRunWritesNothingAndNamesWhatThenGoes() throws IOException {
    upload(TOOL, 1);
    upload(TOOL, 2);
    upload(SANDBOX.resolve("in"), 3);
    runCommand(Snapshot.empty(), SANDBOX, "attempt", 4);
    pass(8);
    files.resetCounters();
    results.resetCounters();

    String planned = collector("files").collect(true).describe();

    assertThat(files.requests()).containsOnly("list", "read");
    assertThat(results.requests()).containsOnly("list");
    assertThat(planned)
        .contains(SANDBOX + " (20,000 bytes)")
        .containsPattern("Attempt results +1 ")
        .containsPattern("Commands' content +1 +20,000");
    assertThat(collect().describe().lines().skip(1).toList())
        .isEqualTo(planned.lines().skip(1).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"work/one", "work/user/project/one", "work/a/user/project/one"})
  void aFinishedSandboxExpiresOnceUntouched(String path) throws IOException {
    TreePath sandbox = TreePath.of(path);
    TreePath neighbour = sandbox.parent().resolve("other/in");
    Path kept = upload(neighbour, 2);
    upload(sandbox.resolve("a/b/in"), 1);
    store.publish(sandbox, ChangeSet.empty(), Map.of());
    pass(6);
    assertThat(collect().sandboxes()).isEmpty();

    pass(2);
    assertThat(collect().sandboxes()).containsExactly(sandbox);

    assertThat(namesBelow(sandbox.parent())).containsExactly("other", "other/in");
    collectForWeeks();
    assertThat(files.names("content")).containsExactly(objectOf(2));
    assertStored(kept, neighbour);
  }

  @ParameterizedTest
  @ValueSource(strings = {"work/one", "work/user/project/one", "work/a/user/project/one"})
  void aSandboxWrittenAfterItsCommandStays(String path) throws IOException {
    TreePath sandbox = TreePath.of(path);
    upload(sandbox.resolve("a/b/in"), 1);
    finish(sandbox);
    pass(8);
    upload(sandbox.resolve("a/b/in"), 2);

    assertThat(collect().sandboxes()).isEmpty();
  }

  @Test
  void aSandboxExpiresFromALogThatItsNeighboursKeepBusy() throws IOException {
    finish(SANDBOX.resolve("done"));
    pass(8);
    upload(SANDBOX.resolve("busy/in"), 1);

    assertThat(collect().sandboxes()).containsExactly(SANDBOX.resolve("done"));
    assertThat(namesBelow(SANDBOX)).containsExactly("busy", "busy/in");
  }

  @Test
  void aSandboxThatWasNeverSubmittedIsKnownOnlyBelowASeparateRoot() {
    assertThat(rules("/R/sandbox", "/R/algorithms").isSandbox(SANDBOX)).isTrue();
    assertThat(rules("/R/sandbox", "/R/algorithms").isSandbox(SANDBOX.parent())).isFalse();
    assertThat(rules("/R/sandbox", "/R/algorithms").isSandbox(PROGRAM)).isFalse();
    assertThat(rules("/R/sandbox", "/R/sandbox/programs").isSandbox(SANDBOX)).isFalse();
    assertThat(rules("/elsewhere/sandbox", "/R/algorithms").isSandbox(SANDBOX)).isFalse();
    assertThat(rules("/R", "/elsewhere").isSandbox(PROGRAM.parent())).isFalse();
  }

  @Test
  void aRetentionNeedsAUnit() {
    Properties text = new Properties();
    assertThat(CollectionRules.read(new Settings(text)).retention()).isEqualTo(RETENTION);
    text.setProperty("sga_storage_retention", "7");
    Settings settings = new Settings(text);
    CollectionRules.read(settings);

    assertThatThrownBy(settings::check).hasMessageContaining("sga_storage_retention: needs a unit");
  }

  @Test
  void aPinHoldsTheSnapshotTheSandboxAndTheResultsUntilItIsReleased() throws IOException {
    Path tool = upload(TOOL, 1);
    upload(SANDBOX.resolve("in"), 2);
    Snapshot snapshot = store.snapshot(List.of(SANDBOX, PROGRAM));
    runCommand(snapshot, SANDBOX, "attempt", 3);
    pin(SANDBOX, snapshot, "attempt");
    compactingAt(1).remove(PROGRAM);

    collectForWeeks();

    Trees.checkout(fresh(), snapshot, PROGRAM, local("late"));
    assertThat(local("late/tool")).hasSameBinaryContentAs(tool);
    store.publish(SANDBOX, store.loadResult("attempt").orElseThrow().changes(), Map.of());
    collectForWeeks();
    assertThat(fetched(SANDBOX.resolve("out"))).hasBinaryContent(Trees.random(3, OBJECT_BYTES));
    assertThat(namesBelow(SANDBOX)).containsExactly("in", "out");

    new Pins(files, "another").hold(List.of(), Set.of());
    assertThat(files.names("pins")).hasSize(1);
    new Pins(files, "sga").hold(List.of(), Set.of());
    collectForWeeks();
    assertThat(files.names("v1/"))
        .doesNotContain(objectOf(1), objectOf(2))
        .noneMatch(name -> name.contains("pins") || name.contains("retired"));
    assertThat(results.names("v1/")).isEmpty();
  }

  @Test
  void aPinHoldsAnAttemptsCheckpointAndBundle() throws IOException {
    ChangeSetBuilder checkpoint = store.trees().newChanges();
    checkpoint.addLocal(Trees.write(local("state"), Trees.random(1, OBJECT_BYTES)), TOOL);
    store.results().saveCheckpoint("group--1", checkpoint.build());
    store
        .results()
        .save(
            List.of(
                EncodedResult.of("group--1", new byte[0], ChangeSet.empty()),
                EncodedResult.of("group--2", new byte[0], ChangeSet.empty())));
    List<String> stored = results.names("");
    pin(SANDBOX, Snapshot.empty(), "group--1");

    collectForWeeks();
    assertThat(results.names("")).isEqualTo(stored).hasSize(3);

    pins.holdOnly(List.of());
    collect();
    assertThat(results.names("")).isEmpty();
  }

  @Test
  void aYoungResultHoldsOldContent() throws IOException {
    Checkout checkout = Trees.checkout(store, Snapshot.empty(), SANDBOX, local("node"));
    Trees.write(local("node/out"), "produced");
    ChangeSet changes = checkout.storeChanges();
    pass(6);
    store.saveResult("attempt", new byte[0], changes);
    pass(6);

    assertThat(collect().isEmpty()).isTrue();
  }

  @Test
  void anUnreadableLogStopsEverythingAndIsNamed() throws IOException {
    upload(TOOL, 1);
    upload(SANDBOX.resolve("in"), 2);
    pass(8);
    put(store, PROGRAM.resolve("young"), "text");
    files.damage(Layout.log(PROGRAM), 12);

    CollectionReport report = collector("files").collect(false);

    assertThat(report.isEmpty()).isTrue();
    assertThat(report.problems())
        .singleElement()
        .asString()
        .contains(PROGRAM.toString(), Layout.log(PROGRAM), "checksum", "Nothing was removed");
    assertThat(files.names("content")).hasSize(2);
  }

  @Test
  void aDamagedLogThatNobodyUsesStopsOneCollectionOnly() throws IOException {
    upload(TOOL, 1);
    files.damage(Layout.log(PROGRAM), 12);
    pass(8);

    assertThat(collector("files").collect(false).problems())
        .anyMatch(line -> line.contains("emptied"));

    assertThat(collect().count(Kind.UPLOADED_CONTENT)).isOne();
  }

  @Test
  void aDamagedPinStopsEverythingButADamagedResultDoesNot() throws IOException {
    upload(SANDBOX.resolve("in"), 1);
    pass(8);
    results.putIfAbsent(Layout.result("attempt"), Trees.random(1, 100));
    pin(SANDBOX, Snapshot.empty());
    String pin = files.names("pins").get(0);
    files.damage(pin, 5);

    CollectionReport report = collector("files").collect(false);
    assertThat(report.isEmpty()).isTrue();
    assertThat(report.problems()).singleElement().asString().contains(pin);

    files.delete(pin);
    assertThat(collect().sandboxes()).containsExactly(SANDBOX);
  }

  @Test
  void aResultsContainerThatServesAnotherFilesContainerIsLeftAlone() throws IOException {
    runCommand(Snapshot.empty(), SANDBOX, "attempt", 1);
    collector("files").claimResults();
    collector("other-files").claimResults();
    pass(8);

    CollectionReport report = collector("files").collect(false);

    assertThat(report.isEmpty()).isTrue();
    assertThat(report.problems()).singleElement().asString().contains("v1/partners/other-files");
  }

  private static CollectionRules rules(String sandboxes, String programs) {
    Properties text = new Properties();
    text.setProperty("csbase_csfs_root_dir", "/R/");
    text.setProperty("csbase_sandbox_root_directory", sandboxes);
    text.setProperty("csbase_algorithm_root_directory", programs);
    return CollectionRules.read(new Settings(text));
  }
}
