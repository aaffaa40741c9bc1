package csgrid.cloud.sga.slurm;

import static csgrid.cloud.core.status.logs.LiveLogs.Stream.STDOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.protocol.message.ImmutableCheckpoints;
import csgrid.cloud.protocol.message.ImmutableImage;
import csgrid.cloud.protocol.message.ImmutableMount;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.protocol.view.BusyboxImage;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs that work in a copy of a snapshot, and leave their changes in the store. */
class SnapshotJobTest extends OnPrivateSlurm {
  @Override
  List<String> clusterOptions() {
    return List.of("--set", "KillWait=3");
  }

  @BeforeEach
  void startBackend() throws IOException {
    start();
  }

  @Test
  void aJobSeesTheSnapshotAtTheProjectsPathAndTheNextTreeSharesItsFiles() throws IOException {
    Files.writeString(project.resolve("in"), "submitted\n");
    Files.write(project.resolve("large"), "x".repeat(100_000).getBytes(UTF_8));
    Task first = snapshot("first", "pwd; cat in; rm large; echo made >out").build();
    Files.writeString(project.resolve("in"), "edited\n");
    Task second = snapshot("second", "cat in; wc -c <large").build();
    Files.writeString(project.resolve("in"), "edited again\n");

    backend.submit(List.of(first, second), Needs.none());

    CommandRecord ended = heard.awaitEnd("first");
    assertThat(log(ended, STDOUT)).isEqualTo(project + "\nsubmitted\n");
    assertThat(log(heard.awaitEnd("second"), STDOUT)).isEqualTo("edited\n100000\n");
    assertThat(project.toFile().list()).containsExactlyInAnyOrder("in", "large");
    assertThat(changes(ended)).containsExactlyInAnyOrder("large", "out");
    Path kept = stateFolder().resolve(HostView.TREES).resolve(second.project().tree());
    assertThat(Files.getAttribute(kept.resolve("large"), "unix:nlink")).isEqualTo(2);
  }

  @Test
  void aMissingOutputIsAFailureThatIsRetriedAndBlocksWhatComesAfter() throws IOException {
    Path once = own.resolve("once");
    String line = "ls; : >litter; mkdir '" + once + "' || { mkdir d; : >d/out; : >d/other; }";
    backend.submit(
        snapshot("flaky", line).addOutputs(Output.of("d/out")).build(),
        ImmutableNeeds.builder().retries(2).build());
    backend.submit(
        snapshot("lacking", "true").addOutputs(Output.of("none")).build(),
        ImmutableNeeds.builder().addAfter("flaky").build());
    backend.submit(
        snapshot("blocked", "true").build(), ImmutableNeeds.builder().addAfter("lacking").build());

    CommandRecord flaky = heard.awaitEnd("flaky");
    assertThat(flaky.attempts()).extracting(Attempt::ending).containsExactly("exited", "succeeded");
    assertThat(log(flaky, STDOUT)).as("a fresh copy").isEmpty();
    assertThat(changes(flaky)).containsExactlyInAnyOrder("d", "d/out");
    assertThat(heard.awaitEnd("lacking").outcome().missingOutputs()).containsExactly("none");
    assertThat(heard.awaitEnd("blocked").outcome().detail()).contains("after command lacking");
    assertThat(heard.awaitEnd("blocked").attempts()).isEmpty();
  }

  @Test
  void aJobInAnImageGetsItsSecretWhichNoFileOfOursOrOfSlurmsHolds() throws Exception {
    String secret = "s3cret " + UUID.randomUUID() + " 'é'";
    String tree =
        parts
            .store()
            .trees()
            .snapshot(BusyboxImage.writeTo(own.resolve("image")), PathFilter.all())
            .hash();
    Task task =
        snapshot(
                "c",
                "[ ! -e /usr/bin ] && echo $FROM ${TOKEN%% *} ${TOKEN##* } $SGA_CORES; trap ''"
                    + " TERM; sleep 600")
            .image(
                ImmutableImage.builder()
                    .reference("test")
                    .tree(tree)
                    .putEnvironment("FROM", "image")
                    .build())
            .secrets(SealedSecrets.seal(Map.of("TOKEN", secret), own.resolve("key")))
            .build();

    backend.submit(task, Needs.none());
    Path log =
        stateFolder()
            .resolve(AttemptTracker.currentKey(CommandRecord.queued(task, Needs.none(), 0)))
            .resolve(STDOUT.fileName());
    RecordingListener.eventually(() -> log.toFile().length() > 0);

    Process search =
        new ProcessBuilder(
                "grep", "-rlsF", "-D", "skip", secret.substring(7, 43), "" + own, "" + site)
            .start();
    assertThat(search.getInputStream()).isEmpty();
    backend.control(List.of("c"), Control.TERMINATE);
    CommandRecord ended = heard.awaitEnd("c");
    assertThat(ended.outcome().reason()).isEqualTo(Outcome.Reason.TERMINATED);
    assertThat(log(ended, STDOUT)).isEqualTo("image s3cret 'é' 1\n");
  }

  @Test
  void filesThatCannotBeFetchedAreNoSuccessAndStayOnTheCluster() throws IOException {
    backend.submit(
        snapshot("c", "echo work >out; rm \"$SLURM_REMOTE_CWD/../before\"").build(), Needs.none());

    CommandRecord ended = heard.awaitEnd("c");

    Path kept =
        stateFolder().resolve(".unfetched").resolve(ended.lastAttempt().orElseThrow().key());
    assertThat(ended.outcome().reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(ended.outcome().detail()).contains(kept.toString());
    backend.reported("c");
    open();
    assertThat(kept.resolve("project/out")).hasContent("work");
  }

  @Test
  void aServerThatStopsLeavesFilesOnTheClusterOnlyForItsOpenCommands() throws IOException {
    Files.writeString(project.resolve("in"), "private");
    Task task = snapshot("c", "cat in").build();
    backend.submit(task, Needs.none());
    heard.awaitEnd("c");

    start();
    assertThat(stateFolder().resolve(HostView.TREES).resolve(task.project().tree())).exists();
    heard.awaitEnd("c");
    backend.reported("c");
    open();

    assertThat(stateFolder()).doesNotExist();
  }

  @Test
  void whatSlurmCannotGiveIsRefusedByName() throws IOException {
    Task saving = snapshot("a", "true").checkpoints(ImmutableCheckpoints.builder().build()).build();
    Task mounting =
        snapshot("b", "true").addMounts(ImmutableMount.builder().path("/data").build()).build();
    Needs gpus =
        ImmutableNeeds.builder()
            .resources(ResourceVector.ofCores(1).withCounted(Map.of("gpus", 2, "fpga", 1)))
            .build();

    assertThatThrownBy(() -> backend.submit(saving, Needs.none()))
        .hasMessageContaining("checkpoints");
    assertThatThrownBy(() -> backend.submit(mounting, ImmutableNeeds.builder().nodes(2).build()))
        .hasMessageContaining("several nodes");
    Task absolute = snapshot("d", "cat").addArgv(project + "/in").build();
    assertThatThrownBy(() -> backend.submit(absolute, ImmutableNeeds.builder().nodes(2).build()))
        .hasMessageContaining("relative paths");
    assertThatThrownBy(() -> backend.submit(snapshot("c", "true").build(), gpus))
        .hasMessageContainingAll("Slurm refuses", "--gres=fpga:1,gpu:2");
  }

  private ImmutableTask.Builder snapshot(String id, String line) throws IOException {
    String tree = parts.store().trees().snapshot(project, PathFilter.all()).hash();
    return ImmutableTask.builder()
        .commandId(id)
        .addArgv("sh", "-c", line)
        .project(ImmutableProjectFiles.builder().path(project.toString()).tree(tree).build());
  }

  private List<String> changes(CommandRecord ended) throws IOException {
    return CommandResult.load(parts.store(), ended).changes().paths().stream()
        .map(String::valueOf)
        .toList();
  }
}
