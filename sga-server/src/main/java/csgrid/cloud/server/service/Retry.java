package csgrid.cloud.server.service;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.Slices;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One call that runs commands again, and then those that they have blocked. */
final class Retry {
  private final ServiceParts parts;
  private final ServerState state;
  private final AffectedCommands outcomes;
  private final long generation;

  /**
   * The submissions that have a new snapshot, and the kinds of their commands that an SGA would
   * take.
   */
  private final Map<String, Long> renewed = new HashMap<>();

  private final Set<Object> prepared = new HashSet<>();
  private final Set<Long> done = new HashSet<>();

  private Retry(ServiceParts parts, Filter filter) {
    this.parts = parts;
    this.state = parts.state;
    this.outcomes = new AffectedCommands(filter);
    this.generation = state.mark();
  }

  static Affected of(ServiceParts parts, CommandFinder finder, Selection selection)
      throws IOException, ServiceException {
    Filter filter = finder.explicitFilter(selection);
    Retry call = new Retry(parts, filter);
    finder.forEachPage(filter, CommandQuery.Order.SUBMITTED, call::retry);
    return call.outcomes.toAnswer();
  }

  /** Retrying a blocked command means retrying what has blocked it. */
  private void retry(List<CommandRow> page) throws IOException {
    List<CommandRow> rows = new ArrayList<>(page);
    List<CommandRow> blocked =
        page.stream().filter(row -> row.state() == CommandState.BLOCKED).toList();
    Set<Long> listed = page.stream().map(row -> row.command().number()).collect(Collectors.toSet());
    state.edges().causesOf(blocked.stream().map(row -> row.command().number()).toList()).stream()
        .filter(cause -> !listed.contains(cause.command().number()))
        .forEach(cause -> rows.add(0, cause));
    Predicate<CommandRow> failed =
        row ->
            row.state().hasEnded()
                && row.state() != CommandState.SUCCEEDED
                && row.state() != CommandState.BLOCKED
                && !done.contains(row.command().number());
    for (Map.Entry<String, List<CommandRow>> ofOne : outcomes.pick(rows, failed).entrySet()) {
      try {
        retry(state.submissions().get(ofOne.getKey()), ofOne.getValue());
      } catch (IOException e) {
        outcomes.problems.add(
            "Cannot retry "
                + ofOne.getValue().get(0).command().id()
                + ": "
                + FileFaults.describe(e));
      }
    }
  }

  private void retry(StoredSubmission submission, List<CommandRow> rows) throws IOException {
    List<StoredCommand> next =
        rows.stream().map(row -> row.command().nextRun(generation, false)).toList();
    for (StoredCommand command : next) {
      prepare(submission, command, !command.spec().writes().isEmpty());
    }
    List<StoredCommand> below = new ArrayList<>();
    for (long number :
        state.edges().blockedBelow(next.stream().map(StoredCommand::number).toList())) {
      state.commands().find(number).map(CommandRow::command).ifPresent(below::add);
    }
    for (StoredCommand command : below) {
      renewIfPossible(command.inGeneration(generation));
    }
    for (List<CommandRow> slice : Slices.of(rows)) {
      parts.submissions.holding(submission.id(), () -> reopen(slice));
    }
    for (StoredCommand command : below) {
      if (!state.commands().is(command, CommandState.BLOCKED)) {
        done.add(command.number());
        outcomes.changed(command);
      }
    }
  }

  /** Takes the new snapshot now, since the user may go on working once the call has returned. */
  private void prepare(StoredSubmission submission, StoredCommand command, boolean evenIfBusy)
      throws IOException {
    Object kind = List.of(submission.id(), Supplies.kindOf(command));
    if (!prepared.contains(kind)) {
      parts.dispatcher.prepare(submission, command, evenIfBusy, outcomes.warnings::add);
      prepared.add(kind);
      renewed.put(submission.id(), generation);
    }
  }

  private void renewIfPossible(StoredCommand blocked) throws IOException {
    StoredSubmission submission = state.submissions().of(blocked);
    try {
      prepare(submission, blocked, true);
    } catch (CannotStartException whenItsTurnComes) {
      prepared.add(List.of(submission.id(), Supplies.kindOf(blocked)));
    }
  }

  private boolean reopen(List<CommandRow> seen) throws IOException {
    List<CommandRow> rows = new ArrayList<>();
    for (CommandRow row : seen) {
      if (state.commands().is(row.command(), row.state())) {
        parts.outputs.keepForRetry(row.command());
        if (row.due()) {
          keepVersions(row.command());
        }
        rows.add(row);
      }
    }
    parts.lifecycle.change(
        change -> {
          change.reviveIn(renewed);
          for (CommandRow row : rows) {
            change.reopen(row.command().nextRun(generation, false));
          }
        });
    for (CommandRow row : rows) {
      done.add(row.command().number());
      outcomes.changed(row.command());
      if (row.due()) {
        parts.fetches.release(row.command());
      }
    }
    return true;
  }

  /** The retry takes the place of a run whose files nobody has yet. */
  private void keepVersions(StoredCommand command) throws IOException {
    Path folder = parts.outputs.unfetchedFiles(command);
    try {
      parts.fetches.copy(command, folder, false);
      outcomes.warnings.add("The unfetched files of " + command.id() + " are kept in " + folder);
    } catch (StoreException gone) {
      outcomes.warnings.add(
          "The unfetched files of " + command.id() + " are gone: " + gone.getMessage());
    }
  }
}
