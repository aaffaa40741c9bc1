package csgrid.cloud.local.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A program that cannot outlive this JVM. It runs in a session of its own where {@code setsid}
 * exists, so that a terminal's Ctrl-C reaches only the JVM, which then stops things in order.
 */
public final class ChildProcess implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final Duration GLANCE = Duration.ofMillis(20);
  private static final int TAIL_LINES = 15;

  private final Process process;
  private final Path log;

  private ChildProcess(Process process, Path log) {
    this.process = process;
    this.log = log;
  }

  /** Starts {@code command} in {@code folder}, replacing {@code log} with its output. */
  public static ChildProcess start(
      List<String> command, Path folder, Map<String, String> extraEnvironment, Path log)
      throws IOException {
    Files.write(log, new byte[0]);
    return spawn(command, folder, extraEnvironment, log);
  }

  /** As {@link #start}, but keeps what {@code log} holds, and gives way to other programs. */
  public static ChildProcess startInBackground(
      List<String> command, Path folder, Map<String, String> extraEnvironment, Path log)
      throws IOException {
    List<String> line =
        new ArrayList<>(List.of("/bin/sh", "-c", Resources.text("low-priority.sh"), "-"));
    line.addAll(command);
    return spawn(line, folder, extraEnvironment, log);
  }

  private static ChildProcess spawn(
      List<String> command, Path folder, Map<String, String> extraEnvironment, Path log)
      throws IOException {
    List<String> line = new ArrayList<>();
    SearchPath.find("setsid", System.getenv()).ifPresent(setsid -> line.add(setsid.toString()));
    line.addAll(List.of("/bin/sh", "-c", Resources.text("tether.sh"), "tether"));
    line.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    builder.environment().putAll(extraEnvironment);
    return new ChildProcess(builder.start(), log);
  }

  /** The program's own process id: the wrappers around it all {@code exec}. */
  public long pid() {
    return process.pid();
  }

  /** Returns whether the program ended within {@code limit}. */
  public boolean awaitExit(Duration limit) throws InterruptedException {
    return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Waits for the program to print something. Empty if it ends first, or time runs out. */
  public Optional<MatchResult> awaitOutput(Pattern sign, Duration limit) throws IOException {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (!awaitExit(GLANCE) && System.nanoTime() - deadline < 0) {
        Optional<MatchResult> found = sign.matcher(output()).results().findFirst();
        if (found.isPresent()) {
          return found;
        }
      }
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while the local cloud was starting");
    }
  }

  public int exitCode() {
    return process.exitValue();
  }

  /** Runs {@code action} on another thread, so it may wait for a lock that a killer holds. */
  @SuppressWarnings("FutureReturnValueIgnored") // The action reports its own failures.
  public void onExit(Runnable action) {
    process.onExit().thenRunAsync(action, task -> new Thread(task, "local-cloud-exit").start());
  }

  public String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** The end of the output, for an error message. */
  public String lastOutput() throws IOException {
    List<String> lines = output().lines().toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
  }

  /** Sends SIGKILL to the program alone and waits. Returns the descendants that it had. */
  public List<ProcessHandle> kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    return descendants;
  }

  /** Asks the program to end, then kills whatever is left of its process tree. */
  @Override
  public void close() {
    if (!process.isAlive()) {
      return;
    }
    List<ProcessHandle> descendants = process.descendants().toList();
    try {
      // Closing the pipe makes the tether send SIGTERM.
      process.getOutputStream().close();
      awaitExit(GRACE);
    } catch (IOException e) {
      process.destroy();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }
}
