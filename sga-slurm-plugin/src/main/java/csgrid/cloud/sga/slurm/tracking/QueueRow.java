package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.sga.slurm.site.SlurmFormats;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One job as squeue lists it. */
public final class QueueRow {
  private static final Pattern FORM =
      Pattern.compile(
          "(?<id>\\d+)\\|(?<state>\\w+)\\|(?<used>[^|]*)\\|(?<nodes>[^|]*)\\|(?<exit>[^|]*)"
              + "\\|(?<preempted>[^|]*)\\|(?<name>[^|]*)\\|(?<reason>.*)\\|\\s*");
  private static final Pattern EXIT = Pattern.compile("(\\d{1,5})(?::(\\d{1,3}))?");

  final String name;
  public final String jobId;
  final String state;

  /** In whole seconds, without the time that Slurm had it suspended. */
  final long usedMillis;

  final String nodeList;
  final String reason;

  /** With a grace time, a preempted job may end by itself, and its state then does not tell. */
  final boolean preempted;

  final boolean signalled;

  /** As a shell would give it. Null where Slurm does not say. */
  final @Nullable Integer exitCode;

  private QueueRow(Matcher fields) {
    name = fields.group("name");
    jobId = fields.group("id");
    state = fields.group("state");
    // Slurm counts while nodes power up, and then starts again from zero.
    usedMillis = state.equals("CONFIGURING") ? 0 : SlurmFormats.millis(fields.group("used"));
    nodeList = fields.group("nodes");
    reason = fields.group("reason");
    preempted = state.equals("PREEMPTED") || fields.group("preempted").matches(".*\\d.*");
    Matcher exit = EXIT.matcher(fields.group("exit").trim());
    int code = 0;
    int signal = 0;
    if (exit.matches()) {
      // Older versions print the wait status, and newer ones the code and the signal.
      int first = Integer.parseInt(exit.group(1));
      code = exit.group(2) == null ? first >> 8 : first;
      signal = exit.group(2) == null ? first & 0x7f : Integer.parseInt(exit.group(2));
    }
    signalled = signal != 0;
    boolean known = exit.matches() && (signalled || code != 0 || state.equals("COMPLETED"));
    exitCode = known ? Integer.valueOf(signalled ? 128 + signal : code) : null;
  }

  static Optional<QueueRow> parse(String line) {
    Matcher fields = FORM.matcher(line);
    return fields.matches() ? Optional.of(new QueueRow(fields)) : Optional.empty();
  }

  boolean is(String... states) {
    return Arrays.asList(states).contains(state);
  }

  public boolean isWaiting() {
    return is(
        "PENDING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT");
  }

  /** Another cluster of the federation has the job, and this row tells no more of it. */
  boolean isElsewhere() {
    return is("REVOKED");
  }

  /** A state that a later Slurm adds counts as not over, so that no job is given up for it. */
  boolean isOver() {
    return is("COMPLETED", "FAILED", "OUT_OF_MEMORY") || wasEndedBySlurm();
  }

  boolean wasEndedBySlurm() {
    return is("CANCELLED", "TIMEOUT", "DEADLINE", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED");
  }
}
