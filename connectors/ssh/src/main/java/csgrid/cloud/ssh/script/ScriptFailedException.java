package csgrid.cloud.ssh.script;

import java.io.IOException;

/** The connection held, and the script itself failed, for example on a full disk. */
public final class ScriptFailedException extends IOException {
  private static final long serialVersionUID = 1;
  private static final int SHOWN_CHARACTERS = 1000;

  private final int exitCode;

  /** The action completes the sentence "Cannot ...". */
  public ScriptFailedException(String action, int exitCode, String stderr) {
    super(
        "Cannot " + action + " (exit code " + exitCode + "): " + summary(stderr) + advice(stderr));
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }

  // GNU tar and BusyBox often report a full disk only as a short write.
  private static String advice(String stderr) {
    return stderr.matches("(?s).*(No space left|quota exceeded|Wrote only|short write).*")
        ? ". The host's disk or quota seems full"
        : "";
  }

  private static String summary(String stderr) {
    String line = stderr.trim().replace("\n", "; ").replaceAll("\\p{Cntrl}", "?");
    if (line.isEmpty()) {
      return "it gave no reason";
    }
    return line.length() > SHOWN_CHARACTERS ? line.substring(0, SHOWN_CHARACTERS) + "..." : line;
  }
}
