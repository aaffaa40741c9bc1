package csgrid.cloud.store.content;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.disk.SparseFiles;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Hashes one try at a chunk while writing it to its place in a partial file, and nowhere else. */
final class ChunkSink extends OutputStream {
  private final MessageDigest digest = Hash.newDigest();
  private final FileChannel channel;
  private final long start;
  private final int length;
  private long received;
  private boolean closed;
  private @Nullable IOException diskFault;

  ChunkSink(FileChannel channel, long start, int length) {
    this.channel = channel;
    this.start = start;
    this.length = length;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int count) throws IOException {
    if (closed) {
      throw new IOException("The chunk is no longer wanted");
    }
    digest.update(bytes, offset, count);
    if (received + count <= length) {
      try {
        // The kernel takes one write to a file at a time, and makes the others spin.
        synchronized (channel) {
          SparseFiles.writeAll(channel, start + received, bytes, offset, count);
        }
      } catch (IOException e) {
        diskFault = e;
        throw e;
      }
    }
    received += count;
  }

  /** Writes a whole chunk whose hash is known to be right. */
  void writeChecked(byte[] chunk) throws IOException {
    checkLength(chunk.length);
    SparseFiles.writeAll(channel, start, chunk, 0, chunk.length);
  }

  /** Whether the chunk is now in the file. It may be asked once. */
  synchronized boolean holds(Hash hash) throws StoreException {
    if (!Hash.of(digest).equals(hash)) {
      return false;
    }
    checkLength(received);
    return true;
  }

  /** A full disk reaches the caller as a failed request, so this tells the two apart. */
  synchronized IOException causeOf(IOException fault) {
    return diskFault != null ? diskFault : fault;
  }

  /** Refuses bytes that an abandoned request delivers late, which could spoil a later try's. */
  @Override
  public synchronized void close() {
    closed = true;
  }

  private void checkLength(long actual) throws StoreException {
    if (actual != length) {
      throw new StoreException("its chunks do not match its size");
    }
  }
}
