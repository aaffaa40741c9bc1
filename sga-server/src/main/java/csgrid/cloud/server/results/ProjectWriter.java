package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.graph.ProjectLocks;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes results to their projects, then records the ends, and only then lets the SGAs forget the
 * tasks. So a crash at any point repeats the rest.
 */
public final class ProjectWriter {
  private final ServerState state;
  private final SgaRegistry sgas;
  private final Lifecycle lifecycle;
  private final ProjectChanges changes;
  private final OutputFolders outputs;
  private final ProjectLocks locks;
  private final Supplies supplies;
  private final DeliveryRetries retries;

  public ProjectWriter(
      ServerState state,
      SgaRegistry sgas,
      Lifecycle lifecycle,
      ProjectChanges changes,
      OutputFolders outputs,
      ProjectLocks locks,
      Supplies supplies) {
    this.state = state;
    this.sgas = sgas;
    this.lifecycle = lifecycle;
    this.changes = changes;
    this.outputs = outputs;
    this.locks = locks;
    this.supplies = supplies;
    this.retries = new DeliveryRetries(sgas);
  }

  /** Writes and records results of one project that do not depend on each other's order. */
  void deliver(List<ReadResult> results) throws IOException {
    Map<String, List<PathProblem>> problems = new HashMap<>();
    List<ReadResult> due =
        results.stream()
            .filter(each -> each.changes() != null && !each.changes().isEmpty())
            .toList();
    StoredSubmission submission =
        due.isEmpty() ? null : state.submissions().of(due.get(0).command());
    boolean remote = submission != null && submission.remote();
    if (submission != null && !remote) {
      apply(submission, due, problems);
    }
    Set<String> owed =
        remote
            ? due.stream().map(each -> each.command().id()).collect(Collectors.toSet())
            : Set.of();
    List<StoredCommand> done = new ArrayList<>();
    lifecycle.change(
        change -> {
          for (ReadResult result : results) {
            StoredCommand command = result.command();
            if (problems.containsKey(command.id())) {
              command = withUnfetched(command, problems.get(command.id()));
            }
            result.saveAttachments(state);
            if (result.changes() != null && !remote) {
              changes.note(state.submissions().of(command), command, result.changes());
            }
            change.finish(command, owed.contains(command.id()));
            if (!owed.contains(command.id())
                && requireNonNull(command.ending()).unfetched().isEmpty()) {
              done.add(command);
            }
          }
        });
    release(done);
  }

  /** The same for commands of graphs, in order. Those that have no path in common go together. */
  void deliverInOrder(List<StoredCommand> commands) throws IOException {
    StoredSubmission submission = state.submissions().of(commands.get(0));
    for (int from = 0; from < commands.size(); ) {
      List<StoredCommand> rest = commands.subList(from, commands.size());
      from +=
          locks.inStep(
              submission,
              () -> {
                List<ReadResult> round = nextRound(rest);
                deliver(round);
                return round.size();
              });
    }
  }

  /** Tries the project again with what an ended command still owes it, and returns its ending. */
  Ending rewrite(StoredSubmission submission, CommandRow row, boolean force) throws IOException {
    StoredCommand command = row.command();
    return locks.inStep(
        submission,
        () -> {
          Changes owed =
              (row.due() || command.view().isEmpty()
                      ? changes.owed(submission, command)
                      : changes.all(command))
                  .orElse(null);
          List<PathProblem> left = List.of();
          if (owed != null) {
            Path aside = outputs.removedFiles(command);
            left =
                PathProblems.of(
                    locks.writing(
                        open(submission),
                        () ->
                            force
                                ? owed.forceOnto(open(submission), aside)
                                : owed.applyTo(open(submission), aside)));
          }
          StoredCommand after = withUnfetched(command, left);
          if (row.due()) {
            record(submission, after, owed);
          }
          return requireNonNull(after.ending());
        });
  }

  /** Records a change to the ending of a command whose files were due. */
  void record(StoredSubmission submission, StoredCommand command, @Nullable Changes applied)
      throws IOException {
    lifecycle.change(
        change -> {
          if (applied != null) {
            changes.note(submission, command, applied);
          }
          change.revise(command);
        });
    if (requireNonNull(command.ending()).unfetched().isEmpty()) {
      release(List.of(command));
    }
  }

  void release(List<StoredCommand> commands) {
    commands.stream()
        .collect(
            Collectors.groupingBy(
                StoredCommand::sga, Collectors.mapping(StoredCommand::taskId, Collectors.toList())))
        .forEach((name, tasks) -> sgas.find(name).ifPresent(sga -> sga.release(tasks)));
  }

  static StoredCommand withUnfetched(StoredCommand command, List<PathProblem> paths) {
    return command.endedWith(requireNonNull(command.ending()).withUnfetched(paths));
  }

  private List<ReadResult> nextRound(List<StoredCommand> commands) throws IOException {
    List<ReadResult> round = new ArrayList<>();
    Set<TreePath> claimed = new HashSet<>();
    Set<TreePath> above = new HashSet<>();
    for (StoredCommand command : commands) {
      try {
        Set<TreePath> own = retries.call(List.of(command.sga()), () -> changes.claims(command));
        if (own.stream()
            .anyMatch(
                path ->
                    claimed.contains(path)
                        || above.contains(path)
                        || !Collections.disjoint(claimed, path.ancestors()))) {
          break;
        }
        claimed.addAll(own);
        own.forEach(path -> above.addAll(path.ancestors()));
        Changes owed =
            retries
                .call(
                    List.of(command.sga()),
                    () -> changes.owed(state.submissions().of(command), command))
                .orElse(null);
        round.add(new ReadResult(command, owed, null, List.of(), null, null));
      } catch (StoreException e) {
        round.add(ReadResult.of(withUnfetched(command, whole(e))));
      }
    }
    return round;
  }

  private void apply(
      StoredSubmission submission, List<ReadResult> due, Map<String, List<PathProblem>> problems)
      throws IOException {
    List<Changes> all = due.stream().map(each -> requireNonNull(each.changes())).toList();
    List<Path> asides = due.stream().map(each -> outputs.removedFiles(each.command())).toList();
    try {
      Path project = open(submission);
      List<ApplyReport> reports =
          retries.call(
              due.stream().map(each -> each.command().sga()).distinct().toList(),
              () -> locks.writing(project, () -> Changes.applyAll(all, open(submission), asides)));
      for (int place = 0; place < due.size(); place++) {
        problems.put(due.get(place).command().id(), PathProblems.of(reports.get(place)));
      }
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      due.forEach(each -> problems.put(each.command().id(), whole(e)));
    }
    // A delivery that the server's end cut short says nothing of the files.
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("The server is stopping");
    }
  }

  /**
   * Asked again after each wait, in which another result may have put a link in the project's
   * place.
   */
  private Path open(StoredSubmission submission) throws IOException {
    return supplies.senderOf(submission).open(submission.request().project());
  }

  private static List<PathProblem> whole(IOException cause) {
    return List.of(new PathProblem(PathProblems.WHOLE, FileFaults.describe(cause)));
  }
}
