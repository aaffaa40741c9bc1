package csgrid.cloud.server.launch;

import csgrid.cloud.core.Threads;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.launch.LaunchPlanner.Step;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.Lanes;
import csgrid.cloud.server.work.Slices;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Starts the commands that are ready. It composes each one's tree, and then reuses or sends it. */
public final class Launcher implements AutoCloseable {

  private static final int PAGE = 500;
  private static final int STAGERS = 8;
  private static final long RETRY_MILLIS = 1_000;

  private final ServerState state;
  private final Lifecycle lifecycle;
  private final Dispatcher dispatcher;
  private final LaunchPlanner planner;
  private final Forecasts forecasts;
  private final Backlog backlog;
  private final Results results;
  private final Lanes<String> lanes;

  /**
   * Reading a document's inputs can take long, so those commands share a few threads of their own.
   */
  private final Lanes<String> staging;

  private final Workers composers = new Workers();
  private final Threads timer = new Threads("launch-timer", 1);
  private final Set<String> delayed = ConcurrentHashMap.newKeySet();
  private final Map<String, String> waitReasons = new ConcurrentHashMap<>();

  /** Takes over the commands that need no machine. */
  public interface Results {
    /** These are ready, and have the tree on which they match an earlier success. */
    void reuse(StoredSubmission submission, Map<StoredCommand, Reuse.Match> matches)
        throws IOException;

    /** The server cannot go on in this process. */
    void failed(Throwable cause);
  }

  public Launcher(
      ServerState state,
      Lifecycle lifecycle,
      Dispatcher dispatcher,
      LaunchPlanner planner,
      Forecasts forecasts,
      Backlog backlog,
      Results results) {
    this.state = state;
    this.lifecycle = lifecycle;
    this.dispatcher = dispatcher;
    this.planner = planner;
    this.forecasts = forecasts;
    this.backlog = backlog;
    this.results = results;
    lanes = new Lanes<>("launch", 1, Integer.MAX_VALUE, ids -> route(ids.get(0)), results::failed);
    staging =
        new Lanes<>(
            "staging",
            STAGERS,
            1,
            ids -> launch(state.submissions().get(ids.get(0))),
            results::failed);
  }

  public void begin() throws IOException {
    state
        .submissions()
        .having(Set.of(CommandState.WAITING, CommandState.READY))
        .forEach(this::wake);
    lanes.begin();
    staging.begin();
  }

  /** A submission may have commands that are ready. */
  public void wake(String submission) {
    lanes.add(submission, List.of(submission));
  }

  /** Why no SGA has taken a submission's ready commands. */
  public Optional<String> whyWaiting(String submission) {
    return Optional.ofNullable(waitReasons.get(submission));
  }

  @Override
  public void close() {
    timer.end();
    lanes.close();
    staging.close();
    composers.close();
  }

  private void route(String id) throws IOException {
    StoredSubmission submission = state.submissions().get(id);
    if (submission.request().project().isEmpty()) {
      staging.add("", List.of(id));
      return;
    } else if (!submission.request().mode().reuse()) {
      // With reuse, machines might be started for commands that never need them.
      forecasts.tell(submission);
    }
    launch(submission);
  }

  /** Stops at a page of which nothing could start, so that a long backlog is not read in vain. */
  private void launch(StoredSubmission submission) throws IOException {
    IOException obstacle = null;
    long after = 0;
    for (boolean more = true; more && !lanes.isClosed(); ) {
      if (backlog.holds(submission)) {
        obstacle = new CannotStartException(Backlog.WAIT_REASON, false);
        break;
      }
      List<CommandRow> page = state.commands().ready(submission.id(), after, PAGE);
      Map<Object, List<StoredCommand>> kinds = new LinkedHashMap<>();
      for (CommandRow row : page) {
        StoredCommand command = row.command();
        kinds
            .computeIfAbsent(planner.kindOf(submission, command), key -> new ArrayList<>())
            .add(command);
        after = command.number();
      }
      more = false;
      for (List<StoredCommand> like : kinds.values()) {
        Optional<IOException> passing = launch(submission, like);
        obstacle = passing.orElse(obstacle);
        more |= passing.isEmpty() && page.size() == PAGE;
      }
    }
    if (obstacle == null) {
      waitReasons.remove(submission.id());
    } else {
      waitReasons.put(submission.id(), FileFaults.describe(obstacle));
      wakeLater(submission.id());
    }
  }

  /** Returns what keeps some of them ready for now. */
  private Optional<IOException> launch(StoredSubmission submission, List<StoredCommand> like)
      throws IOException {
    List<Step> steps;
    try {
      Sga sga = dispatcher.prepare(submission, like.get(0), false, warning -> {});
      Map<Object, String> shared = new ConcurrentHashMap<>();
      long now = state.mark();
      steps = composers.map(like, command -> planner.plan(submission, command, sga, shared, now));
    } catch (IOException e) {
      return failUnlessPassing(like, e);
    }
    Optional<IOException> passing = Optional.empty();
    Map<StoredCommand, Reuse.Match> matches = new LinkedHashMap<>();
    List<StoredCommand> runnable = new ArrayList<>();
    for (Step step : steps) {
      if (step.fault() != null) {
        Optional<IOException> own = failUnlessPassing(List.of(step.command()), step.fault());
        passing = passing.or(() -> own);
      } else if (step.view() == null) {
        lifecycle.changeWithoutWaiting(change -> change.reconsider(step.command()));
      } else if (step.match() != null) {
        matches.put(step.command().launched(step.view().launch()), step.match());
      } else if (!step.view().freed().isEmpty()) {
        runAgain(step.view().freed());
        wakeLater(submission.id());
      } else {
        runnable.add(step.command().launched(step.view().launch()));
      }
    }
    Optional<IOException> unreused =
        matches.isEmpty() ? Optional.empty() : reuse(submission, matches);
    Optional<IOException> refusal =
        runnable.isEmpty() ? Optional.empty() : send(submission, runnable);
    return passing.or(() -> unreused).or(() -> refusal);
  }

  private Optional<IOException> reuse(
      StoredSubmission submission, Map<StoredCommand, Reuse.Match> matches) throws IOException {
    try {
      results.reuse(submission, matches);
      return Optional.empty();
    } catch (IOException e) {
      return failUnlessPassing(List.copyOf(matches.keySet()), e);
    }
  }

  private Optional<IOException> send(StoredSubmission submission, List<StoredCommand> commands)
      throws IOException {
    forecasts.tell(submission);
    try {
      for (List<StoredCommand> slice : Slices.of(commands)) {
        CannotStartException refusal = dispatcher.offer(submission, slice, warning -> {}).refusal();
        if (refusal != null) {
          throw refusal;
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      return failUnlessPassing(commands, e);
    }
  }

  /**
   * The makers of temporary outputs that are needed after all. One that is being delivered goes
   * later.
   */
  private void runAgain(List<StoredCommand> makers) throws IOException {
    lifecycle.change(
        change -> {
          for (StoredCommand maker : makers) {
            CommandRow row = state.commands().task(maker.taskId()).orElse(null);
            if (row != null && row.state().hasEnded()) {
              change.reopen(row.command().nextRun(maker.run().generation(), true));
            }
          }
        });
  }

  /** Only those that are still ready fail. */
  private Optional<IOException> failUnlessPassing(List<StoredCommand> commands, IOException cause)
      throws IOException {
    if (!CannotStartException.isLasting(cause) || lanes.isClosed()) {
      return Optional.of(cause);
    }
    Ending ending = Ending.without(Ending.Reason.FAILED, FileFaults.describe(cause));
    lifecycle.change(
        change -> {
          for (StoredCommand command : commands) {
            if (state.commands().is(command, CommandState.READY)) {
              change.finish(command.endedWith(ending), false);
            }
          }
        });
    return Optional.empty();
  }

  private void wakeLater(String submission) {
    if (delayed.add(submission)) {
      timer.runAfter(
          RETRY_MILLIS,
          () -> {
            delayed.remove(submission);
            wake(submission);
          });
    }
  }
}
