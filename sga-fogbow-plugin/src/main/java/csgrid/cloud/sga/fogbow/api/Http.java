package csgrid.cloud.sga.fogbow.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import csgrid.cloud.files.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** JSON calls to one of Fogbow's services. Thread-safe. */
public final class Http implements AutoCloseable {
  private static final int MOST_BYTES = 32 << 20;
  private static final int MOST_MESSAGE = 500;

  private final String base;
  private final int timeoutMillis;
  private final Set<HttpURLConnection> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** The URL may end in the {@code service}'s own segment, or stop short of it. */
  public Http(URI url, String service, Duration timeout) {
    String text = url.toString().replaceAll("/+$", "");
    this.base = url.getPath().matches(".*/" + service + "/*") ? text : text + "/" + service;
    this.timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
  }

  /** Breaks off the calls in hand, which an interrupt does not. */
  @Override
  public void close() {
    closed = true;
    // A connection that is broken off between two of its steps opens itself again.
    for (int round = 0; round < 100 && !open.isEmpty(); round++) {
      open.forEach(HttpURLConnection::disconnect);
      LockSupport.parkNanos(10_000_000);
    }
  }

  /** An empty token is not sent. No error quotes the token or any of the {@code secrets}. */
  JsonNode call(
      String method, String path, String token, @Nullable Object body, Collection<String> secrets)
      throws IOException {
    String call = method + " " + base + path;
    HttpURLConnection connection = (HttpURLConnection) new URL(base + path).openConnection();
    int status = FogbowException.NOT_SENT;
    String problem;
    open.add(connection);
    try {
      if (closed || Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException();
      }
      byte[] content = body == null ? new byte[0] : Json.MAPPER.writeValueAsBytes(body);
      connect(connection, method, token, content.length);
      status = FogbowException.NO_ANSWER;
      int answered = exchange(connection, content);
      if (answered / 100 == 2) {
        return Json.MAPPER.readTree(read(connection.getInputStream()));
      }
      status = answered;
      problem = "gave " + status + explanation(connection);
    } catch (JsonProcessingException e) {
      // The parser's message would quote the answer, which may hold a token.
      problem = "was not answered in JSON. Check that the URL is Fogbow's";
    } catch (IOException | RuntimeException e) {
      // The JDK throws unchecked exceptions when another thread disconnects.
      if (closed || Thread.currentThread().isInterrupted()) {
        throw (IOException) new InterruptedIOException(call + " was broken off").initCause(e);
      }
      problem = "had no answer: " + e;
    } finally {
      open.remove(connection);
      connection.disconnect();
    }
    throw new FogbowException(status, call + " " + hide(problem, token, secrets));
  }

  private void connect(HttpURLConnection connection, String method, String token, int length)
      throws IOException {
    connection.setRequestMethod(method);
    connection.setConnectTimeout(timeoutMillis);
    connection.setReadTimeout(timeoutMillis);
    // A redirect would carry the token elsewhere.
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json");
    // A kept connection starts a JDK thread that would outlive the plugin.
    connection.setRequestProperty("Connection", "close");
    if (!token.isEmpty()) {
      connection.setRequestProperty("Fogbow-User-Token", token);
    }
    if (length > 0) {
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      // Unless it is streamed, the JDK silently repeats a POST whose answer was lost.
      connection.setFixedLengthStreamingMode(length);
    }
    connection.connect();
  }

  private static int exchange(HttpURLConnection connection, byte[] content) throws IOException {
    try {
      if (content.length > 0) {
        try (OutputStream out = connection.getOutputStream()) {
          out.write(content);
        }
      }
      return connection.getResponseCode();
    } catch (HttpRetryException streamed401) {
      return streamed401.responseCode();
    }
  }

  private static String explanation(HttpURLConnection connection) {
    JsonNode error;
    try {
      InputStream body = connection.getErrorStream();
      error = body == null ? MissingNode.getInstance() : Json.MAPPER.readTree(read(body));
    } catch (IOException notJson) {
      return "";
    }
    return error.path("message").isTextual() ? ": " + error.path("message").asText() : "";
  }

  private static byte[] read(InputStream body) throws IOException {
    try (InputStream in = body) {
      byte[] bytes =
          IOUtils.toByteArray(
              BoundedInputStream.builder().setInputStream(in).setMaxCount(MOST_BYTES + 1).get());
      if (bytes.length > MOST_BYTES) {
        throw new IOException("it is longer than " + MOST_BYTES + " bytes");
      }
      return bytes;
    }
  }

  private static String hide(String problem, String token, Collection<String> secrets) {
    String text = token.isEmpty() ? problem : problem.replace(token, "(token)");
    for (String secret : secrets) {
      text = text.replace(secret, "(secret)");
    }
    return oneLine(text);
  }

  /** A service's words, made fit for a line of the log. */
  static String oneLine(String text) {
    String line = text.replaceAll("\\p{Cntrl}+", " ").replaceAll("[. ]+$", "");
    return line.length() > MOST_MESSAGE ? line.substring(0, MOST_MESSAGE) : line;
  }
}
