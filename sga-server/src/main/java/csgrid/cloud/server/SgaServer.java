package csgrid.cloud.server;

import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.http.CommandRoutes;
import csgrid.cloud.server.http.HttpApi;
import csgrid.cloud.server.http.Listeners;
import csgrid.cloud.server.http.OpenRoutes;
import csgrid.cloud.server.http.OperationRoutes;
import csgrid.cloud.server.http.RemoteRoutes;
import csgrid.cloud.server.http.RoutePackage;
import csgrid.cloud.server.http.UserRoutes;
import csgrid.cloud.server.migration.ReleasedFolder;
import csgrid.cloud.server.results.OutputFolders;
import csgrid.cloud.server.service.Extensions;
import csgrid.cloud.server.service.LocalService;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaIdentity;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.tes.GrantedTrees;
import csgrid.cloud.server.tes.TesRoutes;
import csgrid.cloud.server.tes.TesStager;
import csgrid.cloud.server.users.Caller;
import csgrid.cloud.server.users.Rights;
import csgrid.cloud.server.users.Uploads;
import csgrid.cloud.server.users.UserFile;
import csgrid.cloud.server.users.Users;
import csgrid.cloud.server.webhooks.Webhooks;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A running server. The caller has claimed its folder, and keeps the claim until it has closed. */
public final class SgaServer implements Closeable {
  public static final Duration DEFAULT_RETENTION = Duration.ofDays(30);

  private static final long QUIET_MILLIS = 500;
  private static final int MOST_QUIET_ROUNDS = 60;

  private final Resources resources;
  private final ServerFolder folder;

  private final List<SgaIdentity> identities;
  private final LocalService service;
  private final Users users;
  private final List<RoutePackage> routes;
  private @Nullable HttpApi http;

  private SgaServer(
      Resources resources,
      ServerFolder folder,
      List<Sga> sgas,
      ServerOptions options,
      Consumer<String> events)
      throws IOException, ServiceException {
    this.resources = resources;
    this.folder = folder;

    SgaRegistry registry = new SgaRegistry(sgas);
    identities = sgas.stream().map(Sga::identity).toList();
    LastRun.refuseToStrandWork(folder, identities);
    ServerState state =
        resources.add(ServerState.open(folder.state().resolve("server.db"), Clock.systemUTC()));
    OutputFolders outputs = new OutputFolders(folder.state().resolve("output"));
    ReleasedFolder.migrate(folder, state, outputs, registry, events);
    UserFile userFile = new UserFile(folder);
    sgas.forEach(resources::add);
    Uploads uploads =
        resources.add(new Uploads(folder, state, userFile, registry, options.shared()));
    Webhooks webhooks = new Webhooks(folder, options.webhooks(), events);
    TesStager tes = resources.add(new TesStager(options.settings(), userFile::grants));
    Rights rights =
        new Rights(
            userFile, uploads, new GrantedTrees(userFile::grants), registry, options.shared());
    Extensions extensions = new Extensions(rights, tes, webhooks::ended);
    service =
        resources.add(
            new LocalService(state, registry, outputs, folder.path(), extensions, events));
    resources.add(webhooks);
    users = resources.add(new Users(folder, userFile, uploads, service, registry));
    for (Sga sga : sgas) {
      sga.open();
    }
    users.start();
    service.start(options.retention());
    users.watchOverruns();
    webhooks.start(service);
    LastRun.record(folder, identities, false);
    routes =
        List.of(
            new OpenRoutes(service),
            new CommandRoutes(),
            new RemoteRoutes(users, uploads),
            new UserRoutes(users),
            new TesRoutes(userFile::grants),
            new OperationRoutes(registry, webhooks, users.audit()));
  }

  /** Starts a server whose SGAs take only its owner's commands. */
  public static SgaServer start(
      ServerFolder folder, List<Sga> sgas, Duration retention, Consumer<String> events)
      throws IOException, ServiceException {
    return start(folder, sgas, ServerOptions.ownerOnly(retention), events);
  }

  /**
   * Starts the SGAs, which it closes in the end, and takes up the folder's open commands.
   *
   * @param sgas in the order in which they are offered a command
   * @param events gets a line for each thing that the server's owner would want to see
   */
  public static SgaServer start(
      ServerFolder folder, List<Sga> sgas, ServerOptions options, Consumer<String> events)
      throws IOException, ServiceException {
    Resources resources = new Resources();
    try {
      return new SgaServer(resources, folder, sgas, options, events);
    } catch (IOException | ServiceException | RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  /** The service as the server's owner has it. */
  public CommandService service() {
    return users.commands(Caller.OWNER);
  }

  /** Opens the HTTP API, and tells the clients of this computer of it through the folder. */
  public void listen(Listeners listeners) throws IOException {
    resources.add(listeners);
    users.listenAt(listeners.url(), listeners.ownersLink());
    http = resources.add(new HttpApi(listeners, users, routes));
    listeners.publishIn(folder);
  }

  /**
   * Returns once the server is drained, and its clients have seen the last command's end.
   *
   * @throws IOException if an SGA has halted, after which only a new process can carry on
   */
  public void awaitDrained() throws IOException, InterruptedException {
    service.awaitDrained();
    folder.withdrawAddress();
    long seen = -1;
    for (int round = 0;
        http != null && round < MOST_QUIET_ROUNDS && seen != http.calls();
        round++) {
      seen = http.calls();
      Thread.sleep(QUIET_MILLIS);
    }
  }

  /** Refuses all further commands, and returns how many stay open for the next start. */
  public long stopAccepting() throws IOException {
    folder.withdrawAddress();
    return service.stopAccepting();
  }

  /** Releases idle machines. Open commands carry on at the next start. */
  @Override
  public void close() throws IOException {
    boolean settled;
    try (resources) {
      settled = stopAccepting() == 0;
    }
    LastRun.record(folder, identities, settled);
  }
}
