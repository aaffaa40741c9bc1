package csgrid.cloud.azure.blob;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** Gathers a download of a known largest size, with no spare copy when it has that size. */
final class PartCollector extends ByteArrayOutputStream {
  private static final int SMALL_BYTES = 64 << 10;
  private static final int LARGEST_GUESS = 8 << 20;

  private final int limit;

  PartCollector(int limit) {
    this.limit = limit;
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    // Most reads are a log's short tail. One that is not is likely to fill its range.
    int guess = Math.min(limit, LARGEST_GUESS);
    if (count + length > SMALL_BYTES && buf.length < guess) {
      buf = Arrays.copyOf(buf, guess);
    }
    super.write(bytes, offset, length);
  }

  synchronized byte[] take() {
    return count == buf.length ? buf : toByteArray();
  }
}
