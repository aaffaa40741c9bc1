package csgrid.cloud.server.http;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.status.JoinedMetrics;
import csgrid.cloud.core.status.chart.JoinedTimeline;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.users.AuditLog;
import csgrid.cloud.server.users.Caller;
import csgrid.cloud.server.webhooks.Webhooks;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Metrics, the console's chart, webhooks and the API's own description. */
public final class OperationRoutes implements RoutePackage {
  private static final Logger LOG = LoggerFactory.getLogger(OperationRoutes.class);

  private final SgaRegistry sgas;
  private final Webhooks webhooks;
  private final AuditLog audit;

  public OperationRoutes(SgaRegistry sgas, Webhooks webhooks, AuditLog audit) {
    this.sgas = sgas;
    this.webhooks = webhooks;
    this.audit = audit;
  }

  @Override
  public void addTo(RoutesConfig routes) {
    routes.get(
        "/metrics",
        call ->
            call.contentType(JoinedMetrics.TYPE).result(JoinedMetrics.of(pages(call, "metrics"))));
    routes.get(
        "/v1/timeline",
        call ->
            call.contentType(ContentType.APPLICATION_JSON)
                .result(JoinedTimeline.of(pages(call, "timeline").values())));
    routes.post("/v1/webhooks", this::addWebhook);
    routes.get(
        "/v1/openapi.yaml",
        call ->
            call.contentType("application/yaml")
                .result(requireNonNull(HttpApi.class.getResourceAsStream("openapi.yaml"))));
  }

  private void addWebhook(Context call) throws IOException, ServiceException {
    Webhook wanted = Calls.read(call, Webhook.class);
    Caller caller = Calls.caller(call);
    Calls.write(
        call,
        audit.recording(
            caller,
            "webhook",
            "",
            () -> webhooks.add(caller, Calls.commands(call), wanted),
            hook ->
                URI.create(hook.url()).getHost()
                    + (hook.id() == null ? ", only checked" : ", for " + hook.id())));
  }

  /** An SGA that does not answer is left out, so that one daemon cannot hide all the others. */
  private Map<String, String> pages(Context call, String route) throws ServiceException {
    Calls.caller(call).requireAdmin("see the " + route + " of the whole server");
    Map<String, String> pages = new LinkedHashMap<>();
    for (Sga sga : sgas.all()) {
      try {
        pages.put(sga.identity().name(), sga.page(route, Calls.query(call)));
      } catch (IllegalArgumentException e) {
        throw new ServiceException(Kind.INVALID, String.valueOf(e.getMessage()), e);
      } catch (IOException e) {
        LOG.debug("The {} of {} cannot be read", route, sga.identity().name(), e);
      }
    }
    return pages;
  }
}
