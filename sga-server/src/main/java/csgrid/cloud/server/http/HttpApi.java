package csgrid.cloud.server.http;

import csgrid.cloud.core.status.PageFiles;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.bodies.ErrorAnswer;
import csgrid.cloud.server.client.Transport;
import csgrid.cloud.server.users.Users;
import csgrid.cloud.store.format.StoreException;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web server. All but the console's files and the health route need a token. */
public final class HttpApi implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

  /** Enough for ten users who each have all the calls under way that they may. */
  private static final int MOST_THREADS = 12 * RequestAllowance.MOST_AT_ONCE;

  private static final int FEWEST_THREADS = 8;

  /** Ends a call whose client has gone without a word. A handler may be silent for longer. */
  private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

  private final Javalin http;
  private final AtomicLong calls = new AtomicLong();

  public HttpApi(Listeners listeners, Users users, List<RoutePackage> packages) {
    RequestGate gate = new RequestGate(users, listeners.ownersToken());
    http =
        Javalin.create(
                config -> {
                  config.startup.showJavalinBanner = false;
                  config.startup.startupWatcherEnabled = false;
                  config.http.prefer405over404 = true;
                  config.http.compressionStrategy = CompressionStrategy.NONE;
                  config.jetty.threadPool = new QueuedThreadPool(MOST_THREADS, FEWEST_THREADS);
                  config.jetty.modifyServer(jetty -> connect(jetty, listeners));
                  config.routes.before(call -> enter(call, gate));
                  config.routes.after(gate::leave);
                  packages.forEach(routes -> routes.addTo(config.routes));
                  addFailures(config.routes);
                })
            .start();
  }

  /** How many calls have come so far from {@code sga}, as against consoles and monitors. */
  public long calls() {
    return calls.get();
  }

  @Override
  public void close() {
    http.stop();
  }

  private static void connect(Server jetty, Listeners listeners) {
    HttpConfiguration configuration = new HttpConfiguration();
    configuration.setSendServerVersion(false);
    configuration.setIdleTimeout(STALL_LIMIT.toMillis());
    try {
      listeners.addTo(jetty, configuration);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void enter(Context call, RequestGate gate) throws IOException, ServiceException {
    PageFiles.HEADERS.forEach(call::header);
    if (!OpenRoutes.covers(call)) {
      gate.enter(call);
      if (Transport.AGENT.equals(call.userAgent())) {
        calls.incrementAndGet();
      }
    }
  }

  private static void addFailures(RoutesConfig routes) {
    routes.exception(
        ServiceException.class,
        (e, call) -> fail(call, e.kind().status(), String.valueOf(e.getMessage())));
    routes.exception(
        HttpResponseException.class,
        (e, call) -> fail(call, e.getStatus(), e.getMessage() + ". See /v1/openapi.yaml"));
    routes.exception(
        StoreException.class,
        (e, call) -> fail(call, Kind.REFUSED.status(), String.valueOf(e.getMessage())));
    routes.exception(
        IOException.class,
        (e, call) -> fail(call, Kind.UNAVAILABLE.status(), FileFaults.describe(e)));
    routes.exception(
        Exception.class,
        (e, call) -> {
          LOG.error("A call of {} failed", call.path(), e);
          fail(call, Kind.INTERNAL.status(), "The server failed: " + e);
        });
  }

  private static void fail(Context call, int status, String message) {
    if (call.res().isCommitted()) {
      // Part of a file has gone out. Only a broken connection keeps it from passing for the whole.
      ServletContextRequest.getServletContextRequest(call.req())
          .getServletChannel()
          .abort(new IOException(message));
      return;
    }
    call.res().resetBuffer();
    call.res().setHeader("Content-Disposition", null);
    if (status == Kind.TOO_MANY.status()) {
      call.header("Retry-After", "1");
    }
    try {
      Calls.write(call.status(status), new ErrorAnswer(message));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
