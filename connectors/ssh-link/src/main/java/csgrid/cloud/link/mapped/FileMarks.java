package csgrid.cloud.link.mapped;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileStatus;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Marks of the server's files at one moment, by which a later edit is noticed. */
final class FileMarks {
  private final Set<String> marks;

  FileMarks(byte[] encoded) {
    marks = new HashSet<>(Arrays.asList(FileNames.fromBytes(encoded).split("\0", -1)));
  }

  /** It follows no link, and passes over what it cannot read. */
  static byte[] encode(Collection<Path> trees) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path tree : trees) {
      Files.walkFileTree(
          tree,
          new SimpleFileVisitor<Path>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes about)
                throws IOException {
              text.append(changeTime(file)).append(mark(file, about)).append('\0');
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
              return FileVisitResult.CONTINUE;
            }
          });
    }
    return FileNames.toBytes(text.toString());
  }

  /** An earlier version's marks have no change time. */
  boolean showsUnchanged(Path file, BasicFileAttributes now) throws IOException {
    return marks.contains(changeTime(file) + mark(file, now)) || marks.contains(mark(file, now));
  }

  /** It shows an edit that keeps the size and the modification time. */
  private static String changeTime(Path file) throws IOException {
    FileStatus status = FileStatus.ifPresent(file);
    return (status == null ? "gone" : status.changed()) + " ";
  }

  private static String mark(Path file, BasicFileAttributes about) {
    return about.fileKey()
        + " "
        + about.size()
        + " "
        + about.lastModifiedTime()
        + " "
        + FileNames.textOf(file);
  }
}
