package csgrid.cloud.ssh.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import csgrid.cloud.files.FileNames;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads a tar from a host that is not trusted: headers are bounded, and a cut is an error. */
final class TarReader {
  private static final int HEADER_BYTES = 256 << 10;
  private static final int SIZE_OFFSET = 124;
  private static final int KIND_OFFSET = 156;
  private static final Pattern PAX_KEYWORD = Pattern.compile("(\\d{1,7}) ([^=]+)=");
  private static final String SPARSE = "GNU.sparse.";

  private final Metered source;
  private final TarArchiveInputStream tar;
  private final byte[] skipped = new byte[8 << 10];

  /** The current entry's, with a character for each byte. */
  private final Map<String, String> paxValues = new HashMap<>();

  private boolean inEntry;
  private boolean sawEnd;

  TarReader(InputStream in) {
    source = new Metered(in);
    // As UTF-8 the library would turn a bad byte into '?', which is another valid name.
    tar =
        new TarArchiveInputStream(source, TarConstants.DEFAULT_RCDSIZE, ISO_8859_1.name()) {
          @Override
          protected byte @Nullable [] readRecord() throws IOException {
            byte[] record = super.readRecord();
            if (record != null) {
              sawEnd |= isEOFRecord(record);
              inspect(record);
            }
            return record;
          }
        };
  }

  /** The next entry, or null after the last. A stream with no bytes at all is an empty tar. */
  @Nullable TarArchiveEntry next() throws IOException {
    while (inEntry && tar.read(skipped) >= 0) {
      // What a refused entry holds does not count towards the next header.
    }
    paxValues.clear();
    source.limit = source.count + HEADER_BYTES;
    TarArchiveEntry entry;
    try {
      entry = tar.getNextEntry();
    } catch (RuntimeException | StackOverflowError e) {
      throw new IOException("a tar header is malformed", e);
    }
    source.limit = Long.MAX_VALUE;
    inEntry = entry != null;
    if (entry == null && !sawEnd && source.count > 0) {
      throw new IOException("the tar stops before its end mark");
    } else if (entry != null && !entry.isCheckSumOK()) {
      throw new IOException("a tar header is damaged");
    }
    return entry;
  }

  InputStream content() {
    return tar;
  }

  /** The current entry's name, as {@link FileNames} holds it. */
  String name(TarArchiveEntry entry) {
    return text(
        paxValues.getOrDefault(SPARSE + "name", paxValues.getOrDefault("path", entry.getName())));
  }

  String linkName(TarArchiveEntry entry) {
    return text(paxValues.getOrDefault("linkpath", entry.getLinkName()));
  }

  /** The file's length, if the current entry's content is that of a {@link SparseEntry}. */
  OptionalLong sparseSize() throws IOException {
    if (paxValues.keySet().stream().noneMatch(key -> key.startsWith(SPARSE))) {
      return OptionalLong.empty();
    }
    String size = paxValues.getOrDefault(SPARSE + "realsize", "");
    if (!size.matches("\\d{1,18}")) {
      throw oldSparseFormat();
    }
    return OptionalLong.of(Long.parseLong(size));
  }

  private static String text(String raw) {
    return FileNames.fromBytes(raw.getBytes(ISO_8859_1));
  }

  /**
   * Reads pax keywords before the library does, which would lose the bytes of a name that is not
   * UTF-8. It also misreads large sparse files, so it is shown them as plain ones.
   */
  private void inspect(byte[] header) throws IOException {
    if (header[KIND_OFFSET] == TarConstants.LF_GNUTYPE_SPARSE) {
      throw oldSparseFormat();
    } else if (header[KIND_OFFSET] != TarConstants.LF_PAX_EXTENDED_HEADER_LC) {
      return;
    }
    long size = TarUtils.parseOctal(header, SIZE_OFFSET, TarConstants.SIZELEN);
    byte[] bytes = IOUtils.readFully(source, (int) Math.min(size, HEADER_BYTES));
    String keywords = new String(bytes, ISO_8859_1);
    Matcher keyword = PAX_KEYWORD.matcher(keywords);
    for (int at = 0; keyword.region(at, keywords.length()).lookingAt(); ) {
      at += Integer.parseInt(keyword.group(1));
      paxValues.put(keyword.group(2), keywords.substring(keyword.end(), at - 1));
    }
    source.again =
        new ByteArrayInputStream(keywords.replace(SPARSE, "sga.sparse.").getBytes(ISO_8859_1));
  }

  private static IOException oldSparseFormat() {
    return new IOException("a sparse file came in an old format. Give tar --format=posix");
  }

  private static final class Metered extends FilterInputStream {
    long count;
    long limit = Long.MAX_VALUE;

    /** What was read ahead, and comes first. */
    ByteArrayInputStream again = new ByteArrayInputStream(new byte[0]);

    Metered(InputStream in) {
      super(in);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      if (again.available() > 0) {
        return again.read(bytes, offset, length);
      }
      int read = in.read(bytes, offset, length);
      count += Math.max(0, read);
      if (count > limit) {
        throw new IOException("a tar header is larger than 256 KiB");
      }
      return read;
    }
  }
}
