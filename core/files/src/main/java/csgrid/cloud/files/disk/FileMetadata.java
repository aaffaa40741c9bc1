package csgrid.cloud.files.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;

/** Gives local files, folders and links what an {@link Entry} says of them. */
public final class FileMetadata {
  private static final int SPECIAL_BITS = 07000;

  private FileMetadata() {}

  /** Sets the time and the mode of a file or folder. */
  public static void set(Path file, Entry entry) throws IOException {
    Files.setLastModifiedTime(file, FileTime.fromMillis(entry.modifiedMillis()));
    if (entry.kind() == Entry.Kind.FOLDER) {
      setMode(file, entry.mode());
    } else {
      Files.setAttribute(file, "unix:mode", entry.mode());
    }
  }

  /** Sets the permission bits alone, so that a folder keeps the setgid bit it has inherited. */
  public static void setMode(Path file, int mode) throws IOException {
    int old = (Integer) Files.getAttribute(file, "unix:mode");
    if ((old & 0777) != mode) {
      Files.setAttribute(file, "unix:mode", (old & SPECIAL_BITS) | mode);
    }
  }

  public static void makeLink(Path link, Entry entry) throws IOException {
    Files.createSymbolicLink(link, FileNames.toPath(entry.linkTarget()));
    try {
      Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS)
          .setTimes(FileTime.fromMillis(entry.modifiedMillis()), null, null);
    } catch (FileSystemException unsupported) {
      // Before Java 13 a link's own time cannot be set. The link is right without it.
    }
  }
}
