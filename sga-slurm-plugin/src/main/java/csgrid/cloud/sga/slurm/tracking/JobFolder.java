package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.protocol.message.StepOutcome;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.sga.slurm.site.SlurmFormats;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the files in an attempt's folder say. They outlast Slurm's memory of the job. */
public final class JobFolder {
  private static final Pattern RECEIPT = Pattern.compile("(\\d+)(;.*)?");
  private static final Pattern CLAIM = Pattern.compile("(\\d+) (\\S+) (\\S+)");
  private static final Pattern ENDING = Pattern.compile("(\\d+|-) (\\S+) (\\S+) (\\S+) ?(.*)");
  private static final Pattern SHELL_TIME = Pattern.compile("(\\d+)m(\\d+(?:[.,]\\d+)?)s");

  /** How many times sbatch may have been called. */
  int tries;

  /** The id that sbatch gave. */
  @Nullable String receipt;

  /** The job whose script has started. */
  @Nullable String claimant;

  /** The SGA has taken the claim itself, so no job has run the command and none will. */
  boolean fenced;

  String claimedNodes = "";

  /** By the cluster's clock, as is the end. */
  long began;

  long ended;

  /** Whether the batch script has ended, even if its supervisor was killed and left no result. */
  boolean scriptEnded;

  /** Why the command never started, or nothing. */
  String failure = "";

  /** For the user: what was killed after the command had ended, or nothing. */
  String remark = "";

  List<StepOutcome> steps = Collections.emptyList();
  boolean preempted;

  @Nullable Integer exitCode;
  long userMillis = -1;
  long systemMillis = -1;

  /** Slurm's line on why it ended the job. */
  String cause = "";

  private final StringBuilder record = new StringBuilder();

  /** Takes what {@code describe} printed, and gives each key's folder. */
  public static Map<String, JobFolder> parse(String text) {
    Map<String, JobFolder> folders = new HashMap<>();
    JobFolder current = new JobFolder();
    for (String line : text.split("\n", -1)) {
      String[] parts = (line + " ").split(" ", 2);
      if (parts[0].equals("key")) {
        current = new JobFolder();
        folders.put(parts[1].trim(), current);
      } else {
        current.note(parts[0], parts[1].trim());
      }
    }
    folders.values().forEach(JobFolder::readRecord);
    return folders;
  }

  public boolean hasResult() {
    return exitCode != null || !failure.isEmpty();
  }

  private void note(String word, String rest) {
    if (word.equals("try")) {
      tries++;
      Matcher id = RECEIPT.matcher(rest);
      receipt = id.matches() ? id.group(1) : receipt;
    } else if (word.equals("cause")) {
      cause = rest;
    } else if (word.equals("claimed")) {
      fenced = rest.equals("nobody");
      Matcher claim = CLAIM.matcher(rest);
      if (claim.matches()) {
        claimant = claim.group(1);
        began = SlurmFormats.instant(claim.group(2)).orElse(0);
        claimedNodes = claim.group(3);
      }
    } else if (word.equals("result")) {
      scriptEnded = true;
      preempted |= rest.equals("preempted");
      record.append(rest).append('\n');
    } else if (word.equals("ended")) {
      noteEnding(ENDING.matcher(rest));
    }
  }

  private void readRecord() {
    ExitRecord exit = ExitRecord.parse(record.toString()).orElse(null);
    if (exit == null) {
      return;
    }
    exit.exitCode().ifPresent(code -> exitCode = code);
    if (!exit.failure().isEmpty()) {
      String advice =
          exit.failure().startsWith("cannot")
              ? ". Check that the nodes share the folder, its permissions and its room."
              : ". Install it on the nodes, and allow user namespaces.";
      failure = "Its node " + exit.failure() + advice;
    }
    remark = exit.remark();
    steps = exit.steps();
    ended = Math.max(began, exit.endedAtMillis());
    userMillis = exit.userMillis();
    systemMillis = exit.systemMillis();
  }

  /** Jobs that the first release submitted leave one line in place of the supervisor's record. */
  private void noteEnding(Matcher ending) {
    if (ending.matches()) {
      exitCode = ending.group(1).equals("-") ? null : Integer.valueOf(ending.group(1));
      ended = SlurmFormats.instant(ending.group(2)).orElse(0);
      userMillis = millis(ending.group(3));
      systemMillis = millis(ending.group(4));
      failure = exitCode == null ? ending.group(5) : "";
      cause = exitCode == null ? "" : ending.group(5);
    }
  }

  private static long millis(String shellTime) {
    Matcher time = SHELL_TIME.matcher(shellTime);
    return time.matches()
        ? 60_000 * Long.parseLong(time.group(1))
            + Math.round(1000 * Double.parseDouble(time.group(2).replace(',', '.')))
        : -1;
  }
}
