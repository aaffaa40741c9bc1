package csgrid.cloud.server.sga;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.server.api.files.LogRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Copies an attempt's logs from its SGA to the server. */
public final class LogFiles {
  private LogFiles() {}

  public static String name(LogRequest.Output stream) {
    return "sga-" + stream.name().toLowerCase(Locale.ROOT) + ".log";
  }

  /** Both logs are on disk on return. One that the SGA does not have is empty. */
  public static void copy(Sga sga, String taskId, int attempt, Path folder) throws IOException {
    for (LogRequest.Output stream : LogRequest.Output.values()) {
      Path file = Files.createDirectories(folder).resolve(name(stream));
      try (OutputStream out = Files.newOutputStream(file)) {
        long offset = 0;
        byte[] piece;
        do {
          piece = sga.log(taskId, attempt, stream, offset);
          out.write(piece);
          offset += piece.length;
        } while (piece.length > 0);
      }
      DurableFiles.sync(file);
    }
    DurableFiles.sync(folder);
  }
}
