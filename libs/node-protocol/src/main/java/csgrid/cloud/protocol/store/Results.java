package csgrid.cloud.protocol.store;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Each attempt's result: one object, written once. */
final class Results {
  private static final int MAX_BYTES = 256 << 20;

  private final ObjectStore container;

  Results(ObjectStore container) {
    this.container = container;
  }

  void save(String attemptKey, byte[] outcomeJson, ChangeSet changes) throws IOException {
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(payload);
    ChangeWriter.writeBytes(out, outcomeJson);
    out.writeInt(changes.refused().size());
    for (Refusal refusal : changes.refused()) {
      ChangeWriter.writeText(out, refusal.path());
      ChangeWriter.writeText(out, refusal.reason());
    }
    for (TreePath path : changes.removed()) {
      ChangeWriter.write(out, TreePath.ROOT, new Change.Remove(path));
    }
    for (Item item : changes.items()) {
      ChangeWriter.write(out, TreePath.ROOT, new Change.Put(item));
    }
    checkSize(attemptKey, (long) Frames.HEADER_BYTES + payload.size());
    container.putIfAbsent(Layout.result(attemptKey), Frames.wrap(payload.toByteArray()));
  }

  Optional<StoredResult> load(String attemptKey) throws IOException {
    String name = Layout.result(attemptKey);
    for (int attempt = 1; ; attempt++) {
      // The first page shows the length, so an outsize object is refused before it is read.
      Optional<ObjectPart> part = container.read(name, 0, Replay.PAGE_BYTES);
      if (part.isPresent() && part.get().info().length() > Replay.PAGE_BYTES) {
        checkSize(attemptKey, part.get().info().length());
        part = container.read(name, 0, MAX_BYTES);
      }
      if (!part.isPresent()) {
        return Optional.empty();
      }
      try {
        return Optional.of(decode(part.get().bytes()));
      } catch (StoreException e) {
        if (attempt == Containers.READ_ATTEMPTS) {
          throw LocalFiles.naming("read the result of", attemptKey, e);
        }
      }
    }
  }

  private static StoredResult decode(byte[] bytes) throws StoreException {
    ChangeReader in = new ChangeReader(Frames.openWhole(bytes), TreePath.ROOT);
    byte[] outcome = in.readBytes();
    List<Refusal> refused = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      refused.add(ImmutableRefusal.of(in.readText(), in.readText()));
    }
    List<Item> items = new ArrayList<>();
    List<TreePath> removed = new ArrayList<>();
    for (Change change : in.readAll()) {
      if (change instanceof Change.Put) {
        items.add(((Change.Put) change).item);
      } else if (change instanceof Change.Remove) {
        removed.add(change.path);
      } else {
        throw new StoreException("it holds a record that only the server may write");
      }
    }
    return new StoredResult(outcome, new ChangeSet(items, removed, refused));
  }

  private static void checkSize(String attemptKey, long bytes) throws StoreException {
    if (bytes > MAX_BYTES) {
      throw new StoreException(
          "The list of changes of '"
              + attemptKey
              + "' is larger than "
              + (MAX_BYTES >> 20)
              + " MiB; have the command put its files in an archive");
    }
  }
}
