package csgrid.cloud.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DatabindException;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.bodies.ErrorAnswer;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls to one server, with the JDK's oldest client, which starts quickest. It is
 * thread-safe. A remote server's calls outlast a cut or a restart, unless repeating them could do a
 * thing twice.
 */
public final class Transport {
  /** The {@code User-Agent} of its calls. */
  public static final String AGENT = "sga";

  private static final int CONNECT_MILLIS = 10_000;
  private static final int SILENCE_MILLIS = 120_000;
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int TRIES_BEFORE_NOTICE = 4;
  private static final String JSON = "application/json";

  private final String origin;
  private final String token;
  private final @Nullable PinnedTrust trust;
  private final @Nullable Consumer<String> notices;

  /** A server that has never answered is more likely mistyped than restarting. */
  private volatile boolean answered;

  /**
   * One call.
   *
   * @param route the part after {@code /v1/}
   * @param body bytes, or a record to send as JSON
   * @param repeatable whether doing it twice is the same as doing it once
   */
  record Call(String method, String route, @Nullable Object body, boolean repeatable) {
    static Call get(String route) {
      return new Call("GET", route, null, true);
    }

    static Call post(String route, Object body) {
      return new Call("POST", route, body, true);
    }

    static Call put(String route, Object body) {
      return new Call("PUT", route, body, true);
    }

    Call once() {
      return new Call(method, route, body, false);
    }
  }

  /** Makes the result of a call from its answer. */
  interface Reader<T> {
    T read(InputStream answer) throws IOException;
  }

  /** The request did not leave, so the server knows nothing of it. */
  private static final class NotSent extends IOException {
    private static final long serialVersionUID = 1;

    NotSent(IOException cause) {
      super(
          cause instanceof UnknownHostException ? "its name is not known" : cause.getMessage(),
          cause);
    }
  }

  /** To the server of a folder on this computer. */
  Transport(ServerAddress address) {
    origin = "http://" + address;
    token = address.token();
    trust = null;
    notices = null;
  }

  /** {@code notices} hears when the server stops answering. */
  Transport(Login login, Consumer<String> notices) {
    origin = login.url();
    token = login.token();
    trust = origin.startsWith("https") ? new PinnedTrust(login) : null;
    this.notices = notices;
  }

  /** What a user is told when the server of this computer goes in the middle of a call. */
  public static String stoppedAnswering(String sign) {
    return "The server has stopped answering (%s). Commands that it accepted carry on when 'sga serve' runs again"
        .formatted(sign);
  }

  /** One segment of a path, or one value of a query. */
  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  <T> T json(Call call, Class<T> type) throws ServiceException {
    return exchange(call, answer -> ApiJson.MAPPER.readValue(answer, type));
  }

  <T> T exchange(Call call, Reader<T> reader) throws ServiceException {
    try {
      return notices == null ? reader.read(send(call)) : persist(call, reader, notices);
    } catch (IOException e) {
      throw unanswered(call, e);
    }
  }

  private <T> T persist(Call call, Reader<T> reader, Consumer<String> listener)
      throws IOException, ServiceException {
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .handleIf(e -> mayRepeat(call, e))
            .withBackoff(Duration.ofMillis(200), Duration.ofSeconds(10))
            .withJitter(0.25)
            .withMaxAttempts(-1)
            .withMaxDuration(PATIENCE)
            .onRetry(
                event -> {
                  if (event.getAttemptCount() == TRIES_BEFORE_NOTICE) {
                    listener.accept(
                        "%s: %s. Trying again for %d minutes"
                            .formatted(
                                origin,
                                event.getLastException().getMessage(),
                                PATIENCE.toMinutes()));
                  }
                })
            .build();
    try {
      return Failsafe.with(policy).get(() -> reader.read(send(call)));
    } catch (FailsafeException e) {
      if (e.getCause() instanceof ServiceException refusal) {
        throw refusal;
      }
      throw e.getCause() instanceof IOException fault ? fault : new IOException(e.getCause());
    }
  }

  private boolean mayRepeat(Call call, Throwable failure) {
    if (failure instanceof ServiceException refusal) {
      return refusal.kind() == Kind.TOO_MANY
          || (refusal.kind() == Kind.UNAVAILABLE && call.repeatable);
    }
    return answered
        && failure instanceof IOException
        && !(failure instanceof DatabindException)
        && (call.repeatable || failure instanceof NotSent);
  }

  private InputStream send(Call call) throws IOException, ServiceException {
    byte[] body =
        call.body == null
            ? null
            : call.body instanceof byte[] raw ? raw : ApiJson.MAPPER.writeValueAsBytes(call.body);
    if (body != null && body.length > ApiLimits.REQUEST_BYTES) {
      throw ApiLimits.requestTooLarge();
    }
    HttpURLConnection http = connect(call, body);
    if (body != null) {
      try (OutputStream out = http.getOutputStream()) {
        out.write(body);
      }
    }
    int status = http.getResponseCode();
    answered = true;
    if (status >= HttpURLConnection.HTTP_MULT_CHOICE) {
      throw new ServiceException(Kind.of(status), problem(http, status));
    }
    return http.getInputStream();
  }

  private HttpURLConnection connect(Call call, byte @Nullable [] body) throws IOException {
    URL url = URI.create(origin + "/v1/" + call.route).toURL();
    HttpURLConnection http =
        (HttpURLConnection)
            (trust == null ? url.openConnection(Proxy.NO_PROXY) : url.openConnection());
    if (trust != null) {
      trust.applyTo((HttpsURLConnection) http);
    }
    http.setRequestMethod(call.method);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(CONNECT_MILLIS);
    // A submission may be silent while a large image is pulled.
    http.setReadTimeout(notices != null && call.repeatable ? SILENCE_MILLIS : 0);
    http.setRequestProperty("Authorization", "Bearer " + token);
    http.setRequestProperty("User-Agent", AGENT);
    if (body != null) {
      http.setDoOutput(true);
      http.setRequestProperty(
          "Content-Type", call.body instanceof byte[] ? "application/octet-stream" : JSON);
      // Streaming keeps the JDK from silently sending a submission twice.
      http.setFixedLengthStreamingMode(body.length);
    }
    try {
      http.connect();
    } catch (IOException e) {
      throw new NotSent(e);
    }
    return http;
  }

  private String problem(HttpURLConnection http, int status) throws IOException {
    try (InputStream in = http.getErrorStream()) {
      if (in != null && String.valueOf(http.getContentType()).startsWith(JSON)) {
        return ApiJson.MAPPER.readValue(in, ErrorAnswer.class).error();
      }
    }
    // After a streamed body the JDK withholds the text of a 401.
    if (status == Kind.UNAUTHORIZED.status()) {
      return "The server does not know this token. It may have been revoked: ask an administrator"
          + " for a new one";
    }
    return notices == null
        ? "The server answered %d. If it is of an earlier release, start it again".formatted(status)
        : "%s answered %d, and not as sga serve does. Check the URL".formatted(origin, status);
  }

  private ServiceException unanswered(Call call, IOException cause) {
    String message;
    if (notices == null) {
      message = stoppedAnswering(String.valueOf(cause.getMessage()));
    } else if (cause.getCause() instanceof SSLException tls
        && tls.getCause() instanceof PinnedTrust.Untrusted why) {
      message = origin + " is not trusted. " + why.getMessage();
    } else if (!answered
        && cause.getCause() instanceof SSLException tls
        && !(tls instanceof SSLHandshakeException)) {
      message =
          origin
              + " does not answer in TLS. Use the address that 'sga serve' printed, which may begin"
              + " with http://";
    } else if (call.repeatable || cause instanceof NotSent) {
      message =
          "%s does not answer (%s). %s"
              .formatted(
                  origin,
                  cause.getMessage(),
                  answered
                      ? "Commands that it accepted carry on"
                      : "Check the URL, and that the server runs");
    } else {
      message =
          "The connection to %s broke before it answered (%s). Look at 'sga status' before you try again"
              .formatted(origin, cause.getMessage());
    }
    return new ServiceException(Kind.UNAVAILABLE, message, cause);
  }
}
