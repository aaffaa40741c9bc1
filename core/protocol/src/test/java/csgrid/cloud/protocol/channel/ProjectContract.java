package csgrid.cloud.protocol.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node that declares {@link Capability#PROJECTS} must do besides. */
public abstract class ProjectContract extends NodeContract {
  @TempDir Path user;
  protected Path project;

  /** The store from which the node takes trees, and in which it leaves results. */
  protected abstract FileStore store();

  /** False where the node has no sandbox, and so runs the command in a folder of its own. */
  protected boolean showsTheProjectsPath() {
    return true;
  }

  @BeforeEach
  void makeProject() throws IOException {
    project = Files.createDirectory(user.resolve("my $project"));
    Files.writeString(project.resolve("in"), "input\n");
  }

  @Test
  void declaresProjectsInEveryMessage() throws IOException {
    run(inProject("true"));

    assertThat(statuses()).allMatch(status -> status.capabilities().contains(Capability.PROJECTS));
  }

  @Test
  void noShellReadsAProjectTasksWordsOrVariables() throws IOException {
    String odd = "it's \"$HOME\" `id` *\nação";
    ImmutableAssignment plain =
        inProject("sh", "-c", "printf '[%s]' \"$ODD\" \"$@\"", "-", odd, "");
    Assignment assignment =
        plain.withTask(
            ImmutableTask.builder().from(plain.task()).putEnvironment("ODD", odd).build());

    assertThat(run(assignment).exitCode()).isZero();
    assertThat(log(assignment, "sga-stdout.log")).isEqualTo("[" + odd + "][" + odd + "][]");
  }

  @Test
  void theResultHoldsExactlyTheChangesAndTheLogsLieOutside() throws IOException {
    Assignment assignment =
        inProject("sh", "-c", "ls -A; mv in out; mkdir empty; echo warn >&2; exit 3");

    Outcome outcome = run(assignment);

    assertThat(outcome.exitCode()).isEqualTo(3);
    assertThat(savedOutcome(assignment)).contains(outcome);
    assertThat(project.toFile().list()).as("a node never writes there").containsExactly("in");
    apply(assignment);
    assertThat(project.toFile().list()).containsExactlyInAnyOrder("out", "empty");
    assertThat(project.resolve("out")).hasContent("input");
    assertThat(log(assignment, "sga-stdout.log")).isEqualTo("in\n");
    assertThat(log(assignment, "sga-stderr.log")).isEqualTo("warn\n");
    eventually(this::isTidy);
  }

  @Test
  void theUsersUmaskHolds() throws IOException {
    Assignment assignment = inProject("touch", "made");

    run(assignment);
    apply(assignment);

    assertThat(Files.getPosixFilePermissions(project.resolve("made")))
        .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
  }

  @Test
  void theProjectIsWhereItsUserHasIt() throws IOException {
    Files.createSymbolicLink(project.resolve("link"), project.resolve("in"));
    Assignment assignment = inProject("sh", "-c", "pwd -P");
    Assignment linked = inProject("cat", "link");

    run(assignment);

    assertThat(log(assignment, "sga-stdout.log").equals(project + "\n"))
        .isEqualTo(showsTheProjectsPath());
    run(linked);
    assertThat(log(linked, "sga-stdout.log")).isEqualTo("input\n");
  }

  @Test
  void twoCommandsOfOneProjectHaveACopyEach() throws IOException {
    String endless = endlessCommand();
    deliver(Order.run(inProject("sh", "-c", "rm in; touch mine; " + endless)));
    eventually(() -> isRunning(endless));
    Assignment second = inProject("ls");

    run(second);

    assertThat(log(second, "sga-stdout.log")).isEqualTo("in\n");
  }

  @Test
  void foldersTooDeepToReturnCostNeitherTheRestNorTheNode() throws IOException {
    Assignment assignment = inProject("sh", "-c", "echo kept >out; mkdir -p " + "d/".repeat(2100));

    assertThat(run(assignment).reason()).isEqualTo(Outcome.Reason.EXITED);
    assertThat(changes(assignment).refused()).isNotEmpty();
    apply(assignment);
    assertThat(project.resolve("out")).hasContent("kept");
    eventually(this::isTidy);
  }

  /** A command in a snapshot of {@link #project} as it is now, with the umask 007. */
  protected final ImmutableAssignment inProject(String... argv) throws IOException {
    return inProjectAt(project.toString(), argv);
  }

  /** The same, from a user who has the project at another path. */
  protected final ImmutableAssignment inProjectAt(String path, String... argv) throws IOException {
    String key = UUID.randomUUID().toString();
    String tree = store().trees().snapshot(project, PathFilter.all()).hash();
    return ImmutableAssignment.builder()
        .attemptKey(key)
        .task(
            ImmutableTask.builder()
                .commandId(key)
                .argv(List.of(argv))
                .project(ImmutableProjectFiles.builder().path(path).tree(tree).umask(0007).build())
                .build())
        .build();
  }

  protected final void apply(Assignment assignment) throws IOException {
    assertThat(
            store()
                .trees()
                .changes(
                    assignment.task().project().tree(),
                    changes(assignment),
                    assignment.task().sandbox())
                .applyTo(project, user.resolve("aside"))
                .isComplete())
        .isTrue();
  }

  protected final String log(Assignment assignment, String name) throws IOException {
    return Files.readString(logs(assignment).resolve(name), UTF_8);
  }

  protected final Path logs(Assignment assignment) throws IOException {
    Path folder = Files.createTempDirectory(user, "logs");
    store().trees().changes(null, changes(assignment), TreePath.of("logs")).writeInto(folder);
    return folder;
  }

  private ChangeSet changes(Assignment assignment) throws IOException {
    return store().loadResult(assignment.attemptKey()).orElseThrow().changes();
  }
}
