package csgrid.cloud.executor.sandbox.bubblewrap;

import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.PROJECT;
import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.image;
import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.shell;
import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.executor.TestMachine;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableMount;
import csgrid.cloud.protocol.message.ImmutableStep;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.StepOutcome;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.protocol.view.BusyboxImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Images, mounts and steps, which are the same whether the machine has overlays or copies. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LayersContract {
  TestSandbox sandbox;
  Path disk;
  Path busybox;

  /** The folder for the work and the layers. */
  abstract Path disk(Path temp) throws Exception;

  @BeforeAll
  void openSandbox(@TempDir Path temp) throws Exception {
    TestMachine.requireFullSandbox();
    disk = disk(temp);
    sandbox = new TestSandbox(disk.resolve("work"));
    busybox = newImage();
  }

  /** JUnit would warn of each link in the sandbox's copy of /etc. */
  @AfterAll
  void removeWork() throws IOException {
    if (disk != null) {
      FileTrees.delete(disk.resolve("work"));
    }
  }

  @Test
  void aCommandMayWriteAnywhereInItsImageAndNobodyElseSeesThat() throws Exception {
    Path image = newImage();
    put(image, "etc/private", "first\n", "rw-------");
    String line = "echo more >>/etc/private; cat /etc/private; mkdir /new; rm /bin/ls; pwd; id -un";

    for (int i = 0; i < 2; i++) {
      assertThat(sandbox.output(shell("set -e; " + line).image(image(image))).lines())
          .containsExactly("first", "more", PROJECT, "sga");
    }
    assertThat(image.resolve("etc/private")).hasContent("first");
    assertThat(image.toFile().list()).doesNotContain("new", "home", "tmp");
  }

  @Test
  void anImageNeedsNoShell() throws Exception {
    Path image = newImage();
    Files.move(image.resolve("bin/busybox"), image.resolve("echo"));
    FileTrees.delete(image.resolve("bin"));
    Image bare = image(image).withEnvironment(Map.of("PATH", "/"));

    assertThat(sandbox.output(task().image(bare).addArgv("echo", "$HOME"))).isEqualTo("$HOME\n");
    try (TestSandbox.Run run = sandbox.prepare(shell("true").image(bare))) {
      assertThat(run.exit().exitCode()).hasValue(127);
      assertThat(run.job.stderr()).hasContent("sga: sh: command not found");
    }
  }

  @Test
  void theTasksVariablesOutrankTheImages() throws Exception {
    Image image = image(busybox).withEnvironment(Map.of("A", "image", "B", "image", "c.d", "odd"));

    assertThat(
            sandbox.output(task().addArgv("env").image(image).putEnvironment("B", "task")).lines())
        .contains("A=image", "B=task", "c.d=odd", "HOME=/tmp");
  }

  @Test
  void anImagesLinksLeadNowhereOutsideIt() throws Exception {
    Path outside = Files.createTempDirectory("outside");
    try {
      Files.setAttribute(outside, "unix:mode", 0777);
      Path image = newImage();
      Files.createSymbolicLink(image.resolve("home"), Path.of("/oldroot" + outside));
      Files.createSymbolicLink(image.resolve("etc"), Path.of("../../oldroot" + outside));

      assertThat(sandbox.output(shell("pwd -P").image(image(image))))
          .isEqualTo("/oldroot" + outside + "/user/project\n");
      assertThat(outside).isEmptyDirectory();

      Files.delete(image.resolve("home"));
      Files.createSymbolicLink(image.resolve("home"), Path.of("/proc/1/root"));
      assertThatThrownBy(() -> sandbox.output(shell("true").image(image(image))))
          .isInstanceOf(CommandProcess.NotStartedException.class)
          .hasMessageContaining("nothing can be put at " + PROJECT);
    } finally {
      FileTrees.delete(outside);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mountsAreReadOnlyAtTheirOwnPaths(boolean inImage) throws Exception {
    Path data = Files.createTempDirectory(disk, "data");
    put(data, "private", "text\n", "rw-------");
    List<String> paths = List.of("/opt/no such/env", "/usr/share/new", "/data");
    ImmutableTask.Builder task =
        shell("for p; do cat \"$p/private\"; ! (: >\"$p/private\") || exit; done")
            .addArgv("sh")
            .addAllArgv(paths)
            .image(inImage ? image(busybox) : null);
    paths.forEach(
        path -> task.addMounts(ImmutableMount.builder().path(path).tree("" + data).build()));

    assertThat(sandbox.output(task)).isEqualTo("text\n".repeat(3));
  }

  @Test
  void stepsShareTheirBoundPathsAndNothingElse() throws Exception {
    Path second = newImage();
    put(second, "opt/tool", "tool\n", "rw-r--r--");
    ImmutableTask.Builder task =
        task()
            .addBoundPaths(TreePath.of("data"), TreePath.of("opt"), TreePath.of("top.txt"))
            .addSteps(
                step(busybox, "cat; echo $X; pwd; echo a >/opt/a; : >/own; exit 3")
                    .stdin("/data/in")
                    .stdout("/data/first")
                    .workingFolder("/made/here")
                    .putEnvironment("X", "x")
                    .ignoreError(true)
                    .build(),
                step(
                        second,
                        "cat /data/first /opt/a /opt/tool >/opt/b; echo top >/top.txt; [ ! -e /own"
                            + " ]")
                    .build(),
                step(busybox, "cat /opt/b /top.txt; pwd; exit 4").build(),
                step(busybox, "echo never").build());
    try (TestSandbox.Run run = sandbox.prepare(task)) {
      put(run.files, "data/in", "in\n", "rw-------");
      Files.createDirectory(run.files.resolve("opt"));
      String said = "in\nx\n/made/here\na\ntool\ntop\n/\n";

      ExitRecord exit = run.exit();

      assertThat(run.job.stdout()).content().isEqualTo(said);
      assertThat(exit.exitCode()).hasValue(4);
      assertThat(exit.steps()).extracting(StepOutcome::exitCode).containsExactly(3, 0, 4);
      assertThat(exit.steps())
          .extracting(StepOutcome::stdoutEnd)
          .containsExactly(0L, 0L, (long) said.length());
      assertThat(run.files.resolve("opt").toFile().list()).containsExactlyInAnyOrder("a", "b");
    }
  }

  @Test
  void aLinkThatOneStepLeavesShowsTheNextNothingOfTheMachine() throws Exception {
    Path secret = Files.writeString(Files.createTempFile(disk, "secret", ""), "secret");
    ImmutableTask.Builder task =
        task()
            .addBoundPaths(TreePath.of("data"))
            .addSteps(
                step(busybox, "ln -s '" + secret + "' /data/link").build(),
                step(busybox, "echo written").stdout("/data/link").build(),
                step(busybox, "cat").stdin("/data/link").build());
    try (TestSandbox.Run run = sandbox.prepare(task)) {
      Files.createDirectory(run.files.resolve("data"));

      assertThat(run.output()).isEqualTo("written\n");
      assertThat(secret).hasContent("secret");
    }
  }

  Path newImage() throws Exception {
    return BusyboxImage.writeTo(Files.createTempDirectory(disk, "image"));
  }

  static void put(Path top, String name, String text, String mode) throws IOException {
    Files.createDirectories(top.resolve(name).getParent());
    Files.setPosixFilePermissions(
        Files.writeString(top.resolve(name), text), PosixFilePermissions.fromString(mode));
  }

  static ImmutableStep.Builder step(Path image, String line) {
    return ImmutableStep.builder().image(image(image)).addArgv("sh", "-c", line);
  }
}
