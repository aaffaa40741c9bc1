package csgrid.cloud.sga.slurm.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.sga.slurm.Tasks;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real Slurm shows too seldom, too slowly, or only in another version. */
class AttemptTrackerTest {
  private static final String CLAIMED = "try 7\nclaimed 7 1.000000000 n[1-2]\n";
  private static final String FENCED = "try 7\nclaimed nobody\n";
  private static final String GONE = "asked 7";
  private static final long PATIENCE = 60_000;

  private final AttemptTracker tracker =
      new AttemptTracker(
          "k-1", Tasks.settings(), needs -> new NodeInventory(List.of()).catalogueFor(needs));
  private ImmutableCommandRecord command =
      ImmutableCommandRecord.copyOf(
          CommandRecord.queued(Tasks.inProject("c", "/p", "true"), Needs.none(), 0));

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          exit 7;            ;                           ;              ;        ;      EXITED;     7
          exit 0;            ;                           NODE_FAIL;     0;       ;      EXITED;     0
          exit 1;            ;                           NODE_FAIL;     0;       ;      NODE_FAULT;
          exit 143;          CANCELLED AT 1;             ;              ;        ;      TERMINATED; 143
          exit 143;          ;                           TIMEOUT;       0;       ;      TIMED_OUT;  143
          exit 0;            ;                           COMPLETED;     0;       12:30; NODE_FAULT;
          exit 3;            ;                           FAILED;        768;     12:30; NODE_FAULT;
          exit 4;            ;                           REVOKED;       0;       ;      EXITED;     4
          failure cannot;    ;                           FAILED;        256;     ;      FAILED;
          ;                  DUE TO TIME LIMIT;          ;              ;        ;      TIMED_OUT;
          ;                  DUE TO PREEMPTION;          ;              ;        ;      NODE_FAULT;
          ;                  DUE TO JOB REQUEUE;         FAILED;        256;     ;      NODE_FAULT;
          ;                  ;                           TIMEOUT;       15;      ;      TIMED_OUT;
          ;                  ;                           OUT_OF_MEMORY; 0:125;   ;      EXITED;     137
          ;                  ;                           FAILED;        9;       ;      EXITED;     137
          ;                  ;                           FAILED;        0:9;     ;      EXITED;     137
          ;                  ;                           FAILED;        9:0;     ;      EXITED;     9
          ;                  ;                           COMPLETED;     0:0;     ;      EXITED;     0
          ;                  ;                           FAILED;        0:0;     ;      FAILED;
          ;                  ;                           FAILED;        ;        ;      FAILED;
          ;                  ;                           COMPLETED;     ;        ;      FAILED;
          ;                  ;                           PENDING;       0;       ;      NODE_FAULT;
          ;                  ;                           ;              ;        ;      NODE_FAULT;
          """)
  void aStartedCommandEndsOnceByItsResultOrBySlurmsWord(ArgumentsAccessor row) throws IOException {
    String files =
        CLAIMED
            + (row.get(0) == null ? "" : result(row.getString(0)))
            + (row.get(1) == null ? "" : "cause *** JOB 7 " + row.getString(1) + " ***\n");
    String job =
        row.get(2) == null ? GONE : row(row.getString(2), "n1", row.getString(3), row.getString(4));
    see(CLAIMED, row("RUNNING", "n1"), 2_000);
    see(files, job, 3_000);
    if (command.phase() != CommandPhase.PUBLISHING) {
      see(files, job, 3_000 + PATIENCE);
    }

    assertThat(command.phase()).isEqualTo(CommandPhase.PUBLISHING);
    assertThat(command.outcome().reason()).isEqualTo(row.get(5, Outcome.Reason.class));
    assertThat(command.outcome().exitCode()).isEqualTo(row.getInteger(6));
    assertThat(command.attempts().get(0).placements()).containsExactly("n1", "n2");
    assertThat(command.outcome().detail().contains("half written"))
        .isEqualTo(command.outcome().reason() == Outcome.Reason.NODE_FAULT);
  }

  @ParameterizedTest
  @CsvSource({
    "ended 7 2000 0m1.5s 0m0.1s, EXITED, 7",
    "ended 143 2000 - - *** JOB 7 CANCELLED AT 1 ***, TERMINATED, 143",
    "ended - 2000 - - Node n1 cannot write, FAILED,"
  })
  void theFirstReleasesResultsAreRead(String line, Outcome.Reason reason, @Nullable Integer code)
      throws IOException {
    see("try 7\nclaimed 7 1000 n1\n" + line, "", 3_000);

    assertThat(command.outcome().reason()).isEqualTo(reason);
    assertThat(command.outcome().exitCode()).isEqualTo(code);
    assertThat(command.outcome().usage().wallMillis()).isEqualTo(1000);
  }

  @ParameterizedTest
  @CsvSource({"CANCELLED, n1, QUEUED", "BOOT_FAIL, n1, QUEUED", "CANCELLED, '', PUBLISHING"})
  void aJobThatNeverStartedIsRetriedUnlessSomeoneCancelledItInTheQueue(
      String state, String nodes, CommandPhase phase) throws IOException {
    see(FENCED, row(state, nodes), 2_000);

    assertThat(command.phase()).isEqualTo(phase);
  }

  @Test
  void aJobThatListingsLeaveOutIsGivenUpOnlyWhenSlurmDeniesIt() throws IOException {
    see(CLAIMED, row("RUNNING", "n1"), 2_000);
    see(CLAIMED, "", 3_000);
    see(CLAIMED, "", 100 * PATIENCE);
    assertThat(command.phase()).isEqualTo(CommandPhase.RUNNING);

    see(CLAIMED, GONE, 101 * PATIENCE);
    assertThat(command.outcome().reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
  }

  @Test
  void aJobThatStartsBetweenTheListingAndTheReadingOfItsFolderIsNotLost() throws IOException {
    assertThat(see(CLAIMED, row("PENDING", ""), 2_000).action()).isEmpty();
    assertThat(command.phase()).isEqualTo(CommandPhase.QUEUED);

    see(CLAIMED, row("RUNNING", "n1"), 2_100);
    assertThat(command.phase()).isEqualTo(CommandPhase.RUNNING);
  }

  @Test
  void aJobThatASiblingClusterHasIsNotOver() throws IOException {
    see("try 7", row("REVOKED", ""), 0);
    see("try 7", row("REVOKED", ""), 10 * PATIENCE);
    assertThat(command.phase()).isEqualTo(CommandPhase.QUEUED);

    see(CLAIMED, row("REVOKED", ""), 20 * PATIENCE);
    see(CLAIMED, row("REVOKED", ""), 30 * PATIENCE);
    assertThat(command.phase()).isEqualTo(CommandPhase.RUNNING);
  }

  @Test
  void aResultThatTheFileSystemShowsLateIsWaitedFor() throws IOException {
    see(CLAIMED, row("FAILED", "n1", "1792", null), 3_000);
    see(CLAIMED, row("FAILED", "n1", "1792", null), 2_999 + PATIENCE);

    assertThat(command.phase()).isNotEqualTo(CommandPhase.PUBLISHING);
  }

  @Test
  void aTryWithNoAnswerIsRepeatedOnlyAfterThePatience() throws IOException {
    assertThat(see("try ", "", 10).needsJob()).isFalse();
    assertThat(see("try ", "", 9 + PATIENCE).needsJob()).isFalse();
    assertThat(see("try ", "", 10 + PATIENCE).needsJob()).isTrue();
  }

  @Test
  void anAdministratorsHoldAndSuspensionAreLeftAlone() throws IOException {
    assertThat(see("try 7", row("PENDING", "").replace("None", "JobHeldUser"), 0).action())
        .isEmpty();
    assertThat(see(CLAIMED, row("SUSPENDED", "n1"), 2_000).action()).isEmpty();
    assertThat(command.isSuspended()).isTrue();
  }

  @Test
  void aHoldThatComesTooLateLapses() throws IOException {
    command = command.withIntent(Intent.HOLD).withPhase(CommandPhase.HELD);
    see(CLAIMED, row("RUNNING", "n1"), 2_000);

    assertThat(command.intent()).isEqualTo(Intent.RUN);
    assertThat(command.phase()).isEqualTo(CommandPhase.RUNNING);
  }

  private static String result(String line) {
    return "result sga-exit 1\nresult " + line + "\nresult done\n";
  }

  private static String row(String state, String nodes) {
    return row(state, nodes, "0", null);
  }

  private static String row(
      String state, String nodes, @Nullable String exit, @Nullable String preempted) {
    return String.join(
        "|",
        "7",
        state,
        "0:01",
        nodes,
        Objects.toString(exit, ""),
        Objects.toString(preempted, "N/A"),
        "sga-k-1|None|");
  }

  private Decision see(String files, String listing, long now) throws IOException {
    tracker.seen.update(new PollResult(listing, "sga-", now));
    tracker.seen.update(JobFolder.parse("key k-1\n" + files).get("k-1"));
    Decision decision = tracker.decide(command, now, 0);
    command = ImmutableCommandRecord.copyOf(decision.command());
    return decision;
  }
}
