package csgrid.cloud.store.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A large file on its way down. Its partial copy has a name that the next try finds again, and
 * chunks that are already right there, or in the file being replaced, are not fetched.
 */
final class ChunkedFile implements Closeable {
  private static final Set<RealPath> IN_USE = ConcurrentHashMap.newKeySet();

  private final Containers containers;
  private final Item item;
  private final List<Hash> chunks;
  private final RealPath target;
  private final RealPath partial;
  private final FileChannel channel;
  private final long resumedBytes;
  private final AtomicInteger missing;
  private volatile boolean worthKeeping;

  private ChunkedFile(
      Containers containers, Item item, List<Hash> chunks, RealPath target, RealPath partial)
      throws IOException {
    this.containers = containers;
    this.item = item;
    this.chunks = chunks;
    this.target = target;
    this.partial = partial;
    this.channel =
        partial.inFolder(
            here -> {
              if (!Files.isRegularFile(here, NOFOLLOW_LINKS)) {
                Files.deleteIfExists(here);
              }
              return PartialFiles.open(here, StandardOpenOption.CREATE);
            });
    this.resumedBytes = channel.size();
    this.worthKeeping = resumedBytes > 0;
    this.missing = new AtomicInteger(chunks.size());
  }

  static ChunkedFile open(Containers containers, Item item, RealPath target) throws IOException {
    RealPath partial = PartialFiles.named(target, target.name() + "/" + item.content.hash);
    if (!IN_USE.add(partial)) {
      partial = PartialFiles.unique(target);
    }
    try {
      return new ChunkedFile(containers, item, containers.chunks(item), target, partial);
    } catch (IOException e) {
      IN_USE.remove(partial);
      throw LocalFiles.naming("fetch", item.path(), e);
    }
  }

  /** Writes one chunk. Whoever writes the last gives the file its name. */
  void fill(int index) throws IOException {
    long offset = (long) index * Layout.CHUNK_BYTES;
    int length = Layout.chunkLength(item.entry.size(), index);
    Hash hash = chunks.get(index);
    try {
      if (offset >= resumedBytes
          || !partial.inFolder(here -> LocalFiles.holds(here, offset, length, hash))) {
        Supplier<ChunkSink> place = () -> new ChunkSink(channel, offset, length);
        if (!target.inFolder(here -> LocalFiles.holds(here, offset, length, hash))
            || !reuse(offset, length, hash, place.get())) {
          containers.copy(((Content.Chunked) item.content).area, hash, place);
        }
        worthKeeping = true;
      }
      if (missing.decrementAndGet() == 0) {
        channel.truncate(item.entry.size());
        channel.close();
        commit();
      }
    } catch (IOException e) {
      throw LocalFiles.naming("fetch", item.path(), e);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
      if (!worthKeeping) {
        partial.delete();
      }
    } catch (Handle.LinkException moved) {
      // The copy has failed for that already.
    } finally {
      IN_USE.remove(partial);
    }
  }

  private void commit() throws IOException {
    try (Handle folder = target.parent().openFolder()) {
      try {
        PartialFiles.commit(folder, partial, item.entry, target);
      } catch (IOException e) {
        throw FileFaults.named(e);
      }
    }
  }

  /** Hashes the old file's chunk again as it is copied, since that file may be changing. */
  private boolean reuse(long offset, int length, Hash hash, ChunkSink sink) throws IOException {
    return target.inFolder(here -> LocalFiles.readTo(here, offset, length, sink::write))
        && sink.holds(hash);
  }
}
