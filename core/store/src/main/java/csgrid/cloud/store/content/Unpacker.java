package csgrid.cloud.store.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.files.disk.SparseFiles;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Holes;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the content of files to new, private local files, with holes for their zeros. */
public final class Unpacker {
  private final Containers containers;
  private final Workers workers;
  private final LocalFile.Faults faults;

  /** The faults hear, on any thread, of each file whose stored content is missing or damaged. */
  public Unpacker(Containers containers, Workers workers, LocalFile.Faults faults) {
    this.containers = containers;
    this.workers = workers;
    this.faults = faults;
  }

  public void write(Map<Path, Item> files) throws IOException {
    List<Map.Entry<Path, Item>> small = new ArrayList<>();
    try (Workers.Batch batch = workers.batch()) {
      for (Map.Entry<Path, Item> file : files.entrySet()) {
        if (file.getValue().content instanceof Content.Chunked) {
          guarded(file.getKey(), () -> writeLarge(file.getKey(), file.getValue(), batch));
        } else {
          small.add(file);
        }
      }
      workers.forEach(Containers.byRequest(small, Map.Entry::getValue), this::writeSmall);
      batch.await();
    }
  }

  private void writeSmall(List<Map.Entry<Path, Item>> window) throws IOException {

    for (Map.Entry<Path, Item> file : window) {
      guarded(
          file.getKey(),
          () -> {
            byte[] bytes = containers.bytesOf(file.getValue());
            try (FileChannel out = PrivateFiles.create(file.getKey())) {
              SparseFiles.write(out, 0, bytes);
              SparseFiles.extend(out, bytes.length);
            }
          });
    }
  }

  private void writeLarge(Path file, Item item, Workers.Batch batch) throws IOException {
    List<Hash> chunks = containers.chunks(item);
    try (FileChannel out = PrivateFiles.create(file)) {
      SparseFiles.extend(out, item.entry.size());
    }
    for (int i = 0; i < chunks.size(); i++) {
      int index = i;
      if (!Holes.isHole(chunks, index, item.entry.size())) {
        batch.submit(() -> guarded(file, () -> writeChunk(file, item, chunks, index)));
      }
    }
  }

  private void writeChunk(Path file, Item item, List<Hash> chunks, int index) throws IOException {
    byte[] bytes = containers.chunk(item, chunks, index);
    // Opening it only to write would wait if it had been swapped for a FIFO.
    try (FileChannel out =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
      SparseFiles.write(out, (long) index * Layout.CHUNK_BYTES, bytes);
    }
  }

  private void guarded(Path file, Workers.Task task) throws IOException {
    try {
      task.run();
    } catch (StoreException e) {
      faults.accept(file, e);
    }
  }
}
