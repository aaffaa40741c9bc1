package csgrid.cloud.cli.common;

import csgrid.cloud.files.disk.FileTrees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private folder for the length of one command. */
public final class TemporaryFolder implements Closeable {
  /** Where such folders go, unless a cluster's nodes must see them. */
  public static final Path USUAL_PARENT = Path.of(System.getProperty("java.io.tmpdir"));

  private final Path path;
  private boolean kept;

  public TemporaryFolder(Path parent) throws IOException {
    path = Files.createTempDirectory(parent, "sga-").toRealPath();
  }

  public Path path() {
    return path;
  }

  /** Leaves the folder in place, since it holds something that is nowhere else. */
  public void keep() {
    kept = true;
  }

  @Override
  public void close() throws IOException {
    if (!kept) {
      FileTrees.delete(path);
    }
  }
}
