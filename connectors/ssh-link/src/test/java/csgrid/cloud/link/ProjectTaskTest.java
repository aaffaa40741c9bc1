package csgrid.cloud.link;

import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.link.attempt.MachineSession;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableImage;
import csgrid.cloud.protocol.message.ImmutableMount;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.protocol.view.BusyboxImage;
import csgrid.cloud.ssh.OpenSshServer;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ProjectTaskTest {
  private static final String LISTING =
      "find . -mindepth 1 -printf '%p %y %m %l\\n' -type f -exec cksum {} + | LC_ALL=C sort";

  @TempDir Path temp;
  private SshStage stage;

  @AfterEach
  void stop() throws IOException {
    if (stage != null) {
      stage.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theResultLeavesTheTreeThatALocalRunWould(boolean busybox) throws Exception {
    Path sshd = temp.resolve("sshd");
    stage =
        new SshStage(
            temp, busybox ? OpenSshServer.startWithBusyBox(sshd) : OpenSshServer.start(sshd));
    String before =
        """
        mkdir -p tree/inner shut wasdir hollow; odd=$(printf 'odd\\377')
        for f in gone moved plain wasfile tree/inner/f wasdir/f "$odd" "$odd.2"; do echo "$f" >"$f"; done
        ln -s /usr/bin/env away; ln -s plain turned; ln -s "$odd" oddlink
        """;
    String command =
        """
        odd=$(printf 'odd\\377'); cat "$odd" >"$odd's copy"; rm "$odd.2" gone; mv moved there
        mv tree forest; rmdir hollow; echo more >>"$odd"; touch -d @1700000000 there; mkdir empty; chmod 700 empty shut; chmod 751 plain
        rm wasfile; mkdir wasfile; echo a >wasfile/a; rm -r wasdir; echo b >wasdir
        ln -sf ../up turned; ln -s /etc out; ln -s "$odd" oddlink2
        { readlink away; readlink oddlink; } >links
        """;
    Path project = stage.project("c");
    Path local = Files.createDirectory(temp.resolve("local"));
    shell(project, before);
    String submitted = shell(project, LISTING);
    shell(local, before + command);

    Assignment assignment = stage.assignProject("c", command);
    assertThat(stage.run(assignment).exitCode()).isZero();
    stage.publish(assignment);

    assertThat(shell(project, LISTING)).as("the link never writes").isEqualTo(submitted);
    CommandResult result = stage.resultOf(assignment);
    assertThat(result.refused()).isEmpty();
    assertThat(result.changes().applyTo(project, temp.resolve("aside")).describe()).isEmpty();
    assertThat(shell(project, LISTING)).isEqualTo(shell(local, LISTING));
    assertThat(Files.getLastModifiedTime(project.resolve("there")).toMillis())
        .isEqualTo(1_700_000_000_000L);
  }

  @Test
  void aSnapshotIsSentOnceAndEachAttemptStartsFromItsOwnCopy() throws Exception {
    Path tars = temp.resolve("tars");
    start(Map.of("tar", "pwd >>" + tars + "; exec /bin/tar \"$@\""));
    Path file = Files.writeString(stage.project("c").resolve("f"), "submitted\n");
    Assignment first = stage.assignProject("c", "cat f; echo spoiled >f");
    List<Assignment> all =
        List.of(
            first,
            ImmutableAssignment.copyOf(first).withAttemptKey("beside"),
            ImmutableAssignment.copyOf(first).withAttemptKey("after-a-restart"));
    Files.writeString(file, "edited since");

    stage.deliver(Order.run(all.get(0)));
    stage.run(all.get(1));
    stage.outcome(all.get(0));
    stage.restartLink(stage.settings);
    stage.run(all.get(2));

    for (Assignment assignment : all) {
      assertThat(stage.log(assignment, LiveLogs.Stream.STDOUT)).isEqualTo("submitted\n");
    }
    assertThat(Files.readAllLines(tars))
        .filteredOn(line -> line.contains(".snapshots/"))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bwrap", "unshare", "neither"})
  void theCommandSeesItsCopyAtTheUsersPathOrElseNeverEntersThatPath(String way) throws Exception {
    assumeNamespaces();
    start(
        switch (way) {
          case "bwrap" -> Map.of("unshare", "exit 1");
          case "unshare" -> Map.of("bwrap", "exit 1");
          default -> Map.of("unshare", "exit 1", "bwrap", "exit 1");
        });
    Path project = stage.project("c");
    Assignment assignment = stage.assignProject("c", "pwd; id -u; ls; echo made >\"$PWD/out\"");
    Files.createFile(project.resolve("only-in-the-real-one"));

    assertThat(stage.run(assignment).exitCode()).isZero();

    Path seen = way.equals("neither") ? stage.stateOf(assignment).resolve("project") : project;
    assertThat(stage.log(assignment, LiveLogs.Stream.STDOUT))
        .isEqualTo(seen + "\n" + shell(temp, "id -u"));
    assertThat(project.resolve("out")).doesNotExist();
    assertThat(stage.resultOf(assignment).changes().paths())
        .map(String::valueOf)
        .containsExactly("out");
  }

  @Test
  void aProjectThatWasDeletedIsNotMadeAgainOnTheServersOwnComputer() throws Exception {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    Assignment assignment = stage.assignProject("c", "echo made >out");
    Files.delete(project);

    assertThat(stage.run(assignment).exitCode()).isZero();

    assertThat(project).doesNotExist();
  }

  @Test
  void sudoComesFirstOnAMachineThatIsNotTheServer() throws Exception {
    assumeNamespaces();
    start(Map.of("sudo", "shift; [ \"$1\" != -u ] || shift 2; exec \"$@\""));
    Files.createFile(Files.createDirectory(temp.resolve("project")).resolve("copied"));
    Path script =
        Files.write(
            temp.resolve("mount.sh"), new ShellScript(MachineSession.class, "mount.sh").bytes());
    Path path = temp.resolve("home/alice/work");
    String mount = "PATH=" + temp + "/bin:$PATH unshare -r sh " + script;

    assertThat(shell(temp, mount + " choose " + path + " another-boot")).isEqualTo("sudo\n");
    assertThat(shell(temp, mount + " sudo " + path + " ls " + path)).isEqualTo("copied\n");
    assertThat(path).isEmptyDirectory();
  }

  @Test
  void theLogIsLiveAndAMachineForOneCommandHoldsOneCopy() throws Exception {
    stage = new SshStage(temp);
    stage.restartLink(stage.settings.withReusesMachines(false));
    Path gate = temp.resolve("gate");
    Assignment assignment =
        stage.assignProject(
            "c", "echo begun >&2; until [ -e " + gate + " ]; do sleep 0.05; done; echo done >&2");

    stage.deliver(Order.run(assignment));
    eventually(() -> !stage.log(assignment, LiveLogs.Stream.STDERR).isEmpty());
    assertThat(stage.states().resolve(".snapshots")).isEmptyDirectory();

    Files.createFile(gate);

    assertThat(stage.outcome(assignment).exitCode()).isZero();
    assertThat(stage.log(assignment, LiveLogs.Stream.STDERR)).isEqualTo("begun\ndone\n");
  }

  @Test
  void holesStayHolesBothWaysAndTakeNoRoom() throws Exception {
    start(Map.of("df", "echo header; echo disk 50000 0 50000 0% /"));
    Path project = stage.project("c");
    shell(project, "truncate -s 200M in; echo end >>in");
    Assignment assignment =
        stage.assignProject("c", "du -k in | cut -f 1; truncate -s 200M out; tail -c 4 in >>out");

    assertThat(stage.run(assignment).detail()).isEmpty();
    stage.resultOf(assignment).changes().applyTo(project, temp.resolve("aside"));

    assertThat(Long.parseLong(stage.log(assignment, LiveLogs.Stream.STDOUT).strip()))
        .isLessThan(10_000);
    assertThat(Long.parseLong(shell(project, "cmp in out && du -k out | cut -f 1").strip()))
        .isLessThan(10_000);
  }

  @Test
  void aProjectThatCannotFitIsRefusedUnsent() throws Exception {
    start(Map.of("df", "echo header; echo disk 2048 0 2048 0% /"));
    shell(stage.project("c"), "head -c 3M /dev/urandom >big");

    Outcome outcome = stage.run(stage.assignProject("c", "true"));

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("needs 6 MB", "room for 2 MB", "disk_gb");
    assertThat(stage.states().resolve(".snapshots")).isEmptyDirectory();
  }

  @Test
  void whatCannotReturnIsNamedAndTheRestReturns() throws Exception {
    stage = new SshStage(temp);
    Path project = stage.project("c");
    Assignment assignment =
        stage.assignProject("c", "echo fine >fine; mkfifo pipe; mkdir -p " + "d/".repeat(2000));

    assertThat(stage.run(assignment).exitCode()).isZero();

    CommandResult result = stage.resultOf(assignment);
    assertThat(result.changes().applyTo(project, temp.resolve("aside")).describe()).isEmpty();
    assertThat(project.resolve("fine")).hasContent("fine");
    assertThat(result.refused())
        .extracting(Refusal::reason)
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("256 levels"),
            reason -> assertThat(reason).contains("not a file"));
    assertThat(stage.stateOf(assignment)).doesNotExist();
  }

  @Test
  void aCommandHasItsImageMountAndSecretAndReturnsOnlyItsOutputs() throws Exception {
    assumeNamespaces();
    stage = new SshStage(temp);
    TreeStore trees = stage.store.trees();
    String image =
        trees.snapshot(BusyboxImage.writeTo(temp.resolve("image")), PathFilter.all()).hash();
    Files.writeString(stage.project("data").resolve("f"), "mounted\n");
    String data = trees.snapshot(stage.project("data"), PathFilter.all()).hash();
    Assignment plain =
        stage.assignProject(
            "c", "[ ! -e /usr/bin ] && cat /data/f; echo \"$TOKEN\"; pwd; : >out; : >litter");
    Assignment assignment =
        ImmutableAssignment.copyOf(plain)
            .withTask(
                ImmutableTask.builder()
                    .from(plain.task())
                    .image(ImmutableImage.builder().reference("test").tree(image).build())
                    .addMounts(ImmutableMount.builder().path("/data").tree(data).build())
                    .secrets(SealedSecrets.seal(Map.of("TOKEN", "it's\n$x"), temp.resolve("key")))
                    .addOutputs(Output.of("out"), Output.of("never"))
                    .build());

    assertThat(stage.run(assignment).missingOutputs()).containsExactly("never");

    assertThat(stage.log(assignment, LiveLogs.Stream.STDOUT))
        .isEqualTo("mounted\nit's\n$x\n" + stage.project("c") + "\n");
    assertThat(stage.resultOf(assignment).changes().paths())
        .map(String::valueOf)
        .containsExactly("out");
  }

  private void assumeNamespaces() throws Exception {
    assumeTrue(
        System.getenv("CI") != null
            || shell(temp, "bwrap --dev-bind / / unshare -r echo ok || :").equals("ok\n"),
        "It needs bubblewrap and user namespaces");
  }

  /** Starts with a machine on which each of these programs is a script. */
  private void start(Map<String, String> programs) throws IOException {
    Path bin = Files.createDirectory(temp.resolve("bin"));
    for (Map.Entry<String, String> program : programs.entrySet()) {
      Files.setPosixFilePermissions(
          Files.writeString(bin.resolve(program.getKey()), "#!/bin/sh\n" + program.getValue()),
          PosixFilePermissions.fromString("rwx------"));
    }
    stage =
        new SshStage(
            temp, OpenSshServer.startAfter(temp.resolve("sshd"), "export PATH=" + bin + ":$PATH"));
  }

  private static String shell(Path folder, String script) throws Exception {
    Process process =
        new ProcessBuilder("sh", "-ec", "umask 022; " + script).directory(folder.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(process.waitFor()).as(script).isZero();
    return output;
  }
}
