package csgrid.cloud.mock.cli;

import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The {@code sga} command. */
@CommandLine.Command(
    name = "sga",
    description = "Runs commands through CSGrid's cloud plugins, acting as the CSGrid server.",
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  /** The exit code when sga itself fails. Like env and timeout, it leaves the rest to commands. */
  static final int FAILED = 125;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  /** Only for the help: bin/sga starts the simulator itself, on a class path of its own. */
  @CommandLine.Command(
      name = "simulate",
      description = "Compare scaling policies on a scenario, a trace or a journal.")
  private static final class SimulateEntry {}

  private Main() {}

  public static void main(String[] arguments) {
    Interruption interruption = Interruption.ofSignals();
    int exitCode = commandLine(interruption).execute(arguments);
    interruption.beginCleanUp();
    System.exit(interruption.exitCode(exitCode));
  }

  static CommandLine commandLine(Interruption interruption) {
    return new CommandLine(new Main())
        .addSubcommand(new DemoCommand(interruption))
        .addSubcommand(new CommandLine(new RunCommand(interruption)).setStopAtPositional(true))
        .addSubcommand(new CloudCommand(interruption))
        .addSubcommand(new DoctorCommand(interruption))
        .addSubcommand(new InstallCommand())
        .addSubcommand(new GcCommand())
        .addSubcommand(new SimulateEntry())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((problem, arguments) -> refuse(problem))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              // After a signal, a failure is only the work being cut short.
              if (!interruption.happened()) {
                command.getErr().println("sga: " + Failure.describe(failure));
              }
              return FAILED;
            });
  }

  private static int refuse(ParameterException problem) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    err.println("sga: " + problem.getMessage());
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return FAILED;
  }
}
