package csgrid.cloud.server.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.core.journal.JournalCopy;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Copies folders in which a server may be at work. It replaces nothing, and follows no link. */
final class FolderCopy {
  private static final byte[] SQLITE = "SQLite format 3".getBytes(US_ASCII);
  private static final Pattern SQLITE_HELPER = Pattern.compile("(.*)-(wal|shm)");

  private FolderCopy() {}

  /** Copies the SQLite files at the top of a folder, each as it was at one moment. */
  static void databases(Path from, Path to) throws IOException {
    PrivateFiles.folder(to);
    for (Path file : databasesIn(from)) {
      Path copy = to.resolve(String.valueOf(file.getFileName()));
      JournalCopy.copyWhole(file, PrivateFiles.file(copy));
      Path log = Path.of(copy + "-wal");
      if (Files.exists(log)) {
        PrivateFiles.file(log);
      }
    }
  }

  /** Copies what {@link #databases} has not. A later log would not fit the earlier database. */
  static void rest(Path from, Path to, Predicate<Path> wanted) throws IOException {
    Set<Path> taken = new HashSet<>();
    if (Files.exists(to)) {
      try (Stream<Path> copies = Files.walk(to)) {
        copies
            .filter(Files::isRegularFile)
            .forEach(copy -> taken.add(from.resolve(to.relativize(copy))));
      }
    }
    copy(
        from,
        to,
        wanted.and(
            path -> {
              Matcher helper = SQLITE_HELPER.matcher(path.toString());
              return !helper.matches() || !taken.contains(Path.of(helper.group(1)));
            }));
  }

  static void whole(Path from, Path to) throws IOException {
    copy(from, to, path -> true);
  }

  static void refuseToReplaceDatabases(Path from, Path to) throws IOException {
    for (Path file : databasesIn(from)) {
      Path present = to.resolve(String.valueOf(file.getFileName()));
      if (Files.exists(present) || Files.exists(Path.of(present + "-wal"))) {
        throw new IOException(
            "The journal %s is in the way, and may be newer than the backup's. Move its folder away"
                .formatted(present));
      }
    }
  }

  /** One wait for the whole file system, since one for each file would take far longer. */
  static void sync(Path folder) throws IOException {
    Process sync =
        new ProcessBuilder("sync", "-f", folder.toAbsolutePath().toString()).inheritIO().start();
    if (sync.onExit().join().exitValue() != 0) {
      throw new IOException("The disk has not taken all of " + folder + ". Check its space");
    }
  }

  private static List<Path> databasesIn(Path folder) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : FileTrees.list(folder)) {
      if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) && isDatabase(file)) {
        found.add(file);
      }
    }
    return found;
  }

  private static boolean isDatabase(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(SQLITE.length), SQLITE);
    } catch (NoSuchFileException justRemoved) {
      return false;
    }
  }

  private static void copy(Path from, Path to, Predicate<Path> wanted) throws IOException {
    Files.walkFileTree(
        from,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes seen)
              throws IOException {
            if (!wanted.test(folder)) {
              return FileVisitResult.SKIP_SUBTREE;
            }
            PrivateFiles.folder(to.resolve(from.relativize(folder)));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes seen) throws IOException {
            Path copy = to.resolve(from.relativize(file));
            if (wanted.test(file)
                && !seen.isOther()
                && !Files.exists(copy, LinkOption.NOFOLLOW_LINKS)) {
              try {
                Files.copy(
                    file, copy, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
              } catch (NoSuchFileException e) {
                return visitFileFailed(file, e);
              }
            }
            return FileVisitResult.CONTINUE;
          }

          /** The server removes what has expired while the copy is made. */
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException && !file.equals(from)) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
  }
}
