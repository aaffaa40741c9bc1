package csgrid.cloud.sga.slurm;

import static csgrid.cloud.core.status.logs.LiveLogs.Stream.STDERR;
import static csgrid.cloud.core.status.logs.LiveLogs.Stream.STDOUT;
import static csgrid.cloud.sga.slurm.RecordingListener.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** What every back end promises a command, as it holds in a Slurm job. */
class ProjectJobTest extends OnPrivateSlurm {
  @Override
  List<String> clusterOptions() {
    return List.of("--nodes", "2", "--set", "KillWait=3");
  }

  @Test
  void aCommandWorksInItsProjectWithItsWordsEnvironmentAndUmask() throws IOException {
    start();
    String text = "%j $HOME `id` 'é'\r\n#SBATCH --array=1-3";
    String script = "printf '%s|' \"$1\" \"$V\" \"$PWD\"; echo said >/dev/stderr; : >made; exit 7";
    backend.submit(
        Tasks.inProject("c", project, "sh", "-c", script, "sh", text)
            .withEnvironment(Map.of("V", text))
            .withProject(ImmutableProjectFiles.builder().path("" + project).umask(007).build()),
        Needs.none());

    assertThat(heard.awaitEnd("c").outcome().exitCode()).isEqualTo(7);
    assertThat(project.toFile().list()).containsExactly("made");
    assertThat(mode(project.resolve("made"))).isEqualTo("rw-rw----");
    assertThat(mode(stateFolder())).isEqualTo("rwx------");

    start();
    CommandRecord ended = heard.awaitEnd("c");
    assertThat(log(ended, STDOUT)).isEqualTo(text + "|" + text + "|" + project + "|");
    assertThat(log(ended, STDERR)).isEqualTo("said\n");
    backend.reported("c");
    eventually(() -> jobFolders().isEmpty());
  }

  @Test
  void exitCodesAndSignalsAreThoseOfALocalRun() throws IOException {
    start();
    submit("interrupted", "main", "kill -INT $$; exit 1");
    submit("killed", "main", "kill -KILL $$");
    submit("named", "main", "[ -n \"$USER\" ] && [ -w \"$HOME\" ]");
    backend.submit(Tasks.inProject("unknown", project, "no-such-program"), Needs.none());

    Map.of("interrupted", 130, "killed", 137, "named", 0, "unknown", 127)
        .forEach(
            (id, code) -> {
              Outcome outcome = heard.awaitEnd(id).outcome();
              assertThat(outcome.reason()).as(id).isEqualTo(Outcome.Reason.EXITED);
              assertThat(outcome.exitCode()).as(id).isEqualTo(code);
            });
  }

  @Test
  void eachCommandOfASweepRunsOnceThroughANarrowWindow() throws IOException {
    start("slurm_max_pending_jobs=10");
    List<Task> sweep =
        IntStream.range(0, 40)
            .<Task>mapToObj(i -> Tasks.inProject("c" + i, project, "mkdir", "c" + i))
            .toList();

    assertThat(backend.submit(sweep, Needs.none()).accepted()).hasSize(40);

    for (Task task : sweep) {
      CommandRecord ended = heard.awaitEnd(task.commandId());
      assertThat(ended.outcome().exitCode()).as(ended.outcome().detail()).isZero();
      assertThat(ended.attempts()).hasSize(1);
    }
    assertThat(project.toFile().list()).hasSize(40);
  }

  @Test
  void aLogIsCutAtItsLimitAndKeepsItsEnd() throws IOException {
    start("sga_command_log_limit=2K");

    CommandRecord ended = run("c", "seq 100000");

    assertThat(ended.outcome().exitCode()).isZero();
    assertThat(log(ended, STDOUT))
        .startsWith("1\n2\n")
        .contains("sga_command_log_limit")
        .endsWith("\n100000\n")
        .hasSizeLessThan(2500);
  }

  @Test
  void aLeftoverWriterMayFinishAndOneThatDoesNotIsNamed() throws IOException {
    start();
    run("slow", "echo whole > >(exec >out; sleep 1; cat)");
    assertThat(project.resolve("out")).hasContent("whole");

    start("sga_leftover_wait=1s");
    Outcome outcome = run("stuck", "exec 5>cut; sleep 600 &").outcome();
    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.detail()).contains("sleep", project + "/cut");
  }

  @Test
  void terminateLetsProcessesSaveAndKillsThoseThatIgnoreIt() throws IOException {
    start();
    String loop = "while :; do sleep 0.1; done";
    submit(
        "saves",
        "main",
        "sh -c 'trap \"sleep 0.3; echo saved; exit\" TERM; : >a; " + loop + "'; :");
    submit("ignores", "main", "trap '' TERM; : >b; " + loop);
    awaitFile("a");
    awaitFile("b");

    assertThat(backend.control(List.of("saves", "ignores", "other"), Control.TERMINATE))
        .containsOnlyKeys("other");

    assertThat(heard.awaitEnd("saves").outcome().reason()).isEqualTo(Outcome.Reason.TERMINATED);
    assertThat(log(heard.awaitEnd("saves"), STDOUT)).isEqualTo("saved\n");
    assertThat(heard.awaitEnd("ignores").outcome().reason()).isEqualTo(Outcome.Reason.TERMINATED);
  }

  @Test
  void aGangFindsItsLauncherOnAPathOfItsOwn() throws IOException {
    start();
    String script = "launch -n node2 'echo $SGA_RANK $SLURMD_NODENAME $V; pwd'";
    backend.submit(
        Tasks.inProject("c", project, "sh", "-c", script)
            .withEnvironment(Map.of("PATH", "/usr/bin:/bin", "V", "v")),
        ImmutableNeeds.builder().nodes(2).build());

    assertThat(log(heard.awaitEnd("c"), STDOUT)).isEqualTo("1 node2 v\n" + project + "\n");
  }

  @Test
  void inPlaceAProjectThatTheNodeLacksIsNamedAndASnapshotIsRefused() throws IOException {
    start("slurm_in_place=yes");
    backend.submit(Tasks.inProject("c", own + "/none", "true"), Needs.none());
    Task copy =
        Tasks.inProject("d", project, "true")
            .withProject(ImmutableProjectFiles.builder().path("/p").tree("0".repeat(64)).build());

    assertThatThrownBy(() -> backend.submit(copy, Needs.none())).hasMessageContaining("snapshot");
    assertThat(heard.awaitEnd("c").outcome().reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(heard.awaitEnd("c").outcome().detail()).contains(own + "/none");
  }

  @Test
  void aServerWithACopyOfTheJournalStartsOnlyOnceTheFirstHasStopped() throws IOException {
    open();
    open("csbase_persistence_path=" + own + "/other");
    FileUtils.copyDirectory(own.resolve("journal").toFile(), own.resolve("copy").toFile());
    start();
    submit("c", "main", GATE);
    awaitFile("runs");

    try (Resources second = new Resources()) {
      Backend rival =
          second.add(partsIn(second, "csbase_persistence_path=" + own + "/copy").backend());
      assertThatThrownBy(() -> rival.start(new RecordingListener()))
          .hasMessageContaining(own + "/journal on ");
    }
    Files.createFile(project.resolve("open"));
    assertThat(heard.awaitEnd("c").outcome().exitCode()).isZero();

    start("csbase_persistence_path=" + own + "/copy");
    assertThat(run("d", "true").outcome().exitCode()).isZero();
  }

  @Test
  void aJobThatTheFirstReleaseSubmittedIsFollowedToItsEnd() throws IOException {
    open();
    Task task = Tasks.fromCsgrid("ana@p.X", own, "p", "p/logs", "unused");
    CommandRecord queued = CommandRecord.queued(task, Needs.none(), System.currentTimeMillis());
    parts.journal().save(List.of(queued), List.of());
    String key = AttemptTracker.currentKey(queued);
    Path folder = Files.createDirectories(stateFolder().resolve(key));
    Files.writeString(
        folder.resolve("terms"),
        "sandbox=" + own + "/p\noutput=" + own + "/p/logs\nline='echo old; exit 5'\nlauncher=''\n");
    String job =
        slurm(
            "sbatch",
            "--parsable",
            "--hold",
            "--job-name=sga-" + parts.journal().owner() + "-" + key,
            "--output=" + folder + "/slurm-%j.log",
            "src/test/resources/csgrid/cloud/sga/slurm/released-job.sh",
            "" + folder);
    Files.writeString(folder.resolve("try.1"), job + "\n");

    backend.start(heard);
    eventually(() -> heard.whyWaiting("ana@p.X").contains("JobHeld"));
    slurm("scontrol", "release", job);

    CommandRecord ended = heard.awaitEnd("ana@p.X");
    assertThat(ended.outcome().exitCode()).isEqualTo(5);
    assertThat(log(ended, STDOUT)).isEqualTo("old\n");
    assertThat(own.resolve("p/logs/sga-result.json")).content().contains("exited");
    assertThat(jobFolders()).isEmpty();
  }

  private static String mode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
