package csgrid.cloud.cli;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.cli.client.CancelCommand;
import csgrid.cloud.cli.client.DrainCommand;
import csgrid.cloud.cli.client.FetchCommand;
import csgrid.cloud.cli.client.GraphCommand;
import csgrid.cloud.cli.client.LogsCommand;
import csgrid.cloud.cli.client.ReportCommand;
import csgrid.cloud.cli.client.RetryCommand;
import csgrid.cloud.cli.client.StatusCommand;
import csgrid.cloud.cli.client.SubmitCommand;
import csgrid.cloud.cli.cloud.CloudCommand;
import csgrid.cloud.cli.cloud.GcCommand;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.Parsing;
import csgrid.cloud.cli.daemon.DaemonCommand;
import csgrid.cloud.cli.demo.DemoCommand;
import csgrid.cloud.cli.doctor.DoctorCommand;
import csgrid.cloud.cli.install.InstallCommand;
import csgrid.cloud.cli.relay.RelayClient;
import csgrid.cloud.cli.serve.BackupCommand;
import csgrid.cloud.cli.serve.RunCommand;
import csgrid.cloud.cli.serve.ServeCommand;
import csgrid.cloud.cli.users.LoginCommand;
import csgrid.cloud.cli.users.UserCommand;
import csgrid.cloud.text.Printable;
import java.io.PrintWriter;
import java.util.List;
import java.util.OptionalInt;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code sga} command. */
@CommandLine.Command(
    name = "sga",
    description = "Runs commands on a cloud or a cluster, and brings their files back.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "To begin:",
      "  sga demo",
      "  sga serve &",
      "  sga submit --project . --wait -- make",
      "",
      "'sga COMMAND --help' gives a command's options, examples and exit codes.",
      "sga exits with 125 when it fails itself, and with 128 + N after signal N."
    })
public final class Main {
  private static final List<String> NAMES =
      List.of(
          "demo run serve submit status logs cancel retry fetch graph drain report login user backup daemon cloud doctor install gc simulate completion"
              .split(" "));
  static final List<String> CLIENTS =
      List.of(
          "submit", "status", "logs", "cancel", "retry", "fetch", "graph", "drain", "report",
          "login", "user");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the release's number.")
  boolean version;

  /** Only for the help: bin/sga starts the simulator itself. */
  @CommandLine.Command(
      name = "simulate",
      description = "Compare scaling policies on a scenario, a trace or a journal.")
  private static final class SimulateEntry {}

  private Main() {}

  public static void main(String[] arguments) {
    String name = arguments.length == 0 ? "" : arguments[0];
    if (name.equals("submit")) {
      OptionalInt relayed = RelayClient.submit(List.of(arguments).subList(1, arguments.length));
      if (relayed.isPresent()) {
        System.exit(relayed.getAsInt());
      }
    }
    if (CLIENTS.contains(name)) {
      ClientWarmUp.begin();
    }
    // A client has nothing to clean up, so a signal may simply end it.
    Interruption interruption =
        CLIENTS.contains(name) ? new Interruption() : Interruption.ofSignals();
    // Reading a command's options takes time, so only the one in use is read.
    int exitCode =
        commandLine(interruption, NAMES.contains(name) ? List.of(name) : NAMES).execute(arguments);
    interruption.beginCleanUp();
    System.out.flush();
    System.exit(interruption.exitCode(exitCode));
  }

  static CommandLine commandLine(Interruption interruption) {
    return commandLine(interruption, NAMES);
  }

  private static Object subcommand(String name, Interruption interruption) {
    return switch (name) {
      case "demo" -> new DemoCommand(interruption);
      case "run" -> new CommandLine(new RunCommand(interruption)).setStopAtPositional(true);
      case "serve" -> new ServeCommand(interruption);
      case "submit" -> SubmitCommand.parser();
      case "status" -> new StatusCommand();
      case "logs" -> new LogsCommand();
      case "cancel" -> new CancelCommand();
      case "retry" -> new RetryCommand();
      case "fetch" -> new FetchCommand();
      case "graph" -> new GraphCommand();
      case "drain" -> new DrainCommand();
      case "report" -> new ReportCommand();
      case "login" -> new LoginCommand();
      case "user" -> new UserCommand();
      case "backup" -> new BackupCommand();
      case "daemon" -> new DaemonCommand(interruption);
      case "cloud" -> new CloudCommand(interruption);
      case "doctor" -> new DoctorCommand(interruption);
      case "install" -> new InstallCommand();
      case "gc" -> new GcCommand();
      case "simulate" -> new SimulateEntry();
      case "completion" -> new CompletionCommand();
      default -> throw new IllegalArgumentException(name);
    };
  }

  static CommandLine commandLine(Interruption interruption, List<String> names) {
    CommandLine sga = new CommandLine(new Main());
    sga.getCommandSpec()
        .version(
            "sga "
                + requireNonNullElse(
                    Main.class.getPackage().getImplementationVersion(), "unreleased"));
    for (String name : names) {
      sga.addSubcommand(subcommand(name, interruption));
    }
    return Parsing.withRules(sga)
        .setParameterExceptionHandler(Main::refuse)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              // After a signal, a failure is only the work being cut short.
              if (!interruption.happened()) {
                command.getErr().println(Failure.line(failure));
              }
              return Failure.EXIT_CODE;
            });
  }

  private static int refuse(ParameterException problem, String[] arguments) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    err.println("sga: " + Printable.lines(String.valueOf(problem.getMessage())));
    UnmatchedArgumentException.printSuggestions(problem, err);
    if (arguments.length == 0) {
      command.usage(err);
    } else {
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return Failure.EXIT_CODE;
  }
}
