package csgrid.cloud.mock;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a user asks to run. Each {@code with} method gives a changed copy. */
public final class CommandRequest {
  final Project project;
  final Program program;
  final List<String> arguments;
  final List<String> inputs;
  final Map<String, String> parameters;
  final Map<String, String> notes;

  CommandRequest(
      Project project,
      Program program,
      List<String> arguments,
      List<String> inputs,
      Map<String, String> parameters,
      Map<String, String> notes) {
    this.project = project;
    this.program = program;
    this.arguments = arguments;
    this.inputs = inputs;
    this.parameters = parameters;
    this.notes = notes;
  }

  /** Runs {@code program} in a copy of the whole project. Arguments reach it as they are. */
  public static CommandRequest of(Project project, Program program, String... arguments) {
    for (String argument : arguments) {
      if (argument.indexOf('\0') >= 0) {
        throw new IllegalArgumentException("An argument cannot hold a NUL character");
      }
    }
    return new CommandRequest(
        project,
        program,
        Arrays.asList(arguments.clone()),
        Collections.singletonList(""),
        Collections.emptyMap(),
        Collections.emptyMap());
  }

  /** Sends only these files and folders of the project. With none, the sandbox starts empty. */
  public CommandRequest withInputs(String... paths) {
    return new CommandRequest(
        project, program, arguments, Arrays.asList(paths.clone()), parameters, notes);
  }

  /** Adds to, or replaces one of, the {@code extraParams} of {@code executeCommand}. */
  public CommandRequest withParameter(String key, String value) {
    Map<String, String> extended = new LinkedHashMap<>(parameters);
    extended.put(key, value);
    return new CommandRequest(project, program, arguments, inputs, extended, notes);
  }

  /** Keeps a fact with the command, for this server and later ones. The SGA never sees it. */
  public CommandRequest withNote(String key, String value) {
    Map<String, String> extended = new LinkedHashMap<>(notes);
    extended.put(key, value);
    return new CommandRequest(project, program, arguments, inputs, parameters, extended);
  }
}
