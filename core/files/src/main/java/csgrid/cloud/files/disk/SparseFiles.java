package csgrid.cloud.files.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Writes files in which blocks of zeros stay holes. */
public final class SparseFiles {
  private static final int BLOCK_BYTES = 4096;

  /** For each thread, the JDK keeps a native buffer as large as its largest write. */
  private static final int SLICE_BYTES = 128 << 10;

  private SparseFiles() {}

  public static boolean isZero(byte[] bytes, int from, int to) {
    for (int i = from; i < to; i++) {
      if (bytes[i] != 0) {
        return false;
      }
    }
    return true;
  }

  /** Writes to a part of a file that is still a hole. The offset is that of a block. */
  public static void write(FileChannel file, long offset, byte[] bytes) throws IOException {
    int start = 0;
    for (int at = 0; at < bytes.length; at += BLOCK_BYTES) {
      int end = Math.min(at + BLOCK_BYTES, bytes.length);
      if (isZero(bytes, at, end)) {
        writeAll(file, offset + start, bytes, start, at - start);
        start = end;
      }
    }
    writeAll(file, offset + start, bytes, start, bytes.length - start);
  }

  /** Writes zeros too. */
  public static void writeAll(FileChannel file, long offset, byte[] bytes, int from, int length)
      throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(SLICE_BYTES, length - done);
      done += file.write(ByteBuffer.wrap(bytes, from + done, count), offset + done);
    }
  }

  /** Lengthens a file by a hole. A channel can only be cut, so it is first made too long. */
  public static void extend(FileChannel file, long size) throws IOException {
    if (file.size() < size) {
      writeAll(file, size, new byte[1], 0, 1);
      file.truncate(size);
    }
  }
}
