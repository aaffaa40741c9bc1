package csgrid.cloud.core.cloud.machine;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves what a machine wrote on its serial console, which the cloud discards with the machine. */
public final class BootLogs {
  private static final Logger LOG = LoggerFactory.getLogger(BootLogs.class);
  private static final int KEPT = 20;

  private final Path folder;

  public BootLogs(Path folder) {
    this.folder = folder;
  }

  public void save(String machine, MachineListener.Console console) {
    Path file = folder.resolve(machine + ".log");
    try {
      if (!Files.exists(file)) {
        byte[] log = console.read();
        if (log.length == 0) {
          throw new IOException("it has written nothing yet");
        }
        write(file, log);
        LOG.warn(
            "Machine {} is deleted without having reported. Its console's log is in {}",
            machine,
            file);
      }
    } catch (IOException | RuntimeException e) {
      LOG.info("Machine {} leaves no console log: {}", machine, e.getMessage());
    }
  }

  private synchronized void write(Path file, byte[] log) throws IOException {
    PrivateFiles.folder(folder);
    DurableFiles.write(file, log);
    List<Path> newestFirst;
    try (Stream<Path> files = Files.list(folder)) {
      newestFirst =
          files
              .sorted(Comparator.comparingLong(path -> -path.toFile().lastModified()))
              .collect(Collectors.toList());
    }
    for (Path old : newestFirst.subList(Math.min(KEPT, newestFirst.size()), newestFirst.size())) {
      Files.delete(old);
    }
  }
}
