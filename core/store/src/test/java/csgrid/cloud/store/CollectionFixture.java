package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.collection.CollectionReport;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Collector;
import csgrid.cloud.store.collection.ImmutablePin;
import csgrid.cloud.store.collection.Pin;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A store whose service clock the test moves. */
abstract class CollectionFixture extends StoreFixture {
  static final Duration RETENTION = Duration.ofDays(7);
  static final TreePath PROGRAM = TreePath.of("algorithms/tool/versions/v1");
  static final TreePath TOOL = PROGRAM.resolve("tool");
  static final int OBJECT_BYTES = 20_000;

  final Pins pins = new Pins(files, "sga");

  final Collector collector(String filesName) {
    return new Collector(
        files, results, filesName, new CollectionRules(RETENTION, TreePath.of("sandbox")));
  }

  final CollectionReport collect() throws IOException {
    CollectionReport report = collector("files").collect(false);
    assertThat(report.problems()).isEmpty();
    return report;
  }

  final void pass(int days) {
    files.advance(Duration.ofDays(days));
    results.advance(Duration.ofDays(days));
  }

  /** Collects after each of several retentions, which is enough for anything dead to go. */
  final void collectForWeeks() throws IOException {
    for (int week = 0; week < 4; week++) {
      pass(8);
      collect();
    }
  }

  /** Uploads a file that is one object, and returns the local original. */
  final Path upload(TreePath path, int seed) throws IOException {
    Path file = Trees.write(local("seed" + seed), Trees.random(seed, OBJECT_BYTES));
    store.upload(file, path);
    return file;
  }

  static String objectOf(int seed) {
    return Layout.content(Hash.of(Trees.random(seed, OBJECT_BYTES)));
  }

  /** Acts as a node whose command writes the file "out", and saves the attempt's result. */
  final void runCommand(Snapshot snapshot, TreePath sandbox, String attempt, int seed)
      throws IOException {
    FileStore node = fresh();
    Checkout checkout = Trees.checkout(node, snapshot, sandbox, local(attempt));
    Trees.write(local(attempt).resolve("out"), Trees.random(seed, OBJECT_BYTES));
    node.saveResult(attempt, new byte[0], checkout.storeChanges());
  }

  final void finish(TreePath sandbox) throws IOException {
    store.publish(sandbox, ChangeSet.empty(), Map.of());
  }

  final void pin(TreePath sandbox, Snapshot snapshot, String... attempts) throws IOException {
    Pin pin =
        ImmutablePin.builder()
            .commandId("c")
            .sandbox(sandbox)
            .snapshot(snapshot)
            .addAttemptKeys(attempts)
            .build();
    pins.hold(List.of(pin), Set.of("c"));
  }
}
