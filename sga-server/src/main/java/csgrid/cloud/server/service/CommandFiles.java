package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives users the files of their commands: results that are due, copies, and checkpoints. */
final class CommandFiles {
  private final ServiceParts parts;
  private final CommandFinder finder;

  CommandFiles(ServiceParts parts, CommandFinder finder) {
    this.parts = parts;
    this.finder = finder;
  }

  Affected fetch(FetchRequest request) throws IOException, ServiceException {
    Filter filter = finder.explicitFilter(request.selection());
    Path into =
        request.into() == null ? null : SubmissionRules.absolute("The folder", request.into());
    boolean single = filter.commands().size() == 1 && filter.sweeps().isEmpty();
    AffectedCommands outcomes = new AffectedCommands(filter);
    // Forcing a whole sweep is for its clashes, and must not undo edits to its other results.
    Predicate<CommandRow> wanted =
        row ->
            row.due()
                || (row.state().hasEnded()
                    ? into != null || (request.force() && outcomes.names(row))
                    : outcomes.names(row));
    finder.forEachPage(
        filter,
        CommandQuery.Order.SUBMITTED,
        page -> {
          for (CommandRow row :
              outcomes.pick(page, wanted).values().stream().flatMap(List::stream).toList()) {
            Path folder = into == null || single ? into : into.resolve(row.command().id());
            try {
              // The caller's right to the folder has been checked, but not to where a link in it
              // leads.
              if (folder != null && !single && Files.isSymbolicLink(folder)) {
                throw new IOException(folder + " is a link. Remove it, or give another --into");
              }
              fetch(row, folder, request.force(), outcomes);
            } catch (IOException e) {
              outcomes.problems.add(
                  "Cannot fetch " + row.command().id() + ": " + FileFaults.describe(e));
            }
          }
        });
    return outcomes.toAnswer();
  }

  FileList list(String id, FileList.Part part) throws IOException, ServiceException {
    Changes changes = find(finder.one(id), part).orElse(null);
    List<FileList.File> files =
        changes == null
            ? List.of()
            : changes.paths().stream()
                .flatMap(path -> changes.written(path).stream())
                .map(FileVersion::entry)
                .filter(entry -> entry.kind() == Entry.Kind.FILE)
                .map(
                    file ->
                        new FileList.File(
                            file.path().toString(),
                            file.size(),
                            file.mode(),
                            file.modifiedMillis()))
                .toList();
    return new FileList(
        files.subList(0, Math.min(files.size(), ApiLimits.IDS_PER_CALL)), files.size());
  }

  InputStream open(String id, FileList.Part part, String path)
      throws IOException, ServiceException {
    Changes changes = find(finder.one(id), part).orElse(null);
    try {
      if (changes != null) {
        return changes.open(TreePath.parse(path), 0);
      }
    } catch (IllegalArgumentException | Changes.LostException e) {
      throw new ServiceException(Kind.NOT_FOUND, String.valueOf(e.getMessage()), e);
    }
    throw new ServiceException(Kind.NOT_FOUND, id + " has no file '" + path + "'");
  }

  /**
   * What a remote client should write now. For a command that still runs, that is its checkpoint.
   */
  Changes forClient(String id) throws IOException, ServiceException {
    CommandRow row = finder.one(id);
    if (!row.state().hasEnded()) {
      return checkpoint(row).orElseThrow(() -> new ServiceException(Kind.REFUSED, notEnded(row)));
    }
    return parts
        .fetches
        .forClient(row)
        .orElseThrow(
            () -> new ServiceException(Kind.NOT_FOUND, row.command().id() + " has left no files"));
  }

  void written(String id, int attempts, List<PathProblem> left, @Nullable String into)
      throws IOException, ServiceException {
    StoredCommand seen = finder.one(id).command();
    parts.submissions.holding(
        seen.submission(),
        () -> {
          CommandRow row =
              parts.state.commands().find(seen.number()).filter(CommandRow::due).orElse(null);
          if (row != null
              && attempts
                  == row.command().run().earlierAttempts()
                      + requireNonNull(row.command().ending()).attempts()) {
            parts.fetches.written(row, left, into);
          }
          return true;
        });
  }

  private void fetch(
      CommandRow seen, @Nullable Path folder, boolean force, AffectedCommands outcomes)
      throws IOException {
    StoredSubmission submission = parts.state.submissions().of(seen.command());

    List<PathProblem> left;
    if (!seen.state().hasEnded()) {
      Changes checkpoint = folder == null ? null : checkpoint(seen).orElse(null);
      if (folder == null || checkpoint == null) {
        outcomes.problems.add(notEnded(seen));
        return;
      }
      left =
          PathProblems.afterWriting(
              checkpoint, folder, force ? parts.outputs.removedFiles(seen.command()) : null);
    } else if (folder == null && submission.remote()) {
      throw new IOException(
          "Its project is on its user's computer. Fetch it there, or give --into");
    } else {
      left =
          parts.submissions.holding(
              submission.id(),
              () -> {
                CommandRow row =
                    parts
                        .state
                        .commands()
                        .task(seen.command().taskId())
                        .filter(found -> found.state().hasEnded())
                        .orElseThrow(() -> new IOException("It has just been retried"));
                return folder == null
                    ? parts.fetches.toProject(row, force)
                    : parts.fetches.into(row, folder, force);
              });
    }
    if (left.isEmpty()) {
      outcomes.changed(seen.command());
    } else {
      outcomes.problems.add(
          seen.command().id()
              + ": "
              + PathProblems.describe(left, folder == null ? "the project" : folder.toString()));
    }
  }

  private Optional<Changes> find(CommandRow row, FileList.Part part) throws IOException {
    if (part == FileList.Part.CHECKPOINT) {
      return checkpoint(row);
    }
    return row.state().hasEnded() ? parts.changes.all(row.command()) : Optional.empty();
  }

  private Optional<Changes> checkpoint(CommandRow row) throws IOException {
    StoredCommand command = row.command();
    return command.sga().isEmpty() || row.state() == CommandState.SENDING
        ? Optional.empty()
        : parts.sgas.get(command.sga()).checkpoint(command.taskId());
  }

  private static String notEnded(CommandRow row) {
    return row.command().id()
        + " has not ended. Wait for it with 'sga status --wait'. Once it has saved a checkpoint,"
        + " --into DIR writes that";
  }
}
