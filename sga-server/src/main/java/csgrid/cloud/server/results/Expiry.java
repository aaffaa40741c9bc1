package csgrid.cloud.server.results;

import csgrid.cloud.core.Threads;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.work.KeyedLocks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Forgets commands that ended more than the retention ago, with their logs and kept files. */
public final class Expiry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);
  private static final int PAGE = 200;
  private static final int ROUNDS_PER_RETENTION = 20;
  private static final long SHORTEST_PAUSE_MILLIS = 200;
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** A submission has no command while its snapshot is on its way. */
  private static final Duration EMPTY_SUBMISSION_AGE = Duration.ofDays(7);

  private static final Duration DRAFT_AGE = Duration.ofDays(1);

  /** Linux writes a file to the disk within about half a minute. */
  private static final Duration FRESH_OUTPUT_AGE = Duration.ofMinutes(10);

  private final ServerState state;
  private final Lifecycle lifecycle;
  private final OutputFolders outputs;
  private final KeyedLocks submissions;
  private final Threads thread = new Threads("expiry", 1);

  /** {@code submissions} has the lock of whoever changes a submission's ended commands. */
  public Expiry(
      ServerState state, Lifecycle lifecycle, OutputFolders outputs, KeyedLocks submissions) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.outputs = outputs;
    this.submissions = submissions;
  }

  /**
   * Mends what the last server's end left: logs that a power cut lost, and graphs that came in
   * part.
   */
  public void start(Duration retention) throws IOException {
    state.attachments().forEachFreshOutput(outputs::writeFresh);
    long started = state.mark();
    state.submissions().removeDrafts(started);
    long share = Math.min(retention.toMillis() / ROUNDS_PER_RETENTION, LONGEST_PAUSE.toMillis());
    thread.run(() -> expire(retention, started));
    thread.repeat(() -> Math.max(share, SHORTEST_PAUSE_MILLIS), () -> expire(retention, started));
  }

  @Override
  public void close() {
    thread.end();
  }

  private void expire(Duration retention, long started) {
    try {
      List<CommandRow> old;
      do {
        old = state.commands().expired(state.before(retention), PAGE);
        for (List<CommandRow> rows :
            old.stream()
                .collect(Collectors.groupingBy(row -> row.command().submission()))
                .values()) {
          submissions.holding(rows.get(0).command().submission(), () -> remove(rows));
        }
      } while (old.size() == PAGE && !Thread.currentThread().isInterrupted());
      state.submissions().removeEmpty(state.before(EMPTY_SUBMISSION_AGE));
      lifecycle.acceptBegunGraphs();
      state.submissions().removeDrafts(state.before(DRAFT_AGE));
      if (started < state.before(FRESH_OUTPUT_AGE)) {
        state.attachments().removeFreshOutput(state.before(FRESH_OUTPUT_AGE));
      }
    } catch (IOException e) {
      LOG.warn("Old commands stay until the next try: {}", e.getMessage());
    }
  }

  /** One that has been retried meanwhile stays. */
  private boolean remove(List<CommandRow> rows) throws IOException {
    for (CommandRow row : rows) {
      if (state.commands().is(row.command(), row.state())) {
        FileTrees.delete(outputs.of(row.command().id()));
      }
    }
    state.transact(
        () -> {
          for (CommandRow row : rows) {
            if (state.commands().is(row.command(), row.state())) {
              state.commands().remove(row.command().number());
            }
          }
        });
    return true;
  }
}
