package csgrid.cloud.sga.slurm;

import static csgrid.cloud.core.status.logs.LiveLogs.Stream.STDOUT;
import static csgrid.cloud.sga.slurm.RecordingListener.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the sites' own policies and troubles do to a job. */
class SiteFaultsTest extends OnPrivateSlurm {
  @Override
  List<String> clusterOptions() throws IOException {
    Path prolog = program(site.resolve("prolog"), "! rm \"$0.fails\" 2>/dev/null\n");
    Stream<String> lines =
        Stream.of(
            "Prolog=" + prolog,
            "MinJobAge=2",
            "PreemptType=preempt/partition_prio",
            "PreemptMode=CANCEL",
            "PartitionName=low Nodes=node1 PriorityTier=1 GraceTime=600",
            "PartitionName=high Nodes=node1 PriorityTier=9",
            "PartitionName=closed Nodes=ALL State=DRAIN");
    return Stream.concat(
            Stream.of("--nodes", "2", "--cpus", "1"),
            lines.flatMap(line -> Stream.of("--set", line)))
        .toList();
  }

  @Test
  void aJobWhosePrologFailsIsRetriedOnAnotherNode() throws IOException {
    start();
    Files.createFile(site.resolve("prolog.fails"));

    CommandRecord ended = run("c", "echo run >>runs");

    assertThat(ended.attempts())
        .extracting(attempt -> attempt.outcome().reason())
        .containsExactly(Outcome.Reason.NODE_FAULT, Outcome.Reason.EXITED);
    assertThat(project.resolve("runs")).hasContent("run");
    slurm("scontrol", "update", "NodeName=" + ended.attempts().get(0).node(), "State=RESUME");
  }

  @Test
  void aPreemptedCommandIsNoSuccessEvenWhenSlurmHasForgottenIt() throws IOException {
    start();
    submit("c", "low", "srun sh -c '" + GATE + "'; exit 0");
    awaitFile("runs");
    open();

    slurm("sbatch", "--partition=high", "--output=/dev/null", "--wrap=true");
    eventually(
        () -> !slurm("squeue", "--states=all", "--format=%j").contains(parts.journal().owner()));
    backend.start(heard);

    CommandRecord ended = heard.awaitEnd("c");
    assertThat(ended.phase()).isEqualTo(CommandPhase.LOST);
    assertThat(ended.outcome().detail()).contains("preempted", "not run again");
  }

  @Test
  void aCommandThatLosesItsNodeIsNotRunAgainAndKeepsItsLog() throws IOException {
    start();
    submit("c", "low", "echo half; " + GATE);
    eventually(
        () ->
            heard.phase("c") == CommandPhase.RUNNING
                && log(heard.views.get("c").command(), STDOUT).equals("half\n"));
    awaitFile("runs");

    slurm("scontrol", "update", "NodeName=node1", "State=DOWN", "Reason=test");
    CommandRecord ended = heard.awaitEnd("c");
    slurm("scontrol", "update", "NodeName=node1", "State=RESUME");

    assertThat(ended.phase()).isEqualTo(CommandPhase.LOST);
    assertThat(ended.outcome().detail()).contains("node failed", "half written");
    assertThat(log(ended, STDOUT)).isEqualTo("half\n");
    assertThat(project.resolve("runs")).hasContent("run");
  }

  @Test
  void aCommandThatFailsInPlaceIsNotRetriedOverItsOwnFiles() throws IOException {
    start();
    backend.submit(
        Tasks.inProject("c", project, "sh", "-c", "echo run >>runs; exit 3"),
        ImmutableNeeds.builder().retries(2).build());

    Outcome outcome = heard.awaitEnd("c").outcome();

    assertThat(project.resolve("runs")).hasContent("run");
    assertThat(outcome.exitCode()).isEqualTo(3);
    assertThat(outcome.detail()).startsWith("It is not run again");
  }

  @Test
  void aJobThatTheSiteRequeuesWhileTheServerIsAwayIsNoSuccessAndRunsOnce() throws IOException {
    start();
    submit("c", "main", "trap 'exit 0' TERM; echo $SLURM_JOB_ID >job; " + GATE);
    awaitFile("runs");
    open();
    String job = Files.readString(project.resolve("job")).strip();
    slurm("scontrol", "update", "JobId=" + job, "Requeue=1");
    slurm("scontrol", "requeue", job);
    eventually(() -> slurm("squeue", "--jobs=" + job, "--format=%T").contains("PENDING"));
    // Slurm would wait two minutes. A node refuses a job within the second in which it ended it.
    slurm("scontrol", "update", "JobId=" + job, "StartTime=now+2");
    eventually(() -> slurm("squeue", "--format=%i").lines().noneMatch(job::equals));
    backend.start(heard);

    CommandRecord ended = heard.awaitEnd("c");

    assertThat(ended.phase()).isEqualTo(CommandPhase.LOST);
    assertThat(ended.outcome().detail()).contains("not run again");
    assertThat(project.resolve("runs")).hasContent("run");
  }

  @Test
  void aDrainedPartitionIsWaitedForAndHoldsUpNoOther() throws IOException {
    start();
    backend.submit(Tasks.sweep("c", 3, project), ImmutableNeeds.builder().pool("closed").build());
    eventually(() -> heard.whyWaiting("c2").contains("inactive or drain"));

    assertThat(run("other", "true").outcome().exitCode()).isZero();
    assertThat(jobFolders()).hasSize(1);
    slurm("scontrol", "update", "PartitionName=closed", "State=UP");

    for (String id : List.of("c0", "c1", "c2")) {
      assertThat(heard.awaitEnd(id).outcome().exitCode()).isZero();
    }
  }

  @Test
  void aFatalErrorOfSbatchIsARefusal() throws IOException {
    start("slurm_sbatch_options=--mem-per-cpu=1");
    Needs needs = ImmutableNeeds.builder().resources(ResourceVector.of(1, 10, 0)).build();

    assertThatThrownBy(() -> backend.submit(Tasks.inProject("c", project, "true"), needs))
        .hasMessageContaining("mutually exclusive");
  }

  @Test
  void aRefusalAfterAcceptanceFailsTheCommandWithSlurmsWords() throws IOException {
    program(
        own.resolve("bin/sbatch"),
        "[ \"$1\" = --test-only ] || set -- --partition=removed --wrap=true\n"
            + "PATH=${PATH#*:} exec sbatch \"$@\"\n");
    start("slurm_bin_path=" + own + "/bin");

    Outcome outcome = run("c", "true").outcome();

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("Invalid partition");
  }

  @Test
  void aJobThatListingsOmitOrThatRenamesItselfRunsToItsEnd() throws IOException {
    Path asked = own.resolve("bin/squeue.asked");
    program(
        own.resolve("bin/squeue"),
        """
        case $* in *--jobs=*) echo "$*" >>"$0.asked" ;; *) exit 0 ;; esac
        PATH=${PATH#*:} exec squeue "$@"
        """);
    start("slurm_bin_path=" + own + "/bin");
    submit("c", "main", "scontrol update JobId=$SLURM_JOB_ID JobName=mine; " + GATE + "; exit 6");
    awaitFile("runs");
    Files.writeString(asked, "");
    eventually(() -> Files.readAllLines(asked).size() >= 3);
    assertThat(heard.phase("c")).isEqualTo(CommandPhase.RUNNING);

    Files.createFile(project.resolve("open"));

    assertThat(heard.awaitEnd("c").outcome().exitCode()).isEqualTo(6);
    assertThat(project.resolve("runs")).hasContent("run");
  }
}
