package csgrid.cloud.files.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** Writes that survive a power failure. */
public final class DurableFiles {
  private DurableFiles() {}

  /** Replaces a file with a private one. A reader, or a crash, finds the old bytes or the new. */
  public static void write(Path file, byte[] bytes) throws IOException {
    Path target = file.toAbsolutePath();
    Path partial = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      try (FileChannel out = PrivateFiles.create(partial)) {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
          out.write(rest);
        }
        out.force(true);
      }
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(partial);
      throw e;
    }
    sync(requireNonNull(target.getParent()));
  }

  /** Waits until a file's bytes, or a folder's names, are on the disk. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Makes a private folder and its missing parents, and waits until they are on the disk. */
  public static Path folder(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent == null || Files.isDirectory(folder)) {
      return PrivateFiles.folder(folder);
    }
    if (!Files.isDirectory(parent)) {
      folder(parent);
    }
    PrivateFiles.folder(folder);
    sync(parent);
    return folder;
  }
}
