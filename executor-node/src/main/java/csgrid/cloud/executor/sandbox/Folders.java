package csgrid.cloud.executor.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Work on folders that a command has had its hands on. No link is ever followed. */
public final class Folders {
  private static final Set<PosixFilePermission> OWNER_ALL =
      PosixFilePermissions.fromString("rwx------");

  private static final int DEEP_CHARACTERS = 512;

  private Folders() {}

  /** Deletes a file, link or tree, read-only folders included. A missing one is no error. */
  public static void delete(Path path) throws IOException {
    Deque<Path> trees = new ArrayDeque<>();
    empty(path, path, trees);
    while (!trees.isEmpty()) {
      Path tree = trees.remove();
      empty(tree, path, trees);
      Files.delete(tree);
    }
    Files.deleteIfExists(path);
  }

  // A command can nest folders beyond the longest path, so deep ones move to the top for later.
  private static void empty(Path folder, Path top, Deque<Path> later) throws IOException {
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      return;
    }
    makeUsable(folder);
    for (Path child : list(folder)) {
      if (child.toString().length() - top.toString().length() > DEEP_CHARACTERS
          && Files.isDirectory(child, NOFOLLOW_LINKS)) {
        makeUsable(child);
        later.add(Files.move(child, top.resolve(UUID.randomUUID().toString())));
      } else {
        empty(child, top, later);
        Files.deleteIfExists(child);
      }
    }
  }

  /** Makes {@code base} and each step down to {@code folder} a real folder, whatever was there. */
  public static void ensure(Path base, Path folder) throws IOException {
    if (!folder.equals(base)) {
      ensure(base, requireNonNull(folder.getParent(), "the folder lies outside its base"));
    }
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      makeUsable(folder);
    } else {
      Files.deleteIfExists(folder);
      Files.createDirectory(folder);
    }
  }

  /** Creates a folder that only the executor's user may enter. */
  public static Path createPrivate(Path folder) throws IOException {
    return Files.setPosixFilePermissions(Files.createDirectories(folder), OWNER_ALL);
  }

  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    }
  }

  private static void makeUsable(Path folder) throws IOException {
    Set<PosixFilePermission> mode = new HashSet<>(Files.getPosixFilePermissions(folder));
    if (mode.addAll(OWNER_ALL)) {
      Files.setPosixFilePermissions(folder, mode);
    }
  }
}
