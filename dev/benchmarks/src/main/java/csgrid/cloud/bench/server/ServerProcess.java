package csgrid.cloud.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One folder's {@code sga serve} on a local cloud, and its clients. */
final class ServerProcess implements AutoCloseable {
  private static final double NANOS = 1e9;

  private final Path sga;
  private final Path folder;
  private final Process process;
  private final double startSeconds;

  /** What a client printed, and how long it took from its start to its exit. */
  record Run(String output, double seconds) {}

  ServerProcess(Path dist, Path folder, String... settings) throws IOException {
    this.sga = dist.resolve("bin/sga");
    this.folder = folder;
    List<String> words = new ArrayList<>(List.of("serve"));
    Stream.of(settings).forEach(setting -> words.addAll(List.of("--set", setting)));
    Path log = Path.of(folder + ".log");
    ProcessBuilder serve = command(words).redirectError(Redirect.appendTo(log.toFile()));
    serve.environment().merge("SGA_JAVA_OPTS", "-Xmx512m", (given, heap) -> heap + " " + given);
    long began = System.nanoTime();
    process = serve.start();
    BufferedReader lines = process.inputReader(UTF_8);
    if (lines.lines().noneMatch("ready"::equals)) {
      throw new IOException("The server did not start: " + Files.readString(log));
    }
    startSeconds = (System.nanoTime() - began) / NANOS;
  }

  double startSeconds() {
    return startSeconds;
  }

  /** Fails unless the client exits with one of {@code codes}. */
  Run run(Set<Integer> codes, String... words) throws IOException, InterruptedException {
    Path errors = Path.of(folder + ".client.log");
    long began = System.nanoTime();
    Process client = command(List.of(words)).redirectError(errors.toFile()).start();
    String output = new String(client.getInputStream().readAllBytes(), UTF_8);
    if (!codes.contains(client.waitFor())) {
      throw new IOException("sga " + words[0] + " failed: " + Files.readString(errors));
    }
    return new Run(output, (System.nanoTime() - began) / NANOS);
  }

  /** Submits copies of {@code true}, and checks that each got an id. */
  double submit(Path project, int copies) throws IOException, InterruptedException {
    Run run =
        run(
            Set.of(0),
            "submit",
            "--project",
            project.toString(),
            "--copies",
            "" + copies,
            "--",
            "true");
    if (run.output().lines().distinct().count() != copies) {
      throw new IOException("The server did not accept " + copies + " commands");
    }
    return run.seconds();
  }

  /** Cancels every command, and returns the seconds until the last has ended. */
  double cancelAll() throws IOException, InterruptedException {
    return run(Set.of(0), "cancel", "--all").seconds()
        + run(Set.of(0, 143), "status", "--wait").seconds();
  }

  long residentMegabytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
        .sum();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private ProcessBuilder command(List<String> words) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of(sga.toString()), words.stream()).toList());
    builder.environment().put("SGA_DIR", folder.toString());
    return builder;
  }
}
