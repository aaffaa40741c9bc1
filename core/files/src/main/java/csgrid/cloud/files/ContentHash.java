package csgrid.cloud.files;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/**
 * Names a file's content. A file of one chunk has the hash of its bytes, and a longer one the hash
 * of its chunks' hashes.
 */
public final class ContentHash {
  public static final int CHUNK_BYTES = 4 << 20;

  /** Also stands for the content of a folder or link. */
  public static final Hash EMPTY = Hash.of(new byte[0]);

  private static final int SLICE_BYTES = 64 << 10;

  private ContentHash() {}

  /** Reads a stream to its end, and leaves it open. */
  public static Hash of(InputStream in) throws IOException {
    List<Hash> chunks = new ArrayList<>();
    MessageDigest digest = Hash.newDigest();
    byte[] slice = new byte[SLICE_BYTES];
    int room = CHUNK_BYTES;
    for (int count; (count = in.read(slice, 0, Math.min(room, slice.length))) >= 0; ) {
      digest.update(slice, 0, count);
      room -= count;
      if (room == 0) {
        chunks.add(Hash.of(digest));
        room = CHUNK_BYTES;
      }
    }
    if (room < CHUNK_BYTES || chunks.isEmpty()) {
      chunks.add(Hash.of(digest));
    }
    return chunks.size() == 1 ? chunks.get(0) : Hash.of(Hash.join(chunks));
  }
}
