package csgrid.cloud.cli.request;

import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.client.Request;
import csgrid.cloud.client.Submissions;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say what to run, which {@code sga submit} and {@code sga run} share. */
public final class RequestOptions {
  @Option(
      names = "--project",
      required = true,
      paramLabel = "DIR",
      description = "The folder to run in.")
  Path project = Path.of(".");

  @Option(
      names = "--input",
      paramLabel = "PATH",
      description =
          "Send only this file, folder or pattern of the project. If an earlier command has it as"
              + " an output, wait for that command and get its version. May be repeated.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "PATH",
      description =
          "Bring back only this file, folder or pattern. The command fails if it is missing. May be"
              + " repeated.")
  List<String> outputs = new ArrayList<>();

  @Option(
      names = "--temp",
      paramLabel = "PATH",
      description =
          "An output that only later commands read. It never comes back, and is freed when they"
              + " have succeeded. May be repeated.")
  List<String> temps = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "PATTERN",
      description =
          "Leave out what matches, as a line of .sgaignore or .gitignore does. May be repeated.")
  List<String> excludes = new ArrayList<>();

  @Option(
      names = "--after",
      paramLabel = "ID",
      split = ",",
      description = "Start once this command, sweep or graph has succeeded. May be repeated.")
  List<String> after = new ArrayList<>();

  @Option(
      names = "--graph",
      paramLabel = "FILE",
      description =
          "Take the commands from this file, or from standard input for -. Each line is a JSON"
              + " object with command (its words), inputs, outputs, temps, name, after, and any"
              + " need under its option's name. Other options apply to every line.")
  @Nullable Path graph;

  @Option(
      names = "--reuse",
      description =
          "Skip a command whose words, environment, image and inputs match an earlier success of"
              + " yours, and give that one's outputs.")
  boolean reuse;

  @Option(
      names = "--dry-run",
      description = "Run nothing. Show what would run, and estimate its time and cost.")
  boolean dryRun;

  @Mixin SweepOptions sweep = new SweepOptions();
  @Mixin NeedOptions needs = new NeedOptions();
  @Mixin SoftwareOptions software = new SoftwareOptions();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "What to call it in lists and graphs.")
  String name = "";

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Whose it is. The default is you. On a shared server it is for administrators.")
  String user = "";

  @Option(
      names = "--program",
      paramLabel = "NAME",
      description = "Its name in rules and reports. The default is its first word's.")
  @Nullable String program;

  @Parameters(
      arity = "0..*",
      paramLabel = "COMMAND",
      description =
          "A program and its arguments, which reach it unchanged. For pipes use sh -c. It gets no"
              + " stdin.")
  List<String> words = new ArrayList<>();

  /** Reads the sweep's or graph's files, and checks all that can be checked without a server. */
  public Request request() throws IOException, Failure {
    return request(Path.of(""), Submissions.umask());
  }

  /** The same for a process with this working folder, from which only the project is found. */
  public Request request(Path workingFolder, int umask) throws IOException, Failure {
    Path folder = Submissions.projectFolder(workingFolder.resolve(project));
    List<Axis> axes = sweep.axes(note -> Display.print(List.of(note), System.err));
    CommandSpec typed =
        new CommandSpec(words, Map.of())
            .named(name, Map.of())
            .withFiles(
                declared(folder, "--input", inputs),
                declared(folder, "--output", outputs),
                declared(folder, "--temp", temps))
            .withAfter(after);
    List<CommandSpec> commands =
        graph == null ? sweepOf(typed, axes) : linesOf(graph, folder, typed, axes);
    NeedParameters parameters = new NeedParameters();
    needs.addTo(parameters);
    software.addTo(parameters);
    boolean many = graph != null || !axes.isEmpty();
    // Commands that differ in their files are checked as a whole, before any of them starts.
    boolean whole =
        graph != null
            || dryRun
            || (many
                && !(typed.writes().isEmpty() && typed.inputs().equals(commands.get(0).inputs())));
    Submission submission =
        Submissions.of(
                folder,
                user,
                program != null ? program : Submissions.programOf(commands.get(0).command().get(0)),
                parameters.resolved(),
                umask,
                many)
            .withFiles(
                whole ? Submissions.snapshotPaths(folder, commands) : typed.inputs(), excludes)
            .withMode(new Submission.Mode(commands.size(), whole, reuse, dryRun));
    return new Request(submission, commands);
  }

  /** A path or pattern in the form in which it is sent. */
  static String declared(Path project, String option, String path) throws Failure {
    if (path.isEmpty()) {
      throw new Failure(option + " is empty. Give a path, or . for the whole project");
    }
    String relative = Submissions.inProject(project, path);
    try {
      if (!relative.startsWith("/")) {
        TreePath parsed = TreePath.parse(relative);
        return parsed.depth() == 0 ? "." : parsed.toString();
      }
    } catch (IllegalArgumentException outside) {
      // It gets the same words as an absolute path that lies elsewhere.
    }
    throw new Failure("%s %s is not a file or folder in %s".formatted(option, path, project));
  }

  private static List<String> declared(Path project, String option, List<String> paths)
      throws Failure {
    List<String> all = new ArrayList<>();
    for (String path : paths) {
      all.add(declared(project, option, path));
    }
    return all;
  }

  private List<CommandSpec> sweepOf(CommandSpec typed, List<Axis> axes) throws Failure {
    if (words.isEmpty()) {
      throw new Failure("Give a COMMAND after --, or a file of commands with --graph");
    }
    return new Sweep(typed, axes);
  }

  private List<CommandSpec> linesOf(Path file, Path folder, CommandSpec shared, List<Axis> axes)
      throws IOException, Failure {
    if (!words.isEmpty() || !axes.isEmpty() || !shared.writes().isEmpty() || !name.isEmpty()) {
      throw new Failure(
          "With --graph, each line has its own command, name and outputs. Leave out the COMMAND,"
              + " --name, --output, --temp and the options of a sweep");
    }
    List<CommandSpec> commands = new ArrayList<>();
    for (CommandSpec line : GraphFile.read(file, folder)) {
      boolean named = !line.program().isEmpty() || program != null;
      commands.add(
          line.withFiles(joined(shared.inputs(), line.inputs()), line.outputs(), line.temps())
              .withAfter(joined(shared.after(), line.after()))
              .withProgram(named ? line.program() : Submissions.programOf(line.command().get(0))));
    }
    return commands;
  }

  private static List<String> joined(List<String> shared, List<String> own) {
    return shared.isEmpty()
        ? own
        : Stream.concat(shared.stream(), own.stream()).distinct().toList();
  }
}
