package csgrid.cloud.ssh.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipEncodingHelper;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * A file without its runs of zeros, in GNU tar's sparse format 1.0: a map of the stretches that
 * hold data, and then those. Commons Compress does not write it, and reads it only up to 2 GiB.
 */
final class SparseEntry {
  /** The shortest run of zeros that is worth a hole. */
  static final int HOLE_BYTES = 64 << 10;

  private static final int MOST_STRETCHES = 1 << 20;
  private static final int RECORD = TarConstants.DEFAULT_RCDSIZE;

  private final FileChannel file;
  private final long size;

  /** The offset and length of each stretch that holds data. */
  private final List<long[]> stretches = new ArrayList<>();

  private long dataBytes;

  /** Reads the whole file, since Java cannot ask where its holes are. */
  SparseEntry(FileChannel file, long size) throws IOException {
    this.file = file;
    this.size = size;
    byte[] block = new byte[HOLE_BYTES];
    long[] stretch = {-1, 0};
    for (long offset = 0; offset < size; offset += HOLE_BYTES) {
      int wanted = (int) Math.min(HOLE_BYTES, size - offset);
      int count = IOUtils.read(Channels.newInputStream(file), block, 0, wanted);
      if (!isZero(block, count)) {
        if (stretch[0] + stretch[1] != offset) {
          stretch = new long[] {offset, 0};
          stretches.add(stretch);
        }
        stretch[1] += wanted;
        dataBytes += wanted;
      }
    }
    // The last stretch gives the file its length.
    stretches.add(new long[] {size, 0});
    file.position(0);
  }

  /** Writes an entry's stretches in their places, and leaves the position at the file's length. */
  static void unpack(InputStream content, long size, FileChannel file) throws IOException {
    BoundedInputStream counted = BoundedInputStream.builder().setInputStream(content).get();
    long[] map = new long[2 * (int) number(counted, MOST_STRETCHES)];
    for (int i = 0; i < map.length; i += 2) {
      map[i] = number(counted, size);
      map[i + 1] = number(counted, size - map[i]);
    }
    IOUtils.skipFully(content, padding(counted.getCount()));
    byte[] buffer = new byte[2 * HOLE_BYTES];
    for (int i = 0; i < map.length; i += 2) {
      OutputStream out = Channels.newOutputStream(file.position(map[i]));
      if (IOUtils.copyLarge(content, out, 0, map[i + 1], buffer) < map[i + 1]) {
        throw new IOException("a sparse file is shorter than its map");
      }
    }
    file.position(size);
  }

  private static long number(InputStream map, long most) throws IOException {
    long value = 0;
    for (int next = map.read(); next != '\n'; next = map.read()) {
      value = 10 * value + next - '0';
      if (next < '0' || next > '9' || value < 0 || value > most) {
        throw new IOException("a sparse file's map is damaged, or has over a million holes");
      }
    }
    return value;
  }

  static boolean isZero(byte[] bytes, int count) {
    for (int i = 0; i < count; i++) {
      if (bytes[i] != 0) {
        return false;
      }
    }
    return true;
  }

  boolean hasHoles() {
    return size - dataBytes >= HOLE_BYTES;
  }

  /** {@code rawName} has one character for each byte. */
  void writeTo(OutputStream out, String rawName, int mode, long millis) throws IOException {
    byte[] keywords =
        (keyword("GNU.sparse.major", "1")
                + keyword("GNU.sparse.minor", "0")
                + keyword("GNU.sparse.name", rawName)
                + keyword("GNU.sparse.realsize", Long.toString(size))
                + keyword("mtime", BigDecimal.valueOf(millis, 3).toPlainString()))
            .getBytes(ISO_8859_1);
    out.write(header(TarConstants.LF_PAX_EXTENDED_HEADER_LC, mode, keywords.length));
    out.write(keywords);
    out.write(new byte[padding(keywords.length)]);

    StringBuilder lines = new StringBuilder().append(stretches.size()).append('\n');
    stretches.forEach(each -> lines.append(each[0]).append('\n').append(each[1]).append('\n'));
    byte[] map = lines.toString().getBytes(US_ASCII);
    out.write(header(TarConstants.LF_NORMAL, mode, dataBytes + map.length + padding(map.length)));
    out.write(map);
    out.write(new byte[padding(map.length)]);
    byte[] buffer = new byte[2 * HOLE_BYTES];
    for (long[] stretch : stretches) {
      file.position(stretch[0]);
      if (IOUtils.copyLarge(Channels.newInputStream(file), out, 0, stretch[1], buffer)
          < stretch[1]) {
        throw new IOException("'" + rawName + "' shrank while it was read. Copy it again");
      }
    }
    out.write(new byte[padding(dataBytes)]);
  }

  private static byte[] header(byte kind, int mode, long length) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry("sparse", kind);
    entry.setMode(mode);
    entry.setSize(length);
    byte[] record = new byte[RECORD];
    entry.writeEntryHeader(record, ZipEncodingHelper.getZipEncoding(US_ASCII), true);
    return record;
  }

  /** A line begins with its own length, digits included. */
  private static String keyword(String name, String value) {
    String rest = " " + name + "=" + value + "\n";
    int digits = Integer.toString(rest.length()).length();
    return (rest.length() + Integer.toString(rest.length() + digits).length()) + rest;
  }

  private static int padding(long length) {
    return (int) Math.floorMod(-length, (long) RECORD);
  }
}
