package csgrid.cloud.core.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads SQLite's native library and deletes the copy that the driver unpacks for it. The driver
 * would keep one copy for each class loader until the JVM exits, and for ever after a crash.
 */
public final class SqliteLibrary {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteLibrary.class);
  private static final Path MAPPED_FILES = Paths.get("/proc/self/maps");

  private static boolean loaded;

  private SqliteLibrary() {}

  public static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    Path folder =
        Paths.get(System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir")));
    try {
      SQLiteJDBCLoader.initialize();
    } catch (Exception e) {
      throw new IOException(
          "Cannot load SQLite's native library from "
              + folder
              + ". Set the system property org.sqlite.tmpdir to a writable folder that has"
              + " space and is not mounted noexec",
          e);
    }
    loaded = true;
    deleteLoadedCopies(folder);
  }

  /** A copy that is not mapped here may be one that another process is about to load. */
  private static void deleteLoadedCopies(Path folder) {
    try (DirectoryStream<Path> copies =
        Files.newDirectoryStream(folder, "sqlite-*-libsqlitejdbc.so")) {
      String mapped = new String(Files.readAllBytes(MAPPED_FILES), UTF_8);
      for (Path copy : copies) {
        if (mapped.contains(copy.getFileName().toString())) {
          Files.deleteIfExists(copy);
          Files.deleteIfExists(Paths.get(copy + ".lck"));
        }
      }
    } catch (IOException e) {
      LOG.debug("SQLite's native library stays in {} until the JVM exits", folder, e);
    }
  }
}
