package csgrid.cloud.server.tes.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes files and folders in a user's folder. Whoever can use a folder can use what is new in it,
 * whichever account the server has.
 */
final class LocalOutputs {
  private static final Logger LOG = LoggerFactory.getLogger(LocalOutputs.class);

  /** Or one task could take its rights from a folder that another has not yet given any. */
  private static final Object MAKING = new Object();

  private LocalOutputs() {}

  /** The file is whole and on the disk on return, or else it is as it was. */
  static void replace(RealPath file, InputStream content, boolean executable) throws IOException {
    try (Handle folder = file.parent().openFolder()) {
      Path partial = folder.path().resolve(".sga-" + UUID.randomUUID());
      try {
        try (FileChannel out = PrivateFiles.create(partial)) {
          content.transferTo(Channels.newOutputStream(out));
          out.force(true);
        }
        inherit(folder, partial, executable);
        Files.move(partial, folder.path().resolve(file.name()), ATOMIC_MOVE);
      } catch (IOException e) {
        Files.deleteIfExists(partial);
        throw FileFaults.named(e);
      }
      folder.sync();
    }
  }

  /** Makes a folder and its missing parents, below a granted one that must exist. */
  static void makeFolders(RealPath wanted, Path granted) throws IOException {
    synchronized (MAKING) {
      try {
        wanted.openFolder().close();
      } catch (NoSuchFileException missing) {
        if (wanted.path().equals(granted)) {
          throw missing;
        }
        makeFolders(wanted.parent(), granted);
        make(wanted);
      }
    }
  }

  private static void make(RealPath wanted) throws IOException {
    try (Handle parent = wanted.parent().openFolder()) {
      try {
        inherit(parent, Files.createDirectory(parent.path().resolve(wanted.name())), true);
        parent.sync();
      } catch (FileAlreadyExistsException byItsUser) {
        wanted.openFolder().close();
      } catch (IOException e) {
        throw FileFaults.named(e);
      }
    }
  }

  private static void inherit(Handle folder, Path made, boolean executable) throws IOException {
    PosixFileAttributes above = Files.readAttributes(folder.path(), PosixFileAttributes.class);
    Set<PosixFilePermission> mode = EnumSet.of(OWNER_READ);
    mode.addAll(above.permissions());
    // As in /tmp, where it is the sticky bit that makes that safe.
    mode.remove(OTHERS_WRITE);
    if (!executable) {
      mode.removeAll(Set.of(OWNER_EXECUTE, GROUP_EXECUTE, OTHERS_EXECUTE));
    }
    PosixFileAttributeView rights =
        Files.getFileAttributeView(made, PosixFileAttributeView.class, NOFOLLOW_LINKS);
    try {
      rights.setPermissions(mode);
      rights.setGroup(above.group());
      rights.setOwner(above.owner());
    } catch (FileSystemException e) {
      LOG.debug("A new output stays the server's own", e);
    }
  }
}
