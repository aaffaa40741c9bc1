package csgrid.cloud.store.content;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.SparseFiles;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Holes;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Stores the content of some local files. It hashes every file, and sends only what is new. */
public final class ContentUpload {
  /**
   * Arrays this large make the collector mark the whole heap. Idle workers end, and free theirs.
   */
  private static final ThreadLocal<byte[]> CHUNK =
      ThreadLocal.withInitial(() -> new byte[Layout.CHUNK_BYTES]);

  private final Packer.Sink sink;
  private final Workers workers;
  private final Area area;
  private final Map<TreePath, Item> previous;
  private final LocalFile.Faults faults;

  /** Null for a project, whose last tree was checked as a whole, and whose holes are not stored. */
  private final @Nullable DamageList damage;

  private final Embedding embedding;

  /** The unchanged files that were sent again, because their stored content is damaged. */
  public final Set<TreePath> resent = new HashSet<>();

  private final Set<Hash> sent = ConcurrentHashMap.newKeySet();
  private final Map<TreePath, Item> stored = new TreeMap<>();

  private ContentUpload(
      Packer.Sink sink,
      Workers workers,
      Area area,
      Map<TreePath, Item> previous,
      LocalFile.Faults faults,
      @Nullable DamageList damage,
      Embedding embedding) {
    this.sink = sink;
    this.workers = workers;
    this.area = area;
    this.previous = previous;
    this.faults = faults;
    this.damage = damage;
    this.embedding = embedding;
  }

  /**
   * Stores every chunk. Files that equal their entry in {@code previous} keep its content, wherever
   * that is.
   */
  public static ContentUpload ofSandbox(
      Containers containers,
      Workers workers,
      Area area,
      Map<TreePath, Item> previous,
      LocalFile.Faults faults) {
    DamageList listed = new DamageList(containers.results);
    return new ContentUpload(
        (hash, bytes) -> containers.put(area, hash, bytes, listed),
        workers,
        area,
        previous,
        faults,
        listed,
        Embedding.none());
  }

  /** Stores no holes. CSGrid's files need them, for executors that know of none. */
  public static ContentUpload ofProject(
      Packer.Sink sink,
      Workers workers,
      Area area,
      Map<TreePath, Item> previous,
      LocalFile.Faults faults,
      Embedding embedding) {
    return new ContentUpload(sink, workers, area, previous, faults, null, embedding);
  }

  /** Returns the items, parents first, when all their content is stored. */
  public List<Item> run(List<LocalFile> files) throws IOException {
    List<LocalFile> small = new ArrayList<>();
    List<Pass> large = new ArrayList<>();
    for (LocalFile file : files) {
      if (file.entry.size() == 0) {
        keep(file, Content.NONE);
      } else if (file.entry.size() <= Layout.MAX_PACKED_BYTES) {
        small.add(file);
      } else {
        // A file that may be unchanged is only hashed at first.
        large.add(new Pass(file, sameSized(file) == null));
      }
    }
    try (Workers.Batch batch = workers.batch();
        OpenFolders folders = new OpenFolders()) {
      pack(small, folders, batch);
      while (!large.isEmpty()) {
        large = cut(large, batch);
      }
      batch.await();
    }
    return new ArrayList<>(stored.values());
  }

  private void pack(List<LocalFile> files, OpenFolders folders, Workers.Batch batch)
      throws IOException {
    Packer packer = new Packer(area, (hash, pack) -> batch.submit(() -> send(hash, pack)));
    Map<LocalFile, Hash> packed = new LinkedHashMap<>();
    for (LocalFile file : files) {
      byte[] bytes;
      try {
        bytes = file.readWhole(folders);
      } catch (IOException e) {
        faults.accept(file.file, e);
        continue;
      }
      Hash hash = Hash.of(bytes);
      if (keepIfUnchanged(file, hash, Collections.emptyList())) {
        continue;
      }
      if (embedding.takes(bytes)) {
        keep(file, new Content.Embedded(bytes));
      } else {
        packer.add(hash, bytes);
        packed.put(file, hash);
      }
    }
    packer.flush();
    packed.forEach((file, hash) -> keep(file, packer.contentOf(hash)));
  }

  /** Runs the passes, and returns those still needed. */
  private List<Pass> cut(List<Pass> passes, Workers.Batch batch) throws IOException {
    for (Pass pass : passes) {
      for (int i = 0; i < pass.chunks.length; i++) {
        int index = i;
        batch.submit(() -> pass.take(index));
      }
    }
    for (Pass pass : passes) {
      // The index travels beside the last chunks. Nothing refers to it until they have arrived.
      if (pass.sends && pass.chunks.length > Layout.MAX_LISTED_CHUNKS && pass.awaitHashes(batch)) {
        byte[] index = Hash.join(Arrays.asList(pass.chunks));
        batch.submit(() -> send(Hash.of(index), index));
      }
    }
    batch.await();
    List<Pass> again = new ArrayList<>();
    for (Pass pass : passes) {
      try {
        pass.check();
      } catch (IOException e) {
        faults.accept(pass.file.file, e);
        continue;
      }
      List<Hash> chunks = Arrays.asList(pass.chunks);
      Content content = Content.ofChunks(area, chunks);
      if (pass.sends) {
        pass.sendZeroTail(chunks);
        keep(pass.file, content);
      } else if (!keepIfUnchanged(pass.file, content.hash, chunks)) {
        again.add(new Pass(pass.file, true));
      }
    }
    return again;
  }

  private void send(Hash hash, byte[] bytes) throws IOException {
    if (sent.add(hash)) {
      sink.accept(hash, bytes);
    }
  }

  private @Nullable Item sameSized(LocalFile file) {
    Item old = previous.get(file.entry.path());
    return old != null && old.entry.size() == file.entry.size() ? old : null;
  }

  private boolean keepIfUnchanged(LocalFile file, Hash hash, List<Hash> chunks) throws IOException {
    Item old = sameSized(file);
    if (old == null || !old.content.hash.equals(hash)) {
      return false;
    } else if (damage != null && !area.inResults && damage.affects(old, chunks)) {
      resent.add(old.path());
      return false;
    }
    keep(file, old.content);
    return true;
  }

  private void keep(LocalFile file, Content content) {
    stored.put(file.entry.path(), new Item(file.entry, content));
  }

  /** One reading of a large file, its chunks in parallel. */
  private final class Pass {
    final LocalFile file;
    final boolean sends;
    final Hash[] chunks;
    private final AtomicInteger hashed = new AtomicInteger();
    private volatile @Nullable IOException readFault;
    private volatile boolean endsInZeros;

    Pass(LocalFile file, boolean sends) {
      this.file = file;
      this.sends = sends;
      this.chunks = new Hash[Layout.chunkCount(file.entry.size())];
    }

    void take(int index) throws IOException {
      if (readFault != null) {
        return;
      }
      byte[] bytes;
      try {
        long offset = (long) index * Layout.CHUNK_BYTES;
        int length = Layout.chunkLength(file.entry.size(), index);
        bytes = file.read(offset, length == Layout.CHUNK_BYTES ? CHUNK.get() : new byte[length]);

      } catch (IOException e) {
        readFault = e;
        return;
      }
      boolean zeros =
          damage == null && chunks.length > 1 && SparseFiles.isZero(bytes, 0, bytes.length);
      chunks[index] = Holes.hashOf(bytes);
      hashed.incrementAndGet();
      if (zeros && index == chunks.length - 1) {
        endsInZeros = true;
      }
      if (sends && !zeros) {
        try {
          send(chunks[index], bytes);
        } catch (IOException e) {
          throw LocalFiles.naming("send", file.file, e);
        }
      }
    }

    /** Whether a short last chunk is a hole is known only once the one before it has been read. */
    void sendZeroTail(List<Hash> all) throws IOException {
      int last = chunks.length - 1;
      if (endsInZeros && !Holes.isHole(all, last, file.entry.size())) {
        send(chunks[last], new byte[Layout.chunkLength(file.entry.size(), last)]);
      }
    }

    /** Tells whether every chunk could be read. */
    boolean awaitHashes(Workers.Batch batch) throws IOException {
      return batch.awaitUntil(() -> hashed.get() == chunks.length);
    }

    void check() throws IOException {
      IOException fault = readFault;
      if (fault != null) {
        throw fault;
      }
    }
  }
}
