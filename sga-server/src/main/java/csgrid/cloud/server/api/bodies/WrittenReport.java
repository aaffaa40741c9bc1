package csgrid.cloud.server.api.bodies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.server.api.files.PathProblem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A remote client's report that it has written a command's files.
 *
 * @param attempts the command's, when its changes were asked for
 * @param left what could not be written
 * @param into the folder that took them, if it was not the project
 */
public record WrittenReport(int attempts, List<PathProblem> left, @Nullable String into) {
  public WrittenReport {
    left = List.copyOf(requireNonNullElse(left, List.of()));
    left.forEach(
        problem -> {
          requireNonNull(problem.path(), "path is missing");
          requireNonNull(problem.reason(), "reason is missing");
        });
  }
}
