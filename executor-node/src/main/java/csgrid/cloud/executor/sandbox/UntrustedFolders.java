package csgrid.cloud.executor.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Work on folders that a command has had its hands on. No link is ever followed. */
public final class UntrustedFolders {
  private UntrustedFolders() {}

  /** Makes {@code base} and each step down to {@code folder} a real folder, whatever was there. */
  public static void ensure(Path base, Path folder) throws IOException {
    if (!folder.equals(base)) {
      ensure(base, requireNonNull(folder.getParent(), "the folder lies outside its base"));
    }
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      FileTrees.openToOwner(folder);
    } else {
      Files.deleteIfExists(folder);
      Files.createDirectory(folder);
    }
  }
}
