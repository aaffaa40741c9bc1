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

  private static final String ACCEPTED = "accepted";
  private static final String CALL_UNDER_WAY = "unknown";
  private static final String REPORT = "report";
  private static final String REPORTS = "reports";

  private final String id;
  private final CommandFile file;
  private final Violations violations;
  private @Nullable Thread submitter;
  private @Nullable Long calledNanos;
  private @Nullable Long returnedNanos;
  private @Nullable Long reportedNanos;

  CommandLedger(String id, CommandFile file, Violations violations) {
    this.id = id;
    this.file = file;
    this.violations = violations;
  }

  synchronized void calling() {
    if (!isAccepted()) {
      file.add(ACCEPTED, CALL_UNDER_WAY);
      submitter = Thread.currentThread();
      calledNanos = System.nanoTime();
    }
  }

  synchronized void callEnded(boolean accepted) {
    long now = System.nanoTime();
    submitter = null;
    notifyAll();
    if (!isAccepted()) {
      returnedNanos = accepted ? now : null;
      file.add(ACCEPTED, Boolean.toString(accepted));
    }
  }

  /** The call got no answer, so only the SGA's later word can tell whether it took the command. */
  synchronized void callCutOff() {
    submitter = null;
    notifyAll();
  }

  /** The SGA has named the command, which settles a call that was cut off. */
  synchronized void claimed() {
    if (submitter == null && CALL_UNDER_WAY.equals(file.find(ACCEPTED))) {
      file.add(ACCEPTED, "true");
    }
  }

  /** Takes a report, described by {@code report}. True if it is the first. */
  synchronized boolean report(String report) throws InvalidCommandException {
    long now = System.nanoTime();
    awaitReturn(now + RETURN_GRACE_NANOS);
    if (submitter != null) {
      throw refuse(Rule.REPORT_AFTER_RETURN, "was reported before executeCommand returned");
    }
    claimed();
    if (!isAccepted()) {
      throw refuse(Rule.KNOWN_COMMAND, "was reported, but the SGA never accepted it");
    }
    String first = firstReport();
    if (first == null) {
      file.add(REPORT, report);
      reportedNanos = now;
    } else if (!first.equals(report)) {
      violations.add(Rule.ONE_OUTCOME, id + " was " + first + " and then " + report);
    }
    file.add(REPORTS, Integer.toString(reports() + 1));
    return first == null;
  }

  /** Ends the command on the host's own judgement. True if it had not ended before. */
  synchronized boolean giveUp(String reason) {
    if (firstReport() != null) {
      return false;
    }
    file.add(REPORT, reason);
    return true;
  }

  synchronized boolean isOpen() {
    return isAccepted() && firstReport() == null;
  }

  synchronized boolean isAccepted() {
    return "true".equals(file.find(ACCEPTED));
  }

  synchronized @Nullable String firstReport() {
    return file.find(REPORT);
  }

  synchronized int reports() {
    String count = file.find(REPORTS);
    return count == null ? 0 : Integer.parseInt(count);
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
      throw new IllegalStateException(
          "Command " + id + " has not been " + event + " on this server");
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
