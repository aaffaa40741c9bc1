package csgrid.cloud.executor.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.executor.process.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A program that runs beside a command and takes requests in lines, until its input ends. */
final class HelperProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HelperProcess.class);

  private final String ended;
  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  /** A script whose output outlives its program says "NAME has ended". */
  HelperProcess(String name, List<String> program) throws IOException {
    ended = name + " has ended";
    List<String> words = new ArrayList<>(List.of(Programs.find("setsid")));
    words.addAll(program);
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("PATH", Programs.PATH);
    // Nft would keep a history of its commands there.
    builder.environment().put("HOME", "/nonexistent");
    process = builder.start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** Sends lines, and returns what was said before the line that holds {@code last}. */
  synchronized List<String> ask(List<String> lines, String last) throws IOException {
    try {
      requests.write(String.join("\n", lines) + "\n");
      requests.flush();
    } catch (IOException e) {
      LOG.debug("A helper no longer reads, and its last words say why", e);
    }
    List<String> said = new ArrayList<>();
    String line = replies.readLine();
    for (; line != null && !line.contains(ended); line = replies.readLine()) {
      if (line.contains(last)) {
        return said;
      }
      said.add(line);
    }
    close();
    throw new IOException(ended + (said.isEmpty() ? "" : ": " + said.get(0)));
  }

  long pid() throws IOException {
    if (!process.isAlive()) {
      throw new IOException(ended);
    }
    return process.pid();
  }

  /** Nothing is killed, since the executor would inherit the orphans and never reap them. */
  @Override
  public synchronized void close() {
    try (requests) {
      requests.write("quit\n");
    } catch (IOException e) {
      LOG.debug("A helper had ended already", e);
    }
  }
}
