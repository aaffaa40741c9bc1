package csgrid.cloud.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The mock server and the packaged plugins in a JVM that can be killed, and started again on the
 * same folder. One thread makes the calls, and any thread may kill.
 */
public final class HostProcess implements AutoCloseable {
  static final String USER = "user";
  private static final int KILLED = 137;
  private static final ObjectMapper JSON = new ObjectMapper();

  enum Order {
    PREPARE,
    EXECUTE,
    PROGRESS,
    TAKE_DONE,
    RETRIEVED,
    FOOTPRINT
  }

  record Request(Order order, String subject, String script) {}

  /** The outcome is {@code COMPLETED}, {@code LOST}, or why the files could not be fetched. */
  public record Ended(String id, String outcome, int reports, String outputFolder) {
    public String output(String fileName) throws IOException {
      return Files.readString(Path.of(outputFolder, fileName));
    }
  }

  record Footprint(long liveHeapBytes, Map<String, Long> threadsByPool) {
    long threads() {
      return threadsByPool.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  /** A call met a host that had been sent SIGKILL. It may or may not have taken effect. */
  static final class Killed extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final Path dist;
  private final Path folder;
  private final String connector;
  private volatile @Nullable Process process;

  public HostProcess(Path dist, Path folder, Properties settings) throws IOException {
    this(dist, folder, "azure", settings);
  }

  public HostProcess(Path dist, Path folder, String connector, Properties settings)
      throws IOException {
    this.connector = connector;
    this.dist = dist;
    this.folder = Files.createDirectories(folder);
    try (Writer file = Files.newBufferedWriter(folder.resolve("sga.properties"))) {
      settings.store(file, null);
    }
    Files.writeString(folder.resolve("breaches"), "");
  }

  /** Returns at once. The next call waits until the SGA has registered. */
  public void start() throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                // Otherwise a full collection may leave garbage in place, and count it as live.
                "-XX:MarkSweepDeadRatio=0",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                HostMain.class.getName(),
                dist.resolve("plugins").toString(),
                folder.resolve("server").toString(),
                folder.resolve("sga.properties").toString(),
                folder.resolve("breaches").toString(),
                connector)
            .redirectError(Redirect.appendTo(folder.resolve("errors.log").toFile()))
            .start();
  }

  /** Sends SIGKILL, and waits for the process to be gone. */
  public void kill() {
    Process running = running();
    running.toHandle().destroyForcibly();
    running.onExit().join();
  }

  public Path project(String name) throws IOException {
    return Files.createDirectories(folder.resolve("server/projects").resolve(USER).resolve(name));
  }

  /** Sends a project's files for a shell script, and gives the command's id. */
  public String prepare(String project, String script) throws IOException {
    return call(new Request(Order.PREPARE, project, script), new TypeReference<>() {});
  }

  /** Executes a prepared command, unless the SGA is known to have taken it. */
  public void execute(String id) throws IOException {
    call(new Request(Order.EXECUTE, id, ""), new TypeReference<Boolean>() {});
  }

  public Map<String, String> progress(String id) throws IOException {
    return call(new Request(Order.PROGRESS, id, ""), new TypeReference<>() {});
  }

  /** The commands that have ended since the last call. A new process starts with all of them. */
  public List<Ended> takeDone() throws IOException {
    return call(new Request(Order.TAKE_DONE, "", ""), new TypeReference<>() {});
  }

  public List<String> retrieved() throws IOException {
    return call(new Request(Order.RETRIEVED, "", ""), new TypeReference<>() {});
  }

  Footprint footprint() throws IOException {
    return call(new Request(Order.FOOTPRINT, "", ""), new TypeReference<>() {});
  }

  /** The breaches of CSGrid's contract that any of the processes has found. */
  public List<String> breaches() throws IOException {
    return Files.readAllLines(folder.resolve("breaches"));
  }

  /** Stops the SGA in the usual way. */
  @Override
  public void close() throws IOException, InterruptedException {
    Process running = process;
    if (running != null && running.isAlive()) {
      running.getOutputStream().close();
      if (!running.waitFor(2, TimeUnit.MINUTES)) {
        kill();
        throw new IOException("The host did not stop within 2 minutes");
      }
    }
  }

  private <T> T call(Request request, TypeReference<T> type) throws IOException {
    Process running = running();
    IOException failure = null;
    try {
      Writer requests = running.outputWriter(UTF_8);
      requests.write(JSON.writeValueAsString(request) + "\n");
      requests.flush();
      String answer = running.inputReader(UTF_8).readLine();
      if (answer != null) {
        return JSON.readValue(answer, type);
      }
    } catch (IOException e) {
      failure = e;
    }
    Process ended = running.onExit().orTimeout(2, TimeUnit.MINUTES).join();
    if (ended.exitValue() == KILLED) {
      throw new Killed();
    }
    throw new IOException(
        "The host ended during %s:%n%s"
            .formatted(request.order(), Files.readString(folder.resolve("errors.log"))),
        failure);
  }

  private Process running() {
    Process running = process;
    if (running == null) {
      throw new IllegalStateException("The host has not been started");
    }
    return running;
  }
}
