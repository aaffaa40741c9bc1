package csgrid.cloud.ssh.script;

import static java.nio.charset.StandardCharsets.UTF_8;

/** How a script ended. */
public final class ScriptResult {
  private final int exitCode;
  private final byte[] stdout;
  private final String stderr;

  public ScriptResult(int exitCode, byte[] stdout, String stderr) {
    this.exitCode = exitCode;
    this.stdout = stdout;
    this.stderr = stderr;
  }

  public int exitCode() {
    return exitCode;
  }

  public byte[] stdout() {
    return stdout.clone();
  }

  public String stdoutText() {
    return new String(stdout, UTF_8);
  }

  /** The first 64 KiB. */
  public String stderr() {
    return stderr;
  }

  /** This result, if the exit code is 0. The action completes the sentence "Cannot ...". */
  public ScriptResult orThrow(String action) throws ScriptFailedException {
    if (exitCode != 0) {
      throw new ScriptFailedException(action, exitCode, stderr);
    }
    return this;
  }
}
