package csgrid.cloud.sga.slurm;

import java.util.regex.Pattern;

/** How a call of sbatch ended. */
final class SbatchAnswer {
  private static final Pattern REFUSAL =
      Pattern.compile("allocation failure|submission failed|sbatch: (error|unrecognized|option)");
  private static final Pattern PASSING =
      Pattern.compile(
          "timed out|unable to contact|zero bytes|connect|communication|temporar|try again|munge"
              + "|authenticat|standby|MaxSubmit|GrpSubmit|unexpected (message|missing)|transport",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern NO_SUCH_NODES =
      Pattern.compile("node configuration is not available|node not available");

  final boolean succeeded;

  /** On one line. */
  final String said;

  private SbatchAnswer(boolean succeeded, String said) {
    this.succeeded = succeeded;
    this.said = said;
  }

  /** The first line is the exit code. */
  static SbatchAnswer parse(String text) {
    String[] parts = text.split("\n", 2);
    String said = parts.length < 2 ? "" : parts[1].trim().replaceAll("\\s*\n\\s*", "; ");
    return new SbatchAnswer(parts[0].equals("0"), said.isEmpty() ? "exit code " + parts[0] : said);
  }

  /** Whether asking again would do no better. */
  boolean isRefusal() {
    return !succeeded && REFUSAL.matcher(said).find() && !PASSING.matcher(said).find();
  }

  /** Slurm says this both of nodes that do not exist and of nodes that are down. */
  boolean lacksNodes() {
    return NO_SUCH_NODES.matcher(said).find();
  }
}
