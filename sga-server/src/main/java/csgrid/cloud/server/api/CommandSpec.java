package csgrid.cloud.server.api;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.pattern.PathPatterns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One command to run. Paths are relative to the project, and may be folders or patterns.
 *
 * @param command its words, which no shell reads
 * @param values its sweep's values, which it gets as variables
 * @param name for people, and for the {@code after} of later commands of its graph; may be empty
 * @param inputs all that it gets of the project; with none it gets the whole snapshot
 * @param outputs all that comes back; with none, and no temps, every change does
 * @param temps outputs that later commands may read, but that never come back
 * @param folders those at or above its outputs that the project has, which it finds there too. The
 *     server looks for itself unless a remote client sends the files
 * @param after the names or ids of commands, or the ids of sweeps, that must succeed first
 * @param parameters its own needs, which outrank its submission's
 * @param program its name in rules and reports, if that is not its submission's
 * @param line where it stands in its user's file, for messages; or 0
 * @param document what a stager makes its task from. Such a command has no project
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record CommandSpec(
    List<String> command,
    Map<String, String> values,
    String name,
    Map<String, String> tags,
    List<String> inputs,
    List<String> outputs,
    List<String> temps,
    List<String> folders,
    List<String> after,
    Map<String, String> parameters,
    String program,
    int line,
    @Nullable String document) {
  public CommandSpec {
    command = List.copyOf(requireNonNull(command, "command is missing"));
    values = inOrder(values);
    name = requireNonNullElse(name, "");
    tags = inOrder(tags);
    inputs = List.copyOf(requireNonNullElse(inputs, List.of()));
    outputs = List.copyOf(requireNonNullElse(outputs, List.of()));
    temps = List.copyOf(requireNonNullElse(temps, List.of()));
    folders = List.copyOf(requireNonNullElse(folders, List.of()));
    after = List.copyOf(requireNonNullElse(after, List.of()));
    parameters = inOrder(parameters);
    program = requireNonNullElse(program, "");
  }

  /** A command that declares nothing. */
  public CommandSpec(List<String> command, Map<String, String> values) {
    this(
        command, values, "", Map.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
        Map.of(), "", 0, null);
  }

  public CommandSpec named(String newName, Map<String, String> newTags) {
    return changed(
        copy -> {
          copy.name = newName;
          copy.tags = newTags;
        });
  }

  public CommandSpec withFiles(List<String> read, List<String> written, List<String> temporary) {
    return changed(
        copy -> {
          copy.inputs = read;
          copy.outputs = written;
          copy.temps = temporary;
        });
  }

  public CommandSpec withFolders(List<String> present) {
    return changed(copy -> copy.folders = present);
  }

  /** Notes which of the folders that it may write in are in a project. */
  public CommandSpec withFoldersOf(Path project) {
    return writes().isEmpty()
        ? this
        : withFolders(
            foldersOnTheWay().stream()
                .filter(
                    folder ->
                        Files.isDirectory(
                            project.resolve(FileNames.toPath(folder)), NOFOLLOW_LINKS))
                .toList());
  }

  /**
   * The paths that it writes and their folders, as far as they have no wildcards. Parents first.
   */
  public List<String> foldersOnTheWay() {
    Set<String> paths = new TreeSet<>();
    for (String written : writes()) {
      for (int end = 1; end <= written.length(); end++) {
        if (end == written.length() || written.charAt(end) == '/') {
          paths.add(written.substring(0, end));
        }
      }
    }
    paths.removeIf(
        path -> path.equals(".") || PathPatterns.isPattern(path) || !FileNames.isPossible(path));
    return List.copyOf(paths);
  }

  public CommandSpec withAfter(List<String> earlier) {
    return changed(copy -> copy.after = earlier);
  }

  public CommandSpec withParameters(Map<String, String> own) {
    return changed(copy -> copy.parameters = own);
  }

  public CommandSpec withProgram(String own) {
    return changed(copy -> copy.program = own);
  }

  public CommandSpec withDocument(@Nullable String text) {
    return changed(copy -> copy.document = text);
  }

  /** Its outputs and its temps. */
  public List<String> writes() {
    return temps.isEmpty() ? outputs : Stream.concat(outputs.stream(), temps.stream()).toList();
  }

  /** About how long its text is, with one more for each piece's quotes and comma. */
  public long characters() {
    long count = (long) name.length() + program.length();
    for (Collection<String> texts : List.of(command, inputs, outputs, temps, folders, after)) {
      for (String text : texts) {
        count += text.length() + 1L;
      }
    }
    for (Map<String, String> pairs : List.of(values, tags, parameters)) {
      for (Map.Entry<String, String> pair : pairs.entrySet()) {
        count += pair.getKey().length() + pair.getValue().length() + 2L;
      }
    }
    return count;
  }

  private CommandSpec changed(Consumer<Copy> change) {
    Copy copy = new Copy();
    change.accept(copy);
    return copy.toSpec();
  }

  /** The parts that a copy may change. */
  private final class Copy {
    String name = name();
    Map<String, String> tags = tags();
    List<String> inputs = inputs();
    List<String> outputs = outputs();
    List<String> temps = temps();
    List<String> folders = folders();
    List<String> after = after();
    Map<String, String> parameters = parameters();
    String program = program();
    @Nullable String document = document();

    CommandSpec toSpec() {
      return new CommandSpec(
          command,
          values,
          name,
          tags,
          inputs,
          outputs,
          temps,
          folders,
          after,
          parameters,
          program,
          line,
          document);
    }
  }

  /** They keep their order, for people who read them. */
  private static Map<String, String> inOrder(@Nullable Map<String, String> map) {
    if (map == null || map.isEmpty()) {
      return Map.of();
    }
    map.values().forEach(value -> requireNonNull(value, "a value is null"));
    return Collections.unmodifiableMap(new LinkedHashMap<>(map));
  }
}
