package csgrid.cloud.store.object;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One object of a {@link FolderObjectStore}: its ETag (16 bytes), its length (8), the length of its
 * metadata (4), that metadata as JSON, and its bytes. Bytes beyond the length are an append that a
 * crash cut short. No channel is used, since an interrupt would close it between two writes.
 */
final class ObjectFile implements Closeable {
  private static final int HEADER_BYTES = 28;
  private static final int MAX_METADATA_BYTES = 8 << 10;

  private final RandomAccessFile file;
  private final ObjectInfo info;
  private final int metadataBytes;

  private ObjectFile(RandomAccessFile file, ObjectInfo info, int metadataBytes) {
    this.file = file;
    this.info = info;
    this.metadataBytes = metadataBytes;
  }

  /** Writes a new file to the disk, and returns its ETag. */
  static String create(Path path, Map<String, String> metadata, byte[] bytes) throws IOException {
    byte[] json = Json.MAPPER.writeValueAsBytes(metadata);
    UUID etag = UUID.randomUUID();
    try (RandomAccessFile out = new RandomAccessFile(PrivateFiles.file(path).toFile(), "rw")) {
      out.write(header(etag, bytes.length, json.length));
      out.write(json);
      out.write(bytes);
      out.getFD().sync();
    }
    return etag.toString();
  }

  /** A file whose header is damaged is an empty object, which then fails its reader's check. */
  static ObjectFile open(Path path) throws IOException {
    long size = Files.size(path);
    RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
    try {
      byte[] start =
          new byte[(int) Math.max(HEADER_BYTES, Math.min(size, HEADER_BYTES + MAX_METADATA_BYTES))];
      file.readFully(start, 0, (int) Math.min(size, start.length));
      ByteBuffer header = ByteBuffer.wrap(start);
      String etag = new UUID(header.getLong(), header.getLong()).toString();
      long length = header.getLong();
      int metadataBytes = header.getInt();
      Map<String, String> metadata = metadata(start, metadataBytes);
      if (metadata == null) {
        return new ObjectFile(file, ObjectInfo.of(0, etag, Collections.emptyMap()), 0);
      }
      length = Math.max(0, Math.min(length, size - HEADER_BYTES - metadataBytes));
      return new ObjectFile(file, ObjectInfo.of(length, etag, metadata), metadataBytes);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  ObjectInfo info() {
    return info;
  }

  byte[] read(long offset, int most) throws IOException {
    byte[] bytes = new byte[(int) Math.max(0, Math.min(most, info.length() - offset))];
    file.seek(HEADER_BYTES + metadataBytes + offset);
    file.readFully(bytes);
    return bytes;
  }

  /** Returns the new ETag. The header is written last, and lies within one sector. */
  String append(byte[] bytes) throws IOException {
    if (bytes.length > 0) {
      file.seek(HEADER_BYTES + metadataBytes + info.length());
      file.write(bytes);
      file.getFD().sync();
    }
    UUID etag = UUID.randomUUID();
    file.seek(0);
    file.write(header(etag, info.length() + bytes.length, metadataBytes));
    file.getFD().sync();
    return etag.toString();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static @Nullable Map<String, String> metadata(byte[] start, int length)
      throws IOException {
    if (length <= 0 || length > start.length - HEADER_BYTES) {
      return null;
    }
    try {
      return Json.MAPPER.readValue(
          start, HEADER_BYTES, length, new TypeReference<Map<String, String>>() {});
    } catch (JsonProcessingException damaged) {
      return null;
    }
  }

  private static byte[] header(UUID etag, long length, int metadataBytes) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .putLong(etag.getMostSignificantBits())
        .putLong(etag.getLeastSignificantBits())
        .putLong(length)
        .putInt(metadataBytes)
        .array();
  }
}
