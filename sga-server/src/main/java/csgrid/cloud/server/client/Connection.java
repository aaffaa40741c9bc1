package csgrid.cloud.server.client;

import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.remote.RemoteService;
import java.util.Map;
import java.util.function.Consumer;

/** One client's way to a server. */
public final class Connection {
  private final Transport server;
  private final CommandService commands;

  private Connection(Transport server, CommandService commands) {
    this.server = server;
    this.commands = commands;
  }

  /** As the owner of a server on this computer, which reads and writes projects itself. */
  public static Connection local(ServerAddress address) {
    Transport server = new Transport(address);
    return new Connection(server, new ServerClient(server));
  }

  /** The same from inside that server, whose commands need no HTTP. */
  public static Connection inside(ServerAddress address, CommandService commands) {
    return new Connection(new Transport(address), commands);
  }

  /**
   * As a client that sends its files, and writes its results itself.
   *
   * @param environment says where this account keeps its cache and state
   * @param notices hears lines for the user, such as that the server does not answer
   */
  public static Connection remote(
      Login login, Map<String, String> environment, Consumer<String> notices) {
    Transport server = new Transport(login, notices);
    return new Connection(
        server,
        new RemoteService(
            new ServerClient(server),
            new FileClient(server),
            new UserClient(server),
            login.url(),
            HomeFolder.CACHE.usableIn(environment),
            HomeFolder.STATE.usableIn(environment)));
  }

  public CommandService commands() {
    return commands;
  }

  public UserService users() {
    return new UserClient(server);
  }

  public void addWebhook(Webhook webhook) throws ServiceException {
    server.json(Transport.Call.post("webhooks", webhook), Webhook.class);
  }
}
