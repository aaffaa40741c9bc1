package csgrid.cloud.azure.blob;

import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpResponse;
import com.azure.storage.blob.BlobContainerClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.atomic.AtomicLong;

/** Streams a blob that never changes. A connection that breaks midway is followed by another. */
final class BlobStream implements WritableByteChannel {
  private static final int TRIES = 5;
  private static final int PIECE_BYTES = 128 << 10;

  private final OutputStream out;
  private final byte[] piece = new byte[PIECE_BYTES];
  private final AtomicLong written = new AtomicLong();
  private volatile boolean outFailed;

  BlobStream(OutputStream out) {
    this.out = out;
  }

  void fetch(BlobContainerClient container, String name, int length) throws IOException {
    for (int tries = 1; written.get() < length; tries++) {
      HttpResponse response =
          new BlobCall(container, HttpMethod.GET, name, "")
              .range(written.get(), length - written.get())
              .open();
      try {
        response.writeBodyTo(this);
        return;
      } catch (IOException | RuntimeException e) {
        response.close();
        if (outFailed || tries == TRIES || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int count = Math.min(bytes.remaining(), piece.length);
    bytes.get(piece, 0, count);
    outFailed = true;
    out.write(piece, 0, count);
    outFailed = false;
    written.addAndGet(count);
    return count;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
