package csgrid.cloud.server.contract;

import static java.util.Objects.requireNonNull;

import csbase.server.plugin.service.IService;
import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.needs.ImmutableSoftware;
import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.host.PluginContainer;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.LogFiles;
import csgrid.cloud.server.sga.Progress;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaIdentity;
import csgrid.cloud.server.sga.SubmitAnswer;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Collector;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.FolderObjectStore;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A plugin or a daemon that the server reaches through CSGrid's contract alone. */
public final class ContractSga implements Sga {
  static final String DAEMON = "daemon";

  private static final Duration REGISTRATION_LIMIT = Duration.ofSeconds(30);
  private static final Duration SHORTEST_POLL_PAUSE = Duration.ofMillis(500);
  private static final int REST_PER_POLL = 5;
  private static final long CHECKOUT_PAUSE_MILLIS = 60_000;
  private static final long LONGEST_EXPIRY_PAUSE_MILLIS = 3_600_000;
  private static final int EXPIRIES_PER_RETENTION = 20;

  private static final Set<String> UNKNOWN_TO_OTHERS =
      Set.of(
          Parameters.IMAGE,
          Parameters.MOUNT,
          Parameters.CHECKPOINT,
          Parameters.GPUS,
          Parameters.RETRIES);

  private final ContractHost host;
  private final SgaIdentity identity;
  private final Properties given;
  private final SgaFolder folder;
  private final Resources resources = new Resources();
  private volatile @Nullable Parts parts;
  private volatile long pollPauseMillis = SHORTEST_POLL_PAUSE.toMillis();
  private int registrationsSeen;

  private record Parts(
      TaskBook tasks,
      SgaService service,
      FileStore store,
      Transfer transfer,
      TaskRunner runner,
      StatusClient page) {}

  private interface Chore {
    void run() throws IOException;
  }

  ContractSga(ContractHost host, SgaIdentity identity, Properties settings, SgaFolder folder) {
    this.host = host;
    this.identity = identity;
    this.given = settings;
    this.folder = folder;
  }

  /** Takes over an open command of release 0.1.0. Call it before {@link #start}. */
  public void adopt(ReleasedTask task) throws IOException {
    if (!folder.hasRecord(task.id())) {
      folder.save(task.toRecord(folder));
    }
  }

  @Override
  public SgaIdentity identity() {
    return identity;
  }

  @Override
  public void start(Listener listener) throws IOException {
    String name = identity.name();
    Settings settings = new Settings(given);
    ObjectStore files = new FolderObjectStore(folder.part("files"));
    ObjectStore results = new FolderObjectStore(folder.part("results"));
    FileStore store = resources.add(new FileStore(files, results));
    TaskBook tasks = new TaskBook(folder, listener);
    SgaService service = new SgaService(name, tasks, host.events());
    resources.add(service::close);
    IService repositories = new Repositories(folder.path());
    IServiceManager services =
        Map.of(
                "SGAService",
                service,
                "ProjectService",
                repositories,
                "AlgorithmService",
                repositories)
            ::get;
    Transfer transfer = new Transfer(host.plugins(), services, service);
    TaskSender sender = new TaskSender(folder, store.trees(), transfer, settings);
    TaskRunner runner = new TaskRunner(name, service, tasks, sender);
    parts =
        new Parts(
            tasks, service, store, transfer, runner, new StatusClient(name, service, settings));
    if (isDaemon()) {
      host.expect(name, service);
    } else {
      startPlugin(services);
    }
    CollectionRules rules = CollectionRules.read(settings);
    Collector collector = new Collector(files, results, "files", rules);
    schedule(
        listener,
        new Upkeep(
            folder, tasks, sender, new Pins(store.files(), "tasks"), collector, rules.retention()));
  }

  /** A daemon that is away may have earlier snapshots here, which other SGAs may be sent. */
  @Override
  public Optional<FileStore> store() {
    SgaService service = parts().service();
    boolean inPlace =
        service.registrations() > 0 && service.registration().delivery() == Delivery.SHARED_DISK;
    return inPlace ? Optional.empty() : Optional.of(parts().store());
  }

  @Override
  public Optional<String> refusal(Demands demands) {
    return parts().service().present().isPresent()
        ? Optional.empty()
        : Optional.of(parts().runner().absence());
  }

  /** Our own SGAs read these parameters themselves. Any other would run without what they bring. */
  @Override
  public Software software(Demands demands, Sources sources) throws IOException {
    ImmutableSoftware.Builder software = ImmutableSoftware.builder();
    for (Map.Entry<String, String> parameter : demands.parameters().entrySet()) {
      String key = parameter.getKey();
      if (key.startsWith(Parameters.ENV_PREFIX)) {
        software.putEnvironment(
            key.substring(Parameters.ENV_PREFIX.length()), parameter.getValue());
      } else if (!parts().service().registration().supervises()
          && (UNKNOWN_TO_OTHERS.contains(key) || Parameters.isSecret(key))) {
        throw new IOException("The SGA " + identity.name() + " does not offer " + key);
      }
    }
    return software.build();
  }

  @Override
  public Duration storageRetention() {
    return CollectionRules.read(new Settings(given)).retention();
  }

  @Override
  public SubmitAnswer submit(List<Task> tasks, Demands demands) {
    return parts().runner().submit(tasks, demands);
  }

  @Override
  public List<String> cancel(List<String> taskIds) throws IOException {
    return parts().runner().cancel(taskIds);
  }

  @Override
  public Optional<Progress> progress(String taskId) {
    return parts().tasks().find(taskId).map(this::progressOf);
  }

  @Override
  public byte[] log(String taskId, int attempt, LogRequest.Output stream, long offset)
      throws IOException {
    String name = stream.name().toLowerCase(Locale.ROOT);
    try {
      return parts()
          .page()
          .get(
              "log",
              Map.of("id", taskId, "attempt", "" + attempt, "stream", name, "offset", "" + offset));
    } catch (IOException | IllegalArgumentException noPage) {
      // On a shared disk the latest attempt writes here. Other logs come with the result.
      TaskRecord task = parts().tasks().find(taskId).orElse(null);
      return task == null || attempt != progressOf(task).attempts()
          ? new byte[0]
          : read(
              folder
                  .ownFolder(task.placement())
                  .resolve(Placement.LOGS)
                  .resolve(LogFiles.name(stream)),
              offset);
    }
  }

  @Override
  public TaskResult result(String taskId) throws IOException {
    FileStore store = parts().store();
    TaskRecord task = parts().tasks().find(taskId).filter(TaskRecord::hasEnded).orElse(null);
    Optional<TaskResult> stored = StoredTaskResult.load(store, taskId);
    if (stored.isEmpty() && task != null) {
      new ResultCollector(task, folder, store, parts().transfer()).collect();
      stored = StoredTaskResult.load(store, taskId);
    }
    return stored.orElseThrow(
        () -> new StoreException("Its files are older than sga_storage_retention, and are gone"));
  }

  @Override
  public void release(List<String> taskIds) {
    taskIds.forEach(id -> attempt(() -> parts().tasks().release(id)));
  }

  @Override
  public SgaInfo describe() {
    return parts().page().describe(isDaemon());
  }

  @Override
  public String report(Map<String, String> query) throws IOException {
    return new String(parts().page().get("report", query), StandardCharsets.UTF_8);
  }

  @Override
  public String page(String route, Map<String, String> query) throws IOException {
    return new String(parts().page().get(route, query), StandardCharsets.UTF_8);
  }

  /** A plugin is stopped. A daemon runs on, and waits for the next server. */
  @Override
  public void close() {
    resources.close();
  }

  private void startPlugin(IServiceManager services) throws IOException {
    ISGADaemon plugin =
        host.plugins().create(PluginContainer.DAEMONS, identity.connector(), services);
    plugin.setProperties(given);
    try {
      if (!plugin.start()) {
        throw new IOException("The SGA " + identity.name() + " answered false to start()");
      }
      resources.add(plugin::stop);
      if (!parts().service().awaitRegistration(REGISTRATION_LIMIT)) {
        throw new IOException("The SGA " + identity.name() + " started but did not register");
      }
    } catch (SGADaemonException e) {
      throw new IOException(e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The server is stopping");
    }
  }

  private void schedule(Listener listener, Upkeep upkeep) {
    Threads threads = new Threads("contract", 3);
    resources.add(threads::end);
    threads.repeat(() -> pollPauseMillis, () -> poll(listener));
    threads.repeat(() -> CHECKOUT_PAUSE_MILLIS, () -> attempt(upkeep::removeIdleCheckouts));
    long share = upkeep.retention().toMillis() / EXPIRIES_PER_RETENTION;
    long pause =
        Math.max(SHORTEST_POLL_PAUSE.toMillis(), Math.min(share, LONGEST_EXPIRY_PAUSE_MILLIS));
    threads.repeat(
        () -> pause,
        () -> parts().service().present().ifPresent(reachable -> attempt(upkeep::expire)));
  }

  private void poll(Listener listener) {
    long began = System.nanoTime();
    int registrations = parts().service().registrations();
    if (registrations != registrationsSeen) {
      registrationsSeen = registrations;
      // Their files may have been out of reach until now.
      parts().tasks().all().stream()
          .filter(TaskRecord::hasEnded)
          .forEach(task -> listener.ended(task.id()));
    }
    parts().runner().poll();
    Duration rest = Duration.ofNanos(System.nanoTime() - began).multipliedBy(REST_PER_POLL);
    pollPauseMillis =
        Math.max(SHORTEST_POLL_PAUSE.toMillis(), Math.min(rest.toMillis(), CHECKOUT_PAUSE_MILLIS));
  }

  private Progress progressOf(TaskRecord task) {
    Progress seen = parts().tasks().lastSeen(task.id());
    SgaService service = parts().service();
    // The transfer plugin gets its settings from the SGA's registration.
    boolean fetchable =
        service.registrations() > 0 || task.placement().delivery() != Delivery.TRANSFER_PLUGIN;
    if (task.hasEnded() && fetchable) {
      return new Progress("finished", "", seen.node(), Math.max(1, seen.attempts()));
    }
    return service.present().isPresent()
        ? seen
        : new Progress(seen.phase(), parts().runner().absence(), seen.node(), seen.attempts());
  }

  private void attempt(Chore chore) {
    try {
      chore.run();
    } catch (IOException e) {
      host.events().accept("Old files of " + identity.name() + " stay for now: " + e.getMessage());
    }
  }

  private boolean isDaemon() {
    return identity.connector().equals(DAEMON);
  }

  private Parts parts() {
    return requireNonNull(parts, "The SGA has not started");
  }

  private static byte[] read(Path log, long offset) throws IOException {
    if (!Files.isRegularFile(log, LinkOption.NOFOLLOW_LINKS)) {
      return new byte[0];
    }
    try (SeekableByteChannel channel = Files.newByteChannel(log);
        InputStream in = Channels.newInputStream(channel.position(offset))) {
      return in.readNBytes(ApiLimits.LOG_PIECE_BYTES);
    }
  }
}
