package csgrid.cloud.store.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.apply.Staging;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Files on their way down, which have hidden names beside their places until they are whole. */
final class PartialFiles {
  private static final int OWNER_ACCESS = 0600;

  /** From the highest bit of a mode to the lowest. */
  private static final List<PosixFilePermission> BITS = Arrays.asList(PosixFilePermission.values());

  private PartialFiles() {}

  /** A name that the next try finds again. */
  static RealPath named(RealPath target, String key) {
    return beside(target, Hash.of(key.getBytes(UTF_8)));
  }

  static RealPath unique(RealPath target) {
    byte[] key = new byte[Hash.BYTES];
    ThreadLocalRandom.current().nextBytes(key);
    return beside(target, Hash.read(ByteBuffer.wrap(key)));
  }

  /** Nobody else may read it until it has its real mode. */
  static FileChannel open(Path partial, StandardOpenOption creation) throws IOException {
    Set<OpenOption> options = new HashSet<>();
    // Opening it only to write would wait if it had been swapped for a FIFO.
    Collections.addAll(
        options, creation, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
    return FileChannel.open(
        partial, options, PosixFilePermissions.asFileAttribute(bitsOf(OWNER_ACCESS)));
  }

  /** Gives a whole file its time and mode, and then its name. */
  static void commit(Handle folder, RealPath partial, Entry entry, RealPath target)
      throws IOException {
    folder.on(
        partial.name(),
        file -> {
          FileTime now = FileTime.fromMillis(System.currentTimeMillis());
          Files.getFileAttributeView(file, BasicFileAttributeView.class)
              .setTimes(FileTime.fromMillis(entry.modifiedMillis()), now, null);
          return Files.setPosixFilePermissions(file, bitsOf(entry.mode()));
        });
    Files.move(
        folder.path().resolve(partial.name()),
        folder.path().resolve(target.name()),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private static RealPath beside(RealPath target, Hash key) {
    return target.parent().child(Paths.get(Staging.nameFor(key)));
  }

  private static Set<PosixFilePermission> bitsOf(int mode) {
    Set<PosixFilePermission> bits = EnumSet.noneOf(PosixFilePermission.class);
    for (int bit = 0; bit < BITS.size(); bit++) {
      if ((mode & (0400 >> bit)) != 0) {
        bits.add(BITS.get(bit));
      }
    }
    return bits;
  }
}
