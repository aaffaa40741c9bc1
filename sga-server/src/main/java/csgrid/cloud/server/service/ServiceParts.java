package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.graph.Layers;
import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.graph.ProjectLocks;
import csgrid.cloud.server.graph.ProjectSnapshots;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.graph.StorageKeeper;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.graph.Views;
import csgrid.cloud.server.launch.Backlog;
import csgrid.cloud.server.launch.Dispatcher;
import csgrid.cloud.server.launch.Forecasts;
import csgrid.cloud.server.launch.LaunchPlanner;
import csgrid.cloud.server.launch.Launcher;
import csgrid.cloud.server.results.Deliveries;
import csgrid.cloud.server.results.Expiry;
import csgrid.cloud.server.results.Fetches;
import csgrid.cloud.server.results.OutputFolders;
import csgrid.cloud.server.results.ProjectChanges;
import csgrid.cloud.server.results.ProjectWriter;
import csgrid.cloud.server.results.ResultReader;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.BriefCalls;
import csgrid.cloud.server.work.KeyedLocks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one server's service, joined up. Every user's view of the service shares them. */
final class ServiceParts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceParts.class);

  final ServerState state;
  final SgaRegistry sgas;
  final OutputFolders outputs;
  final ServerActivity activity = new ServerActivity();
  final BriefCalls briefCalls = new BriefCalls();

  /** For each submission, the lock of whoever changes where its commands are. */
  final KeyedLocks submissions = new KeyedLocks();

  /** For each sweep, the lock of whoever adds commands to it. */
  final KeyedLocks extending = new KeyedLocks();

  final Supplies supplies;
  final ProjectSnapshots snapshots;
  final Lifecycle lifecycle;
  final Dispatcher dispatcher;
  final Forecasts forecasts;
  final Launcher launcher;
  final ProjectChanges changes;
  final Fetches fetches;

  private final Deliveries deliveries;
  private final Expiry expiry;
  private final StorageKeeper keeper;
  private final Extensions extensions;
  private final Consumer<String> events;

  ServiceParts(
      ServerState state,
      SgaRegistry sgas,
      OutputFolders outputs,
      Path serverFolder,
      Extensions extensions,
      Consumer<String> events) {
    this.state = state;
    this.sgas = sgas;
    this.outputs = outputs;
    this.extensions = extensions;
    this.events = events;
    Relay relay = new Relay();
    ProjectLocks locks = new ProjectLocks();
    supplies = new Supplies(state, extensions.senders(), serverFolder);
    snapshots = new ProjectSnapshots(state, sgas, supplies, locks, serverFolder);
    lifecycle = new Lifecycle(state, relay);
    Layers layers = new Layers(state, sgas);
    Views views = new Views(state, snapshots, layers);
    Reuse reuse = new Reuse(state, supplies, snapshots, layers);
    dispatcher =
        new Dispatcher(state, sgas, supplies, snapshots, views, extensions.stager(), submissions);
    forecasts = new Forecasts(state, supplies, dispatcher, views, reuse, lifecycle);

    launcher =
        new Launcher(
            state,
            lifecycle,
            dispatcher,
            new LaunchPlanner(views, reuse),
            forecasts,
            new Backlog(state, sgas),
            relay);
    changes = new ProjectChanges(state, sgas, layers, snapshots);
    ResultReader reader = new ResultReader(state, sgas, outputs, reuse, extensions.stager());
    ProjectWriter writer =
        new ProjectWriter(state, sgas, lifecycle, changes, outputs, locks, supplies);
    deliveries = new Deliveries(state, sgas, lifecycle, reader, writer, relay);
    fetches = new Fetches(state, lifecycle, reader, writer, changes, outputs);
    expiry = new Expiry(state, lifecycle, outputs, submissions);
    keeper = new StorageKeeper(state, sgas, layers, snapshots, serverFolder);
  }

  /** Starts the SGAs, and brings the database into line with what they know. */
  void start(Duration retention) throws IOException, ServiceException {
    for (Sga sga : sgas.all()) {
      sga.start(deliveries.listenerFor(sga));
    }
    new CommandFinder(state, sgas, null)
        .forEachPage(
            Filter.ALL.in(Set.of(CommandState.OFFERED, CommandState.SENDING, CommandState.OPEN)),
            CommandQuery.Order.SUBMITTED,
            deliveries::takeUp);
    long open = tally(Filter.ALL).open();
    if (open > 0) {
      events.accept("Carrying on with " + open + (open == 1 ? " command" : " commands"));
    }
    lifecycle.recover();
    expiry.start(retention);
    for (String submission : state.submissions().unannounced()) {
      announceIfEnded(submission);
    }
    deliveries.begin();
    launcher.begin();
    keeper.start();
  }

  Tally tally(Filter filter) throws IOException {
    Map<CommandState, Long> counts = state.commands().count(filter);
    return new Tally(
        CommandState.UNDER_WAY.stream().mapToLong(each -> counts.getOrDefault(each, 0L)).sum(),
        counts.getOrDefault(CommandState.SUCCEEDED, 0L),
        counts.getOrDefault(CommandState.FAILED, 0L),
        counts.getOrDefault(CommandState.CANCELLED, 0L),
        counts.getOrDefault(CommandState.UNFETCHED, 0L),
        counts.getOrDefault(CommandState.BLOCKED, 0L),
        List.copyOf(filter.sweeps()));
  }

  @Override
  public void close() {
    expiry.close();
    launcher.close();
    deliveries.close();
    keeper.close();
  }

  /** A sweep that is still being sent may have no open command for a moment. */
  private void announceIfEnded(String id) throws IOException {
    Filter all = Filter.ofSweep(id);
    Map<CommandState, Long> counts = state.commands().count(all);
    counts.values().removeIf(count -> count == 0);
    Submission request = state.submissions().get(id).request();
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    if (total > 0 && CommandState.ENDED.containsAll(counts.keySet())) {
      forecasts.forget(id);
      if (total >= request.mode().size()) {
        for (CommandRow row : state.commands().page(all, CommandQuery.Order.SUBMITTED, 0, 1)) {
          extensions.sweepEnds().accept(request.sweep() ? id : row.command().id());
        }
        state.submissions().setAnnounced(id, true);
      }
    }
  }

  /** Passes what one part has done on to the others. */
  private final class Relay implements Lifecycle.Listener, Launcher.Results, Deliveries.Observer {
    @Override
    public void ready(String submission) {
      launcher.wake(submission);
    }

    @Override
    public void reopened(String submission) {
      forecasts.forget(submission);
      activity.changed();
    }

    @Override
    public void ended(List<StoredCommand> commands) throws IOException {
      commands.forEach(this::tell);
      activity.changed();
      List<String> neverSent =
          commands.stream()
              .filter(command -> command.sga().isEmpty())
              .map(StoredCommand::taskId)
              .toList();
      if (!neverSent.isEmpty()) {
        sgas.all().forEach(sga -> sga.forget(neverSent));
      }
      for (String submission :
          commands.stream().map(StoredCommand::submission).distinct().toList()) {
        announceIfEnded(submission);
      }
    }

    @Override
    public void revised(List<StoredCommand> commands) {
      commands.stream()
          .filter(command -> !requireNonNull(command.ending()).unfetched().isEmpty())
          .forEach(this::tell);
      activity.changed();
    }

    private void tell(StoredCommand command) {
      events.accept(command.id() + ": " + CommandViews.summary(command));
    }

    @Override
    public void reuse(StoredSubmission submission, Map<StoredCommand, Reuse.Match> matches)
        throws IOException {
      deliveries.reuse(submission, matches);
    }

    @Override
    public void vanished() {
      activity.changed();
    }

    @Override
    public void halted(String reason) {
      activity.halted(reason);
    }

    @Override
    public void failed(Throwable cause) {
      LOG.error("A command's progress could not be recorded", cause);
      halted("A command's progress could not be recorded: " + cause.getMessage());
    }
  }
}
