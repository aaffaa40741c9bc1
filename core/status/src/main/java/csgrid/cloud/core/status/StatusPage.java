package csgrid.cloud.core.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.journal.History;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.status.answer.Query;
import csgrid.cloud.core.status.answer.Refused;
import csgrid.cloud.core.status.answer.Reply;
import csgrid.cloud.core.status.chart.Timeline;
import csgrid.cloud.core.status.chart.TimelineReplay;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.core.status.report.JournalReport;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The read-only page, JSON routes and metrics of one SGA. */
public final class StatusPage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusPage.class);
  private static final Duration REQUEST_LIMIT = Duration.ofMinutes(1);
  private static final long SAMPLE_MILLIS = 500;

  // One samples while the other recalls the past.
  private final Threads chart = new Threads("status-chart", 2);
  private final Timeline timeline = new Timeline();
  private final Sources sources;
  private final History history;
  private final Board board;
  private final Routes routes;
  private final WebServer server;
  private final String url;
  private final String token;
  private final Map<String, String> registration = new HashMap<>();

  /** What the page shows. */
  @Value.Immutable
  interface Sources {
    String name();

    Backend backend();

    Journal journal();

    LiveLogs logs();

    LongSupplier clock();
  }

  StatusPage(StatusSettings settings, Sources sources) throws IOException {
    this.sources = sources;
    history = new History(sources.journal());
    board = new Board(sources.journal().reportedCommands(Board.RECENT));
    token = settings.token == null ? settings.made.keptOrNew() : settings.token.reveal();
    routes = routes(settings);
    server = listen(settings);
    url = "http://" + hostOf(settings.address.getAddress()) + ":" + server.port() + "/";
    registration.put(StatusToken.URL_PROPERTY, url);
    LOG.info("The status page is at {}", url);
    if (settings.token == null) {
      publishLink(settings.made);
    }
  }

  /**
   * Starts to listen. It shows commands once {@link #backend()} has been started.
   *
   * @param journal the one that the back end writes, open until the page has closed
   */
  public static StatusPage open(
      StatusSettings settings,
      String name,
      Backend backend,
      @Nullable Journal journal,
      LiveLogs logs)
      throws IOException {
    if (journal == null) {
      throw new IOException("This kind of SGA has no status page. Remove sga_status_port");
    }
    return new StatusPage(
        settings,
        ImmutableSources.builder()
            .name(name)
            .backend(backend)
            .journal(journal)
            .logs(logs)
            .clock(System::currentTimeMillis)
            .build());
  }

  /** It holds no token. */
  public String url() {
    return url;
  }

  /** What its readers must give. Keep it out of logs. */
  public String token() {
    return token;
  }

  /** The address with the token, for the owner. Keep it out of logs. */
  public String link() {
    return StatusToken.link(url, token);
  }

  /** The properties by which a host finds the page. None holds the token. */
  public Map<String, String> registration() {
    return Collections.unmodifiableMap(registration);
  }

  /**
   * Answers a route, such as {@code timeline} or {@code metrics}, for a caller in this process.
   *
   * @throws IllegalArgumentException for a wrong query
   */
  public String read(String route, Map<String, String> query) throws IOException {
    String path = Metrics.PATH.equals("/" + route) ? Metrics.PATH : "/api/v1/" + route;
    try {
      return new String(routes.answer(path, new Query(query)).body, UTF_8);
    } catch (Refused e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** The back end to use in place of the one given, so that the page hears of its commands. */
  public Backend backend() {
    return new WatchedBackend(
        sources.backend(),
        new WatchedBackend.Observer() {
          @Override
          public void changed(CommandView view) {
            board.show(view);
          }

          @Override
          public void started() {
            chart.run(StatusPage.this::recall);
            chart.repeat(() -> SAMPLE_MILLIS, StatusPage.this::sample);
          }
        });
  }

  @Override
  public void close() {
    server.close();
    chart.end();
  }

  /** Any port will do for port 0, but the last one keeps people's links working. */
  private WebServer listen(StatusSettings settings) throws IOException {
    InetSocketAddress address = settings.address;
    Optional<Integer> last = settings.made.lastPort();
    if (address.getPort() == 0 && last.isPresent()) {
      try {
        return new WebServer(
            new InetSocketAddress(address.getAddress(), last.get()), routes, REQUEST_LIMIT);
      } catch (IOException e) {
        LOG.info("The status page's last port, {}, is taken. Its link changes", last.get());
      }
    }
    return new WebServer(address, routes, REQUEST_LIMIT);
  }

  private void publishLink(StatusToken made) throws IOException {
    try {
      Path file = made.saveLink(link());
      registration.put(StatusToken.LINK_FILE_PROPERTY, file.toString());
      LOG.info("The link that opens it is in {}", file);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private Routes routes(StatusSettings settings) {
    boolean openMetrics =
        settings.token == null && settings.address.getAddress().isLoopbackAddress();
    Routes routes = new Routes(new AccessCheck(token, openMetrics));
    CommandRoutes commands = new CommandRoutes(board, sources);
    routes.add("/api/v1/status", new Overview(board, sources)::answer);
    routes.add("/api/v1/command", commands::describe);
    routes.add("/api/v1/commands", query -> new CommandSearch(query).answer(board, history));
    routes.add("/api/v1/log", commands::log);
    routes.add(
        "/api/v1/timeline",
        query -> Reply.json(timeline.describe(query.choice("span", Timeline.Span.MINUTES), now())));
    routes.add("/api/v1/report", query -> JournalReport.answer(history, query, now()));
    BootTimes boots = new BootTimes(sources.journal(), now());
    routes.add(Metrics.PATH, query -> Metrics.answer(board, boots, sources));
    return routes;
  }

  private void sample() {
    long now = now();
    timeline.note(now, Timeline.Series.WAITING, board.waiting());
    timeline.note(now, Timeline.Series.ACTIVE, board.onNodes());
    timeline.note(now, Timeline.Series.MACHINES, sources.backend().capacity().machines());
  }

  private void recall() {
    try {
      TimelineReplay.fill(timeline, history, board.open(), now());
    } catch (IOException e) {
      LOG.warn("The status page's chart begins at this start: {}", e.getMessage());
    }
  }

  private long now() {
    return sources.clock().getAsLong();
  }

  private static String hostOf(InetAddress address) {
    if (!address.isAnyLocalAddress()) {
      return address instanceof Inet6Address
          ? "[" + address.getHostAddress() + "]"
          : address.getHostAddress();
    }
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "localhost";
    }
  }
}
