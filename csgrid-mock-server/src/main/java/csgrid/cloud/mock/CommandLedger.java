package csgrid.cloud.mock;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sgaidl.InvalidCommandException;

/** What has passed between host and SGA about one command, and when. It calls no plugin. */
final class CommandLedger {
  /**
   * A plugin cannot see the instant at which its {@code executeCommand} has returned to the host,
   * so a report from another thread may wait this long for it.
   */
  private static final long RETURN_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final String id;
  private final Violations violations;
  private @Nullable Thread submitter;
  private @Nullable Long calledNanos;
  private @Nullable Long returnedNanos;
  private @Nullable Long reportedNanos;
  private @Nullable String firstReport;
  private int reports;

  CommandLedger(String id, Violations violations) {
    this.id = id;
    this.violations = violations;
  }

  synchronized void calling() {
    if (returnedNanos == null) {
      submitter = Thread.currentThread();
      calledNanos = System.nanoTime();
    }
  }

  synchronized void callEnded(boolean accepted) {
    if (accepted && returnedNanos == null) {
      returnedNanos = System.nanoTime();
    }
    submitter = null;
    notifyAll();
  }

  /** Takes a report, described by {@code report}. True if it is the first. */
  synchronized boolean report(String report) throws InvalidCommandException {
    long now = System.nanoTime();
    awaitReturn(now + RETURN_GRACE_NANOS);
    if (submitter != null) {
      throw refuse(Rule.REPORT_AFTER_RETURN, "was reported before executeCommand returned");
    }
    if (returnedNanos == null) {
      throw refuse(Rule.KNOWN_COMMAND, "was reported, but the SGA never accepted it");
    }
    reports++;
    if (firstReport == null) {
      firstReport = report;
      reportedNanos = now;
      return true;
    }
    if (!firstReport.equals(report)) {
      violations.add(Rule.ONE_OUTCOME, id + " was " + firstReport + " and then " + report);
    }
    return false;
  }

  /** Ends the command on the host's own judgement. True if it had not ended before. */
  synchronized boolean giveUp(String reason) {
    if (firstReport != null) {
      return false;
    }
    firstReport = reason;
    return true;
  }

  synchronized boolean isOpen() {
    return returnedNanos != null && firstReport == null;
  }

  synchronized int reports() {
    return reports;
  }

  synchronized long calledNanos() {
    return stamp(calledNanos, "executed");
  }

  synchronized long returnedNanos() {
    return stamp(returnedNanos, "accepted");
  }

  synchronized long reportedNanos() {
    return stamp(reportedNanos, "reported");
  }

  private long stamp(@Nullable Long nanos, String event) {
    if (nanos == null) {
      throw new IllegalStateException("Command " + id + " has not been " + event);
    }
    return nanos;
  }

  private void awaitReturn(long deadline) {
    try {
      while (submitter != null && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private InvalidCommandException refuse(Rule rule, String problem) {
    violations.add(rule, id + " " + problem);
    return new InvalidCommandException(id + " " + problem);
  }
}
