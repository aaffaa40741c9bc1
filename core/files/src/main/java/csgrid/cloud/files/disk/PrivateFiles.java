package csgrid.cloud.files.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Folders and files that only their owner can use, whatever the umask and whoever made them. */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");

  private PrivateFiles() {}

  /** Makes a private folder and its missing parents, or makes an existing folder private. */
  public static Path folder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(FOLDER));
    }
    return restrict(folder, FOLDER);
  }

  /** Makes an empty private file, or makes an existing file private. */
  public static Path file(Path file) throws IOException {
    try {
      return Files.createFile(file, PosixFilePermissions.asFileAttribute(FILE));
    } catch (FileAlreadyExistsException e) {
      return restrict(file, FILE);
    }
  }

  /** Makes a private file and opens it for writing. Nothing may have its name yet. */
  public static FileChannel create(Path file) throws IOException {
    Set<OpenOption> options = new HashSet<>();
    Collections.addAll(options, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    return FileChannel.open(file, options, PosixFilePermissions.asFileAttribute(FILE));
  }

  private static Path restrict(Path path, Set<PosixFilePermission> mode) throws IOException {
    return Files.getPosixFilePermissions(path).equals(mode)
        ? path
        : Files.setPosixFilePermissions(path, mode);
  }
}
