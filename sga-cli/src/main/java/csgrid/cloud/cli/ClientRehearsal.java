package csgrid.cloud.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import csgrid.cloud.cli.client.FolderOption;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.TemporaryFolder;
import csgrid.cloud.cli.relay.RelayClient;
import csgrid.cloud.cli.relay.RelayServer;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import picocli.CommandLine;

/**
 * Runs the clients against a stand-in that gives one answer to every call. The JVM lists the
 * classes that they use for an archive, from which real clients then start sooner.
 */
public final class ClientRehearsal {
  private static final String ANSWER =
      """
      {"ids": ["a"], "warnings": [], "succeeded": 1, "sweeps": [], "sgas": [], "notes": [],
       "wait_reasons": [], "commands": [{"id": "a", "name": "", "user": "", "program": "",
       "project": "", "phase": "finished", "done": true, "exit_code": 0, "summary": "", "node": "",
       "command": ["true"], "values": {}, "tags": {}, "refused_by": {}, "warnings": [],
       "sga": "", "wait_reason": "", "unfetched": [],
       "history": [{"machines": ["a"], "cost": 0.5}]}]}
      """;

  private ClientRehearsal() {}

  public static void main(String[] arguments) throws IOException {
    rehearse();
  }

  /** Returns the clients' exit codes. */
  static List<Integer> rehearse() throws IOException {
    ClientWarmUp.begin();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, ANSWER.length());
            exchange.getResponseBody().write(ANSWER.getBytes(US_ASCII));
          }
        });
    server.start();
    try (TemporaryFolder temporary = new TemporaryFolder(TemporaryFolder.USUAL_PARENT)) {
      ServerFolder folder = new ServerFolder(temporary.path());
      folder.prepare();
      folder.hasServer();
      folder.publishAddress(server.getAddress().getPort(), "none");
      Connection connection = Connection.local(folder.address().orElseThrow());
      ClientWarmUp.prepareAnswers();
      String path = folder.path().toString();
      RelayServer relay = new RelayServer(folder, connection.commands());
      int relayed;
      try (relay) {
        relayed = RelayClient.submit(List.of("--dir", path, "--project", path, "true")).orElse(-1);
      }
      return List.of(
          relayed,
          run(connection, "submit", "--project", path, "--wait", "--", "true"),
          run(connection, "status", "--json", "a"),
          run(connection, "status"));
    } catch (ServiceException e) {
      throw new IOException(e);
    } finally {
      server.stop(0);
    }
  }

  private static int run(Connection connection, String... words) {
    CommandLine sga = Main.commandLine(new Interruption(), Main.CLIENTS);
    Object option = requireNonNull(sga.getSubcommands().get(words[0])).getMixins().get("dir");
    ((FolderOption) requireNonNull(option)).use(connection);
    return sga.execute(words);
  }
}
