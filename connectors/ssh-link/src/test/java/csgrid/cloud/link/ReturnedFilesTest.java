package csgrid.cloud.link;

import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.Shell;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.FileMaps;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableFileMaps;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.FaultyProxy;
import csgrid.cloud.ssh.OpenSshServer;
import csgrid.cloud.store.OddNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ReturnedFilesTest {
  private static final Path BUSYBOX = Path.of("/bin/busybox");

  @TempDir Path temp;
  private SshStage stage;

  @AfterEach
  void stop() throws IOException {
    if (stage != null) {
      stage.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GNU", "BusyBox"})
  void namesModesAndLinksAreExactBothWays(String tools) throws Exception {
    stage = tools.equals("GNU") ? new SshStage(temp) : new SshStage(temp, onlyBusybox());
    Path project = stage.project("c");
    for (String name : OddNames.ALL) {
      Files.createDirectories(project.resolve("in/" + name).getParent());
      Files.writeString(project.resolve("in/" + name), name);
    }
    executable("helper", "find --help 2>&1");
    executable("tool", "\"${0%/*}/helper\"");
    String tool = Shell.quote(stage.root.resolve(SshStage.PROGRAM + "/tool").toString());
    Assignment assignment =
        stage.assign(
            "c",
            tool
                + "; cp -R in out; mkdir hollow; : >empty; chmod 750 empty; ln out/a hard;"
                + " ln -s out/a file; ln -s out folder; ln -s none dangling; ln -s loop loop;"
                + " ln -s \"$PWD/out/A\" absolute; ln -s ../.. up; ln -s /etc away; mkfifo pipe;"
                + " : >\"$(printf 'bad\\377')\"");
    assertThat(stage.run(assignment).exitCode()).isZero();
    stage.publish(assignment);

    OddNames.ALL.forEach(
        name -> assertThat(project.resolve("out/" + name)).content(UTF_8).isEqualTo(name));
    assertThat(project.resolve(".cmds/logs/sga-stdout.log")).content().containsIgnoringCase(tools);
    assertThat(project.resolve("hollow")).isEmptyDirectory();
    assertThat(Files.getPosixFilePermissions(project.resolve("empty")))
        .isEqualTo(PosixFilePermissions.fromString("rwxr-x---"));
    assertThat(project.resolve("hard")).hasContent("a");
    assertThat(List.of("file", "folder", "dangling", "loop", "absolute"))
        .map(name -> Files.readSymbolicLink(project.resolve(name)).toString())
        .containsExactly("out/a", "out", "none", "loop", "out/A");
    assertThat(refusals(project).findValuesAsText("path"))
        .containsExactlyInAnyOrder("up", "away", "pipe");
    assertThat(project.resolve(FileNames.toPath("bad\udcff"))).exists();
    assertThat(List.of("up", "away", "pipe", "made"))
        .noneMatch(name -> Files.exists(project.resolve(name), LinkOption.NOFOLLOW_LINKS));
  }

  @Test
  void onlyWhatChangedComesBackAndNothingIsRemoved() throws IOException {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    for (String name : List.of("kept", "disguised", "removed", "one/f", "two/f")) {
      Files.createDirectories(project.resolve(name).getParent());
      Files.writeString(project.resolve(name), name);
    }
    Assignment assignment =
        stage.assign(
            "c",
            "cp -p disguised /tmp/$SGA_ATTEMPT; printf DISGUISED >disguised;"
                + " touch -r /tmp/$SGA_ATTEMPT disguised; rm removed /tmp/$SGA_ATTEMPT;"
                + " mv one three; mv two one");
    stage.run(assignment);
    Files.writeString(project.resolve("kept"), "edited meanwhile");
    stage.publish(assignment);
    stage.publish(assignment);

    assertThat(project.resolve("kept")).hasContent("edited meanwhile");
    assertThat(project.resolve("disguised")).hasContent("DISGUISED");
    assertThat(project.resolve("removed")).hasContent("removed");
    assertThat(project.resolve("one/f")).hasContent("two/f");
    assertThat(refusals(project)).isEmpty();
  }

  @Test
  void nothingIsWrittenThroughALinkInTheProject() throws IOException {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Assignment assignment = stage.assign("c", "mkdir data; echo x >data/f; echo y >file");
    stage.run(assignment);
    for (String name : List.of("data", ".cmds")) {
      Files.createSymbolicLink(project.resolve(name), outside);
    }
    Files.createSymbolicLink(project.resolve("file"), outside.resolve("file"));
    stage.publish(assignment);

    assertThat(outside).isEmptyDirectory();
    Path folder = stage.storage.folderOf(assignment.attemptKey()).path;
    assertThat(folder.resolve("kept/data/f")).hasContent("x");
    assertThat(folder.resolve("kept/file")).hasContent("y");
    assertThat(folder.resolve("logs/sga-result.json")).content().contains("data", "file");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEditMadeMeanwhileStaysAndTheCommandsVersionIsKept(boolean whileItRuns) throws IOException {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    Path edited = Files.writeString(project.resolve("edited"), "0123456789");
    Files.writeString(project.resolve("replaced"), "old");
    Path gate = temp.resolve("gate");
    Assignment assignment =
        stage.assign(
            "c", "echo new | tee edited replaced; until [ -e " + gate + " ]; do sleep 0.05; done");
    stage.deliver(Order.run(assignment));
    eventually(() -> stage.log(assignment, LiveLogs.Stream.STDOUT).equals("new\n"));

    if (whileItRuns) {
      FileTime before = Files.getLastModifiedTime(edited);
      Files.setLastModifiedTime(Files.writeString(edited, "the user's"), before);
    }
    Files.createFile(gate);
    stage.outcome(assignment);
    if (!whileItRuns) {
      Files.writeString(edited, "the user's");
    }
    stage.publish(assignment);

    assertThat(edited).hasContent("the user's");
    assertThat(project.resolve("replaced")).hasContent("new");
    assertThat(refusals(project).findValuesAsText("path")).containsExactly("edited");
    String reason = refusals(project).get(0).path("reason").asText();
    assertThat(Path.of(reason.replaceAll(".*kept as ", ""))).hasContent("new");
  }

  @Test
  void eachOutputGoesWhereItsMapSaysThoughItIsOneFileOrBehindALink() throws IOException {
    stage = new SshStage(temp);
    Path real = Files.createDirectories(temp.resolve("disk/real"));
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rwxr-x---"));
    Path linked = Files.createSymbolicLink(temp.resolve("linked"), real);
    Path single = Files.writeString(temp.resolve("single"), "old");
    Assignment plain =
        stage.assign("c", "mkdir d; echo 1 >d/f; echo 2 >one; echo 3 >two; echo 4 >f");
    Task task = plain.task();
    FileMaps maps =
        ImmutableFileMaps.builder()
            .from(task.fileMaps())
            .putOutputs(linked.toString(), task.sandbox().resolve("d"))
            .putOutputs(single.toString(), task.sandbox().resolve("one"))
            .putOutputs(temp + "/not/yet", task.sandbox().resolve("two"))
            .build();
    Assignment assignment =
        ImmutableAssignment.copyOf(plain).withTask(ImmutableTask.copyOf(task).withFileMaps(maps));

    stage.run(assignment);
    Path project = stage.publish(assignment);

    assertThat(List.of(real.resolve("f"), single, temp.resolve("not/yet"), project.resolve("f")))
        .map(Files::readString)
        .containsExactly("1\n", "2\n", "3\n", "4\n");
    assertThat(Files.getPosixFilePermissions(real))
        .isEqualTo(PosixFilePermissions.fromString("rwxr-x---"));
    assertThat(refusals(project)).isEmpty();
  }

  @Test
  void inputsTooLargeOrTooDeepAreRefusedBeforeAnyIsSent() throws Exception {
    Path bin = Files.createDirectory(temp.resolve("bin"));
    Files.setAttribute(
        Files.writeString(bin.resolve("df"), "echo header; echo disk 2048 0 2048 0% /"),
        "unix:mode",
        0755);
    stage =
        new SshStage(
            temp, OpenSshServer.startAfter(temp.resolve("sshd"), "export PATH=" + bin + ":$PATH"));
    Files.writeString(stage.project("huge").resolve("f"), "x".repeat(3 << 20));
    Files.createDirectories(stage.project("deep").resolve("d/".repeat(300)));

    Outcome huge = stage.run(stage.assign("huge", "true"));
    Outcome deep = stage.run(stage.assign("deep", "true"));

    assertThat(List.of(huge, deep)).extracting(Outcome::reason).containsOnly(Outcome.Reason.FAILED);
    assertThat(huge.detail()).contains("has room for", "disk_gb");
    assertThat(deep.detail()).contains("256");
    assertThat(stage.root).isEmptyDirectory();
  }

  @Test
  void aFileThatCannotBePlacedIsKeptAndNamed() throws IOException {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    Assignment assignment = stage.assign("c", "echo result >clash");
    stage.run(assignment);
    Files.writeString(Files.createDirectory(project.resolve("clash")).resolve("mine"), "mine");
    stage.publish(assignment);
    stage.storage.folderOf(assignment.attemptKey()).discard();

    assertThat(project.resolve("clash/mine")).hasContent("mine");
    String reason = refusals(project).get(0).path("reason").asText();
    assertThat(Path.of(reason.replaceAll(".*kept as ", ""))).hasContent("result");
  }

  @Test
  void aLongLogKeepsItsEndsAndReopeningOneLosesNothing() throws IOException {
    stage = new SshStage(temp);
    Assignment assignment = stage.assign("c", "seq 5000; echo a >&2; echo b >/dev/stderr");
    stage.run(assignment);
    Path logs = stage.publish(assignment).resolve(".cmds/logs");

    assertThat(logs.resolve("sga-stdout.log"))
        .content()
        .startsWith("1\n2\n")
        .contains("22893 bytes cut")
        .endsWith("5000\n");
    assertThat(logs.resolve("sga-stderr.log")).hasContent("a\nb\n");
  }

  @Test
  void aMissingInputFailsItsCommandAndTheNextOneRuns() throws IOException {
    stage = new SshStage(temp);
    Assignment assignment = stage.assign("c", "true");
    Files.delete(stage.project("c"));
    Outcome outcome = stage.run(assignment);

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("projects/c", "gone or unreadable");
    assertThat(stage.run(stage.assign("next", "true")).exitCode()).isZero();
  }

  @Test
  void anInputThatCannotBeCopiedIsNamedAndNotLeftOut() throws Exception {
    stage = new SshStage(temp);
    assertThat(new ProcessBuilder("mkfifo", stage.project("c") + "/pipe").start().waitFor())
        .isZero();

    Outcome outcome = stage.run(stage.assign("c", "true"));

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("c/pipe is a FIFO");
  }

  @Test
  void aByteThatFlipsOnTheWayInOrOutIsCaughtAndSentAgain() throws IOException {
    stage = new SshStage(temp);
    byte[] content = new byte[3 << 20];
    new Random(1).nextBytes(content);
    Files.write(stage.project("c").resolve("in"), content);
    try (FaultyProxy proxy = new FaultyProxy(stage.server.target())) {
      stage.reachThrough(proxy.target());
      proxy.flipAByteAfter(1 << 20);
      Assignment assignment = stage.assign("c", "cp in out");

      assertThat(stage.run(assignment).exitCode()).isZero();
      assertThat(proxy.hasFlippedBoth()).isTrue();
      assertThat(stage.publish(assignment).resolve("out")).hasBinaryContent(content);
    }
  }

  @Test
  void inputsThatTheDiskCannotHoldFailTheirCommandAndTheNextOneRuns() throws IOException {
    stage = new SshStage(temp, OpenSshServer.startWithSmallDisk(temp.resolve("sshd")));
    Files.writeString(stage.project("c").resolve("big"), "x".repeat(4 << 20));
    Outcome outcome = stage.run(stage.assign("c", "true"));

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("big", "disk or quota seems full");
    assertThat(stage.run(stage.assign("next", "true")).exitCode()).isZero();
  }

  private String onlyBusybox() throws Exception {
    assumeTrue(Files.exists(BUSYBOX) || System.getenv("CI") != null, "Install busybox");
    Path tools = Files.createDirectory(temp.resolve("tools"));
    Path copy = Files.copy(BUSYBOX, tools.resolve("busybox"));
    assertThat(new ProcessBuilder("" + copy, "--install", "" + tools).start().waitFor()).isZero();
    return "SetEnv PATH=" + tools + " HOME=" + temp.resolve("sshd/home");
  }

  private void executable(String name, String body) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(stage.program.resolve(name), "#!/bin/sh\n" + body),
        PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static JsonNode refusals(Path project) throws IOException {
    return Json.MAPPER
        .readTree(project.resolve(".cmds/logs/sga-result.json").toFile())
        .get("refused");
  }
}
