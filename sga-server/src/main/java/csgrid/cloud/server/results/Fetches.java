package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes an ended command's files again, or elsewhere. The caller keeps others from changing it.
 */
public final class Fetches {
  private final ServerState state;
  private final Lifecycle lifecycle;
  private final ResultReader reader;
  private final ProjectWriter writer;
  private final ProjectChanges changes;
  private final OutputFolders outputs;

  public Fetches(
      ServerState state,
      Lifecycle lifecycle,
      ResultReader reader,
      ProjectWriter writer,
      ProjectChanges changes,
      OutputFolders outputs) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.reader = reader;
    this.writer = writer;
    this.changes = changes;
    this.outputs = outputs;
  }

  /** Returns the paths that are still not in the project. */
  public List<PathProblem> toProject(CommandRow row, boolean force) throws IOException {
    return writer.rewrite(state.submissions().of(row.command()), read(row), force).unfetched();
  }

  /**
   * Returns the paths that could not be written in the folder. With none, nothing is due any more.
   */
  public List<PathProblem> into(CommandRow row, Path folder, boolean force) throws IOException {
    CommandRow read = read(row);
    List<PathProblem> left = copy(read.command(), folder, force);
    written(read, left, folder.toString());
    return left;
  }

  /** Writes the command's versions in a folder, and records nothing. */
  public List<PathProblem> copy(StoredCommand command, Path folder, boolean force)
      throws IOException {
    Optional<Changes> all = changes.all(command);
    if (all.isEmpty() && !command.sga().isEmpty() && command.view().isEmpty()) {
      throw new StoreException("It worked in the project itself, so its files are there");
    }
    return all.isEmpty()
        ? List.of()
        : PathProblems.afterWriting(
            all.get(), folder, force ? outputs.removedFiles(command) : null);
  }

  /** What a remote client should write: what is owed, or all once nothing is. */
  public Optional<Changes> forClient(CommandRow row) throws IOException {
    StoredCommand command = read(row).command();
    return row.due()
        ? changes.owed(state.submissions().of(command), command)
        : changes.all(command);
  }

  /** Records what has been written, in the project or else in another folder. */
  public void written(CommandRow row, List<PathProblem> left, @Nullable String into)
      throws IOException {
    if (!row.due() || (into != null && !left.isEmpty())) {
      return;
    }
    StoredCommand command = row.command();
    StoredSubmission submission = state.submissions().of(command);
    Ending ending = requireNonNull(command.ending()).withUnfetched(left);
    if (into != null) {
      writer.record(
          submission,
          command.endedWith(ending.withWarnings(List.of("Its files were fetched into " + into))),
          null);
    } else {
      Changes applied =
          command.view().isPresent() ? changes.owed(submission, command).orElse(null) : null;
      writer.record(submission, command.endedWith(ending), applied);
    }
  }

  /** Lets its SGA forget a run whose files nobody will fetch. */
  public void release(StoredCommand command) {
    writer.release(List.of(command));
  }

  /** Reads a result that could not be read before. */
  private CommandRow read(CommandRow row) throws IOException {
    Ending before = requireNonNull(row.command().ending());
    if (before.reason() != Ending.Reason.UNREAD) {
      return row;
    }
    ReadResult result = reader.read(state.submissions().of(row.command()), row.command());
    StoredCommand command = ProjectWriter.withUnfetched(result.command(), before.unfetched());
    lifecycle.change(
        change -> {
          result.saveAttachments(state);
          if (result.layer() != null) {
            change.keep(command, result.layer());
          }
          change.revise(command);
        });
    return new CommandRow(command, row.state(), row.ended(), row.delivered(), row.due());
  }
}
