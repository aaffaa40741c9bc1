package csgrid.cloud.mock.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import csgrid.cloud.protocol.settings.Secret;
import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.ValueType;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "serve",
    description = "Keep a mock CSGrid server running, for submit, status and the other clients.",
    sortOptions = false,
    footer = {
      "",
      "Prints the status page's address and then the line 'ready'. Commands outlast a",
      "restart on the same folder, even after kill -9.",
      "",
      "Examples:",
      "  sga serve",
      "  sga serve --set sga_max_machines=2 --set sga_status_port=8080",
      "  sga serve --config azure.properties --dir /var/lib/sga",
      "",
      "Exits with 0 once drained, 130 or 143 after a signal, or 125 if it fails."
    })
final class ServeCommand implements Callable<Integer> {
  private static final long REFRESH_MILLIS = 100;

  /** Clients poll a command when they ask about it, so this only checks the contract. */
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private final Interruption interruption;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The plugin's settings. Without them, the server keeps a local cloud in DIR.")
  @Nullable Path config;

  @Mixin BackendOption on = new BackendOption();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Add or replace a setting.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  ServeCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws Exception {
    // Without this each small answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    Properties given = config == null ? null : ConfigFile.read(config);
    Backend backend = on.backend(given);
    Distribution distribution = Distribution.locate();
    Display display = Display.withClock(System.err);
    ServerFolder folder = dir.folder();
    Closeable claim = folder.claim();
    try (claim) {
      if (given != null) {
        host(folder, backend, given, display);
        return 0;
      }
      display.event(backend.opening());
      StandIn cloud =
          backend.startLocally(
              folder.localCloud(backend), distribution, Duration.ZERO, display::event);
      try {
        host(folder, backend, cloud.settings(), display);
      } finally {
        interruption.beginCleanUp();
        cloud.stop().run();
      }
    }
    return 0;
  }

  private void host(ServerFolder folder, Backend backend, Properties settings, Display display)
      throws Exception {
    settings.putIfAbsent("sga_status_port", "0");
    Properties changes = new Properties();
    changes.putAll(overrides);
    Settings typed = new Settings(changes);
    typed.warnings().forEach(warning -> display.event("Warning: --set: " + warning));
    settings.putAll(typed.properties());
    JsonNode sgas = identify(backend, settings);
    refuseToStrandWork(folder, sgas);
    MockServer server =
        MockServer.builder(folder.host())
            .plugins(Distribution.locate().plugins())
            .allowEarlierCommands()
            .copyLinks()
            .pollInterval(POLL_INTERVAL)
            .onViolation(breach -> display.event("Warning: a plugin broke " + breach))
            .open();
    boolean settled;
    try {
      display.event("Starting the " + backend.connector() + " plugin");
      Sga sga = server.startSga(backend.connector(), settings);
      folder.recordRun(sgas, false);
      StatusRoutes routes = new StatusRoutes(sga, statusToken(settings));
      settled = serve(folder, new Intake(server, sga, folder.path()), sga, routes, display);
    } finally {
      interruption.beginCleanUp();
      server.shutdown();
    }
    folder.recordRun(sgas, settled);
  }

  /** Returns after a drain or a signal, with whether every command has ended. */
  private boolean serve(
      ServerFolder folder, Intake intake, Sga sga, StatusRoutes routes, Display display)
      throws IOException, InterruptedException {
    Roster roster = new Roster(sga, display);
    if (!roster.openIds().isEmpty()) {
      display.event("Carrying on with " + Table.count(roster.openIds().size(), "command"));
    }
    try (ServerApi api = new ServerApi(new Desk(intake, roster, routes).calls())) {
      folder.publishAddress(api.port(), api.token());
      announce(folder, routes);
      try {
        while (!intake.closeIfDrained()) {
          roster.refresh();
          Thread.sleep(REFRESH_MILLIS);
        }
        roster.refresh();
        folder.withdrawAddress();
        api.awaitQuiet();
      } catch (InterruptedException | ClosedByInterruptException signal) {
        display.event("Interrupted");
      }
      interruption.beginCleanUp();
      folder.withdrawAddress();
      roster.refresh();
    }
    boolean settled = intake.close();
    if (!settled) {
      display.event(
          "Keeping %s for the next start. %s"
              .formatted(
                  Table.count(roster.openIds().size(), "command"),
                  sga.nodes().stream().anyMatch(node -> node.containsKey("sga_node_state"))
                      ? "The cluster's jobs carry on"
                      : config == null
                          ? "Local machines end now, so a running command may start again"
                          : "Busy machines carry on, and are billed"));
    }
    display.event("Releasing idle machines and stopping");
    return settled;
  }

  private void announce(ServerFolder folder, StatusRoutes routes) {
    ObjectNode ready = Json.versioned().put("dir", folder.path().toString());
    ready.put("pid", ProcessHandle.current().pid()).put("status_url", routes.url());
    json.print(ready, List.of("Folder: " + folder.path(), "Status page: " + routes.url(), "ready"));
  }

  /** What decides which journal, and so which commands and machines, an SGA has. */
  private static JsonNode identify(Backend backend, Properties settings) throws IOException {
    Path journals = Path.of(settings.getProperty("csbase_persistence_path", "").strip());
    ArrayNode sgas = Json.array(List.of());
    sgas.addObject()
        .put("connector", backend.connector())
        .put("name", settings.getProperty("csbase_sga_name", "").strip())
        .put("persistence_path", journals.toFile().getCanonicalPath());
    return sgas;
  }

  /** An SGA with another journal would not know the open commands, and they would count as lost. */
  private static void refuseToStrandWork(ServerFolder folder, JsonNode sgas)
      throws IOException, Failure {
    JsonNode last = folder.lastRun().orElse(null);
    if (last != null && !last.path("settled").asBoolean() && !last.path("sgas").equals(sgas)) {
      JsonNode sga = last.path("sgas").path(0);
      throw new Failure(
          ("%s may have unfinished work of the %s SGA '%s', whose journal is in %s. Start it as it"
                  + " last ran and use 'sga drain', or give another --dir")
              .formatted(
                  folder.path(),
                  sga.path("connector").asText(),
                  sga.path("name").asText(),
                  sga.path("persistence_path").asText()));
    }
  }

  private static @Nullable String statusToken(Properties settings) {
    return new Settings(settings)
        .find(Setting.of("sga_status_token", ValueType.SECRET, "the status page's token"))
        .map(Secret::reveal)
        .orElse(null);
  }
}
