package csgrid.cloud.store;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.object.ObjectInfo;
import csgrid.cloud.store.object.ObjectPart;
import csgrid.cloud.store.result.Results;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt's command prints. While it runs, its node appends each output to an object in the
 * results container. Once it has ended, the whole file is part of its result.
 */
public final class AttemptOutput {
  private static final int APPEND_BYTES = 1 << 20;

  private final Containers containers;
  private final Results results;

  AttemptOutput(Containers containers, Results results) {
    this.containers = containers;
    this.results = results;
  }

  /**
   * Makes no request. The file must only ever grow, and its name tells it from the attempt's
   * others.
   */
  public Shipment shipment(String attemptKey, Path file) {
    return new Shipment(Layout.output(attemptKey, file.getFileName().toString()), file);
  }

  /** Part of what has been shipped of a file, if anything has. */
  public Optional<ObjectPart> readShipped(String attemptKey, String fileName, long offset, int most)
      throws IOException {
    return containers.results.read(Layout.output(attemptKey, fileName), offset, most);
  }

  /** Part of a file in an attempt's result, if the store holds both. It stops at a chunk's end. */
  public Optional<ObjectPart> readReturned(String attemptKey, TreePath path, long offset, int most)
      throws IOException {
    Item file =
        results
            .load(attemptKey)
            .map(result -> Item.byPath(result.changes().items()).get(path))
            // A node may not point at the host's content.
            .filter(item -> item.entry.kind() == Entry.Kind.FILE && item.content.isInResults())
            .orElse(null);
    if (file == null) {
      return Optional.empty();
    }
    ObjectInfo info =
        ObjectInfo.of(file.entry.size(), file.content.hash.toString(), Collections.emptyMap());
    if (offset >= info.length()) {
      return Optional.of(new ObjectPart(info, new byte[0]));
    }
    byte[] chunk =
        containers.chunk(file, containers.chunks(file), (int) (offset / Layout.CHUNK_BYTES));
    int from = (int) Math.min(chunk.length, offset % Layout.CHUNK_BYTES);
    int length = Math.min(most, chunk.length - from);
    return Optional.of(new ObjectPart(info, Arrays.copyOfRange(chunk, from, from + length)));
  }

  /** One growing file and its copy in the store. One thread at a time may use it. */
  public final class Shipment {
    private final String name;
    private final Path file;
    private @Nullable String etag;
    private long shipped;

    private Shipment(String name, Path file) {
      this.name = name;
      this.file = file;
    }

    /** Makes no request. */
    public boolean isBehind() {
      return file.toFile().length() > shipped;
    }

    /** Appends what the file has gained. After a failure, the next call carries on. */
    public void catchUp() throws IOException {
      try (RandomAccessFile source = new RandomAccessFile(file.toFile(), "r")) {
        long length = source.length();
        String current = etag == null ? locate() : etag;
        // An append may succeed and lose its answer, so a failure leaves the position unknown.
        etag = null;
        while (shipped < length) {
          byte[] bytes = new byte[(int) Math.min(APPEND_BYTES, length - shipped)];
          source.seek(shipped);
          source.readFully(bytes);
          current =
              containers.results.append(name, bytes, current, shipped).orElseThrow(this::changed);
          shipped += bytes.length;
        }
        etag = current;
      }
    }

    private String locate() throws IOException {
      Optional<String> created = containers.results.createLog(name, Collections.emptyMap(), null);
      if (created.isPresent()) {
        shipped = 0;
        return created.get();
      }
      ObjectInfo found = containers.results.head(name).orElseThrow(this::changed);
      shipped = found.length();
      return found.etag();
    }

    private IOException changed() {
      return new IOException("The stored object " + name + " is not as this node left it");
    }
  }
}
