package csgrid.cloud.server.launch;

import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;

/**
 * Keeps the end of a long sweep in the database until the SGAs need it. There a command costs no
 * memory, is soon cancelled, and takes no place in a queue that other users share.
 */
public final class Backlog {
  /** So many queued commands are enough for an SGA to start all the machines that could help. */
  public static final int WINDOW = 10_000;

  static final String WAIT_REASON = "It waits for earlier commands of its sweep to start";

  private final ServerState state;
  private final SgaRegistry sgas;

  public Backlog(ServerState state, SgaRegistry sgas) {
    this.state = state;
    this.sgas = sgas;
  }

  /**
   * Whether the SGAs have a whole window of its commands that have not started. A graph is never
   * held back, since its commands differ and an SGA must choose among all that are ready.
   */
  boolean holds(StoredSubmission submission) throws IOException {
    CommandRow edge =
        !submission.request().sweep() || submission.request().mode().graph()
            ? null
            : state.commands().openFromLast(submission.id(), WINDOW).orElse(null);
    Sga sga = edge == null ? null : sgas.find(edge.command().sga()).orElse(null);
    return edge != null
        && sga != null
        && sga.progress(edge.command().taskId()).filter(now -> now.attempts() == 0).isPresent();
  }
}
