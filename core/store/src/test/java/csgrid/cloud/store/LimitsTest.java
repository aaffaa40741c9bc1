package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.ChangeWriter;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.format.TreeRecord;
import csgrid.cloud.store.log.Edit;
import csgrid.cloud.store.log.ImmutableLogPosition;
import csgrid.cloud.store.log.ImmutableSnapshot;
import csgrid.cloud.store.log.Listing;
import csgrid.cloud.store.log.LogPosition;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ResultBudget;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What lies beyond a limit, or claims to, is refused by name and before it costs memory. */
@Tag("slow")
class LimitsTest extends StoreFixture {
  @Test
  void aFileOverTheLimitIsRefusedBeforeAnyRequest() throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(local("huge").toFile(), "rw")) {
      sparse.setLength(Layout.MAX_FILE_BYTES + 1);
    }

    refused(() -> store.upload(local("huge"), SANDBOX.resolve("huge")))
        .hasMessageContainingAll("huge", "512 GiB");
    assertThat(files.requests()).isEmpty();
  }

  @Test
  void aTreeTakesAMillionEntriesAndNoMore() throws IOException {
    TreePath top = TreePath.of("t");
    Listing listing = new Listing(top);
    listing.apply(new TreeRecord.Put(Item.newFolder(top)));
    for (int i = 2; i < Layout.MAX_ENTRIES; i++) {
      listing.apply(new TreeRecord.Put(emptyFile(top.resolve(Integer.toString(i)))));
    }
    Item last = emptyFile(top.resolve("last"));

    assertThat(Edit.of(List.of(last)).plan(listing)).hasSize(1);
    refused(() -> Edit.of(List.of(last, emptyFile(top.resolve("more")))).plan(listing))
        .hasMessageContainingAll("'t'", "1000000 entries");
  }

  @Test
  void aSnapshotOfTooManyLogsIsRefusedBeforeAnyRequest() throws IOException {
    List<TreePath> folders =
        IntStream.rangeClosed(0, 500).mapToObj(i -> SANDBOX.parent().resolve("s" + i)).toList();

    refused(() -> store.snapshot(folders)).hasMessageContaining("more than 500 logs");
    assertThat(files.requests()).isEmpty();
  }

  @Test
  void aSnapshotBeyondItsLogIsRefused() throws IOException {
    put(store, SANDBOX.resolve("in"), "text");
    LogPosition real = store.snapshot(List.of(SANDBOX)).logs().get(0);
    for (long length : new long[] {-1, real.length() - 1, Long.MAX_VALUE}) {
      Snapshot snapshot =
          ImmutableSnapshot.builder()
              .addLogs(ImmutableLogPosition.of(SANDBOX, real.generation(), length))
              .build();

      refused(() -> Trees.checkout(fresh(), snapshot, SANDBOX, local("out")))
          .hasMessageContaining(SANDBOX.toString());
    }
  }

  @Test
  void anOutsizeResultIsRefusedFromItsFirstPage() throws IOException {
    results.putIfAbsent(Layout.result("attempt"), new byte[ResultBudget.MAX_BYTES + 1]);

    refused(() -> store.loadResult("attempt")).hasMessageContainingAll("attempt", "64 MiB");
    assertThat(results.bytesRead()).isLessThan(4 << 20);
  }

  @Test
  void aResultOfTooManyEntriesIsRefusedByTheNodeAndByTheServer() throws IOException {
    List<TreePath> removed = Collections.nCopies(ResultBudget.MAX_ENTRIES + 1, TreePath.of("a"));

    refused(
            () ->
                store.saveResult(
                    "attempt", new byte[0], new ChangeSet(List.of(), removed, List.of())))
        .hasMessageContainingAll("attempt", "250000 entries", "archive");
    assertThat(results.requests()).isEmpty();

    storeUnchecked("attempt", removed);
    refused(() -> store.loadResult("attempt")).hasMessageContaining("250000 entries");
    storeUnchecked("largest", removed.subList(1, removed.size()));
    assertThat(store.loadResult("largest").orElseThrow().changes().removed()).hasSize(250_000);
  }

  @Test
  void deepPathsThatStandForMillionsOfFoldersAreRefused() throws IOException {
    storeUnchecked(
        "attempt",
        IntStream.range(0, 1000)
            .mapToObj(i -> SANDBOX.resolve(i + "/long-folder".repeat(250)))
            .toList());

    refused(() -> store.loadResult("attempt")).hasMessageContaining("characters of paths");
  }

  @Test
  void aLengthThatAResultOnlyClaimsIsRefused() throws IOException {
    for (int offset : new int[] {0, 4, 8}) {
      for (int length : new int[] {-1, Integer.MAX_VALUE}) {
        String attempt = offset + "/" + length;
        results.putIfAbsent(
            Layout.result(attempt),
            Frames.wrap(ByteBuffer.allocate(16).putInt(offset, length).array()));

        refused(() -> store.loadResult(attempt)).hasMessageContaining("a length beyond its end");
      }
    }
    int text = 1 << 20;
    results.putIfAbsent(
        Layout.result("long"), Frames.wrap(ByteBuffer.allocate(12 + text).putInt(8, text).array()));
    refused(() -> store.loadResult("long")).hasMessageContaining("more than 65536 bytes");
  }

  @Test
  void aLengthThatALogOnlyClaimsIsRefused() throws IOException {
    byte[] frame = Frames.wrap(new byte[8]);
    ByteBuffer.wrap(frame).putInt(2, Integer.MAX_VALUE);
    String name = Layout.log(SANDBOX);
    files.append(
        name, frame, files.createLog(name, Map.of("generation", "g"), null).orElseThrow(), 0);

    refused(() -> store.walk(SANDBOX)).hasMessageContainingAll(name, "claims a length");
  }

  @Test
  void scrambledRecordsWithAGoodChecksumAreReadOrRefusedAndNothingElse() throws IOException {
    Checkout checkout = Trees.checkout(store, Snapshot.empty(), SANDBOX, local("node"));
    Trees.write(local("node/folder/small"), "text");
    Trees.write(local("node/large"), new byte[CHUNK + 1]);
    Trees.link(local("node/link"), "large");
    store.saveResult("good", new byte[3], checkout.storeChanges());
    byte[] good =
        results.read(Layout.result("good"), Frames.HEADER_BYTES, CHUNK).orElseThrow().bytes();
    Random random = new Random(1);
    int refusals = 0;
    for (int i = 0; i < 2000; i++) {
      byte[] payload = good.clone();
      payload[i % payload.length] = (byte) random.nextInt();
      results.putIfAbsent(Layout.result("bad" + i), Frames.wrap(payload));
      try {
        Publication.plan(SANDBOX, store.loadResult("bad" + i).orElseThrow().changes(), List.of());
      } catch (StoreException expected) {
        refusals++;
      }
    }
    assertThat(refusals).isBetween(500, 1900);
  }

  @Test
  void aDamagedOrMissingCheckpointIsRefusedByName() throws IOException {
    FileStore compacting = compactingAt(1);
    put(compacting, SANDBOX.resolve("a"), "a");
    put(compacting, SANDBOX.resolve("b"), "b");
    String index =
        Layout.CONTENT + files.head(Layout.log(SANDBOX)).orElseThrow().metadata().get("checkpoint");

    files.damage(index, 0);
    refused(() -> fresh().walk(SANDBOX))
        .hasMessageContainingAll(SANDBOX.toString(), index, "damaged");
    files.delete(index);
    refused(() -> fresh().walk(SANDBOX))
        .hasMessageContainingAll(SANDBOX.toString(), index, "missing");
  }

  @Test
  void anIndexOrPackSmallerThanItsEntryClaimsLeavesNoFile() throws IOException {
    Hash object = new Containers(files, results).put(Area.RESULTS, new byte[Hash.BYTES]);
    List<Item> items =
        List.of(
            new Item(
                Entry.file(SANDBOX.resolve("indexed"), Layout.MAX_FILE_BYTES, 0644, 0),
                new Content.Chunked(object, Area.RESULTS, List.of())),
            new Item(
                Entry.file(SANDBOX.resolve("packed"), 100, 0644, 0),
                new Content.Slice(object, Area.RESULTS, object, CHUNK - 100)));
    store.publish(SANDBOX, new ChangeSet(items, List.of(), List.of()), Map.of());

    for (Item item : items) {
      refused(() -> store.download(item.path(), local("out/file")))
          .hasMessageContaining(item.path().toString());
      assertThat(local("out")).isEmptyDirectory();
    }
  }

  /** Writes a result as a node that heeds no limit would. */
  private void storeUnchecked(String attempt, List<TreePath> removed) throws IOException {
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(payload);
    out.writeLong(0);
    for (TreePath path : removed) {
      ChangeWriter.write(out, TreePath.ROOT, new TreeRecord.Remove(path));
    }
    results.putIfAbsent(Layout.result(attempt), Frames.wrap(payload.toByteArray()));
  }

  private static Item emptyFile(TreePath path) {
    return new Item(Entry.file(path, 0, 0644, 0), Content.NONE);
  }

  private static AbstractThrowableAssert<?, ? extends Throwable> refused(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(StoreException.class);
  }
}
