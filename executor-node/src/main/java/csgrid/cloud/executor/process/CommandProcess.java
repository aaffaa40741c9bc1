package csgrid.cloud.executor.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import csgrid.cloud.protocol.message.Usage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running command. A supervising shell starts it and reports its exit code and CPU time on a pipe
 * of its own, so a sandbox that could not be entered is never mistaken for a command that failed.
 */
public final class CommandProcess {
  public static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private static final Logger LOG = LoggerFactory.getLogger(CommandProcess.class);

  /** Runs outside the sandbox, which therefore needs no path to the logs. */
  private static final String OPEN_LOGS = "exec 3>>\"$1\" 4>>\"$2\"; shift 2; exec \"$@\"";

  /** Only the executor holds the other end of standard input, so this fires however it dies. */
  private static final String DIE_WITH_EXECUTOR =
      """
      exec 5<&0
      (trap '' HUP INT TERM; read -r _ <&5; kill -KILL 0) >/dev/null 2>&1 &
      exec 5<&-
      """;

  /** The trap lets the supervisor survive a script that cleans up with "kill 0". */
  private static final String SUPERVISE =
      """
      trap : HUP INT TERM
      echo started
      /bin/sh -c "$1" </dev/null >&3 2>&4 3>&- 4>&-
      echo "exit $?"
      times
      """;

  private static final String TIME = "(\\d{1,9})m(\\d{1,2}(?:\\.\\d+)?)s";

  /** The second line that "times" prints is for the shell's children. */
  private static final Pattern ENDING =
      Pattern.compile("^exit (\\d{1,3})\n.*\n" + TIME + " " + TIME + "$", Pattern.MULTILINE);

  /** Linux's limit on one argument. */
  private static final int ARGUMENT_LIMIT = 128 * 1024;

  private static final int REPORT_LIMIT = 8192;
  private static final long EXECUTOR_START_TICKS = ProcessStat.self().startTicks();

  private final Process process;
  private final ProcessFamily family;
  private final boolean leavesProcesses;
  private final UsageMeter meter;

  private CommandProcess(Process process, String attemptKey, Launch launch) {
    this.process = process;
    this.meter = new UsageMeter(process.pid());
    this.leavesProcesses = !launch.ownsProcesses();
    ProcessFamily led = ProcessFamily.ledBy(process.pid());
    this.family =
        leavesProcesses ? led.with(ProcessFamily.marked(attemptKey, EXECUTOR_START_TICKS)) : led;
  }

  /** Call {@link #awaitExit} on the same thread: bubblewrap dies with the thread that starts it. */
  public static CommandProcess start(
      String attemptKey, String commandLine, Launch launch, Path stdout, Path stderr)
      throws IOException {
    if (commandLine.indexOf('\0') >= 0 || commandLine.getBytes(UTF_8).length >= ARGUMENT_LIMIT) {
      throw new NotStartedException(
          "the command line holds a NUL character or exceeds 128 KiB. Put the command in a script");
    }
    List<String> command = new ArrayList<>(List.of("setsid", "/bin/sh", "-c", OPEN_LOGS, "sga"));
    command.addAll(List.of(stdout.toString(), stderr.toString()));
    command.addAll(launch.prefix());
    String supervisor = launch.ownsProcesses() ? SUPERVISE : DIE_WITH_EXECUTOR + SUPERVISE;
    command.addAll(List.of("/bin/sh", "-c", supervisor, "sga", commandLine));

    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(launch.workingFolder().toFile())
            .redirectErrorStream(true);
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.put("PATH", PATH);
    environment.put("LANG", "C.UTF-8");
    environment.put("HOME", launch.temporaryFolder().toString());
    environment.put("TMPDIR", launch.temporaryFolder().toString());
    environment.put(ProcessFamily.MARK, attemptKey);
    return new CommandProcess(builder.start(), attemptKey, launch);
  }

  /**
   * Waits until the command and every process it started have gone.
   *
   * @throws NotStartedException if the sandbox could not be entered
   * @throws IOException if the supervisor was killed, so that the command has no exit code
   */
  public int awaitExit() throws IOException, InterruptedException {
    String report;
    try (InputStream pipe = process.getInputStream()) {
      report = new String(pipe.readNBytes(REPORT_LIMIT), UTF_8);
      if (!process.waitFor(10, SECONDS)) {
        LOG.warn("Process {} lingers after its report; killing it", process.pid());
      }
    } finally {
      if (leavesProcesses || process.isAlive()) {
        kill();
      }
    }
    Matcher ending = ENDING.matcher(report);
    if (ending.find()) {
      meter.end(millis(ending, 2), millis(ending, 4));
      return Integer.parseInt(ending.group(1));
    }
    meter.end(0, 0);
    if (report.isBlank() || report.lines().anyMatch("started"::equals)) {
      throw new IOException("the command was killed together with the shell that watches it");
    }
    throw new NotStartedException(report.strip());
  }

  public void kill() {
    family.kill();
  }

  /** Measures the processes now, for {@link #usage}. */
  public void sample() {
    meter.sample();
  }

  public Usage usage() {
    return meter.latest();
  }

  private static long millis(Matcher ending, int minutesGroup) {
    double seconds = Double.parseDouble(ending.group(minutesGroup + 1));
    return Long.parseLong(ending.group(minutesGroup)) * 60_000 + Math.round(seconds * 1000);
  }

  /** The command could not start, for a reason that any other node would meet too. */
  public static final class NotStartedException extends IOException {
    private static final long serialVersionUID = 1L;

    NotStartedException(String output) {
      super(output);
    }
  }
}
