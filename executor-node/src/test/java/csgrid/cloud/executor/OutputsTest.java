package csgrid.cloud.executor;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableOutput;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which of a command's files come back, and what becomes of it when some cannot. */
@Tag("slow")
class OutputsTest {
  @TempDir Path temp;
  private TestServer server;
  private TestNode node;
  private Path project;

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), SandboxKind.NONE);
    project = Files.createDirectory(temp.resolve("project"));
    Files.createDirectory(project.resolve("old"));
    for (String name : List.of("in", "kept", "old/a", "old/b")) {
      Files.writeString(project.resolve(name), name);
    }
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
    server.close();
  }

  @Test
  void onlyWhatIsDeclaredComesBack() throws IOException {
    Assignment assignment =
        declaring(
            "mkdir -p out/x out/junk; echo >out/x/1.csv; echo >out/x/1.log; echo >stray; rm in"
                + " old/a",
            "out/**/*.csv",
            "old",
            "kept");

    Outcome outcome = node.run(assignment);

    assertThat(outcome.succeeded()).as(outcome.detail()).isTrue();
    assertThat(changes(assignment).changed())
        .map(Entry::path)
        .map(TreePath::toString)
        .filteredOn(path -> path.startsWith("project/"))
        .containsExactly("project/out", "project/out/x", "project/out/x/1.csv");
    assertThat(changes(assignment).removed()).containsExactly(TreePath.of("project/old/a"));
  }

  @Test
  void aMissingOutputFailsTheCommandByNameAndTheOthersReturn() throws IOException {
    ImmutableAssignment plain = declaring("echo >made; rm in", "made", "in", "*.bam");
    Output optional = ImmutableOutput.builder().path("maybe").optional(true).build();
    Assignment assignment =
        plain.withTask(ImmutableTask.builder().from(plain.task()).addOutputs(optional).build());

    Outcome outcome = node.run(assignment);

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.succeeded()).isFalse();
    assertThat(outcome.missingOutputs()).containsExactly("in", "*.bam");
    assertThat(outcome.detail()).contains("did not write its declared outputs in, *.bam.");
    assertThat(server.result(assignment, "project").resolve("made")).exists();
  }

  @Test
  void anOutputThatIsTooDeepFailsACommandOfEitherFormButAFifoDoesNot() throws IOException {
    String line = "mkfifo pipe; mkdir -p " + "d/".repeat(300);

    for (Assignment deep :
        List.of(server.assignProject("a", project, line), server.assign("b", line))) {
      Outcome outcome = node.run(deep);

      assertThat(outcome.succeeded()).isFalse();
      assertThat(outcome.lostOutputs()).singleElement().asString().startsWith("d/d/d/");
      assertThat(outcome.detail()).contains("could not be returned: d/d/", "in an archive");
    }
    assertThat(node.run(server.assignProject("c", project, "mkfifo pipe")).succeeded()).isTrue();
    assertThat(node.run(declaring(line, "kept")).succeeded()).isTrue();
  }

  @Test
  void aChainOfCommandsDownloadsNoneOfItsOwnOutputs() throws IOException {
    List<String> reads = new CopyOnWriteArrayList<>();
    server.results.beforeEachRequest(
        (operation, name) -> {
          if (operation.equals("read") && name.contains("/content/")) {
            reads.add(name);
          }
        });
    String tree = declaring("true").task().project().tree();

    // These sizes are stored inside the result, in a pack, whole, and in chunks.
    int[] sizes = {10, 10_000, 100_000, 1_000_000, 5_000_000, 1};
    for (int i = 0; i < sizes.length; i++) {
      String check = i == 0 ? "" : "sha256sum -c sum && ";
      ImmutableAssignment link =
          declaring(
              check + "head -c " + sizes[i] + " /dev/urandom >data && sha256sum data >sum",
              "data",
              "sum");
      link =
          link.withTask(
              ImmutableTask.copyOf(link.task())
                  .withProject(ImmutableProjectFiles.copyOf(link.task().project()).withTree(tree)));

      assertThat(node.run(link).succeeded()).isTrue();
      assertThat(reads).isEmpty();
      tree = server.store.trees().newTree(tree).apply(tree, changes(link)).save();
      reads.clear();
    }
  }

  @Test
  void aNeedThatTheNodeLacksIsRefusedByName() throws IOException {
    ImmutableAssignment plain = declaring("true");
    Assignment bound =
        plain.withTask(ImmutableTask.copyOf(plain.task()).withBoundPaths(TreePath.of("old")));

    Outcome outcome = node.run(bound);

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("lacks the capability steps");
  }

  private ImmutableAssignment declaring(String line, String... outputs) throws IOException {
    Assignment plain = server.assignProject("c", project, line);
    return ImmutableAssignment.copyOf(plain)
        .withTask(
            ImmutableTask.copyOf(plain.task())
                .withOutputs(Stream.of(outputs).map(Output::of).toList()));
  }

  private ChangeSet changes(Assignment assignment) throws IOException {
    return server.store.loadResult(assignment.attemptKey()).orElseThrow().changes();
  }
}
