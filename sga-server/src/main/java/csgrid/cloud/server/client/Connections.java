package csgrid.cloud.server.client;

import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the server that a client means. A named folder comes first, then {@code SGA_SERVER}, then
 * {@code SGA_DIR}, then the login that {@code sga login} saved, and last the usual folder.
 */
public final class Connections {
  private static final int POLLS_FOR_A_SERVER = 20;
  private static final long POLL_MILLIS = 100;

  private final @Nullable Path named;
  private final Map<String, String> environment;

  public Connections(@Nullable Path named, Map<String, String> environment) {
    this.named = named;
    this.environment = environment;
  }

  /** Connects as {@code sga} does, and like it tells of waits on standard error. */
  public static Connection open(@Nullable Path folder)
      throws IOException, InterruptedException, ServiceException {
    return new Connections(folder, System.getenv()).connect();
  }

  /** The time between two questions of a client that waits. */
  public static void pause() throws InterruptedException {
    Thread.sleep(POLL_MILLIS);
  }

  public ServerFolder folder() {
    return new ServerFolder(named != null ? named : ServerFolder.standard(environment));
  }

  /** Whether the server is reached by its URL, and not through its folder. */
  public boolean isRemote() throws IOException, ServiceException {
    return login().isPresent();
  }

  /** Whether the client acts by a user's token, and not as the owner of the folder. */
  public boolean hasToken() {
    return !variable("SGA_TOKEN").isEmpty();
  }

  public Connection connect() throws IOException, InterruptedException, ServiceException {
    ServerFolder folder = folder();
    // After "sga serve &" in a script, the server's JVM may not have taken its folder yet.
    for (int left = isRemote() ? 0 : POLLS_FOR_A_SERVER; left > 0 && !folder.hasServer(); left--) {
      pause();
    }
    return find().orElseThrow(folder::noServer);
  }

  /** Empty if the folder has no server. One that is starting or stopping is waited for. */
  public Optional<Connection> find() throws IOException, InterruptedException, ServiceException {
    Optional<Login> login = login();
    if (login.isPresent()) {
      return Optional.of(Connection.remote(login.get(), environment, System.err::println));
    }
    ServerFolder folder = folder();
    for (boolean told = false; folder.hasServer(); told = true) {
      ServerAddress address = folder.address().orElse(null);
      if (address != null && hasToken()) {
        Login given = Login.of("http://" + address, variable("SGA_TOKEN"), null);
        return Optional.of(Connection.remote(given, environment, System.err::println));
      } else if (address != null) {
        return Optional.of(Connection.local(address));
      } else if (!told) {
        System.err.println("Waiting for the server, which is starting or stopping");
      }
      pause();
    }
    return Optional.empty();
  }

  private Optional<Login> login() throws IOException, ServiceException {
    String server = variable("SGA_SERVER");
    if (named != null || (server.isEmpty() && !variable("SGA_DIR").isEmpty())) {
      return Optional.empty();
    }
    Login saved = Login.saved(environment).orElse(null);
    if (!server.isEmpty()
        && (saved == null || !saved.url().equals(Login.origin(server).toString()))) {
      if (!hasToken()) {
        throw new ServiceException(
            Kind.UNAUTHORIZED,
            "SGA_SERVER is set, but SGA_TOKEN is not. Set it to your token, or run 'sga login %s'"
                .formatted(Login.origin(server)));
      }
      return Optional.of(Login.of(server, variable("SGA_TOKEN"), null));
    }
    return saved != null && hasToken()
        ? Optional.of(Login.of(saved.url(), variable("SGA_TOKEN"), saved.pin()))
        : Optional.ofNullable(saved);
  }

  private String variable(String name) {
    return environment.getOrDefault(name, "").strip();
  }
}
