package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.executor.linux.Inodes;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.protocol.view.RootFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** An untrusted tree that lies in a folder of this machine, and that nothing changes meanwhile. */
final class FolderFiles extends RootFiles {
  private static final int LONGEST_TEXT = 1 << 20;

  private final Path folder;

  FolderFiles(Path folder) {
    this.folder = folder;
  }

  /** Where a path without links lies on this machine. */
  Path at(String real) {
    return folder.resolve(FileNames.toPath(real.substring(1)));
  }

  /** Whether the path means what it says, with no link on the way or at its end. */
  boolean isDirect(String path) throws IOException {
    return resolve(path).equals(path);
  }

  /** A small file's text, or nothing. */
  String text(String path) throws IOException {
    Path file = at(resolve(path));
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS) || Files.size(file) > LONGEST_TEXT) {
      return "";
    }
    return FileNames.fromBytes(Files.readAllBytes(file));
  }

  @Override
  protected Optional<String> linkTarget(String path) throws IOException {
    return Inodes.isLink(at(path))
        ? Optional.of(FileNames.textOf(Files.readSymbolicLink(at(path))))
        : Optional.empty();
  }

  /** Whether a path without links is a folder that holds anything. */
  boolean isFilledFolder(String path) throws IOException {
    if (!Files.isDirectory(at(path), NOFOLLOW_LINKS)) {
      return false;
    }
    try (DirectoryStream<Path> children = Files.newDirectoryStream(at(path))) {
      return children.iterator().hasNext();
    }
  }
}
