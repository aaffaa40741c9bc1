package csgrid.cloud.server.state;

import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a run ended, and whether its files are in the project.
 *
 * @param attempts those of this run
 * @param exitCode its own code, or the one that stands for its reason
 * @param unfetched the paths that could not be applied; {@link PathProblems#WHOLE} if none could be
 *     tried
 */
public record Ending(
    Reason reason,
    String node,
    int attempts,
    int exitCode,
    String summary,
    List<String> warnings,
    List<PathProblem> unfetched,
    List<AttemptInfo> history) {
  /** The code of a command that has none of its own. */
  public static final int NO_RESULT = 125;

  /** As after SIGTERM. */
  public static final int TERMINATED = 143;

  /** Why it ended. */
  public enum Reason {
    EXITED,
    TIMED_OUT,
    CANCELLED,
    /** It could not be run. */
    FAILED,
    LOST,
    /** It gave an earlier command's outputs. */
    REUSED,
    BLOCKED,
    /** Not known, since its result could not be read yet. */
    UNREAD
  }

  /** The end of a run that left no result file. */
  public static Ending without(Reason reason, String summary) {
    int code = reason == Reason.REUSED ? 0 : reason == Reason.CANCELLED ? TERMINATED : NO_RESULT;
    return new Ending(reason, "", 0, code, summary, List.of(), List.of(), List.of());
  }

  /** Whether later commands may go on, wherever its files are. */
  public boolean succeeded() {
    return exitCode == 0;
  }

  public CommandState state() {
    if (!unfetched.isEmpty()) {
      return CommandState.UNFETCHED;
    } else if (reason == Reason.CANCELLED) {
      return CommandState.CANCELLED;
    } else if (reason == Reason.BLOCKED) {
      return CommandState.BLOCKED;
    }
    return exitCode == 0 ? CommandState.SUCCEEDED : CommandState.FAILED;
  }

  public Ending withUnfetched(List<PathProblem> paths) {
    return new Ending(reason, node, attempts, exitCode, summary, warnings, paths, history);
  }

  public Ending withHistory(List<AttemptInfo> tries) {
    return new Ending(reason, node, attempts, exitCode, summary, warnings, unfetched, tries);
  }

  /** The same end, with a fault that fails the command whatever its own code. */
  public Ending failedBy(String fault) {
    return new Ending(
        reason,
        node,
        attempts,
        succeeded() ? NO_RESULT : exitCode,
        summary + ". " + fault,
        warnings,
        unfetched,
        history);
  }

  public Ending withWarnings(List<String> more) {
    List<String> all = Stream.concat(warnings.stream(), more.stream()).distinct().toList();
    return new Ending(reason, node, attempts, exitCode, summary, all, unfetched, history);
  }
}
