package csgrid.cloud.sga.slurm.client;

import java.util.regex.Pattern;

/** How a call of sbatch ended. */
public final class SbatchAnswer {
  /** What follows for the command. */
  public enum Kind {
    ACCEPTED,
    /** Slurm made no job, and will take one later. */
    DEFERRED,
    /** Slurm made no job, and asking again would do no better. */
    REFUSED,
    /** There may be a job all the same. */
    UNKNOWN
  }

  private static final Pattern LATER =
      anyOf(
          "(Max|Grp)Submit|submissions disabled|partition not available|Partition in DOWN state"
              + "|queue full|temporar|try again");
  private static final Pattern NO_ANSWER =
      anyOf(
          "timed out|unable to contact|zero bytes|connect|communication|munge|authenticat|standby"
              + "|unexpected (message|missing)|transport|rate limit|configuration source");
  private static final Pattern NEVER =
      anyOf("allocation failure|submission failed|sbatch: (error|fatal|unrecognized|option)");
  private static final Pattern NO_SUCH_NODES =
      anyOf("node configuration is not available|node not available");

  public final Kind kind;

  /** On one line. */
  public final String said;

  private SbatchAnswer(Kind kind, String said) {
    this.kind = kind;
    this.said = said;
  }

  /** The last line is the exit code. */
  public static SbatchAnswer parse(String text) {
    String all = text.trim();
    int end = all.lastIndexOf('\n');
    String code = all.substring(end + 1);
    String said = all.substring(0, Math.max(0, end)).trim().replaceAll("\\s*\n\\s*", "; ");
    return new SbatchAnswer(
        code.equals("0") ? Kind.ACCEPTED : kindOfFailure(said),
        said.isEmpty() ? "exit code " + code : said);
  }

  /** Slurm says this both of nodes that do not exist and of nodes that are down. */
  public boolean lacksNodes() {
    return NO_SUCH_NODES.matcher(said).find();
  }

  private static Kind kindOfFailure(String said) {
    if (NO_ANSWER.matcher(said).find()) {
      return Kind.UNKNOWN;
    }
    if (LATER.matcher(said).find()) {
      return Kind.DEFERRED;
    }
    return NEVER.matcher(said).find() ? Kind.REFUSED : Kind.UNKNOWN;
  }

  private static Pattern anyOf(String phrases) {
    return Pattern.compile(phrases, Pattern.CASE_INSENSITIVE);
  }
}
