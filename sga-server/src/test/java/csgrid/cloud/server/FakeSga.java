package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.InPlaceResult;
import csgrid.cloud.server.sga.PlannedTask;
import csgrid.cloud.server.sga.Progress;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaIdentity;
import csgrid.cloud.server.sga.SubmitAnswer;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.OutputFilter;
import csgrid.cloud.store.TreeCheckout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An SGA on a real store, whose tasks end when a test says so. It outlasts a server. */
final class FakeSga implements Sga {
  final List<Task> tasks = new CopyOnWriteArrayList<>();
  final Set<String> released = ConcurrentHashMap.newKeySet();
  final List<String> cancelled = new CopyOnWriteArrayList<>();
  final InMemoryObjectStore files = new InMemoryObjectStore();
  volatile int room = Integer.MAX_VALUE;
  volatile boolean silent;

  /** Whether its tasks stay queued. */
  volatile boolean hasNoMachine;

  /** As an SGA that has only CSGrid's contract does. */
  volatile boolean returnsEverything;

  volatile boolean resultsAreGone;
  final List<PlannedTask> expected = new CopyOnWriteArrayList<>();
  final Map<String, Demands> demandsOf = new ConcurrentHashMap<>();
  final InMemoryObjectStore outputs = new InMemoryObjectStore();
  volatile Runnable beforeTaking = () -> {};
  volatile Runnable afterTaking = () -> {};
  volatile boolean handsBackWhenCancelled;
  volatile Listener listener;

  private static final String HANDED_BACK = "handed back";

  private final String name;
  private final Path scratch;
  private final FileStore store = new FileStore(files, outputs);
  private final Map<String, TaskResult> results = new ConcurrentHashMap<>();

  interface Work {
    void doIn(Path copy) throws IOException;
  }

  FakeSga(String name, Path scratch) {
    this.name = name;
    this.scratch = scratch;
  }

  /** Ends the task that comes at this place, after the work has changed its copy of the project. */
  void end(int index, int exitCode, Work work) throws IOException {
    end(task(index), "exited", exitCode, work);
  }

  /** Waits for it, since the server sends what it has held by itself. */
  Task task(int index) {
    await()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMinutes(1))
        .until(() -> tasks.size() > index);
    return tasks.get(index);
  }

  boolean hasEnded(Task task) {
    return results.containsKey(task.commandId());
  }

  /** Gives a task up, as one that can get no machine does. */
  void handBack(int index) throws IOException {
    end(task(index), HANDED_BACK, null, copy -> {});
  }

  /** Ends a task as a back end does when it is terminated in the queue. */
  void endUntried(int index) {
    Task task = task(index);
    CommandRecord record =
        ImmutableCommandRecord.copyOf(CommandRecord.queued(task, Needs.none(), 0))
            .withPhase(CommandPhase.FINISHED)
            .withVerdict(ImmutableOutcome.builder().reason(Outcome.Reason.TERMINATED).build());
    results.put(task.commandId(), new InPlaceResult(this, record));
    listener.ended(task.commandId());
  }

  void end(Task task, String reason, Integer exitCode, Work work) throws IOException {
    Path copy = Files.createTempDirectory(scratch, "copy");
    TreeCheckout checkout = store.trees().checkout(task.project().tree(), copy);
    work.doIn(copy);
    ChangeSet stored =
        checkout.storeChanges(Files.createTempDirectory(scratch, "logs"), filterOf(task)).changes();
    Changes changes = store.trees().changes(task.project().tree(), stored, task.sandbox());
    String json =
        "{\"version\": 1, \"reason\": \"%s\", \"exit_code\": %s, \"node\": \"n\", \"attempts\": 1}"
            .formatted(reason, exitCode);
    results.put(
        task.commandId(),
        new TaskResult() {
          @Override
          public void saveOutput(Path folder) throws IOException {
            Files.writeString(folder.resolve("sga-result.json"), json);
            Files.writeString(folder.resolve("sga-stdout.log"), "exit " + exitCode);
          }

          @Override
          public Optional<Changes> changes() {
            return Optional.of(changes);
          }

          @Override
          public Optional<Stored> stored() {
            return Optional.of(new Stored(store, task.project().tree(), stored));
          }

          @Override
          public Optional<String> handedBack() {
            return Optional.of(name + " has no machines").filter(why -> reason.equals(HANDED_BACK));
          }
        });
    Optional.ofNullable(listener).ifPresent(server -> server.ended(task.commandId()));
  }

  @Override
  public SgaIdentity identity() {
    return new SgaIdentity("fake", name, "");
  }

  @Override
  public void start(Listener given) {
    listener = given;
    results.keySet().stream().filter(id -> !released.contains(id)).forEach(given::ended);
  }

  @Override
  public Optional<FileStore> store() {
    return Optional.of(store);
  }

  @Override
  public Optional<String> refusal(Demands demands) {
    return room == 0 ? Optional.of(name + " is full") : Optional.empty();
  }

  @Override
  public SubmitAnswer submit(List<Task> offered, Demands demands) {
    beforeTaking.run();
    if (silent) {
      return new SubmitAnswer(0, name + " did not answer", true, true);
    }
    int taken = Math.min(room, offered.size());
    room -= taken;
    offered.forEach(task -> demandsOf.put(task.commandId(), demands));
    tasks.addAll(offered.subList(0, taken));
    afterTaking.run();
    return new SubmitAnswer(taken, taken < offered.size() ? name + " is full" : null, false, true);
  }

  @Override
  public void expect(List<PlannedTask> planned) {
    expected.addAll(planned);
  }

  @Override
  public List<String> cancel(List<String> taskIds) throws IOException {
    for (String id : taskIds) {
      end(
          find(id).orElseThrow(),
          handsBackWhenCancelled ? HANDED_BACK : "terminated",
          null,
          copy -> {});
    }
    cancelled.addAll(taskIds);
    return handsBackWhenCancelled ? List.of() : taskIds;
  }

  @Override
  public Optional<Progress> progress(String taskId) {
    Progress open =
        hasNoMachine ? new Progress("queued", "", "", 0) : new Progress("running", "", "n", 1);
    return find(taskId)
        .map(task -> results.containsKey(taskId) ? new Progress("finished", "", "n", 1) : open);
  }

  @Override
  public byte[] log(String taskId, int attempt, LogRequest.Output stream, long offset) {
    return offset == 0 ? "so far".getBytes(UTF_8) : new byte[0];
  }

  @Override
  public TaskResult result(String taskId) throws IOException {
    if (resultsAreGone) {
      throw new StoreException("The result is damaged");
    }
    return results.get(taskId);
  }

  @Override
  public void release(List<String> taskIds) {
    released.addAll(taskIds);
  }

  @Override
  public SgaInfo describe() {
    List<String> open =
        tasks.stream().map(Task::commandId).filter(id -> !results.containsKey(id)).toList();
    MachineInfo machine = new MachineInfo("n", "pool", "ready", 1, null, null, open);
    return new SgaInfo(name, false, true, null, null, 0.0, List.of(machine), null);
  }

  @Override
  public String report(Map<String, String> query) {
    if (query.containsKey("since")) {
      throw new IllegalArgumentException("since is not a time");
    }
    return "{}";
  }

  @Override
  public void close() {
    listener = null;
  }

  private OutputFilter filterOf(Task task) {
    List<Output> declared = task.outputs();
    if (declared == null || returnsEverything) {
      return OutputFilter.EVERYTHING;
    }
    return new OutputFilter() {
      @Override
      public boolean covers(TreePath path) {
        return declared.stream().anyMatch(output -> output.covers(path));
      }

      @Override
      public boolean reaches(TreePath folder) {
        return declared.stream().anyMatch(output -> output.reaches(folder));
      }

      @Override
      public String temporaryOutputOf(TreePath path) {
        return declared.stream()
            .filter(output -> output.temporary() && output.covers(path))
            .map(Output::path)
            .findAny()
            .orElse(null);
      }
    };
  }

  private Optional<Task> find(String id) {
    return tasks.stream().filter(task -> task.commandId().equals(id)).findAny();
  }
}
