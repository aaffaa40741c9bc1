package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A /dev that commands share and cannot change. It holds what bubblewrap's own would, but takes one
 * mount where that takes one for each device.
 */
final class DevFolder {
  private static final Logger LOG = LoggerFactory.getLogger(DevFolder.class);
  private static final List<String> DEVICES =
      List.of("null", "zero", "full", "random", "urandom", "tty");
  private static final Map<String, String> LINKS =
      Map.of(
          "fd", "/proc/self/fd",
          "stdin", "/proc/self/fd/0",
          "stdout", "/proc/self/fd/1",
          "stderr", "/proc/self/fd/2",
          "core", "/proc/kcore",
          "ptmx", "pts/ptmx");

  private DevFolder() {}

  /** Null where devices cannot be made, or do not work on that disk. */
  static @Nullable Path make(Path folder) {
    try {
      FileTrees.delete(folder);
      for (Path each : List.of(folder, folder.resolve("pts"), folder.resolve("shm"))) {
        Files.setAttribute(Files.createDirectories(each), "unix:mode", 0755);
      }
      // With -a, cp makes a device anew and never reads it.
      List<String> words = new ArrayList<>(List.of(Programs.find("cp"), "-at", folder.toString()));
      DEVICES.forEach(name -> words.add("/dev/" + name));
      Processes.Answer copied = Processes.run(words);
      if (!copied.succeeded()) {
        throw new IOException(copied.text());
      }
      for (Map.Entry<String, String> link : LINKS.entrySet()) {
        Files.createSymbolicLink(folder.resolve(link.getKey()), Path.of(link.getValue()));
      }
      Files.readAllBytes(folder.resolve("null"));
      return folder;
    } catch (IOException e) {
      LOG.debug("Bubblewrap will build a /dev for each command", e);
      return null;
    }
  }
}
