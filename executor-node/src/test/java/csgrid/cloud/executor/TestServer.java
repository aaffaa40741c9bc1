package csgrid.cloud.executor;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.StoredResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;

/** The server's part in a test: it stores files, makes assignments and reads results back. */
final class TestServer implements AutoCloseable {
  static final TreePath PROGRAM = TreePath.of("algorithms/tool/versions/v1/bin");

  final InMemoryObjectStore files = new InMemoryObjectStore();
  final InMemoryObjectStore results = new InMemoryObjectStore();
  final Path root;
  final FileStore store = new FileStore(files, results);
  private final Path temp;

  TestServer(Path temp) {
    this(temp, temp.resolve("the root"));
  }

  TestServer(Path temp, Path root) {
    this.temp = temp;
    this.root = root;
  }

  static TreePath sandboxOf(String commandId) {
    return TreePath.of("sandbox/user/project", commandId);
  }

  Path onNode(TreePath path) {
    return root.resolve(path.toString());
  }

  void put(TreePath path, String content) throws IOException {
    Path file = Files.writeString(Files.createTempFile(temp, "upload", ""), content);
    store.upload(
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x")), path);
  }

  void upload(Path local, TreePath path) throws IOException {
    store.upload(local, path);
  }

  /** Stores a file whose bytes depend on the seed alone, and returns them. */
  byte[] putRandom(TreePath path, int size, long seed) throws IOException {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    store.upload(Files.write(Files.createTempFile(temp, "upload", ""), bytes), path);
    return bytes;
  }

  Assignment assign(String commandId, String commandLine) throws IOException {
    return assign(commandId, commandLine, PROGRAM);
  }

  Assignment assign(String commandId, String commandLine, TreePath program) throws IOException {
    TreePath sandbox = sandboxOf(commandId);
    Task task =
        ImmutableTask.builder()
            .commandId(commandId)
            .commandLine(commandLine)
            .rootFolder(root.toString())
            .sandbox(sandbox)
            .program(program)
            .outputFolder(sandbox.resolve(".cmds/logs"))
            .snapshot(store.snapshot(List.of(sandbox, program)))
            .build();
    return ImmutableAssignment.builder()
        .attemptKey(UUID.randomUUID().toString())
        .task(task)
        .build();
  }

  /** A shell line in a snapshot of the folder, which the command is to see at the same path. */
  Assignment assignProject(String commandId, Path project, String line) throws IOException {
    String tree = store.trees().snapshot(project, PathFilter.all()).hash();
    return ImmutableAssignment.builder()
        .attemptKey(UUID.randomUUID().toString())
        .task(
            ImmutableTask.builder()
                .commandId(commandId)
                .addArgv("sh", "-c", line)
                .project(ImmutableProjectFiles.builder().path("" + project).tree(tree).build())
                .build())
        .build();
  }

  /** Downloads one folder of a project task's result: {@code project} or {@code logs}. */
  Path result(Assignment assignment, String part) throws IOException {
    Path folder = Files.createTempDirectory(temp, part);
    ChangeSet changes = store.loadResult(assignment.attemptKey()).orElseThrow().changes();
    store.trees().changes(null, changes, TreePath.of(part)).writeInto(folder);
    return folder;
  }

  Optional<Outcome> savedOutcome(Assignment assignment) throws IOException {
    Optional<StoredResult> saved = store.loadResult(assignment.attemptKey());
    return saved.isEmpty()
        ? Optional.empty()
        : Optional.of(Messages.decode(saved.get().outcomeJson(), Outcome.class));
  }

  void saveOutcome(Assignment assignment, Outcome outcome) throws IOException {
    store.saveResult(assignment.attemptKey(), Messages.encode(outcome), ChangeSet.empty());
  }

  /** Publishes an attempt's result and downloads its sandbox. */
  Path returned(Assignment assignment) throws IOException {
    TreePath sandbox = assignment.task().sandbox();
    store.publish(
        sandbox, store.loadResult(assignment.attemptKey()).orElseThrow().changes(), Map.of());
    Path folder = Files.createTempDirectory(temp, "returned");
    store.download(sandbox, folder);
    return folder;
  }

  String stdout(Assignment assignment) throws IOException {
    return Files.readString(returned(assignment).resolve(".cmds/logs/sga-stdout.log"));
  }

  @Override
  public void close() {
    store.close();
  }
}
