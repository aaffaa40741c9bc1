package csgrid.cloud.core.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableMember;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.storage.CommandPins;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.TreeCheckout;
import csgrid.cloud.store.Trees;
import csgrid.cloud.store.collection.Pin;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandResultTest {
  private static final Outcome EXITED =
      ImmutableOutcome.builder().reason(Outcome.Reason.EXITED).exitCode(3).build();

  private final InMemoryObjectStore files = new InMemoryObjectStore();
  private final InMemoryObjectStore results = new InMemoryObjectStore();
  private final FileStore store = new FileStore(files, results);

  @TempDir Path dir;
  private Path project;
  private Path logs;
  private Task task;

  @BeforeEach
  void submit() throws IOException {
    project = Trees.write(dir.resolve("project/in"), "old").getParent();
    logs = dir.resolve("logs");
    String tree = store.trees().snapshot(project, PathFilter.all()).hash();
    task =
        ImmutableTask.builder()
            .commandId("c")
            .project(ImmutableProjectFiles.builder().path(project.toString()).tree(tree).build())
            .build();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void changesGoToTheProjectAndLogsToAPrivateFolder() throws IOException {
    CommandResult result =
        CommandResult.load(
            store, ended(task, ran("c/1", Map.of("logs/own", "new"), "sga-stdout.log")));

    assertThat(result.changes().applyTo(project, dir.resolve("aside")).isComplete()).isTrue();
    result.saveLogs(logs);
    result.saveLogs(logs);

    assertThat(Trees.describe(project)).containsOnlyKeys("", "in", "logs", "logs/own");
    assertThat(Trees.describe(logs))
        .containsOnlyKeys("", "sga-stdout.log", "sga-stderr.log", ResultFile.NAME);
    assertThat(logs.resolve("sga-stdout.log")).hasContent("c/1");
    assertThat(FileStatus.of(logs).mode()).isEqualTo(0700);
    assertThat(
            Json.MAPPER.readTree(logs.resolve(ResultFile.NAME).toFile()).get("exit_code").asInt())
        .isEqualTo(3);
  }

  @Test
  void aGangsChangesAreMergedAndTheLosersVersionLiesWithTheLogs() throws IOException {
    Attempt first = ran("c/1", Map.of("a", "first", "both", "first"), "sga-stdout.log");
    Attempt second = ran("c/1.1", Map.of("b", "second", "both", "second"), "sga-stderr.log.1");
    Attempt whole = ImmutableAttempt.copyOf(first).withMembers(member(first), member(second));
    CommandResult result = CommandResult.load(store, ended(task, whole));

    result.changes().applyTo(project, dir.resolve("aside"));
    result.saveLogs(logs);

    assertThat(Trees.describe(project)).containsOnlyKeys("", "in", "a", "b", "both");
    assertThat(project.resolve("both")).hasContent("first");
    assertThat(logs.resolve("sga-clashes/1-node/project/both")).hasContent("second");
    assertThat(logs.resolve("sga-stderr.log.1")).hasContent("c/1.1");
    assertThat(Json.MAPPER.readTree(result.resultJson()).at("/clashes/0/path").asText())
        .isEqualTo("both");
  }

  @Test
  void aLostCommandChangesNothingAndKeepsWhatItHadPrinted() throws IOException {
    store
        .output()
        .shipment("c/1", Trees.write(dir.resolve("sga-stderr.log"), "last words"))
        .catchUp();
    Outcome fault =
        ImmutableOutcome.builder().reason(Outcome.Reason.NODE_FAULT).detail("why").build();
    CommandResult result =
        CommandResult.load(store, ended(task, attempt("c/1").withOutcome(fault)));

    result.saveLogs(logs);

    assertThat(result.changes().isEmpty()).isTrue();
    assertThat(logs.resolve("sga-stderr.log")).hasContent("last words");
    assertThat(logs.resolve(ResultFile.NAME)).content().contains("lost", "why");
  }

  @Test
  void aResultThatIsGoneIsALastingFault() {
    assertThatThrownBy(() -> CommandResult.load(store, ended(task, attempt("c/1"))))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("c/1");
  }

  @Test
  void aSweepNeedsOnePinUntilItsCommandsRun() {
    Set<Pin> pins = new HashSet<>();
    for (int i = 0; i < 1000; i++) {
      pins.addAll(
          CommandPins.of(
              CommandRecord.queued(
                  ImmutableTask.copyOf(task).withCommandId("c" + i), Needs.none(), 0)));
    }
    assertThat(pins).containsExactly(Pin.ofTree(task.project().tree()));

    pins.addAll(CommandPins.of(ended(task, attempt("c/1"))));
    assertThat(pins).hasSize(2).flatMap(Pin::attemptKeys).containsExactly("c/1");
  }

  @Test
  void aCommandThatTheReleasedServerSentEndsWithItsChangesAndLogs() throws IOException {
    JsonNode blobs = Json.MAPPER.readTree(getClass().getResourceAsStream("released-blobs.json"));
    restore(blobs.get("files"), files);
    restore(blobs.get("results"), results);
    TreePath sandbox = TreePath.of("sandbox/ana/p/c1");
    Task released =
        ImmutableTask.builder()
            .commandId("c1")
            .sandbox(sandbox)
            .outputFolder(sandbox.resolve(".cmds/c1/logs"))
            .snapshot(Json.MAPPER.treeToValue(blobs.get("snapshot"), Snapshot.class))
            .build();
    for (String file : List.of("edited", "d/removed", "touched")) {
      Trees.write(project.resolve(file), "old\n");
    }
    CommandResult result = CommandResult.load(store, ended(released, attempt("c1/1")));

    assertThat(result.changes().applyTo(project, dir.resolve("aside")).isComplete()).isTrue();
    result.changes().writeInto(dir.resolve("into"));
    result.saveLogs(logs);

    assertThat(Trees.describe(project))
        .containsOnlyKeys("", "in", "edited", "d", "touched", "made");
    assertThat(project.resolve("edited")).hasContent("new");
    assertThat(dir.resolve("into/touched")).isExecutable().hasContent("old");
    assertThat(logs.resolve("sga-stdout.log")).hasContent("out");
  }

  private static void restore(JsonNode objects, ObjectStore container) throws IOException {
    for (JsonNode object : objects) {
      String name = object.get("name").asText();
      Map<String, String> metadata =
          Json.MAPPER.convertValue(object.get("metadata"), new TypeReference<>() {});
      container.append(
          name,
          object.get("bytes").binaryValue(),
          container.createLog(name, metadata, null).orElseThrow(),
          0);
    }
  }

  /** Acts as a node whose command writes some files, and its own key to a log. */
  private Attempt ran(String key, Map<String, String> written, String log) throws IOException {
    Path node = Files.createTempDirectory(dir, "node");
    TreeCheckout checkout = store.trees().checkout(task.project().tree(), node.resolve("copy"));
    for (Map.Entry<String, String> file : written.entrySet()) {
      Trees.write(node.resolve("copy").resolve(file.getKey()), file.getValue());
    }
    Trees.write(node.resolve("logs").resolve(log), key);
    store.saveResult(key, new byte[0], checkout.storeChanges(node.resolve("logs")));
    return attempt(key);
  }

  private static ImmutableAttempt attempt(String key) {
    return ImmutableAttempt.builder()
        .key(key)
        .addPlacements("node")
        .assignedAt(0)
        .outcome(EXITED)
        .build();
  }

  private static Member member(Attempt attempt) {
    return ImmutableMember.builder()
        .attempt(attempt)
        .phase(CommandPhase.FINISHED)
        .standing(Member.Standing.IN)
        .build();
  }

  private static CommandRecord ended(Task task, Attempt attempt) {
    return ImmutableCommandRecord.copyOf(CommandRecord.queued(task, Needs.none(), 0))
        .withAttempts(attempt)
        .withPhase(CommandPhase.FINISHED);
  }
}
