package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * How bubblewrap gets at one attempt's files and layers. One thread, the launching one, calls it.
 */
interface MountSources {
  /** The path by which bubblewrap finds a file that the command's user may use as it is. */
  Path reach(Path file) throws IOException;

  /** The same for an unpacked tree, which belongs to the executor. It is shown read-only. */
  Path readable(Path tree) throws IOException;

  /**
   * The arguments that make an image the root. It can be written, and what is written goes to
   * {@code changes}, an empty folder that may also get a copy of the whole image.
   */
  List<String> root(Path image, Path changes) throws IOException;

  /** The project as a snapshot with {@code upper} laid over it. */
  Path overlay(Path snapshot, Path upper) throws IOException;

  /** Makes the folder that overlayfs wants beside an upper one. */
  static Path workFolderOf(Path upper) throws IOException {
    return Files.createDirectory(upper.resolveSibling(upper.getFileName() + "-work"));
  }

  /** Unlike Java, cp keeps hard links and holes, and shares blocks where the disk can. */
  static void copy(Path tree, Path folder) throws IOException {
    Processes.Answer copied =
        Processes.run(
            List.of(Programs.find("cp"), "-aT", "--reflink=auto", "--", "" + tree, "" + folder));
    if (!copied.succeeded()) {
      throw new IOException(copied.text().lines().findFirst().orElse("cannot copy " + tree));
    }
  }
}
