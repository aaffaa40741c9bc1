package csgrid.cloud.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Reads the files that people save: UTF-8, or what a byte-order mark says. */
public final class TextFiles {
  private TextFiles() {}

  /** The reader throws {@link CharacterCodingException} at bytes that are not such text. */
  public static Reader reader(InputStream bytes) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    return new InputStreamReader(
        in, Charsets.toCharset(in.getBOMCharsetName(), UTF_8).newDecoder());
  }

  /** The whole of a file, which may be a pipe. No more than the limit is ever held in memory. */
  public static String read(Path file, int mostMegabytes) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a folder. Name a text file");
    }
    try (InputStream bytes = Files.newInputStream(file)) {
      return read(bytes, file, mostMegabytes);
    }
  }

  /** The same for a file that is open already. Its path serves only for messages. */
  public static String read(InputStream bytes, Path file, int mostMegabytes) throws IOException {
    try (BoundedInputStream bounded =
        BoundedInputStream.builder()
            .setInputStream(bytes)
            .setMaxCount((long) mostMegabytes << 20)
            .get()) {
      String text = IOUtils.toString(reader(bounded));
      if (bytes.read() >= 0) {
        throw new IOException(
            file + " is larger than the limit of " + mostMegabytes + " MB. Name a smaller file");
      }
      if (text.indexOf('\0') >= 0) {
        throw notText(file);
      }
      return text;
    } catch (CharacterCodingException e) {
      throw notText(file);
    }
  }

  /** The error for a file whose bytes are not text. */
  public static IOException notText(Path file) {
    return new IOException(file + " is not text in UTF-8. Save it as UTF-8 text");
  }
}
