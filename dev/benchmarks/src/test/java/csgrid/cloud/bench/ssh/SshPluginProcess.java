package csgrid.cloud.bench.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csgrid.cloud.mock.MockServer;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** The packaged SSH transfer plugin in a mock server's JVM, with a 256 MB heap. */
public final class SshPluginProcess implements AutoCloseable {
  private static final String MAIN = "csgrid.cloud.system.oldhost.SshTransferHost";

  /** One class from each jar that a host needs. No SSH library is among them. */
  private static final List<String> HOST_CLASSES =
      List.of(
          MAIN,
          MockServer.class.getName(),
          "csgrid.cloud.files.disk.PrivateFiles",
          "csgrid.cloud.host.PluginContainer",
          "csgrid.cloud.mock.corba.Unreachable",
          ISGADataTransfer.class.getName(),
          "org.omg.CORBA.IntHolder",
          "org.java.plugin.PluginManager",
          "org.apache.commons.logging.Log");

  private final Process process;
  private final Writer orders;
  private final BufferedReader answers;
  private final String javaVersion;

  public SshPluginProcess(Path javaHome, Path dist, Path folder) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            javaHome.resolve("bin/java").toString(),
            "-Xmx256m",
            "-cp",
            classPath(),
            MAIN,
            dist.resolve("plugins").toString(),
            folder.toString());
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    orders = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
    javaVersion = answer();
  }

  public String javaVersion() {
    return javaVersion;
  }

  public void configure(Properties settings, Path remoteRoot) throws IOException {
    StringBuilder order = new StringBuilder("set\t" + ISGADataTransfer.ROOT + "\t" + remoteRoot);
    settings.forEach((key, value) -> order.append("\t" + key + "\t" + value));
    send(order.toString());
  }

  /** Returns the seconds taken. */
  public double up(Path local, String remote) throws IOException {
    return Double.parseDouble(send("up\t" + local + "\t" + remote));
  }

  /** Returns the seconds taken. */
  public double down(String remote, Path local) throws IOException {
    return Double.parseDouble(send("down\t" + remote + "\t" + local));
  }

  public String times(String remote) throws IOException {
    return send("times\t" + remote);
  }

  /** Unloads the plugin, and returns the list of the threads that outlived it. */
  public String unload() throws IOException {
    orders.close();
    return answer();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String send(String order) throws IOException {
    orders.write(order + "\n");
    orders.flush();
    return answer();
  }

  private String answer() throws IOException {
    String answer = answers.readLine();
    if (answer == null) {
      throw new IOException("The plugin's JVM has ended; its error is above");
    }
    return answer;
  }

  private static String classPath() throws IOException {
    List<String> entries = new ArrayList<>();
    for (String name : HOST_CLASSES) {
      try {
        var source = Class.forName(name).getProtectionDomain().getCodeSource();
        entries.add(Path.of(source.getLocation().toURI()).toString());
      } catch (ClassNotFoundException | URISyntaxException e) {
        throw new IOException("Cannot find " + name, e);
      }
    }
    return String.join(File.pathSeparator, entries);
  }
}
