package csgrid.cloud.ssh.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileOpener;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;

/** Writes local files as a tar that GNU tar, BusyBox and bsdtar all read. It names no owner. */
final class TarWriter {
  private final TarArchiveOutputStream tar;
  private final OutputStream out;
  private final boolean withHoles;
  private final byte[] buffer = new byte[128 << 10];

  TarWriter(OutputStream out, boolean withHoles) {
    this.out = out;
    this.withHoles = withHoles;
    tar = new TarArchiveOutputStream(out, ISO_8859_1.name());
    // GNU's long names are plain bytes, whereas a reader may recode the names in a pax header.
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
  }

  void tree(RealPath top, String name) throws IOException {
    top.inFolder(
        here -> {
          tree(top, here, name);
          return name;
        });
  }

  /** It is read at {@code here}, in its open folder, so no link that is swapped in is followed. */
  private void tree(RealPath local, Path here, String name) throws IOException {
    PosixFileAttributes about =
        Files.readAttributes(here, PosixFileAttributes.class, NOFOLLOW_LINKS);
    int mode = 0;
    String letters = PosixFilePermissions.toString(about.permissions());
    for (int i = 0; i < letters.length(); i++) {
      mode = mode * 2 + (letters.charAt(i) == '-' ? 0 : 1);
    }
    long millis = about.lastModifiedTime().toMillis();
    if (about.isDirectory()) {
      folder(name, mode, millis);
      local.inside(
          open -> {
            for (Path child : LocalFiles.list(open)) {
              Path last = requireNonNull(child.getFileName());
              tree(local.child(last), child, name + "/" + FileNames.textOf(last));
            }
            return name;
          });
    } else if (about.isSymbolicLink()) {
      link(
          name,
          TarConstants.LF_SYMLINK,
          FileNames.textOf(Files.readSymbolicLink(here)),
          mode,
          millis);
    } else if (about.isRegularFile()) {
      try (FileChannel in = FileOpener.read(here)) {
        fileWithHoles(name, mode, millis, about.size(), in);
      }
      BasicFileAttributes now =
          Files.readAttributes(here, BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (now.size() != about.size() || !now.lastModifiedTime().equals(about.lastModifiedTime())) {
        throw new IOException("'" + local + "' changed while it was read. Copy it again");
      }
    } else {
      throw new StoreException("'" + local + "' is not a file, a folder or a link. Remove it");
    }
  }

  void stored(String name, Entry entry, boolean hasHoles, IOSupplier<InputStream> content)
      throws IOException {
    if (entry.kind() == Entry.Kind.FOLDER) {
      folder(name, entry.mode(), entry.modifiedMillis());
    } else if (entry.kind() == Entry.Kind.LINK) {
      link(name, TarConstants.LF_SYMLINK, entry.linkTarget(), entry.mode(), entry.modifiedMillis());
    } else {
      try (InputStream in = content.get()) {
        if (hasHoles && withHoles) {
          spooled(name, entry, in);
        } else {
          file(name, entry.mode(), entry.modifiedMillis(), entry.size(), in);
        }
      }
    }
  }

  void link(String name, byte kind, String target, int mode, long millis) throws IOException {
    TarArchiveEntry entry = entry(name, kind, mode, millis);
    entry.setLinkName(raw(target));
    tar.putArchiveEntry(entry);
    tar.closeArchiveEntry();
  }

  void folder(String name, int mode, long millis) throws IOException {
    tar.putArchiveEntry(entry(name + "/", TarConstants.LF_DIR, mode, millis));
    tar.closeArchiveEntry();
  }

  void file(String name, int mode, long millis, long size, InputStream in) throws IOException {
    TarArchiveEntry entry = entry(name, TarConstants.LF_NORMAL, mode, millis);
    entry.setSize(size);
    tar.putArchiveEntry(entry);
    for (long left = size; left > 0; ) {
      int count = in.read(buffer, 0, (int) Math.min(buffer.length, left));
      if (count < 0) {
        throw new IOException("'" + name + "' shrank while it was read. Copy it again");
      }
      tar.write(buffer, 0, count);
      left -= count;
    }
    tar.closeArchiveEntry();
  }

  void finish() throws IOException {
    tar.finish();
  }

  /** A tar lists a file's holes before its data, so the file is read twice. */
  private void spooled(String name, Entry entry, InputStream in) throws IOException {
    Path spool = Files.createTempFile("sga-sparse", "");
    try (RandomAccessFile file = new RandomAccessFile(spool.toFile(), "rw")) {
      Files.delete(spool);
      file.setLength(entry.size());
      byte[] zeros = new byte[buffer.length];
      for (long at = 0; at < entry.size(); at += buffer.length) {
        int count = IOUtils.read(in, buffer);
        if (!Arrays.equals(buffer, zeros)) {
          file.seek(at);
          file.write(buffer, 0, count);
        }
      }
      file.seek(0);
      fileWithHoles(name, entry.mode(), entry.modifiedMillis(), entry.size(), file.getChannel());
    }
  }

  private void fileWithHoles(String name, int mode, long millis, long size, FileChannel in)
      throws IOException {
    SparseEntry sparse =
        withHoles && size >= SparseEntry.HOLE_BYTES ? new SparseEntry(in, size) : null;
    if (sparse != null && sparse.hasHoles()) {
      // Between entries the library holds nothing back.
      sparse.writeTo(out, raw(name), mode, millis);
    } else {
      file(name, mode, millis, size, Channels.newInputStream(in));
    }
  }

  /** A character for each byte, so that the library passes any name on unchanged. */
  private static String raw(String name) {
    return new String(FileNames.toBytes(name), ISO_8859_1);
  }

  private static TarArchiveEntry entry(String name, byte kind, int mode, long millis) {
    TarArchiveEntry entry = new TarArchiveEntry(raw(name), kind);
    entry.setMode(mode & 0777);
    entry.setLastModifiedTime(FileTime.fromMillis(millis));
    return entry;
  }
}
