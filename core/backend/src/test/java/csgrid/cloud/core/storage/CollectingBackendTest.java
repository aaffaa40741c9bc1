package csgrid.cloud.core.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.model.Acceptance;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableMember;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Collector;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class CollectingBackendTest {
  private final InMemoryObjectStore files = new InMemoryObjectStore();
  private final InMemoryObjectStore results = new InMemoryObjectStore();
  private final List<CommandView> heard = new CopyOnWriteArrayList<>();

  @Test
  void aShortCommandCostsNoRequest() throws IOException {
    try (Backend backend = started("7d", List.of())) {
      await().until(() -> !results.names("partners").isEmpty());
      files.resetCounters();
      backend.submit(task("short"), Needs.none());
      backend.reported("short");
    }

    assertThat(heard).hasSize(1);
    assertThat(files.requests()).isEmpty();
  }

  @Test
  void stoppingPinsWhatIsOpenAndTheNextRunReleasesIt() throws IOException {
    CommandRecord command;
    try (Backend backend = started("7d", List.of())) {
      command = backend.submit(task("open"), Needs.none());
    }
    assertThat(files.names("pins")).hasSize(1);

    started("7d", List.of(command)).close();
    assertThat(files.names("pins")).hasSize(1);

    files.resetCounters();
    try (Backend backend = started("7d", List.of(command))) {
      await().until(() -> files.requests().contains("list"));
      backend.reported("open");
    }
    assertThat(files.names("pins")).isEmpty();
  }

  @Test
  void aBackEndThatNeverStartedReleasesNothing() throws IOException {
    try (Backend backend = started("7d", List.of())) {
      backend.submit(task("open"), Needs.none());
    }

    backend("7d", List.of()).close();

    assertThat(files.names("pins")).hasSize(1);
  }

  @Test
  void collectsByItselfAroundARecoveredCommandAndOutlastsAnOutage() throws IOException {
    Task waiting = task("waiting");
    CommandRecord recovered =
        ImmutableCommandRecord.copyOf(CommandRecord.queued(waiting, Needs.none(), 0))
            .withAttempts(ImmutableAttempt.builder().key("waiting/1").assignedAt(0).build());
    try (FileStore store = new FileStore(files, results)) {
      for (Task task : List.of(waiting, task("done"))) {
        store.publish(task.sandbox(), ChangeSet.empty(), Map.of());
        store.saveResult(task.commandId() + "/1", new byte[0], ChangeSet.empty());
      }
      files.advance(Duration.ofDays(1));
      AtomicInteger failures = new AtomicInteger(5);
      files.beforeEachRequest(
          (operation, name) -> {
            if (failures.getAndDecrement() > 0) {
              throw new IOException("the link is down");
            }
          });

      try (Backend backend = started("2s", List.of(recovered))) {
        await().until(() -> results.names("results").size() < 2);
        assertThat(store.stat(task("done").sandbox())).isEmpty();
        assertThat(store.stat(waiting.sandbox())).isPresent();
        assertThat(store.loadResult("waiting/1")).isPresent();

        backend.reported("waiting");
        await().until(() -> store.stat(waiting.sandbox()).isEmpty());
      }
    }
  }

  @Test
  void theResultOfAMemberThatWasLetGoIsKept() throws IOException {
    Member released =
        ImmutableMember.builder()
            .attempt(ImmutableAttempt.builder().key("member").assignedAt(0).build())
            .phase(CommandPhase.FINISHED)
            .standing(Member.Standing.DISMISSED)
            .build();
    CommandRecord running =
        ImmutableCommandRecord.copyOf(CommandRecord.queued(task("gang"), Needs.none(), 0))
            .withAttempts(
                ImmutableAttempt.builder().key("first").assignedAt(0).addMembers(released).build());
    try (FileStore store = new FileStore(files, results)) {
      store.saveResult("member", new byte[0], ChangeSet.empty());
      store.saveResult("stray", new byte[0], ChangeSet.empty());
      files.advance(Duration.ofDays(1));

      try (Backend backend = started("2s", List.of(running))) {
        await().until(() -> store.loadResult("stray").isEmpty());
      }
      assertThat(store.loadResult("member")).isPresent();
    }
  }

  private Backend backend(String retention, List<CommandRecord> recovered) {
    Properties text = new Properties();
    text.setProperty("sga_storage_retention", retention);
    CollectionRules rules = CollectionRules.read(new Settings(text));
    return new CollectingBackend(
        new Idle(recovered),
        new Pins(files, "owner"),
        new Collector(files, results, "files", rules),
        rules.retention());
  }

  private Backend started(String retention, List<CommandRecord> recovered) throws IOException {
    Backend backend = backend(retention, recovered);
    backend.start(
        new Backend.Listener() {
          @Override
          public void halted(String reason) {}

          @Override
          public void changed(CommandView view) {
            heard.add(view);
          }

          @Override
          public void ended(CommandRecord command) {}
        });
    return backend;
  }

  private static Task task(String id) {
    TreePath sandbox = TreePath.of("sandbox/user/project", id);
    return ImmutableTask.builder()
        .commandId(id)
        .commandLine("true")
        .rootFolder("/R")
        .sandbox(sandbox)
        .program(sandbox)
        .outputFolder(sandbox)
        .snapshot(Snapshot.empty())
        .build();
  }

  /** Takes commands and runs none. */
  private static final class Idle implements Backend {
    private final List<CommandRecord> recovered;
    private Consumer<CommandView> changed = view -> {};

    Idle(List<CommandRecord> recovered) {
      this.recovered = recovered;
    }

    @Override
    public void start(Listener listener) {
      changed = listener::changed;
      recovered.stream().map(CommandView::atRest).forEach(changed);
    }

    @Override
    public Map<String, String> control(List<String> commandIds, Control action) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void abandon(String reason) {}

    @Override
    public Optional<String> refusal(Needs needs) {
      return Optional.empty();
    }

    @Override
    public Acceptance submit(List<Task> tasks, Needs needs) {
      List<CommandRecord> commands =
          tasks.stream()
              .map(task -> CommandRecord.queued(task, needs, System.currentTimeMillis()))
              .toList();
      commands.stream().map(CommandView::atRest).forEach(changed);
      return Acceptance.all(commands);
    }

    @Override
    public void reported(Collection<String> commandIds) {}

    @Override
    public Capacity capacity() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
