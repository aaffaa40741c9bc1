package csgrid.cloud.store.format;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.disk.SparseFiles;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs of zeros in a project's files. A whole chunk of them is known by its hash, so it is neither
 * stored nor fetched, and no block of them is written to a disk.
 */
public final class Holes {

  /** The hash of a chunk of zeros. */
  public static final Hash CHUNK =
      Hash.parse("bb9f8df61474d25e71fa00722318cd387396ca1736605e1248821cc0de3d3af8");

  private Holes() {}

  public static Hash hashOf(byte[] chunk) {
    return chunk.length == Layout.CHUNK_BYTES && SparseFiles.isZero(chunk, 0, chunk.length)
        ? CHUNK
        : Hash.of(chunk);
  }

  /** A short last chunk counts only after a hole, since finding its hash takes time. */
  public static boolean isHole(List<Hash> chunks, int index, long size) {
    int length = Layout.chunkLength(size, index);
    if (length == Layout.CHUNK_BYTES) {
      return chunks.get(index).equals(CHUNK);
    }
    return index > 0
        && chunks.get(index - 1).equals(CHUNK)
        && chunks.get(index).equals(Hash.of(new byte[length]));
  }

  public static BitSet among(List<Hash> chunks, long size) {
    BitSet holes = new BitSet();
    IntStream.range(0, chunks.size())
        .filter(index -> isHole(chunks, index, size))
        .forEach(holes::set);
    return holes;
  }

  /** The chunks that are stored. */
  public static List<Hash> besides(List<Hash> chunks, long size) {
    return IntStream.range(0, chunks.size())
        .filter(index -> !isHole(chunks, index, size))
        .mapToObj(chunks::get)
        .collect(Collectors.toList());
  }
}
