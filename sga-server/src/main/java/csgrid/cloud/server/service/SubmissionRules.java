package csgrid.cloud.server.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.graph.Supplies;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses a submission that could not run, before anything is sent or stored. */
final class SubmissionRules {
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern NAME = Pattern.compile("[^/\\p{Cc}]+");

  /** Linux refuses a longer argument or variable. */
  private static final int WORD_BYTES = 131_000;

  private static final int LARGEST_UMASK = 0777;

  private SubmissionRules() {}

  static void check(Submission submission) throws ServiceException {
    checkName("user", submission.user());
    checkName("program", submission.program());
    if (submission.umask() < 0 || submission.umask() > LARGEST_UMASK) {
      throw invalid("The umask must lie between 0 and 511, which is 777 in octal");
    }
    Submission.Mode mode = submission.mode();
    if (mode.size() < 0 || mode.size() > ApiLimits.COMMANDS_PER_SWEEP) {
      throw tooLarge(
          "A sweep or graph may have at most %d commands. Split it"
              .formatted(ApiLimits.COMMANDS_PER_SWEEP));
    } else if (mode.graph() ? mode.size() == 0 : mode.dryRun()) {
      throw invalid("A graph must state its size, and a dry run must be a graph");
    } else if (!submission.project().isEmpty()
        && absolute("The project", submission.project()).getParent() == null) {
      throw invalid("The project cannot be /. Give the folder that holds your work");
    }
    paths("--input", submission.inputs(), submission);
  }

  /**
   * The command as it is stored: with its paths in one form, and with its submission's inputs if it
   * has none.
   */
  static CommandSpec checked(CommandSpec spec, Submission submission)
      throws IOException, ServiceException {
    checkWords(spec);
    checkLabels(spec);
    if (submission.project().isEmpty() != (spec.document() != null)) {
      throw invalid("The project '' is not an absolute path. Give its whole path");
    } else if (spec.document() != null && spec.document().length() > ApiLimits.DOCUMENT_BYTES) {
      throw tooLarge("A task may have at most %d MiB".formatted(ApiLimits.DOCUMENT_BYTES >> 20));
    }
    List<String> inputs =
        spec.inputs().isEmpty() && !submission.mode().graph() ? submission.inputs() : spec.inputs();
    List<String> outputs = paths("--output", spec.outputs(), submission);
    List<String> temps = paths("--temp", spec.temps(), submission);
    if (!Collections.disjoint(Set.copyOf(outputs), temps)) {
      throw invalid("A path is both an --output and a --temp. Keep one");
    }
    String after = Supplies.parameters(submission, spec.parameters()).get(Parameters.AFTER);
    CommandSpec plain = spec.withFiles(paths("--input", inputs, submission), outputs, temps);
    return after == null
        ? plain
        : plain.withAfter(
            Stream.concat(spec.after().stream(), Stream.of(after.strip().split("\\s*,\\s*")))
                .toList());
  }

  static void checkCount(List<CommandSpec> commands) throws ServiceException {
    if (commands.isEmpty()) {
      throw invalid("There is no command to run. Give at least one");
    } else if (commands.size() > ApiLimits.COMMANDS_PER_CALL) {
      throw tooLarge(
          "One call may submit at most %d commands. Add the rest to the sweep in further calls"
              .formatted(ApiLimits.COMMANDS_PER_CALL));
    }
  }

  private static void checkLabels(CommandSpec spec) throws ServiceException {
    if (!spec.program().isEmpty()) {
      checkName("program", spec.program());
    }
    if (spec.name().length() + spec.tags().toString().length() > ApiLimits.COMMAND_BYTES) {
      throw tooLarge(
          "A command's name and tags may have at most %d characters"
              .formatted(ApiLimits.COMMAND_BYTES));
    }
  }

  private static void checkWords(CommandSpec spec) throws IOException, ServiceException {
    if (spec.command().isEmpty() || spec.command().get(0).isEmpty()) {
      throw invalid("A command has no program. Give one as its first word");
    }
    Map<String, String> variables = Supplies.variables(spec);
    for (String name : variables.keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        throw invalid("'" + name + "' cannot name a variable. Use letters, digits and _");
      }
    }
    List<String> words =
        Stream.concat(spec.command().stream(), variables.values().stream()).toList();
    if (words.stream().anyMatch(word -> word.indexOf('\0') >= 0)) {
      throw invalid("A command holds a NUL character, which no program can be given. Remove it");
    } else if (ApiJson.MAPPER.writeValueAsBytes(List.of(spec.command(), variables, spec.writes()))
                .length
            > ApiLimits.COMMAND_BYTES
        || words.stream().anyMatch(word -> word.getBytes(UTF_8).length > WORD_BYTES)) {
      throw tooLarge(
          "A command may have at most %d bytes of words, values and outputs, and %d in one of them. Put the rest in a file of the project, or name a folder"
              .formatted(ApiLimits.COMMAND_BYTES, WORD_BYTES));
    }
  }

  static Path absolute(String what, String text) throws ServiceException {
    if (!text.startsWith("/") || text.indexOf('\0') >= 0) {
      throw invalid(what + " '" + text + "' is not an absolute path. Give its whole path");
    }
    Path path = Path.of(text);
    if (!path.equals(path.normalize())) {
      throw invalid(what + " '" + text + "' holds . or .. as a folder. Give its whole path");
    }
    return path;
  }

  private static List<String> paths(String option, List<String> given, Submission submission)
      throws ServiceException {
    Set<String> paths = new LinkedHashSet<>();
    for (String path : given) {
      try {
        paths.add(PathPattern.of(path).toString());
      } catch (IllegalArgumentException e) {
        throw invalid(
            "%s %s is not a file or folder in %s".formatted(option, path, submission.project()));
      }
    }
    return List.copyOf(paths);
  }

  private static void checkName(String what, String name) throws ServiceException {
    if (name.getBytes(UTF_8).length > ApiLimits.NAME_LENGTH) {
      throw invalid(
          "A %s's name may have at most %d bytes. Give a shorter one with --%s"
              .formatted(what, ApiLimits.NAME_LENGTH, what));
    } else if (!NAME.matcher(name).matches() || name.isBlank() || name.matches("\\.\\.?")) {
      throw invalid(
          "'%s' cannot name a %s. Give --%s a name without slashes or control characters"
              .formatted(name, what, what));
    }
  }

  private static ServiceException invalid(String message) {
    return new ServiceException(Kind.INVALID, message);
  }

  private static ServiceException tooLarge(String message) {
    return new ServiceException(Kind.TOO_LARGE, message);
  }
}
