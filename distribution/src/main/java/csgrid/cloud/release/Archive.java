package csgrid.cloud.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Writes NAME.tar.gz, with {@code SHA256SUMS} inside it and its own checksum beside it. */
public final class Archive {
  private static final String SUFFIX = ".tar.gz";
  private static final int BUFFER = 1 << 16;

  private Archive() {}

  /** Takes the archive, the distribution, and other files and folders to put at its top. */
  public static void main(String[] arguments) throws IOException, NoSuchAlgorithmException {
    Path archive = Path.of(arguments[0]);
    Path dist = Path.of(arguments[1]);
    Map<String, Path> files = new TreeMap<>();
    collect(dist, dist, files);
    files.remove(".built");
    for (String extra : List.of(arguments).subList(2, arguments.length)) {
      collect(Path.of(extra).resolveSibling(""), Path.of(extra), files);
    }
    String name = archive.getFileName().toString();
    Path draft = archive.resolveSibling(name + ".partial");
    MessageDigest whole = MessageDigest.getInstance("SHA-256");
    try (OutputStream out =
        new DigestOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)), whole)) {
      write(out, name.replace(SUFFIX, "/"), files);
    }
    Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
    Files.writeString(archive.resolveSibling(name + ".sha256"), checksum(whole.digest(), name));
  }

  private static void collect(Path base, Path top, Map<String, Path> files) throws IOException {
    try (Stream<Path> tree = Files.walk(top)) {
      tree.filter(Files::isRegularFile)
          .forEach(file -> files.put(base.relativize(file).toString(), file));
    }
  }

  private static void write(OutputStream out, String top, Map<String, Path> files)
      throws IOException, NoSuchAlgorithmException {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    StringBuilder sums = new StringBuilder();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new StoringGzip(out), "UTF-8")) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (Map.Entry<String, Path> file : files.entrySet()) {
        byte[] content = Files.readAllBytes(file.getValue());
        put(tar, top + file.getKey(), content, Files.isExecutable(file.getValue()));
        sums.append(checksum(digest.digest(content), file.getKey()));
      }
      put(tar, top + "SHA256SUMS", sums.toString().getBytes(UTF_8), false);
    }
  }

  private static void put(TarArchiveOutputStream tar, String name, byte[] content, boolean program)
      throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(name);
    entry.setSize(content.length);
    entry.setMode(program ? 0100755 : 0100644);
    entry.setModTime(FileTime.fromMillis(entry.getLastModifiedTime().toMillis() / 1000 * 1000));
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
  }

  private static String checksum(byte[] hash, String name) {
    return HexFormat.of().formatHex(hash) + "  " + name + "\n";
  }

  /** Nearly all of the content is jars, and compressing those again would slow every build. */
  private static final class StoringGzip extends GZIPOutputStream {
    StoringGzip(OutputStream out) throws IOException {
      super(out, BUFFER);
      def.setLevel(Deflater.NO_COMPRESSION);
    }
  }
}
