package csgrid.cloud.executor.process;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a sandbox wants its command started.
 *
 * @param prefix the program and arguments that enter the sandbox and run what follows them
 * @param workingFolder where that program starts
 * @param temporaryFolder the command's own HOME and TMPDIR, as it sees them
 * @param ownsProcesses whether leaving the sandbox ends every process in it
 * @param user whom the command runs as, if not the executor's user
 */
public record Launch(
    List<String> prefix,
    Path workingFolder,
    Path temporaryFolder,
    boolean ownsProcesses,
    @Nullable CommandUser user) {
  public static Launch plain(Path workingFolder, Path temporaryFolder) {
    return new Launch(List.of(), workingFolder, temporaryFolder, false, null);
  }
}
