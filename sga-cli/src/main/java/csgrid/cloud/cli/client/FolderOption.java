package csgrid.cloud.cli.client;

import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.client.Connections;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --dir}, and the way to the server that a client's user means. */
public final class FolderOption {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      order = 890,
      description =
          "The server's folder. The default is $SGA_DIR, or else%n~/.local/state/csgrid-cloud. A"
              + " client with no --dir prefers $SGA_SERVER, and then $SGA_DIR, to the server of"
              + " 'sga login'.")
  @Nullable Path given;

  private @Nullable Connection connection;

  public ServerFolder folder() {
    return connections().folder();
  }

  public Connections connections() {
    return new Connections(given, System.getenv());
  }

  public Connection connection() throws IOException, InterruptedException, ServiceException {
    if (connection == null) {
      connection = connections().connect();
    }
    return connection;
  }

  /** Makes the command use this server, and look for none. */
  public void use(Connection server) {
    connection = server;
  }

  CommandService connect() throws IOException, InterruptedException, ServiceException {
    return connection().commands();
  }

  /** Empty if there is no server. One that is starting or stopping is waited for. */
  Optional<CommandService> find() throws IOException, InterruptedException, ServiceException {
    return connections().find().map(Connection::commands);
  }

  /** The time between two questions of a client that waits. */
  static void pause() throws InterruptedException {
    Connections.pause();
  }
}
