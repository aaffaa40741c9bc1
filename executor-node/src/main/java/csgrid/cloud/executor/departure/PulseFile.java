package csgrid.cloud.executor.departure;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes a file, if there is one, which tells {@code sga-node guard} to spare the machine. */
public record PulseFile(@Nullable Path file) implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(PulseFile.class);

  @Override
  public void run() {
    try {
      if (file != null) {
        // In place and always as long, which a full disk allows.
        Files.writeString(file, UUID.randomUUID() + "\n", CREATE, WRITE);
      }
    } catch (IOException e) {
      LOG.warn("Cannot write {}, so the guard may delete this machine: {}", file, e.toString());
    }
  }
}
