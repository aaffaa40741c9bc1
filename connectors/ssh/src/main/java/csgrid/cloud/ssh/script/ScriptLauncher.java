package csgrid.cloud.ssh.script;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Shell;

/**
 * Gets a script past any login shell. The command line is fixed, and means the same to sh, csh and
 * fish. The script follows as the first line of stdin, so it has no length limit, never shows in
 * {@code ps}, and does not run at all if it arrives cut short.
 */
public final class ScriptLauncher {
  /** Printed when sh starts. What a login script printed before it is not the script's output. */
  public static final String MARK = "%sga-script-output-follows:";

  static final String READ_AND_RUN = "IFS= read -r sga_script && eval \"$sga_script\"";
  public static final String COMMAND_LINE =
      "exec sh -c 'printf %s " + MARK + "; " + READ_AND_RUN + "'";

  private ScriptLauncher() {}

  public static byte[] firstLine(String script) {
    String quoted = Shell.quote("set --; " + withoutNul(script)).replace("\n", "'\"$1\"'");
    String newlineAsFirstArgument = "set -- \"$(printf '\\n.')\"; set -- \"${1%.}\"; ";
    return FileNames.toBytes(
        "unset sga_script; " + newlineAsFirstArgument + "eval " + quoted + "\n");
  }

  /** A shell would drop a NUL, and so run another script than the one that was meant. */
  static String withoutNul(String script) {
    if (script.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("A word for a shell cannot hold a NUL character");
    }
    return script;
  }
}
