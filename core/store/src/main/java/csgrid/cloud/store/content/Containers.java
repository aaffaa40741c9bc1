package csgrid.cloud.store.content;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Holes;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.ObjectPart;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The two containers, seen as content named by hash. Every read is checked. Downloads read only by
 * {@link #get}, {@link #copy} and {@link #bytesOf}, which {@link CachedContainers} overrides.
 */
public class Containers {
  /** How often something that fails its check is read before it counts as damaged. */
  public static final int READ_ATTEMPTS = 3;

  private static final int WINDOW_BYTES = 1 << 20;

  public final ObjectStore files;
  public final ObjectStore results;
  public final SegmentCache segments = new SegmentCache();

  public Containers(ObjectStore files, ObjectStore results) {
    this.files = files;
    this.results = results;
  }

  /** Stores bytes unless they are there. A refresh tells collection that they are in use again. */
  public void put(Area area, Hash hash, Fetch bytes, DamageList damage) throws IOException {
    String name = area.nameOf(hash);
    // Another writer in the same moment writes the same bytes.
    if (!container(area).refresh(name) || damage.has(hash)) {
      container(area).put(name, bytes.get());
    }
  }

  public void put(Area area, Hash hash, byte[] bytes, DamageList damage) throws IOException {
    put(area, hash, () -> bytes, damage);
    produced(hash, bytes);
  }

  /** Hears of content that this machine has stored. */
  public void produced(Hash hash, byte[] bytes) {}

  public Hash put(Area area, byte[] bytes, DamageList damage) throws IOException {
    Hash hash = Hash.of(bytes);
    put(area, hash, bytes, damage);
    return hash;
  }

  public Hash put(Area area, byte[] bytes) throws IOException {
    return put(area, bytes, new DamageList(results));
  }

  /** Reads a whole chunk, index or checkpoint part. */
  public byte[] get(Area area, Hash hash) throws IOException {
    String name = area.nameOf(hash);
    return checked(hash, name, () -> read(area, name, 0, Layout.CHUNK_BYTES));
  }

  /** Reads the root of a tree. One that is missing has expired, and is no damage. */
  public byte[] root(Hash tree) throws IOException {
    String name = Layout.tree(tree);
    return checked(
        tree,
        name,
        () ->
            files
                .read(name, 0, Layout.CHUNK_BYTES)
                .orElseThrow(() -> new StoreException("the stored object " + name + " is missing"))
                .bytes());
  }

  /** Every object that a file needs, in its content's area. */
  public List<Hash> objects(Item file) throws IOException {
    if (!(file.content instanceof Content.Chunked)) {
      return file.content.objects();
    }
    List<Hash> objects = new ArrayList<>(Holes.besides(chunks(file), file.entry.size()));
    if (((Content.Chunked) file.content).listed.isEmpty()) {
      objects.add(file.content.hash);
    }
    return objects;
  }

  /** Writes a chunk to its place in a file. Until this returns, the bytes there are unchecked. */
  void copy(Area area, Hash hash, Supplier<ChunkSink> place) throws IOException {
    String name = area.nameOf(hash);
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      ChunkSink sink = place.get();
      try {
        if (!container(area).readTo(name, Layout.CHUNK_BYTES, sink)) {
          throw missing(name);
        } else if (sink.holds(hash)) {
          return;
        }
      } catch (IOException e) {
        throw sink.causeOf(e);
      } finally {
        sink.close();
      }
    }
    throw damaged(name);
  }

  /** Whether {@link #copy} works without holding the chunk in memory. */
  boolean streams() {
    return true;
  }

  /** A file that is not cut into chunks is its own only one, unless it is empty. */
  public List<Hash> chunks(Item file) throws IOException {
    if (!(file.content instanceof Content.Chunked)) {
      return Collections.nCopies(Layout.chunkCount(file.entry.size()), file.content.hash);
    }
    Content.Chunked content = (Content.Chunked) file.content;
    List<Hash> chunks =
        content.listed.isEmpty() ? Hash.split(get(content.area, content.hash)) : content.listed;
    if (chunks.size() != Layout.chunkCount(file.entry.size())) {
      throw new StoreException("its index does not match its size");
    }
    return chunks;
  }

  /** Reads one of a file's {@link #chunks}. */
  public byte[] chunk(Item file, List<Hash> chunks, int index) throws IOException {
    if (!(file.content instanceof Content.Chunked)) {
      return bytesOf(file);
    }
    int length = Layout.chunkLength(file.entry.size(), index);
    byte[] bytes =
        Holes.isHole(chunks, index, file.entry.size())
            ? new byte[length]
            : get(((Content.Chunked) file.content).area, chunks.get(index));
    if (bytes.length != length) {
      throw new StoreException("its chunks do not match its size");
    }
    return bytes;
  }

  /** Fills the cache with small files in parallel. A fault is left for whoever reads the file. */
  public void prefetch(List<Item> files, Workers workers) throws IOException {
    workers.forEach(
        byRequest(files, file -> file),
        window -> {
          try {
            bytesOf(window.get(0));
          } catch (StoreException damaged) {
            // The files before it in its pack may still be sound.
          }
        });
  }

  /** Reads a file of at most one chunk. */
  byte[] bytesOf(Item file) throws IOException {
    int size = (int) file.entry.size();
    if (size == 0) {
      return new byte[0];
    } else if (file.content instanceof Content.Embedded) {
      return ((Content.Embedded) file.content).bytes;
    }
    String object = objectOf(file.content);
    long offset = offsetOf(file.content);
    byte[] cached = segments.find(object, offset, size);
    if (cached != null && Hash.of(cached).equals(file.content.hash)) {
      return cached;
    }
    if (size > Layout.MAX_PACKED_BYTES) {
      return checked(file.content.hash, object, () -> readAround(file, offset, size));
    }
    long start = offset - offset % WINDOW_BYTES;
    int skipped = (int) (offset - start);
    return checked(
        file.content.hash,
        object,
        () -> {
          byte[] window = readAround(file, start, Math.max(WINDOW_BYTES, skipped + size));
          segments.add(object, start, window);
          return Arrays.copyOfRange(window, Math.min(skipped, window.length), skipped + size);
        });
  }

  /**
   * Groups files of at most one chunk by the request that fetches them. Each group's first file
   * reaches furthest, and so brings all the others.
   */
  static <T> Collection<List<T>> byRequest(Collection<T> files, Function<T, Item> itemOf) {
    Map<String, List<T>> windows = new LinkedHashMap<>();
    for (T file : files) {
      windows.computeIfAbsent(windowOf(itemOf.apply(file)), key -> new ArrayList<>()).add(file);
    }
    for (List<T> window : windows.values()) {
      window.sort(Comparator.comparingLong(file -> -offsetOf(itemOf.apply(file).content)));
    }
    return windows.values();
  }

  private static String windowOf(Item file) {
    return file.entry.size() == 0 || file.content instanceof Content.Embedded
        ? ""
        : objectOf(file.content) + "@" + offsetOf(file.content) / WINDOW_BYTES;
  }

  private static long offsetOf(Content content) {
    if (content instanceof Content.Inline) {
      return ((Content.Inline) content).offset;
    }
    return content instanceof Content.Slice ? ((Content.Slice) content).offset : 0;
  }

  /** Reads one generation of a log, from its retired copy if it has been replaced. */
  public ObjectPart readLog(TreePath folder, String generation, long offset, int length)
      throws IOException {
    Optional<ObjectPart> part = files.read(Layout.log(folder), offset, length);
    if (part.isPresent()
        && generation.equals(part.get().info().metadata().get(Layout.GENERATION_KEY))) {
      return part.get();
    }
    return files
        .read(Layout.retired(generation), offset, length)
        .orElseThrow(
            () ->
                new StoreException(
                    "Generation " + generation + " of the log of '" + folder + "' is not stored"));
  }

  private byte[] readAround(Item file, long offset, int length) throws IOException {
    if (file.content instanceof Content.Inline) {
      String generation = ((Content.Inline) file.content).generation;
      return readLog(Layout.owner(file.path()), generation, offset, length).bytes();
    }
    Content.Slice slice = (Content.Slice) file.content;
    return read(slice.area, slice.area.nameOf(slice.object), offset, length);
  }

  private byte[] read(Area area, String name, long offset, int length) throws IOException {
    return container(area).read(name, offset, length).orElseThrow(() -> missing(name)).bytes();
  }

  private static String objectOf(Content content) {
    return content instanceof Content.Inline
        ? ((Content.Inline) content).generation
        : content.area().nameOf(((Content.Slice) content).object);
  }

  private byte[] checked(Hash hash, String object, Fetch fetch) throws IOException {
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      byte[] bytes = fetch.get();
      if (Hash.of(bytes).equals(hash)) {
        return bytes;
      }
    }
    throw damaged(object);
  }

  private StoreException missing(String object) {
    return reported(object, "is missing");
  }

  private StoreException damaged(String object) {
    return reported(object, "is damaged: " + READ_ATTEMPTS + " reads failed its hash");
  }

  private StoreException reported(String object, String what) {
    StoreException fault = new StoreException("the stored object " + object + " " + what);
    String hash = object.substring(object.lastIndexOf('/') + 1);
    return Hash.isHash(hash) ? DamageList.report(results, Hash.parse(hash), fault) : fault;
  }

  public ObjectStore container(Area area) {
    return area.inResults ? results : files;
  }

  /** Gives some bytes, at the cost of a request. */
  public interface Fetch {
    byte[] get() throws IOException;
  }
}
