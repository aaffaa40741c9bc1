package csgrid.cloud.bench.ssh;

import csgrid.cloud.bench.Samples;
import csgrid.cloud.bench.Series;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.ssh.OpenSshServer;
import csgrid.cloud.ssh.SshTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/**
 * Copies the same files with the plugin and with scp, in turns; docs/benchmarks.md gives the
 * method.
 */
public final class ScpComparison {
  private static final int WARM_UP_ROUNDS = 3;
  private static final int ROUNDS = 5;

  private final OpenSshServer server;
  private final SshPluginProcess plugin;
  private final Path folder;
  private int copies;

  private ScpComparison(OpenSshServer server, SshPluginProcess plugin, Path folder)
      throws IOException {
    Files.writeString(
        folder.resolve("known_hosts"),
        "[127.0.0.1]:" + server.target().port() + " " + server.hostKeyLine() + "\n");
    this.server = server;
    this.plugin = plugin;
    this.folder = folder;
  }

  /** Takes the distribution's folder, then the homes of the Javas to measure. */
  public static void main(String[] arguments) throws IOException {
    if (!OpenSshServer.isInstalled()) {
      System.err.println("Install openssh-server and openssh-client to run this benchmark");
      System.exit(2);
    }
    List<String> javas = new ArrayList<>(List.of(arguments).subList(1, arguments.length));
    if (javas.isEmpty()) {
      javas.add(System.getProperty("java.home"));
    }
    Path folder = Files.createTempDirectory("sga-bench-ssh");
    try (OpenSshServer server = OpenSshServer.start(folder.resolve("sshd"))) {
      for (String java : javas) {
        try (SshPluginProcess plugin =
            new SshPluginProcess(Path.of(java), Path.of(arguments[0]), folder.resolve("host"))) {
          System.out.println("== Java " + plugin.javaVersion());
          ScpComparison comparison =
              new ScpComparison(server, plugin, Files.createTempDirectory(folder, "java"));
          comparison.measure(2000, 4 << 10);
          comparison.measure(1, 256 << 20);
        }
      }
    } finally {
      FileTrees.delete(folder);
    }
  }

  private void measure(int files, int fileBytes) throws IOException {
    Path source = Samples.fill(folder.resolve("source" + ++copies), files, fileBytes);
    Row up =
        new Row(
            "up",
            to -> plugin.up(source, "" + to.getFileName()),
            to -> scp("" + source, remote(to)));
    Row down =
        new Row(
            "down",
            to -> plugin.down("" + source.getFileName(), to),
            to -> scp(remote(source), "" + to));
    System.out.printf(Locale.ROOT, "%d x %d KiB%n", files, fileBytes >> 10);
    for (Row row : List.of(up, down)) {
      double first = withPlugin(row.byPlugin, source);
      for (int round = 1; round < WARM_UP_ROUNDS; round++) {
        withPlugin(row.byPlugin, source);
      }
      checked(row.byScp, source);
      Series ours = new Series();
      Series theirs = new Series();
      for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        if (turn % 4 == 0 || turn % 4 == 3) {
          ours.add(withPlugin(row.byPlugin, source));
        } else {
          theirs.add(checked(row.byScp, source));
        }
      }
      System.out.printf(
          Locale.ROOT,
          "%-5s %5.2f times scp's speed   plugin %s   scp %s   plugin's first copy %.3f s%n",
          row.direction,
          theirs.median() / ours.median(),
          describe(ours),
          describe(theirs),
          first);
    }
  }

  private double withPlugin(Copy copy, Path source) throws IOException {
    // Settings that differ share no connection, so this copy has to log in.
    Properties settings = server.settings();
    settings.setProperty("ssh_idle_timeout", (copies + 1) + "ms");
    plugin.configure(settings, folder);
    return checked(copy, source);
  }

  private double checked(Copy copy, Path source) throws IOException {
    Path destination = folder.resolve("copy" + ++copies);
    long logins = server.logins();
    double seconds = copy.seconds(destination);
    if (server.logins() == logins) {
      throw new IOException("A copy did not log in, so its time lacks the connection's");
    }
    Samples.requireEqual(source, destination);
    // Small files stay to the end: ext4 is slow to create files just after many were deleted.
    if (source.toFile().list().length == 1) {
      FileTrees.delete(destination);
    }
    return seconds;
  }

  private String remote(Path path) {
    return server.target().user() + "@127.0.0.1:" + path;
  }

  private double scp(String from, String to) throws IOException {
    SshTarget target = server.target();
    List<String> line = new ArrayList<>(List.of("scp", "-rqB", "-F", "/dev/null"));
    line.addAll(List.of("-P", "" + target.port(), "-i", "" + target.privateKey()));
    line.addAll(List.of("-oIdentitiesOnly=yes", "-oUserKnownHostsFile=" + folder + "/known_hosts"));
    line.addAll(List.of(from, to));
    long start = System.nanoTime();
    if (new ProcessBuilder(line).inheritIO().start().onExit().join().exitValue() != 0) {
      throw new IOException("scp failed; its error is above");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static String describe(Series seconds) {
    return String.format(
        Locale.ROOT,
        "%.3f s (%.3f to %.3f)",
        seconds.median(),
        seconds.percentile(0),
        seconds.percentile(100));
  }

  private interface Copy {
    double seconds(Path destination) throws IOException;
  }

  private record Row(String direction, Copy byPlugin, Copy byScp) {}
}
