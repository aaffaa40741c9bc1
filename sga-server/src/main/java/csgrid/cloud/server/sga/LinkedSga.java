package csgrid.cloud.server.sga;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.BackendSetup;
import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.graph.Estimate;
import csgrid.cloud.core.graph.Estimator;
import csgrid.cloud.core.graph.Upcoming;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.Acceptance;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.core.pools.Catalogue;
import csgrid.cloud.core.status.StatusPage;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.core.status.report.JournalReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.protocol.message.Checkpoints;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of our own back ends, called in this process with no host or contract between. */
public final class LinkedSga implements Sga {
  private final SgaIdentity identity;
  private final BackendSetup setup;
  private final Duration storageRetention;
  private final Resources resources = new Resources();
  private final Map<String, CommandView> unreleased = new ConcurrentHashMap<>();

  /** Those of them that are on machines, which are few however long the queue is. */
  private final Map<String, CommandRecord> placed = new ConcurrentHashMap<>();

  private volatile @Nullable OpenBackend opened;

  /** Checks the settings, and connects to nothing yet. */
  public LinkedSga(String connector, Properties settings, Function<Settings, Platform> platforms)
      throws IOException {
    try {
      setup = new BackendSetup(settings, platforms);
    } catch (SettingsException e) {
      throw cannotStart(e);
    }
    storageRetention = CollectionRules.read(new Settings(settings)).retention();
    String journals = setup.host().persistenceFolder().toFile().getCanonicalPath();
    identity = new SgaIdentity(connector, setup.host().name(), journals);
  }

  @Override
  public SgaIdentity identity() {
    return identity;
  }

  @Override
  public synchronized void open() throws IOException {
    try {
      opened = opened == null ? setup.open(resources) : opened;
    } catch (IOException e) {
      throw cannotStart(e);
    }
  }

  @Override
  public void start(Listener listener) throws IOException {
    open();
    try {
      backend().start(new BackendListener(listener));
    } catch (IOException e) {
      throw cannotStart(e);
    }
  }

  @Override
  public Optional<FileStore> store() {
    return Optional.ofNullable(connected().parts().store());
  }

  @Override
  public Optional<String> refusal(Demands demands) {
    try {
      return backend().refusal(needs(demands));
    } catch (IOException | SettingsException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public boolean couldEverTake(Demands demands) {
    try {
      Needs needs = needs(demands);
      Capacity capacity = backend().capacity();
      return needs.fewestNodes() <= Math.max(capacity.maxMachines(), capacity.lastingNodes().size())
          && new Catalogue(capacity.pools()).misfit(needs).isEmpty()
          && !backend().rulesOut(needs);
    } catch (IOException | SettingsException e) {
      return false;
    }
  }

  @Override
  public Software software(Demands demands, Sources sources) throws IOException {
    try {
      Requester user = Requester.of(demands.user(), demands.administrator());
      return connected().software(user, demands.program(), demands.parameters(), sources);
    } catch (SettingsException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void expect(List<PlannedTask> tasks) {
    backend().expect(upcoming(tasks));
  }

  @Override
  public void forget(List<String> taskIds) {
    backend().forget(taskIds);
  }

  @Override
  public Optional<Estimate> estimate(List<PlannedTask> tasks) throws IOException {
    return Optional.of(Estimator.estimate(journal(), backend().capacity(), upcoming(tasks)));
  }

  @Override
  public Duration storageRetention() {
    return storageRetention;
  }

  @Override
  public SubmitAnswer submit(List<Task> tasks, Demands demands) {
    try {
      Acceptance answer = backend().submit(tasks, needs(demands));
      return new SubmitAnswer(
          answer.accepted().size(), answer.refusal().orElse(null), false, answer.lacksCapacity());
    } catch (IOException | SettingsException e) {
      return new SubmitAnswer(0, String.valueOf(e.getMessage()), false, e instanceof IOException);
    }
  }

  @Override
  public List<String> cancel(List<String> taskIds) throws IOException {
    Map<String, String> passedOver = backend().control(taskIds, Control.TERMINATE);
    return taskIds.stream().filter(id -> !passedOver.containsKey(id)).toList();
  }

  @Override
  public Optional<Progress> progress(String taskId) throws IOException {
    return view(taskId).map(RecordViews::progress);
  }

  @Override
  public byte[] log(String taskId, int attempt, LogRequest.Output stream, long offset)
      throws IOException {
    CommandRecord command = record(taskId);
    if (attempt < 1 || attempt > command.attempts().size()) {
      return new byte[0];
    }
    Attempt wanted = command.attempts().get(attempt - 1);
    return connected()
        .parts()
        .logs()
        .read(
            command,
            wanted,
            LiveLogs.Stream.valueOf(stream.name()),
            offset,
            ApiLimits.LOG_PIECE_BYTES)
        .map(LiveLogs.Piece::bytes)
        .orElseGet(() -> new byte[0]);
  }

  @Override
  public List<AttemptInfo> history(String taskId) throws IOException {
    return view(taskId)
        .map(view -> RecordViews.history(view.command(), identity.name()))
        .orElse(List.of());
  }

  @Override
  public List<String> checkpointedAttempts(String taskId) throws IOException {
    CommandRecord command = view(taskId).map(CommandView::command).orElse(null);
    Checkpoints checkpoints = command == null ? null : command.task().checkpoints();
    List<String> keys = new ArrayList<>();
    if (command != null && checkpoints != null) {
      command.attempts().forEach(attempt -> keys.add(0, attempt.key()));
      keys.addAll(checkpoints.restoreFrom());
    }
    return keys;
  }

  @Override
  public Optional<Changes> checkpoint(String taskId) throws IOException {
    FileStore store = store().orElse(null);
    ProjectFiles project = record(taskId).task().project();
    if (store == null || project == null) {
      return Optional.empty();
    }
    for (String key : checkpointedAttempts(taskId)) {
      Optional<ChangeSet> saved = store.results().loadCheckpoint(key);
      if (saved.isPresent()) {
        return Optional.of(store.trees().changes(project.tree(), saved.get(), TreeStore.PROJECT));
      }
    }
    return Optional.empty();
  }

  @Override
  public TaskResult result(String taskId) throws IOException {
    CommandRecord command = record(taskId);
    FileStore store = connected().parts().store();
    Task task = command.task();
    // Without any files in the store, the back end has put the result in place by itself.
    boolean stored =
        task.project() == null
            ? !task.snapshot().equals(Snapshot.empty())
            : task.project().tree() != null;
    return store == null || task.fileMaps() != null || !stored
        ? new InPlaceResult(this, command)
        : new LinkedResult(store, command);
  }

  @Override
  public void release(List<String> taskIds) {
    backend().reported(taskIds);
    taskIds.forEach(unreleased::remove);
  }

  @Override
  public SgaInfo describe() {
    Capacity capacity = backend().capacity();
    List<MachineInfo> machines = List.of();
    String problem = capacity.startFailure().isEmpty() ? null : capacity.startFailure();
    try {
      machines = RecordViews.machines(journal().openMachines(), placed.values());
    } catch (IOException e) {
      problem = e.getMessage();
    }
    Optional<StatusPage> page = connected().page();
    return new SgaInfo(
        identity.name(),
        false,
        true,
        page.map(StatusPage::url).orElse(null),
        page.map(StatusPage::link).orElse(null),
        capacity.spentToday(),
        machines,
        problem);
  }

  @Override
  public String report(Map<String, String> query) throws IOException {
    return JournalReport.text(journal(), query);
  }

  @Override
  public Optional<OpenBackend> opened() {
    return Optional.of(connected());
  }

  @Override
  public String page(String route, Map<String, String> query) throws IOException {
    Optional<StatusPage> page = connected().page();
    return page.isPresent() ? page.get().read(route, query) : Sga.super.page(route, query);
  }

  @Override
  public void close() {
    resources.close();
  }

  private Needs needs(Demands demands) throws IOException, SettingsException {
    Requester user = Requester.of(demands.user(), demands.administrator());
    Needs needs = connected().needs(user, demands.program(), demands.parameters());
    return ImmutableNeeds.copyOf(needs).withMovable(demands.movable());
  }

  /** A task whose needs cannot be read is left out. It is refused when its turn comes. */
  private List<Upcoming> upcoming(List<PlannedTask> tasks) {
    Map<Demands, Optional<Needs>> read = new HashMap<>();
    List<Upcoming> upcoming = new ArrayList<>();
    for (PlannedTask task : tasks) {
      read.computeIfAbsent(task.demands(), this::needsIfSound)
          .ifPresent(needs -> upcoming.add(Upcoming.of(task.id(), needs, task.parents())));
    }
    return upcoming;
  }

  private Optional<Needs> needsIfSound(Demands demands) {
    try {
      return Optional.of(needs(demands));
    } catch (IOException | SettingsException e) {
      return Optional.empty();
    }
  }

  private Optional<CommandView> view(String taskId) throws IOException {
    CommandView view = unreleased.get(taskId);
    return view != null
        ? Optional.of(view)
        : journal().findCommand(taskId).map(CommandView::atRest);
  }

  private CommandRecord record(String taskId) throws IOException {
    return view(taskId)
        .map(CommandView::command)
        .orElseThrow(
            () ->
                new StoreException(
                    "The journal of " + identity.name() + " no longer has " + taskId));
  }

  private OpenBackend connected() {
    return requireNonNull(opened, "The SGA has not started");
  }

  private Backend backend() {
    return connected().backend();
  }

  private Journal journal() {
    return requireNonNull(
        connected().parts().journal(), "A back end of the server keeps a journal");
  }

  private static IOException cannotStart(Exception cause) {
    return new IOException("The SGA cannot start. " + cause.getMessage(), cause);
  }

  private final class BackendListener implements Backend.Listener {
    private final Listener server;

    BackendListener(Listener server) {
      this.server = server;
    }

    @Override
    public void changed(CommandView view) {
      CommandRecord command = view.command();
      if (command.reported()) {
        unreleased.remove(command.id());
      } else {
        unreleased.put(command.id(), view);
      }
      if (command.phase().isOnNode()) {
        placed.put(command.id(), command);
      } else {
        placed.remove(command.id());
      }
    }

    @Override
    public void ended(CommandRecord command) {
      changed(CommandView.atRest(command));
      server.ended(command.id());
    }

    @Override
    public void halted(String reason) {
      server.halted("The SGA " + identity.name() + " has halted. " + reason);
    }
  }
}
