package csgrid.cloud.sga.slurm;

import csgrid.cloud.sga.slurm.client.TokenBucket;
import csgrid.cloud.sga.slurm.site.SiteConfig;
import java.util.function.LongSupplier;

/**
 * Says when to call squeue: at once when a job has left news, a second after any other change, and
 * then ever less often. However much happens, the calls keep to a steady rate. It is thread-safe.
 */
final class PollSchedule {
  private static final long NEWS_CHECK_MILLIS = 200;
  private static final long FIRST_WAIT_MILLIS = 1_000;
  private static final int BURST = 8;

  private final long pollInterval;
  private final long nodesInterval;
  private final LongSupplier millis;
  private final TokenBucket polls;
  private long changed;
  private long polled;
  private long newsChecked;
  private long nodesListed;
  private boolean urgent = true;

  /** Polls take at most a third of the calls that the site allows, and leave the rest to sbatch. */
  PollSchedule(long pollInterval, long nodesInterval, SiteConfig site, LongSupplier millis) {
    this.pollInterval = pollInterval;
    this.nodesInterval = nodesInterval;
    this.millis = millis;
    polls = new TokenBucket(BURST, Math.min(1, site.callsPerSecond / 3), millis);
    changed = millis.getAsLong();
    polled = changed;
    newsChecked = changed;
    nodesListed = changed;
  }

  synchronized void noteChange() {
    changed = millis.getAsLong();
  }

  synchronized void pollSoon() {
    noteChange();
    urgent = true;
  }

  /** Counts as a check when it says yes. */
  synchronized boolean isNewsCheckDue() {
    long now = millis.getAsLong();
    if (urgent || now - newsChecked < NEWS_CHECK_MILLIS) {
      return false;
    }
    newsChecked = now;
    return true;
  }

  /** Each wait is as long as all the quiet before it, so the waits double. */
  synchronized boolean isPollDue(boolean hasJobs) {
    long wait = Math.min(pollInterval, Math.max(FIRST_WAIT_MILLIS, polled - changed));
    boolean routine = (hasJobs || polled <= changed) && millis.getAsLong() - polled >= wait;
    return (urgent || routine || areNodesDue()) && polls.available() > 0;
  }

  synchronized boolean areNodesDue() {
    return millis.getAsLong() - nodesListed >= nodesInterval;
  }

  synchronized void pollBegins(int squeueCalls, boolean withNodes) {
    polls.spend(squeueCalls);
    urgent = false;
    polled = millis.getAsLong();
    newsChecked = polled;
    nodesListed = withNodes ? polled : nodesListed;
  }
}
