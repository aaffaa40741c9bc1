package csgrid.cloud.executor.cgroup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The kernel's cgroup files. Streams, unlike channels, still work on an interrupted thread. */
final class ControlFiles {
  /** A group stays busy for a moment after its last process has left its list. */
  private static final RetryPolicy<Object> WHILE_BUSY =
      RetryPolicy.builder()
          .handleIf(
              (Throwable fault) ->
                  fault instanceof FileSystemException refusal
                      && String.valueOf(refusal.getReason()).contains("busy"))
          .withDelay(Duration.ofMillis(5))
          .withMaxAttempts(200)
          .build();

  private ControlFiles() {}

  static String read(Path file) throws IOException {
    try (InputStream text = new FileInputStream(file.toFile())) {
      return new String(text.readAllBytes(), UTF_8).strip();
    }
  }

  static long number(Path file) throws IOException {
    return Long.parseLong(read(file));
  }

  /** The number on the line that starts with {@code key}, or zero. */
  static long field(String text, String key) {
    int start = ("\n" + text).indexOf("\n" + key + " ");
    if (start < 0) {
      return 0;
    }
    int end = text.indexOf('\n', start);
    return Long.parseLong(text, start + key.length() + 1, end < 0 ? text.length() : end, 10);
  }

  static List<Long> pids(Path group) throws IOException {
    return read(group.resolve("cgroup.procs")).lines().map(Long::valueOf).sorted().toList();
  }

  static void write(Path file, Object value) throws IOException {
    try (OutputStream text = new FileOutputStream(file.toFile())) {
      text.write(value.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new IOException("cannot write " + value + " to " + file + ": " + e.getMessage(), e);
    }
  }

  static void writeIfOffered(Path file, Object value) throws IOException {
    if (Files.exists(file)) {
      write(file, value);
    }
  }

  static void remove(Path group) throws IOException {
    try {
      if (!group.toFile().delete()) {
        Failsafe.with(WHILE_BUSY).run(() -> Files.deleteIfExists(group));
      }
    } catch (FailsafeException e) {
      throw new IOException("cannot remove " + group + ": " + e.getCause(), e);
    }
  }
}
