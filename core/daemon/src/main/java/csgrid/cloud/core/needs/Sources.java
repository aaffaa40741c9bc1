package csgrid.cloud.core.needs;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Optional;

/** What one user's parameters may name. It is not asked about the administrator's rules. */
@FunctionalInterface
public interface Sources {
  /** For the account that runs the server, which can read all that the server can. */
  Sources LOCAL = Paths::get;

  /** The name of a file of the server in the tree that holds only it. */
  TreePath LONE_FILE = TreePath.of(".sga-lone-file");

  /**
   * The server's own file or folder at an absolute path, for a machine to use in place.
   *
   * @throws IOException with a message for the user, if they may not name it
   */
  Path open(String path) throws IOException;

  /** The same for the server to read. A link that is swapped in afterwards leads nowhere. */
  default RealPath resolve(String path) throws IOException {
    return RealPath.of(open(path));
  }

  /** Whether users can change these paths, so that an image must be copied before it is read. */
  default boolean usersMayWrite() {
    return false;
  }

  /**
   * The tree that the user's client has sent for a path of its own computer, which is then in the
   * store. A file comes as a tree that holds only it.
   */
  default Optional<String> sentTree(String path, FileStore into) throws IOException {
    return Optional.empty();
  }
}
