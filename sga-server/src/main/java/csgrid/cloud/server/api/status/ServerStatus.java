package csgrid.cloud.server.api.status;

import java.util.List;

/**
 * The server and its SGAs. The counts are of the commands that the caller may see.
 *
 * @param now the server's clock in microseconds, for a selection's {@code openAt}
 * @param running how many of the open commands are on a machine
 * @param waitReasons the commonest first, as found among the oldest open commands
 * @param notes lines for the user, such as what is left of a budget
 */
public record ServerStatus(
    long now,
    boolean draining,
    long open,
    long ended,
    long running,
    List<String> waitReasons,
    List<SgaInfo> sgas,
    List<String> notes) {
  public ServerStatus withSgas(List<SgaInfo> shown) {
    return new ServerStatus(now, draining, open, ended, running, waitReasons, shown, notes);
  }

  public ServerStatus withNotes(List<String> lines) {
    return new ServerStatus(now, draining, open, ended, running, waitReasons, sgas, lines);
  }
}
