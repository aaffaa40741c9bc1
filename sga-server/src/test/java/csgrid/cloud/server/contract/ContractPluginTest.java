package csgrid.cloud.server.contract;

import static csgrid.cloud.server.api.files.LogRequest.Output.STDERR;
import static csgrid.cloud.server.api.files.LogRequest.Output.STDOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.PathProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plugin that has only the contract, in each of the ways in which it can get its files. */
@Tag("slow")
class ContractPluginTest extends ContractStage {
  private static final String FILES =
      "mkdir -p old/deep was-folder d1 d2; for f in kept edited gone a b mode was-file old/deep/f"
          + " was-folder/f d1/f d2/f; do echo $f | cksum | cut -c 1-6 >$f; touch -d @1000 $f; done;"
          + " ln -s kept link";
  private static final String WORK =
      "umask >umask; echo \"$word\" >>edited; rm -r gone old link was-folder was-file d2; mv a b;"
          + " mv d1 d2; chmod 700 mode; mkdir -p empty was-file 'new/a b'; echo 1 >was-file/f; echo"
          + " 2 >was-folder; echo 3 >'new/a b/c\n"
          + "d'; ln -s b link2; echo said; echo warned >&2; exit 7";

  @ParameterizedTest
  @EnumSource(Delivery.class)
  void theProjectEndsAsALocalRunLeavesIt(Delivery delivery) throws Exception {
    startPlugin(delivery);
    shell(project, FILES);
    Path local = CopyTransfer.copy(project, folder.resolve("local"));
    shell(local, "umask 027; word=\"it's \\$(text)\"; " + WORK);

    CommandInfo command = ended(submit(WORK));

    assertThat(command.exitCode()).as(command.summary()).isEqualTo(7);
    assertThat(command.warnings()).isEmpty();
    assertThat(contents(project)).isEqualTo(contents(local)).contains("empty");
    assertThat(log(command.id(), STDOUT)).isEqualTo("said\n");
    assertThat(log(command.id(), STDERR)).isEqualTo("warned\n");
    assertThat(transfer.fetched).doesNotContain("kept");
  }

  @ParameterizedTest
  @EnumSource(names = {"TRANSFER_PLUGIN", "FILE_MAPS"})
  void aCommandSeesItsSnapshotAndDestroysNoLaterEdit(Delivery delivery) throws Exception {
    startPlugin(delivery);
    shell(
        project,
        "for f in read written removed; do echo first >$f; done; ln -s \"$PWD/read\" link");
    sga.holding = true;
    String id = submit("cp link seen; echo theirs >written; rm removed; mkfifo pipe");
    shell(project, "for f in read written removed; do echo mine >$f; done");
    sga.holding = false;

    CommandInfo command = ended(id);

    assertThat(command.phase()).isEqualTo("unfetched");
    assertThat(command.unfetched())
        .extracting(PathProblem::path)
        .containsExactly("removed", "written");
    assertThat(command.warnings()).singleElement().asString().startsWith("not returned: pipe");
    assertThat(Files.readSymbolicLink(project.resolve("link"))).isAbsolute();
    assertThat(project.resolve("seen")).hasContent("first");
    assertThat(List.of("read", "written", "removed"))
        .allSatisfy(name -> assertThat(project.resolve(name)).hasContent("mine"));
  }

  @ParameterizedTest
  @EnumSource(Delivery.class)
  void aCommandOutlastsTheServer(Delivery delivery) throws Exception {
    startPlugin(delivery);
    String id = submit(gate() + "echo once >>ran");
    awaitGate();
    until(() -> command(id).phase().equals("running"));
    assertThat(sga.jobs.get(id).parameters).containsEntry("sga_cores", "2");
    assertThat(sga.jobs.get(id).parameters.get("csbase_command_output_path"))
        .contains("/alicia/project/");

    stopServer();
    openGate();
    startPlugin();

    assertThat(ended(id).exitCode()).isZero();
    assertThat(project.resolve("ran")).hasContent("once");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCancelReachesTheCommandThoughOnlyTheScriptIsSignalled(boolean kills) throws Exception {
    startPlugin(Delivery.TRANSFER_PLUGIN);
    sga.kills = kills;
    shell(project, "echo 1 >kept; echo 1 >gone");
    String id = submit("trap 'exit 0' TERM; echo part >part; rm gone; " + gate());
    Path process = Path.of("/proc/" + awaitGate() + "/cwd");

    service.cancel(Selection.of(List.of(id)));

    assertThat(ended(id).exitCode()).isEqualTo(143);
    assertThat(project.toFile().list()).containsExactlyInAnyOrder("kept", "part");
    until(() -> !Files.exists(process));
  }

  @Test
  void aCommandThatIsCancelledInTheQueueFetchesNothing() throws Exception {
    startPlugin(Delivery.TRANSFER_PLUGIN);
    shell(project, "echo 1 >kept");
    sga.holding = true;
    String id = submit("rm kept");

    service.cancel(Selection.of(List.of(id)));

    assertThat(ended(id).summary()).isEqualTo("Terminated on request before it had a machine");
    assertThat(transfer.fetched).isEmpty();
    assertThat(project.resolve("kept")).exists();
  }

  @Test
  void aProjectTravelsTwiceAtMostHoweverManyCommandsUseIt() throws Exception {
    startPlugin(Delivery.TRANSFER_PLUGIN);
    shell(project, "echo 1 >kept; ln -s kept link; touch 1 2 3 4");
    List<CommandSpec> sweep =
        Stream.of("1", "2", "3", "4")
            .map(n -> new CommandSpec(List.of("sh", "-c", "rm $n; cp link out-$n"), Map.of("n", n)))
            .toList();

    for (String id :
        service.submit(Submission.of("" + project, "alicia", "sh", Map.of(), true), sweep).ids()) {
      assertThat(ended(id).exitCode()).isZero();
    }

    assertThat(project.toFile().list())
        .containsExactlyInAnyOrder("kept", "link", "out-1", "out-2", "out-3", "out-4");
    assertThat(project.resolve("out-4")).hasContent("1");
    assertThat(transfer.sent).filteredOn(path -> path.getParent().endsWith("checkouts")).hasSize(2);
    assertThat(transfer.fetched).doesNotContain("kept");
  }

  @ParameterizedTest
  @EnumSource(names = {"TRANSFER_PLUGIN", "FILE_MAPS"})
  void aGraphPassesItsFilesThroughTheServer(Delivery delivery) throws Exception {
    startPlugin(delivery);
    CommandSpec make = new CommandSpec(List.of("sh", "-c", "echo 1 >t; touch junk"), Map.of());
    CommandSpec read = new CommandSpec(List.of("cp", "t", "out"), Map.of());

    Accepted graph =
        service.submit(
            Submission.of("" + project, "alicia", "sh", Map.of(), true),
            List.of(
                make.withFiles(List.of(), List.of(), List.of("t")),
                read.withFiles(List.of("t"), List.of("out"), List.of())));

    assertThat(ended(graph.ids().get(1)).exitCode()).isZero();
    assertThat(project.toFile().list()).containsExactly("out");
  }

  @Test
  void logsOnASharedDiskAreLive() throws Exception {
    startPlugin(Delivery.SHARED_DISK);
    String id = submit("echo early; " + gate());

    until(() -> log(id, STDOUT).equals("early\n"));
    assertThat(command(id).done()).isFalse();
  }

  @Test
  void theSgasOwnResultOutranksTheScriptsCode() throws Exception {
    sga = new ShellSga(Delivery.TRANSFER_PLUGIN, root);
    sga.properties.put("sga_queued_commands", "0");
    startPlugin();
    shell(project, "echo 1 >gone");
    String result =
        "{\"version\": 1, \"reason\": \"timed_out\", \"node\": \"n7\", \"attempts\": 1}";

    CommandInfo command =
        ended(
            submit("rm gone; cd .cmds/*; mkdir logs; echo '" + result + "' >logs/sga-result.json"));

    assertThat(command.summary()).isEqualTo("Ended at its time limit on n7");
    assertThat(project).isEmptyDirectory();
  }

  @Test
  void aSandboxThatHasVanishedDeletesNothing() throws Exception {
    startPlugin(Delivery.TRANSFER_PLUGIN);
    shell(project, "echo 1 >kept");
    String id = submit(gate());
    awaitGate();
    stopServer();
    openGate();
    sga.jobs.get(id).process.waitFor();
    FileTrees.delete(root);
    startPlugin();

    assertThat(ended(id).unfetched().get(0).reason()).contains("is gone from the SGA's side");
    assertThat(project.resolve("kept")).exists();
  }

  @Test
  void aCommandThatTheSgaHasForgottenIsLost() throws Exception {
    startPlugin(Delivery.FILE_MAPS);
    sga.holding = true;
    String id = submit("true");
    stopServer();
    startPlugin(Delivery.FILE_MAPS);

    assertThat(ended(id).phase()).isEqualTo("lost");
    assertThat(command(id).summary()).contains("no longer had it");
  }

  @Test
  void aRefusalGivesItsReasonAndLeavesNoSandbox() throws Exception {
    startPlugin(Delivery.TRANSFER_PLUGIN);
    sga.duringExecute =
        () -> {
          throw new IOException("The queue is full");
        };

    assertThatThrownBy(() -> submit("true")).hasMessageContaining("The queue is full");
    assertThat(root.resolve("sandbox/alicia/project")).isEmptyDirectory();
    assertThat(commands(Selection.ALL)).isEmpty();
  }

  @Test
  void aDeliveredCommandsFoldersExpireAndAnOpenOnesSnapshotDoesNot() throws Exception {
    settings.setProperty("sga_storage_retention", "3s");
    startPlugin(Delivery.TRANSFER_PLUGIN);
    shell(project, "echo 1 >gone");
    String open = submit(gate() + "rm gone");
    String delivered = ended(submit("true")).id();

    until(
        () ->
            !Files.exists(
                root.resolve("sandbox/alicia/project/" + Placement.folderName(delivered))));
    openGate();

    assertThat(ended(open).exitCode()).isZero();
    assertThat(project).isEmptyDirectory();
  }

  private static String contents(Path folder) throws Exception {
    return shell(
        folder, "find . -mindepth 1 -printf '%y %m %P %l\\n' -type f -exec cksum {} + | sort");
  }

  private static String shell(Path folder, String script) throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", script).directory(folder.toFile()).start();
    String said = new String(shell.getInputStream().readAllBytes());
    shell.waitFor();
    return said;
  }
}
