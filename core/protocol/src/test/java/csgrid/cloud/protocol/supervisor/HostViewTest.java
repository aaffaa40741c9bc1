package csgrid.cloud.protocol.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableImage;
import csgrid.cloud.protocol.message.ImmutableMount;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableStep;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.message.StepOutcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.HostView.Containment;
import csgrid.cloud.protocol.view.BusyboxImage;
import csgrid.cloud.protocol.view.RootFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The supervisor's views, with the real bubblewrap, and as a user who is not root. */
@Tag("slow")
class HostViewTest {
  private static final String PROJECT = "/opt/no such/project";

  /** Stands in for a bubblewrap from before version 0.11. */
  private static final String WITHOUT_OVERLAYS =
      "case $* in *--overlay*) exit 1 ;; esac; exec /usr/bin/bwrap \"$@\"";

  @TempDir Path temp;
  private Path attempt;
  private Path files;
  private Containment containment = Containment.NONE;
  private Map<String, String> secrets = Map.of();
  private boolean gpus;
  private String searchPath = "/usr/bin:/bin";

  @BeforeEach
  void makeFolders() throws IOException {
    Assumptions.assumeTrue(
        System.getenv("CI") != null || Files.exists(Path.of("/usr/bin/bwrap")), "Needs bubblewrap");
    attempt = temp.resolve("attempt");
    files = Files.createDirectories(attempt.resolve("project"));
  }

  @Test
  void aCopyShowsAtAPathThatTheMachineLacksAmongItsOwnFiles() throws Exception {
    Path data = Files.writeString(Files.createDirectories(shown("data")).resolve("f"), "mounted\n");
    ImmutableTask.Builder task =
        shell("pwd; cat /usr/share/new/f '" + data + "'; : >made; ! (: >/usr/share/new/f) 2>&-")
            .addMounts(ImmutableMount.builder().path("/usr/share/new").tree("data").build());

    assertThat(output(task).lines()).containsExactly(PROJECT, "mounted", "mounted");
    assertThat(files.resolve("made")).exists();
    assertThat(Path.of(PROJECT).getParent()).doesNotExist();
  }

  @Test
  void theFullSandboxShowsOnlyTheSystem() throws Exception {
    containment = Containment.FULL;
    String line =
        "pwd; [ ! -e '"
            + attempt
            + "' ] && : >~/own && grep -c : /proc/net/dev; grep ^Seccomp: /proc/self/status;"
            + " getent passwd $(id -u) | cut -d: -f6";

    assertThat(output(shell(line)).lines()).containsExactly(PROJECT, "1", "Seccomp:\t2", "/tmp");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stepsShareTheirBoundPathsAndNothingElse(boolean overlays) throws Exception {
    if (!overlays) {
      program("bwrap", WITHOUT_OVERLAYS);
    }
    Image first = image("first").withEnvironment(Map.of("X", "image"));
    Image second = image("second");
    Files.writeString(
        Files.createDirectory(shown("second").resolve("srv")).resolve("tool"), "tool\n");
    Files.createSymbolicLink(shown("second").resolve("opt"), Path.of("/oldroot" + temp));
    Files.writeString(Files.createDirectory(files.resolve("data")).resolve("in"), "in\n");
    Files.createDirectory(files.resolve("srv"));
    secrets = Map.of("TOKEN", "it's $secret");
    ImmutableTask.Builder task =
        task()
            .addBoundPaths(TreePath.of("data"), TreePath.of("srv"), TreePath.of("top.txt"))
            .addSteps(
                step(first, "cat; echo $X $TOKEN; pwd; echo a >/srv/a; : >/own; exit 3")
                    .stdin("/data/in")
                    .stdout("/data/first")
                    .workingFolder("/made/here")
                    .ignoreError(true)
                    .build(),
                step(
                        second,
                        "cat /data/first /srv/a /srv/tool >/srv/b; echo top >/top.txt; [ ! -e /own"
                            + " ]")
                    .build(),
                step(first, "cat /srv/b /top.txt").build(),
                ImmutableStep.builder().image(first).addArgv("no-such-program").build(),
                step(first, "echo never").build());

    ExitRecord record = run(task);

    String said = "in\nimage it's $secret\n/made/here\na\ntool\ntop\n";
    assertThat(log("stdout")).as(log("stderr")).isEqualTo(said);
    assertThat(record.steps()).extracting(StepOutcome::exitCode).containsExactly(3, 0, 0, 127);
    assertThat(record.steps().get(2).stdoutEnd()).isEqualTo(said.length());
    assertThat(files.resolve("srv").toFile().list()).containsExactlyInAnyOrder("a", "b");
    assertThat(temp.resolve("no such")).doesNotExist();
    assertThat(shown("first").resolve("own")).doesNotExist();
  }

  @Test
  void aLinkThatOneStepLeavesShowsTheNextNothingOfTheMachine() throws Exception {
    Image image = image("one");
    Files.writeString(Files.createDirectories(temp.resolve("outside/keys")).resolve("f"), "key");
    Files.createDirectories(files.resolve("x/keys"));
    String swap = "cd '%s'; mv x y; ln -s '%s/outside' x".formatted(PROJECT, temp);

    run(
        task()
            .addBoundPaths(TreePath.of("x/keys"))
            .addSteps(step(image, swap).build(), step(image, "cat /x/keys/f").build()));

    assertThat(log("stdout")).isEmpty();
    assertThat(log("stderr")).contains("/x/keys is not shown");
  }

  /** While bubblewrap builds a view, it has the machine's files at /oldroot. */
  @ParameterizedTest
  @CsvSource({
    "data, data/link, /data/link/made",
    "link, link, /link/made",
    "data, link, " + PROJECT + "/link/made"
  })
  void aWorkingFolderIsNotMadeThroughALinkThatAStepLeaves(String bound, String link, String folder)
      throws Exception {
    Image image = image("one");
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Files.createDirectory(files.resolve("data"));
    String leave = "ln -s '/oldroot%s' '%s/%s'".formatted(outside, PROJECT, link);

    ExitRecord record =
        run(
            task()
                .addBoundPaths(TreePath.of(bound))
                .addSteps(
                    step(image, leave).build(), step(image, ":").workingFolder(folder).build()));

    assertThat(outside).isEmptyDirectory();
    assertThat(record.steps()).extracting(StepOutcome::exitCode).containsExactly(0, 127);
    // From version 0.12 it would refuse by itself, but older ones must not be asked.
    assertThat(log("stderr")).contains("chdir").doesNotContain("mkdir");
  }

  @Test
  void aStepWorksInAFolderThatALinkLeadsToInsideItsView() throws Exception {
    Image image = image("one");
    Files.createDirectories(files.resolve("data/real/sub"));

    assertThat(
            output(
                task()
                    .addBoundPaths(TreePath.of("data"))
                    .addSteps(
                        step(image, "ln -s /data/real /data/link").build(),
                        step(image, "pwd -P").workingFolder("/data/link/sub").build())))
        .isEqualTo("/data/real/sub\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {PROJECT, "/mounted", "/tmp"})
  void nothingIsMountedThroughALinkInWhatIsShown(String folder) throws Exception {
    containment = Containment.FULL;
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Path away = Path.of("/oldroot" + outside);
    Files.createSymbolicLink(Files.createDirectories(shown("data")).resolve("d"), away);
    String swap = "cd '%s' && mv d old && ln -s '%s' d".formatted(folder, away);
    Step step = ImmutableStep.builder().addArgv("sh", "-c", swap).build();

    ExitRecord record =
        run(
            task()
                .addMounts(
                    ImmutableMount.builder().path("/mounted").tree("data").build(),
                    ImmutableMount.builder().path(folder + "/d/made").tree("data").build())
                .addSteps(step, step));

    assertThat(outside).isEmptyDirectory();
    assertThat(record.exitCode()).hasValue(126);
    assertThat(log("stderr")).contains("/d/made, because a link lies on the way");
  }

  @Test
  void theDriversAreNotShownThroughALinkOfTheImage() throws Exception {
    gpus = true;
    program("ldconfig", "printf '\\tlibcuda.so.1 (libc6,x86-64) => /etc/passwd\\n'");
    Image image = image("one");
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Files.createSymbolicLink(shown("one").resolve("run"), Path.of("/oldroot" + outside));

    assertThat(output(shell("ls /run/sga-drivers/lib").image(image))).isEqualTo("libcuda.so.1\n");
    assertThat(outside).isEmptyDirectory();
  }

  @Test
  void withoutBubblewrapAnImageIsRefusedByNameAndAPlainCommandRunsInItsCopy() throws Exception {
    program("bwrap", "exit 1");
    secrets = Map.of("key", "a\nb");

    assertThat(run(shell("true").image(image("one"))).failure()).contains("bubblewrap", "an image");
    assertThat(output(shell("pwd; echo \"$key$SGA_SECRETS\""))).isEqualTo(files + "\na\nb\n");
  }

  @Test
  void withoutBubblewrapACommandThatNamesItsProjectDoesNotReachTheRealOne() throws Exception {
    program("bwrap", "exit 1");
    ProjectFiles copied = ImmutableProjectFiles.builder().path(PROJECT).tree("tree").build();

    assertThat(run(shell("cat '" + PROJECT + "/in'").project(copied)).failure())
        .contains("bubblewrap", "relative paths");
    assertThat(output(shell("echo '" + PROJECT + "2'").project(copied))).isEqualTo(PROJECT + "2\n");
  }

  @Test
  void apptainerTakesThePlaceOfBubblewrap() throws Exception {
    program("bwrap", "exit 1");
    program("apptainer", "echo \"$*\"; echo \"$APPTAINER_BIND\"; echo \"$APPTAINERENV_TOKEN\"");
    secrets = Map.of("TOKEN", "hidden");

    assertThat(output(task().addArgv("tool", "-x").image(image("one"))).lines())
        .satisfiesExactly(
            words ->
                assertThat(words)
                    .contains("--containall", "--pwd " + PROJECT)
                    .endsWith("shown-one tool -x")
                    .doesNotContain("hidden"),
            binds -> assertThat(binds).endsWith(files + ":" + PROJECT + ":rw"),
            secret -> assertThat(secret).isEqualTo("hidden"));
  }

  private static ImmutableTask.Builder task() {
    return ImmutableTask.builder()
        .commandId("c")
        .project(ImmutableProjectFiles.builder().path(PROJECT).build());
  }

  private static ImmutableTask.Builder shell(String line) {
    return task().addArgv("sh", "-c", line);
  }

  private static ImmutableStep.Builder step(Image image, String line) {
    return ImmutableStep.builder().image(image).addArgv("sh", "-c", line);
  }

  private Path shown(String tree) {
    return temp.resolve(HostView.TREES).resolve(HostView.nameOfShown(tree));
  }

  private ImmutableImage image(String tree) throws IOException {
    BusyboxImage.writeTo(shown(tree));
    return ImmutableImage.builder().reference(tree).tree(tree).build();
  }

  private void program(String name, String script) throws IOException {
    Path bin = Files.createDirectories(temp.resolve("bin"));
    Files.setAttribute(
        Files.writeString(bin.resolve(name), "#!/bin/sh\n" + script), "unix:mode", 0755);
    searchPath = bin + ":/usr/bin:/bin";
  }

  private String output(ImmutableTask.Builder task) throws Exception {
    assertThat(run(task).exitCode()).as(log("record") + log("stderr")).hasValue(0);
    return log("stdout");
  }

  private ExitRecord run(ImmutableTask.Builder builder) throws Exception {
    Task task = builder.build();
    HostView view =
        ImmutableHostView.builder()
            .task(task)
            .visibleFolder(PROJECT)
            .containment(containment)
            .network(false)
            .gpus(gpus)
            .images(this::filesOf)
            .build();
    Invocation invocation =
        Invocation.of(UUID.randomUUID().toString(), task, files.toString())
            .view(view)
            .logLimit(1 << 20)
            .leftoverWait(Duration.ofSeconds(30))
            .grace(Duration.ofSeconds(30))
            .build();
    Files.write(attempt.resolve("invocation"), invocation.encode());
    Files.write(attempt.resolve("supervisor.sh"), Supervisor.script());
    String call =
        "s=$(mktemp -d -p \"$PWD\"); touch stdout stderr; [ $(id -u) != 0 ] || { chown -hR"
            + " 65534:65534 ..; set -- setpriv --reuid=65534 --regid=65534 --clear-groups; }; exec"
            + " \"$@\" sh \"$PWD/supervisor.sh\" run \"$PWD/invocation\" \"$s\" 3>>stdout 4>>stderr"
            + " >record";
    ProcessBuilder supervisor = new ProcessBuilder("sh", "-c", call).directory(attempt.toFile());
    supervisor.environment().put("PATH", searchPath);
    supervisor.environment().put("SGA_SECRETS", Invocation.secretsText(secrets));
    supervisor.start().waitFor();
    return ExitRecord.parse(log("record")).orElseThrow();
  }

  private RootFiles filesOf(String tree) {
    return new RootFiles() {
      @Override
      protected Optional<String> linkTarget(String path) throws IOException {
        Path file = Path.of(shown(tree) + path);
        return Files.isSymbolicLink(file)
            ? Optional.of("" + Files.readSymbolicLink(file))
            : Optional.empty();
      }
    };
  }

  private String log(String name) throws IOException {
    return Files.readString(attempt.resolve(name));
  }
}
