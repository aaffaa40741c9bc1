package csgrid.cloud.store.result;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.ChangeReader;
import csgrid.cloud.store.format.ChangeWriter;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.format.TreeRecord;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The bytes of a result or checkpoint, and of a bundle of results. */
final class ResultFormat {
  private ResultFormat() {}

  static byte[] encodeBundle(List<EncodedResult> results) throws IOException {
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(payload);
    for (EncodedResult result : results) {
      ChangeWriter.writeText(out, result.attemptKey());
      ChangeWriter.writeBytes(out, result.bytes());
    }
    return Frames.wrap(payload.toByteArray());
  }

  /** Each attempt's key and its encoded result. */
  static Map<String, byte[]> decodeBundle(byte[] bytes) throws StoreException {
    Map<String, byte[]> results = new LinkedHashMap<>();
    ChangeReader in = new ChangeReader(Frames.openWhole(bytes), TreePath.ROOT);
    while (in.hasNext()) {
      results.put(in.readText(), in.readBytes(EncodedResult.MAX_SMALL_BYTES));
    }
    return results;
  }

  static byte[] encode(byte[] outcomeJson, ChangeSet changes) throws IOException {
    ResultBudget budget = new ResultBudget();
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(payload);
    if (outcomeJson.length > ResultBudget.MAX_OUTCOME_BYTES) {
      throw new StoreException("its outcome is larger than 1 MiB");
    }
    ChangeWriter.writeBytes(out, outcomeJson);
    out.writeInt(changes.refused().size());
    for (Refusal refusal : changes.refused()) {
      budget.count(refusal.path());
      ChangeWriter.writeText(out, refusal.path());
      ChangeWriter.writeText(out, refusal.reason());
    }
    List<TreeRecord> records = new ArrayList<>();
    changes.removed().forEach(path -> records.add(new TreeRecord.Remove(path)));
    changes.items().forEach(item -> records.add(new TreeRecord.Put(item)));
    for (TreeRecord change : records) {
      budget.count(change);
      ChangeWriter.write(out, TreePath.ROOT, change);
    }
    ResultBudget.checkBytes((long) Frames.HEADER_BYTES + payload.size());
    return Frames.wrap(payload.toByteArray());
  }

  static StoredResult decode(byte[] bytes) throws StoreException {
    ResultBudget budget = new ResultBudget();
    ChangeReader in = new ChangeReader(Frames.openWhole(bytes), TreePath.ROOT);
    byte[] outcome = in.readBytes(ResultBudget.MAX_OUTCOME_BYTES);
    List<Refusal> refused = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      Refusal refusal = ImmutableRefusal.of(in.readText(), in.readText());
      budget.count(refusal.path());
      refused.add(refusal);
    }
    List<Item> items = new ArrayList<>();
    List<TreePath> removed = new ArrayList<>();
    while (in.hasNext()) {
      TreeRecord change = in.next();
      budget.count(change);
      if (change instanceof TreeRecord.Put) {
        items.add(((TreeRecord.Put) change).item);
      } else if (change instanceof TreeRecord.Remove) {
        removed.add(change.path);
      } else {
        throw new StoreException("it holds a record that only the server may write");
      }
    }
    return new StoredResult(outcome, new ChangeSet(items, removed, refused));
  }
}
