package csgrid.cloud.files.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.UUID;

/** Lists and deletes folders that no other account can change. No link is followed. */
public final class FileTrees {
  private static final int DEEP_CHARACTERS = 512;

  private FileTrees() {}

  /** What a folder holds directly, in order. */
  public static List<Path> list(Path folder) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      stream.forEach(children::add);
    } catch (DirectoryIteratorException e) {
      throw new IOException("Cannot list '" + folder + "'", e);
    }
    Collections.sort(children);
    return children;
  }

  /** Deletes a file, link or tree, read-only folders included. A missing one is no error. */
  public static void delete(Path path) throws IOException {
    if (deleteUnlessFull(path)) {
      return;
    }
    Deque<Path> later = new ArrayDeque<>();
    empty(path, path, later);
    while (!later.isEmpty()) {
      Path tree = later.remove();
      empty(tree, path, later);
      Files.delete(tree);
    }
    Files.deleteIfExists(path);
  }

  // Folders can nest beyond the longest path, so deep ones move to the top for later.
  private static void empty(Path folder, Path top, Deque<Path> later) throws IOException {

    openToOwner(folder);
    for (Path child : list(folder)) {
      boolean isDeep = child.toString().length() - top.toString().length() > DEEP_CHARACTERS;
      if (deleteUnlessFull(child)) {
        continue;
      }
      if (isDeep) {
        openToOwner(child);
        later.add(Files.move(child, top.resolve(UUID.randomUUID().toString())));
      } else {
        empty(child, top, later);
        Files.deleteIfExists(child);
      }
    }
  }

  private static boolean deleteUnlessFull(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
      return true;
    } catch (FileSystemException e) {
      // A folder can be emptied even where it cannot be removed.
      if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
        return false;
      }
      throw e;
    }
  }

  /** Lets a folder's owner list, enter and change it. */
  public static void openToOwner(Path folder) throws IOException {
    int mode = (Integer) Files.getAttribute(folder, "unix:mode");
    if ((mode & 0700) != 0700) {
      Files.setAttribute(folder, "unix:mode", mode | 0700);
    }
  }
}
