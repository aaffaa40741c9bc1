package csgrid.cloud.bench.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.server.client.ServerAddress;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A distribution's {@code sga serve}, whose machines have four cores each and stay up. */
final class WarmServer implements AutoCloseable {
  static final int CORES = 4;

  private final Path sga;
  private final Path folder;
  private final Process process;

  /** With no options, the server starts a local cloud of its own. */
  WarmServer(Path dist, Path parent, int machines, String... options)
      throws IOException, InterruptedException {
    sga = dist.resolve("bin/sga");
    archiveClasses(dist, parent);
    folder = Files.createTempDirectory(parent, "server");
    List<String> words = new ArrayList<>(List.of("serve"));
    words.addAll(List.of(options));
    for (String setting :
        List.of(
            "sga_max_machines=" + machines,
            "sga_pool_default_min=" + machines,
            "sga_pool_default_cores=" + CORES)) {
      words.addAll(List.of("--set", setting));
    }
    Path log = Path.of(folder + ".log");
    process = command(words).redirectError(log.toFile()).start();
    if (process.inputReader(UTF_8).lines().noneMatch("ready"::equals)) {
      throw new IOException("The server did not start: " + Files.readString(log));
    }
  }

  /** The seconds that {@code sga submit --wait} takes. Every command must succeed. */
  double submit(Path project, List<String> options, String... command)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("submit", "--wait", "--project", "" + project));
    words.addAll(options);
    words.add("--");
    words.addAll(List.of(command));
    return Programs.seconds(command(words));
  }

  ServerAddress address() throws IOException {
    return new ServerFolder(folder).address().orElseThrow();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  /** A new build's server would do this in the background, during the timed rounds. */
  private static void archiveClasses(Path dist, Path parent)
      throws IOException, InterruptedException {
    Path script = dist.resolve("lib/make-archives.sh");
    if (Files.exists(script) && System.getenv("SGA_CLASS_ARCHIVES") == null) {
      Path project = Files.createTempDirectory(parent, "project");
      String sga = dist.resolve("bin/sga").toString();
      Programs.seconds(project, List.of(sga, "run", "--project", "" + project, "--", "true"));
      Programs.seconds(project, List.of("sh", script.toString(), "client"));
    }
  }

  private ProcessBuilder command(List<String> words) {
    ProcessBuilder builder = new ProcessBuilder(sga.toString());
    builder.command().addAll(words);
    builder.environment().put("SGA_DIR", folder.toString());
    return builder;
  }
}
