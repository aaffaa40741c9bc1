package csgrid.cloud.server.api.files;

import static java.util.Objects.requireNonNull;

/**
 * Asks for the next bytes of a command's output.
 *
 * @param attempt counted from 1, or 0 for the latest
 */
public record LogRequest(String id, int attempt, Output stream, long offset) {
  public LogRequest {
    requireNonNull(id, "id is missing");
    requireNonNull(stream, "stream is missing");
  }

  /** Which of the two. */
  public enum Output {
    STDOUT,
    STDERR
  }
}
