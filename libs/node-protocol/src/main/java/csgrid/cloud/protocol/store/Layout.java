package csgrid.cloud.protocol.store;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The names and sizes that make up the stored format. See docs/storage.md. */
final class Layout {
  static final int VERSION = 1;

  /** A folder this deep, which is what a sandbox is, keeps its whole subtree in one log. */
  static final int SHARD_DEPTH = 4;

  static final int MAX_INLINE_BYTES = 16 << 10;
  static final int MAX_PACKED_BYTES = 256 << 10;
  static final int CHUNK_BYTES = 4 << 20;
  static final int MAX_LISTED_CHUNKS = 16;

  /** What one index, itself no larger than a chunk, can list. */
  static final long MAX_FILE_BYTES = (long) CHUNK_BYTES * (CHUNK_BYTES / Hash.BYTES);

  static final int MAX_ENTRIES = 1_000_000;

  static final String GENERATION_KEY = "generation";
  static final String CHECKPOINT_KEY = "checkpoint";

  private static final String PREFIX = "v" + VERSION + "/";

  private Layout() {}

  static String log(TreePath folder) {
    return PREFIX + "logs/" + Hash.of(folder.toString().getBytes(UTF_8));
  }

  static String retired(String generation) {
    return PREFIX + "retired/" + generation;
  }

  static String content(Hash hash) {
    return PREFIX + "content/" + hash;
  }

  static String result(String attemptKey) {
    return PREFIX + "results/" + Hash.of(attemptKey.getBytes(UTF_8));
  }

  /** The folder whose log lists {@code path}. */
  static TreePath owner(TreePath path) {
    return path.parent().prefix(SHARD_DEPTH);
  }

  static int chunkCount(long size) {
    return (int) ((size + CHUNK_BYTES - 1) / CHUNK_BYTES);
  }

  static int chunkLength(long size, int index) {
    return (int) Math.min(CHUNK_BYTES, size - (long) index * CHUNK_BYTES);
  }
}
