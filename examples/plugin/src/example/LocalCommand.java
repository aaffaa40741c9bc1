package example;

import csbase.server.plugin.service.sgaservice.SGADaemonCommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import sgaidl.ActionNotSupportedException;
import sgaidl.COMMAND_STATE;
import sgaidl.JobControlAction;
import sgaidl.Pair;
import sgaidl.RunningCommandInfo;

/** A process on the server, and the host's handle on it. */
final class LocalCommand extends SGADaemonCommand {
  private static final long serialVersionUID = 1L;

  private final transient Process process;

  LocalCommand(String line, File outputFolder) throws IOException {
    Files.createDirectories(outputFolder.toPath());
    process =
        new ProcessBuilder("/bin/sh", "-c", "exec " + line)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(new File(outputFolder, "output.log"))
            .start();
  }

  boolean hasEnded() {
    return !process.isAlive();
  }

  void terminate() {
    process.destroyForcibly();
  }

  @Override
  public RunningCommandInfo getRunningCommandInfo() {
    Pair state = new Pair(COMMAND_STATE.value, hasEnded() ? "FINISHED" : "RUNNING");
    return new RunningCommandInfo(new Pair[][] {{state}}, new Pair[0]);
  }

  @Override
  public void control(JobControlAction action, String child) throws ActionNotSupportedException {
    if (action.value() != JobControlAction._TERMINATE) {
      throw new ActionNotSupportedException();
    }
    terminate();
  }
}
