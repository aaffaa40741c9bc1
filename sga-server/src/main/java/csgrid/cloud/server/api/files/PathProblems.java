package csgrid.cloud.server.api.files;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What could not be written of a command's files, on a server or on a remote client. */
public final class PathProblems {
  /** The path that stands for the whole project. */
  public static final String WHOLE = ".";

  private static final int MOST_NAMED = 5;

  private PathProblems() {}

  public static List<PathProblem> of(ApplyReport report) {
    Map<TreePath, String> reasons = new TreeMap<>(report.failures());
    reasons.putAll(report.clashes());
    return reasons.entrySet().stream()
        .map(
            each ->
                new PathProblem(
                    each.getKey().depth() == 0 ? WHOLE : each.getKey().toString(), each.getValue()))
        .toList();
  }

  /**
   * Writes a command's versions into a folder that is not its project.
   *
   * @param aside where files that are in the way go, or null if they stay
   */
  public static List<PathProblem> afterWriting(Changes files, Path folder, @Nullable Path aside)
      throws IOException {
    ApplyReport report = files.writeInto(folder);
    if (aside != null && !report.clashes().isEmpty()) {
      report = files.within(report.paths()).withoutDeletions().forceOnto(folder, aside);
    }
    return of(report);
  }

  /** Names the first few paths that could not be written to a place. */
  public static String describe(List<PathProblem> paths, String place) {
    String named =
        paths.stream()
            .limit(MOST_NAMED)
            .map(
                each ->
                    each.path().equals(WHOLE)
                        ? each.reason()
                        : FileNames.printable(each.path()) + " (" + each.reason() + ")")
            .collect(Collectors.joining(", "));
    int more = paths.size() - MOST_NAMED;
    return "Not written to " + place + ": " + named + (more > 0 ? " and " + more + " more" : "");
  }
}
