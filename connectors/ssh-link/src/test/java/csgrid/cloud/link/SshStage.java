package csgrid.cloud.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.link.attempt.ImmutableLinkSettings;
import csgrid.cloud.link.mapped.LinkWorkspace;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.channel.NodeContract;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableFileMaps;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.ssh.OpenSshServer;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.log.Snapshot;
import csgrid.cloud.store.object.FolderObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The link, one OpenSSH server as its machine, and a server's project folders. */
final class SshStage implements AutoCloseable {
  static final String NODE = "vm";
  static final TreePath PROGRAM = TreePath.of("algorithms/tool/versions/v1/bin");

  final List<NodeStatus> statuses = new CopyOnWriteArrayList<>();
  final OpenSshServer server;
  final Path root;
  final Path program;
  final FileStore store;
  final LinkStorage storage;
  final LinkWorkspace workspace;
  ImmutableLinkSettings settings =
      ImmutableLinkSettings.builder()
          .heartbeatInterval(Duration.ofHours(1))
          .pollInterval(Duration.ofSeconds(20))
          .terminateGrace(Duration.ofSeconds(10))
          .leftoverWait(Duration.ofSeconds(20))
          .logLimit(1000)
          .build();
  SshLink link;

  private final Path temp;
  private SshTarget target;

  SshStage(Path temp, String... sshdOptions) throws IOException {
    this(temp, OpenSshServer.start(temp.resolve("sshd"), List.of("ed25519"), sshdOptions));
  }

  SshStage(Path temp, OpenSshServer server) throws IOException {
    this.temp = temp;
    this.server = server;
    target = server.target();
    root = temp.resolve("the 'root' $HOME");
    program = Files.createDirectories(temp.resolve("program"));
    store =
        new FileStore(
            new FolderObjectStore(temp.resolve("files")),
            new FolderObjectStore(temp.resolve("results")));
    storage = new LinkStorage(store, temp);
    workspace = new LinkWorkspace(storage);
    restartLink(settings);
  }

  void restartLink(ImmutableLinkSettings changed) {
    Optional.ofNullable(link).ifPresent(SshLink::close);
    settings = changed;
    link = new SshLink(node -> Optional.of(target), storage, settings);
    link.listen(statuses::add);
  }

  /** Call it before the first order. */
  void reachThrough(SshTarget other) {
    target = other;
  }

  void deliver(Order order) throws IOException {
    link.send(NODE, order);
  }

  Path project(String commandId) throws IOException {
    return Files.createDirectories(temp.resolve("projects").resolve(commandId));
  }

  Assignment assign(String commandId, String commandLine) throws IOException {
    TreePath sandbox = TreePath.of("sandbox/user/project", commandId);
    String project = project(commandId).toString();
    return ImmutableAssignment.builder()
        .attemptKey(UUID.randomUUID().toString())
        .task(
            ImmutableTask.builder()
                .commandId(commandId)
                .commandLine(commandLine)
                .rootFolder(root.toString())
                .sandbox(sandbox)
                .program(PROGRAM)
                .outputFolder(sandbox.resolve(".cmds/logs"))
                .snapshot(Snapshot.empty())
                .fileMaps(
                    ImmutableFileMaps.builder()
                        .putInputs(project, sandbox)
                        .putInputs(program.toString(), PROGRAM)
                        .putOutputs(project, sandbox)
                        .build())
                .build())
        .build();
  }

  Outcome run(Assignment assignment) throws IOException {
    deliver(Order.run(assignment));
    return outcome(assignment);
  }

  Outcome outcome(Assignment assignment) {
    NodeContract.eventually(() -> toldOutcome(assignment).isPresent());
    return toldOutcome(assignment).orElseThrow();
  }

  /** Takes a snapshot of the command's project as it is now. */
  Assignment assignProject(String commandId, String script) throws IOException {
    Path project = project(commandId);
    return ImmutableAssignment.builder()
        .attemptKey(UUID.randomUUID().toString())
        .task(
            ImmutableTask.builder()
                .commandId(commandId)
                .addArgv("sh", "-c", script)
                .project(
                    ImmutableProjectFiles.builder()
                        .path(project.toString())
                        .tree(store.trees().snapshot(project, PathFilter.all()).hash())
                        .build())
                .build())
        .build();
  }

  Path publish(Assignment assignment) throws IOException {
    workspace.publish(recordOf(assignment, outcome(assignment)));
    return project(assignment.task().commandId());
  }

  CommandResult resultOf(Assignment assignment) throws IOException {
    return CommandResult.load(store, recordOf(assignment, outcome(assignment)));
  }

  /** The log as far as it is known, or nothing. */
  String log(Assignment assignment, LiveLogs.Stream stream) throws IOException {
    CommandRecord record = recordOf(assignment, toldOutcome(assignment).orElse(null));
    return new RemoteLogs(link, storage, settings)
        .read(record, record.attempts().get(0), stream, 0, 1 << 20)
        .map(piece -> new String(piece.bytes(), UTF_8))
        .orElse("");
  }

  static CommandRecord recordOf(Assignment assignment, @Nullable Outcome outcome) {
    return ImmutableCommandRecord.copyOf(CommandRecord.queued(assignment.task(), Needs.none(), 0))
        .withPhase(outcome == null ? CommandPhase.RUNNING : CommandPhase.PUBLISHING)
        .withAttempts(
            ImmutableAttempt.builder()
                .key(assignment.attemptKey())
                .addPlacements(NODE)
                .assignedAt(0)
                .outcome(outcome)
                .build());
  }

  Path stateOf(Assignment assignment) {
    return states().resolve(assignment.attemptKey());
  }

  Path states() {
    return temp.resolve("sshd/home/.sga");
  }

  /** Commands outlive the link, so it ends those that this stage started. */
  @Override
  public void close() throws IOException {
    link.close();
    server.close();
    store.close();
    if (Files.exists(states())) {
      try (var attempts = Files.list(states())) {
        for (Path attempt :
            attempts.filter(path -> Files.exists(path.resolve("claimed"))).toList()) {
          new ProcessBuilder("sh", attempt + "/attempt", "follow", "WITHDRAW", "5")
              .start()
              .onExit()
              .join();
        }
      }
    }
  }

  private Optional<Outcome> toldOutcome(Assignment assignment) {
    return statuses.stream()
        .flatMap(status -> status.attempts().stream())
        .filter(news -> news.attemptKey().equals(assignment.attemptKey()))
        .map(news -> news.outcome())
        .filter(Objects::nonNull)
        .findFirst();
  }
}
