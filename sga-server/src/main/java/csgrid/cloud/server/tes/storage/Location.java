package csgrid.cloud.server.tes.storage;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder at a URL that its user may name. Paths are relative to it, so the root is the
 * location itself.
 */
public interface Location {
  /**
   * One state of one file.
   *
   * @param file the same for every URL that leads to the file
   * @param mark differs between any two contents, once it has settled
   * @param settled false while a change could still leave the mark as it is
   */
  record Version(String file, String mark, boolean settled) {
    public Version asSettled() {
      return new Version(file, mark, true);
    }
  }

  /** Opens a file, only during the visit that tells of it. */
  interface Content {
    InputStream open() throws IOException;

    /** Tries to make every later change show in the mark. Call it before the file is read. */
    default boolean settle() throws IOException {
      return false;
    }
  }

  /** Hears of what a location holds, parents first. */
  interface Visitor {
    /** The size may be -1 if it is unknown. The version is null if changes cannot be told. */
    void file(Entry file, @Nullable Version version, Content content) throws IOException;

    void folderOrLink(Entry entry) throws IOException;
  }

  /** Throws if nothing is there. */
  void read(Visitor visitor) throws IOException;

  /** Throws if it could never be written. */
  default void checkWritable() throws IOException {}

  /** Replaces a file whole or not at all, and returns once it is durable. */
  Version write(Entry file, InputStream content) throws IOException;

  /** Makes a folder and its parents, where there are such things. */
  default void makeFolder(TreePath path) throws IOException {}

  /** In the form in which the location was named. */
  String urlOf(TreePath path);
}
