package csgrid.cloud.server.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.status.StatusSettings;
import csgrid.cloud.core.status.StatusToken;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads an SGA's own status page, which knows its machines, live logs and costs. */
final class StatusClient {
  private static final int CONNECT_MILLIS = 5_000;
  private static final int READ_MILLIS = 60_000;

  private final String name;
  private final SgaService sga;
  private final Optional<Secret> givenToken;

  StatusClient(String name, SgaService sga, Settings settings) {
    this.name = name;
    this.sga = sga;
    this.givenToken = settings.find(StatusSettings.TOKEN);
  }

  SgaInfo describe(boolean daemon) {
    boolean registered = sga.present().isPresent();
    String url = url();
    String link =
        url == null ? null : token().map(text -> StatusToken.link(url, text)).orElse(null);
    try {
      JsonNode status = ApiJson.MAPPER.readTree(get("status", Map.of("limit", "1")));
      List<MachineInfo> machines =
          ApiJson.MAPPER
              .readerForListOf(MachineInfo.class)
              .readValue(status.withArrayProperty("machines"));
      double spent = status.path("spent_today").asDouble();
      return new SgaInfo(name, daemon, registered, url, link, spent, machines, null);
    } catch (IOException | IllegalArgumentException | UnsupportedOperationException e) {
      return new SgaInfo(name, daemon, registered, url, link, null, List.of(), e.getMessage());
    }
  }

  /**
   * Gives the body of one of the page's routes.
   *
   * @throws IllegalArgumentException if the page finds the query wrong
   */
  byte[] get(String route, Map<String, String> query) throws IOException {
    String base = url();
    if (sga.present().isEmpty()) {
      throw new IOException("The SGA " + name + " is not registered");
    } else if (base == null || !base.startsWith("http://")) {
      throw new IOException("The SGA " + name + " has no status page. Set its sga_status_port");
    }
    String encoded =
        query.entrySet().stream()
            .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
            .collect(Collectors.joining("&"));
    String folder = route.equals("metrics") ? "/" : "/api/v1/";
    URI address = URI.create(base).resolve(folder + route + "?" + encoded);
    HttpURLConnection page = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    page.setConnectTimeout(CONNECT_MILLIS);
    page.setReadTimeout(READ_MILLIS);
    page.setInstanceFollowRedirects(false);
    token().ifPresent(token -> page.setRequestProperty("Authorization", "Bearer " + token));
    int status;
    try {
      status = page.getResponseCode();
    } catch (IOException e) {
      throw new IOException(
          "The status page at " + base + " does not answer: " + e.getMessage(), e);
    }
    if (status == HttpURLConnection.HTTP_OK) {
      try (InputStream body = page.getInputStream()) {
        return body.readAllBytes();
      }
    }
    String problem = problem(page, status);
    if (status == HttpURLConnection.HTTP_BAD_REQUEST) {
      throw new IllegalArgumentException(problem);
    }
    throw new IOException(problem);
  }

  private String problem(HttpURLConnection page, int status) throws IOException {
    try (InputStream body = page.getErrorStream()) {
      if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
        return "The status page of %s wants its token. Give the server --set sga_status_token=file:PATH"
            .formatted(name);
      }
      String text = body == null ? "" : new String(body.readAllBytes(), UTF_8).strip();
      String error =
          text.startsWith("{") ? ApiJson.MAPPER.readTree(text).path("error").asText() : text;
      return error.isEmpty() ? "The status page of " + name + " answered " + status : error;
    }
  }

  private @Nullable String url() {
    return sga.registration().properties().get(StatusToken.URL_PROPERTY);
  }

  private Optional<String> token() {
    return StatusToken.of(sga.registration().properties()).or(() -> givenToken.map(Secret::reveal));
  }
}
