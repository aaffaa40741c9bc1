package csgrid.cloud.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Fills in what a submission takes from the computer on which it is made. */
public final class Submissions {
  private static final Path PROCESS_STATUS = Path.of("/proc/self/status");
  private static final String UMASK = "Umask:";
  private static final int USUAL_UMASK = 0022;

  /** The paths of a snapshot must fit in the first request, beside its commands. */
  private static final int MOST_PATH_CHARACTERS = ApiLimits.REQUEST_BYTES / 4 / 3;

  private Submissions() {}

  /** A plain submission of the whole project. An empty user means whoever is logged in. */
  public static Submission of(
      Path project,
      String user,
      String program,
      Map<String, String> parameters,
      int umask,
      boolean sweep) {
    return new Submission(
        project.toString(),
        List.of(),
        List.of(),
        user,
        program,
        parameters,
        umask,
        sweep,
        Submission.Mode.PLAIN,
        null,
        null);
  }

  /** The path as its user names it, unless a link before a {@code ..} makes that another place. */
  public static Path projectFolder(Path project) throws IOException {
    if (!Files.isDirectory(project)) {
      throw new IOException("--project " + project + " is not a folder");
    }
    Path named = project.toAbsolutePath().normalize();
    return Files.exists(named) && Files.isSameFile(named, project) ? named : project.toRealPath();
  }

  /** The name that rules and reports give a command's first word. */
  public static String programOf(String word) {
    String name =
        word.substring(word.lastIndexOf('/') + 1).replaceAll("^\\.|[^A-Za-z0-9_.+-]", "_");
    return name.isEmpty() ? "_" : name.substring(0, Math.min(name.length(), ApiLimits.NAME_LENGTH));
  }

  /** A path as commands declare it. One that begins with the project's own loses that start. */
  public static String inProject(Path project, String path) {
    String start = project + "/";
    return (path + "/").equals(start)
        ? "."
        : path.startsWith(start) ? "./" + path.substring(start.length()) : path;
  }

  /** Makes the paths of mounts and local images absolute, and reads the secrets. */
  public static Map<String, String> resolved(Map<String, String> parameters) throws IOException {
    Map<String, String> whole = new LinkedHashMap<>(parameters);
    whole.computeIfPresent(
        Parameters.MOUNT,
        (key, paths) ->
            Parameters.joinPaths(
                Parameters.splitPaths(paths).stream().map(Submissions::absolute).toList()));
    whole.computeIfPresent(
        Parameters.IMAGE, (key, image) -> Parameters.withImagePath(image, Submissions::absolute));
    return Parameters.withSecretsRead(whole);
  }

  /**
   * What a graph's snapshot must take: all inputs but the files that its own commands make first.
   */
  public static List<String> snapshotPaths(Path project, List<CommandSpec> commands) {
    Set<String> made = new HashSet<>();
    Set<String> taken = new LinkedHashSet<>();
    for (CommandSpec command : commands) {
      for (String input : command.inputs().isEmpty() ? List.of(".") : command.inputs()) {
        // A folder that a command adds to also keeps what the project has in it.
        if (!made.contains(input)
            || PathPatterns.isPattern(input)
            || Files.isDirectory(project.resolve(FileNames.toPath(input)))) {
          taken.add(input);
        }
      }
      made.addAll(command.writes());
    }
    while (taken.stream().mapToLong(path -> path.length() + 1L).sum() > MOST_PATH_CHARACTERS) {
      taken = widened(taken);
    }
    return List.copyOf(taken);
  }

  /** Replaces the deepest paths by their folders. */
  private static Set<String> widened(Set<String> paths) {
    List<TreePath> parsed = paths.stream().map(TreePath::parse).toList();
    int deepest = parsed.stream().mapToInt(TreePath::depth).max().orElse(0);
    return parsed.stream()
        .map(path -> "./" + path.prefix(deepest - 1))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static String absolute(String path) {
    return Path.of(path).toAbsolutePath().normalize().toString();
  }

  /** That of this process. */
  public static int umask() throws IOException {
    if (Files.exists(PROCESS_STATUS)) {
      for (String line : Files.readAllLines(PROCESS_STATUS, ISO_8859_1)) {
        if (line.startsWith(UMASK)) {
          return Integer.parseInt(line.substring(UMASK.length()).strip(), 8);
        }
      }
    }
    return USUAL_UMASK;
  }
}
