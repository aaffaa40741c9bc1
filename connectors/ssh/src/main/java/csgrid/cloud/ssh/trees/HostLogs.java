package csgrid.cloud.ssh.trees;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.script.RunningScript;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads commands' logs on a host. A path is absolute, or relative to the host's home. */
public final class HostLogs {
  private static final ShellScript SCRIPT = new ShellScript(HostLogs.class, "logs.sh");
  private static final Duration PIECE_LIMIT = Duration.ofSeconds(30);
  private static final Pattern SIZE = Pattern.compile(" *(\\d{1,18})\n");
  private static final int NOTE_BYTES = 1024;
  private static final int STEP_END_BYTES = 64 << 10;

  private HostLogs() {}

  /** How far the supervisor lets a log pass its limit: by its notes, and each later step's end. */
  public static long slackFor(Task task) {
    return NOTE_BYTES + Math.max(0L, task.steps().size() - 1) * (STEP_END_BYTES + NOTE_BYTES);
  }

  /** Gives {@code piece} the bytes and the whole log's size. Empty if there is no log. */
  public static <T> Optional<T> readPiece(
      ScriptHost host, String path, long offset, long most, BiFunction<byte[], Long, T> piece)
      throws IOException {
    byte[] answer =
        host.run(SCRIPT.with("piece", path, offset, most), PIECE_LIMIT)
            .orThrow("read " + path)
            .stdout();
    Matcher line = SIZE.matcher(new String(answer, 0, Math.min(answer.length, 32), US_ASCII));
    if (!line.lookingAt()) {
      return Optional.empty();
    }
    byte[] bytes = Arrays.copyOfRange(answer, line.end(), answer.length);
    // The log may have grown since its size was read.
    long size =
        Math.max(Long.parseLong(line.group(1)), bytes.length == 0 ? 0 : offset + bytes.length);
    return Optional.of(piece.apply(bytes, size));
  }

  static void download(ScriptHost host, String path, long limit, Task task, Path local)
      throws IOException {
    try (RunningScript running = host.open(SCRIPT.with("whole", path, limit, slackFor(task)))) {
      running.stdin().close();
      Files.copy(running.stdout(), local, StandardCopyOption.REPLACE_EXISTING);
      running.awaitSuccess("read " + path);
    }
  }
}
