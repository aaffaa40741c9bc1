package csgrid.cloud.executor.process;

import java.nio.file.Path;
import java.util.List;

/**
 * How a sandbox wants its command started.
 *
 * @param prefix the program and arguments that enter the sandbox and run what follows them
 * @param workingFolder where that program starts
 * @param temporaryFolder the command's own HOME and TMPDIR, as it sees them
 * @param ownsProcesses whether leaving the sandbox ends every process in it
 */
public record Launch(
    List<String> prefix, Path workingFolder, Path temporaryFolder, boolean ownsProcesses) {}
