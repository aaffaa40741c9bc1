package csgrid.cloud.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.bench.soak.HostProcess.Ended;
import csgrid.cloud.bench.soak.HostProcess.Footprint;
import csgrid.cloud.bench.soak.HostProcess.Order;
import csgrid.cloud.bench.soak.HostProcess.Request;
import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Program;
import csgrid.cloud.mock.Sga;
import csgrid.cloud.mock.Violation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeoutException;

/** The far side of a {@link HostProcess}. It answers each line of JSON with one. */
public final class HostMain {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final MockServer server;
  private final Sga sga;
  private final Program shell;

  private HostMain(MockServer server, String connector, Properties settings) throws Exception {
    this.server = server;
    this.shell = server.installScript("shell", "1.0.0", "eval \"$1\"");
    this.sga = server.startSga(connector, settings);
  }

  /** Takes the plugin folder, the server's folder, the settings, the breaches' file and the SGA. */
  public static void main(String[] arguments) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    Properties settings = new Properties();
    try (Reader reader = Files.newBufferedReader(Path.of(arguments[2]))) {
      settings.load(reader);
    }
    MockServer server =
        MockServer.builder(Path.of(arguments[1]))
            .plugins(Path.of(arguments[0]))
            .onViolation(breach -> note(breach, Path.of(arguments[3])))
            .open();
    try {
      HostMain host = new HostMain(server, arguments[4], settings);
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        answers.println(JSON.writeValueAsString(host.answer(JSON.readValue(line, Request.class))));
      }
    } finally {
      server.shutdown();
    }
  }

  private Object answer(Request request) throws Exception {
    Order order = request.order();
    return switch (order) {
      case PREPARE ->
          sga.prepare(
                  CommandRequest.of(
                      server.createProject(HostProcess.USER, request.subject()),
                      shell,
                      request.script()))
              .id();
      case EXECUTE -> execute(sga.command(request.subject()).orElseThrow());
      case PROGRESS -> sga.command(request.subject()).orElseThrow().poll();
      case TAKE_DONE -> takeDone();
      case RETRIEVED -> sga.retrieved();
      case FOOTPRINT -> footprint();
    };
  }

  private static boolean execute(Command command) throws Exception {
    if (!command.isAccepted()) {
      command.execute();
    }
    return true;
  }

  private List<Ended> takeDone() throws InterruptedException, TimeoutException {
    List<Ended> ended = new ArrayList<>();
    for (Command command : sga.takeDone()) {
      String outcome;
      try {
        outcome = command.await(Duration.ZERO).name();
      } catch (IOException e) {
        outcome = e.toString();
      }
      ended.add(
          new Ended(command.id(), outcome, command.reports(), command.outputFolder().toString()));
    }
    return ended;
  }

  /** The heap is read as the collection left it, so what threads allocate after does not count. */
  private static Footprint footprint() {
    System.gc();
    long live = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP) {
        live += pool.getCollectionUsage().getUsed();
      }
    }
    return new Footprint(
        live,
        Thread.getAllStackTraces().keySet().stream()
            .collect(groupingBy(thread -> thread.getName().replaceAll("\\d+", "N"), counting())));
  }

  private static void note(Violation breach, Path file) {
    try {
      Files.writeString(file, breach + "\n", CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
