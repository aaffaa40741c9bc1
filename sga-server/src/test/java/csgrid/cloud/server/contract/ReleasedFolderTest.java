package csgrid.cloud.server.contract;

import static csgrid.cloud.server.api.files.LogRequest.Output.STDERR;
import static csgrid.cloud.server.api.files.LogRequest.Output.STDOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import csgrid.cloud.host.Delivery;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.migration.ReleasedFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A folder of release 0.1.0, opened with an SGA that takes the place of its Azure plugin. */
@Tag("slow")
class ReleasedFolderTest extends ContractStage {
  private static final String SUCCEEDED = "ana@proj.ZWRXRTKB2W";
  private static final String FAILED = "ana@proj.72Z7PG6ZBR";
  private static final String RUNNING = "ana@proj.VJLDCI74YF";
  private static final String QUEUED = "ana@proj.UQL4SVOPXD";

  private Path released;

  @BeforeEach
  void unpack() throws Exception {
    ReleasedFixture.unpack(folder);
    released = folder.resolve("serve/host");
    Files.delete(folder.resolve("serve/last-run.json"));
    settings.setProperty("csbase_sga_name", "azure");
    sga = new ShellSga(Delivery.TRANSFER_PLUGIN, root);
    sga.holding = true;
    give(RUNNING, "echo one >upper-one; echo theirs >in.txt");
    give(QUEUED, "echo two >upper-two; echo changed >notes.txt");
  }

  @Test
  void endedCommandsKeepTheirFactsAndLogs() throws Exception {
    startPlugin();

    assertWhole();
    CommandInfo failed = command(FAILED);
    assertThat(failed.summary()).isEqualTo("Exit code 1 on sga-875d48-ac9dfa4f");
    assertThat(failed.command()).hasSize(3).startsWith("sh", "-c");
    assertThat(List.of(failed.user(), failed.program(), failed.project(), failed.sga()))
        .containsExactly("ana", "sh", "" + project, "azure");
    assertThat(failed.submitted()).startsWith("2026-12-29T23:5");
    assertThat(log(FAILED, STDERR)).isEqualTo("warned\n");
  }

  @Test
  void openCommandsBringTheirFilesBackAndDestroyNoEdit() throws Exception {
    Files.writeString(project.resolve("in.txt"), "mine");
    startPlugin();
    sga.holding = false;

    assertThat(ended(QUEUED).exitCode()).isZero();
    assertThat(ended(RUNNING).unfetched()).extracting(PathProblem::path).containsExactly("in.txt");
    assertThat(project.resolve("in.txt")).hasContent("mine");
    assertThat(project.resolve("notes.txt")).hasContent("changed");
    assertThat(project.toFile().list())
        .containsExactlyInAnyOrder(
            "in.txt", "notes.txt", "out-1", "out-2", "upper-one", "upper-two");
  }

  @Test
  void filesThatWereStillOwedComeBackAndThenTheOldFolderGoes() throws Exception {
    sga.holding = false;
    for (String id : List.of(RUNNING, QUEUED)) {
      until(sga.jobs.remove(id)::advance);
      Files.writeString(
          record(id), "report=completed with times 1 0 0\n", StandardOpenOption.APPEND);
    }
    startPlugin();

    assertThat(List.of(ended(RUNNING).exitCode(), ended(QUEUED).exitCode())).containsOnly(0);
    assertThat(project.resolve("upper-two")).hasContent("two");
    stopServer();
    startPlugin();
    assertThat(released).doesNotExist();
    assertThat(log(SUCCEEDED, STDOUT)).isEqualTo("said 1\n");
  }

  @Test
  void aStartThatFailsHalfWayIsFinishedByTheNext() throws Exception {
    // The first command's logs move, and then this is in the way of the second's.
    Path obstacle = Files.createDirectories(folder.resolve("serve/state/output")).resolve("BR");
    Files.createFile(obstacle);
    assertThatThrownBy(this::startPlugin).isInstanceOf(IOException.class);
    assertThat(released.resolve("commands/ana_proj_ZWRXRTKB2W/logs")).doesNotExist();
    Files.delete(obstacle);

    startPlugin();

    assertWhole();
  }

  @Test
  void recordsThatAKillLeftBehindAreNotTakenTwice() throws Exception {
    Path records = CopyTransfer.copy(released.resolve("records"), folder.resolve("records"));
    startPlugin();
    stopServer();
    CopyTransfer.copy(records, released.resolve("records"));

    startPlugin();

    assertWhole();
  }

  @Test
  void aDamagedRecordIsNamedAndCostsNoOther() throws Exception {
    Files.writeString(record(FAILED), "version=1\nid=ana@");

    startPlugin();

    assertThat(commands(Selection.ALL)).hasSize(3);
    assertThat(events).anyMatch(line -> line.contains("cannot take up " + record(FAILED)));
    assertThat(released.resolve("commands/ana_proj_72Z7PG6ZBR/logs/sga-stdout.log")).exists();
  }

  private void assertWhole() throws Exception {
    assertThat(commands(Selection.ALL))
        .extracting(CommandInfo::id, CommandInfo::values, CommandInfo::exitCode)
        .containsExactly(
            tuple(SUCCEEDED, Map.of("n", "1"), 0),
            tuple(FAILED, Map.of("n", "2"), 1),
            tuple(RUNNING, Map.of("word", "one"), null),
            tuple(QUEUED, Map.of("word", "two"), null));
    assertThat(log(SUCCEEDED, STDOUT) + log(FAILED, STDOUT)).isEqualTo("said 1\nsaid 2\n");
  }

  private Path record(String id) {
    return released.resolve("records/" + id + ".properties");
  }

  /** Fills a sandbox as the release did, for a command that leaves a result as our SGAs do. */
  private void give(String id, String work) throws IOException {
    String name = Placement.folderName(id);
    Path sandbox = CopyTransfer.copy(project, root.resolve("sandbox/ana/project/" + name));
    Path logs = Files.createDirectories(sandbox.resolve(".cmds/" + name + "/logs"));
    Files.writeString(
        logs.resolve("sga-result.json"),
        "{\"version\": 1, \"reason\": \"exited\", \"exit_code\": 0, \"attempts\": 1}");
    sga.jobs.put(
        id, sga.new Job("sh -c 'cd \"$0\"; %s' \"%s\"".formatted(work, sandbox), Map.of()));
  }
}
