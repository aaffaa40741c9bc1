package csgrid.cloud.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.files.PathProblem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultsTest extends ServerFixture {
  @Test
  void aDeletedFileIsKeptBesideTheLogs() throws Exception {
    String id = submitOne();
    first.end(0, 0, copy -> Files.delete(copy.resolve("f")));

    Path output = Path.of(done(id).outputFolder());

    assertThat(project).isEmptyDirectory();
    assertThat(output.resolve("deleted/f")).hasContent("submitted");
    await().until(() -> first.released.contains(id));
  }

  @Test
  void aCommandThatIsCancelledInItsSgasQueueIsReleasedAndGetsNoFolder() throws Exception {
    String id = submitOne();
    first.endUntried(0);

    CommandInfo command = done(id);

    assertThat(command.cancelled()).isTrue();
    assertThat(command.exitCode()).isEqualTo(143);
    assertThat(Path.of(command.outputFolder())).doesNotExist();
    await().until(() -> first.released.contains(id));
  }

  @Test
  void theExitCodeForAMissingProgramIsExplained() throws Exception {
    String id = submitOne();
    first.end(0, 127, copy -> {});

    assertThat(done(id).summary()).isEqualTo("Exit code 127 on n (a program was not found)");
  }

  @Test
  void aClashKeepsTheEditAndAppliesTheRest() throws Exception {
    String id = clash();

    CommandInfo command = info(id);
    assertThat(command.phase()).isEqualTo("unfetched");
    assertThat(command.exitCode()).isEqualTo(125);
    assertThat(command.unfetched()).extracting(PathProblem::path).containsExactly("f");
    assertThat(project.resolve("f")).hasContent("edited");
    assertThat(project.resolve("other")).hasContent("new");
    assertThat(first.released).isEmpty();
    assertThat(service.fetch(new FetchRequest(named(id), null, false)).problems()).hasSize(1);
  }

  @Test
  void forceTakesOnlyWhatIsStillOwedAndKeepsWhatItReplaces() throws Exception {
    String id = clash();
    Files.delete(project.resolve("other"));
    restart();

    assertThat(service.fetch(new FetchRequest(named(id), null, true)).problems()).isEmpty();

    assertThat(project.resolve("f")).hasContent("the command's");
    assertThat(project.resolve("other")).doesNotExist();
    assertThat(Path.of(info(id).outputFolder(), "deleted/f")).hasContent("edited");
    assertThat(info(id).exitCode()).isZero();
    assertThat(first.released).contains(id);
  }

  @Test
  void intoGivesTheCommandsVersionsElsewhere() throws Exception {
    String id = clash();
    Path into = folder.resolve("into");

    service.fetch(new FetchRequest(named(id), into.toString(), false));

    assertThat(into.resolve("f")).hasContent("the command's");
    assertThat(project.resolve("f")).hasContent("edited");
    assertThat(info(id).phase()).isEqualTo("finished");
  }

  @Test
  void aSweepIsNotFetchedThroughALinkInTheFolder() throws Exception {
    Accepted sweep = service.submit(submission(true), copies(1));
    first.end(0, 0, writes("out", "result"));
    String id = done(sweep.ids().get(0)).id();
    Path into = Files.createDirectory(folder.resolve("into"));
    Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
    Files.createSymbolicLink(into.resolve(id), elsewhere);

    Affected answer = service.fetch(new FetchRequest(named(sweep.sweep()), into.toString(), true));

    assertThat(answer.problems()).singleElement().asString().contains("is a link");
    assertThat(elsewhere).isEmptyDirectory();
  }

  @Test
  void aProjectThatIsGoneIsNotMadeAgainAndCanBeFetchedLater() throws Exception {
    String id = submitOne();
    FileTrees.delete(project);
    first.end(0, 0, writes("out", "result"));
    assertThat(done(id).phase()).isEqualTo("unfetched");
    assertThat(project).doesNotExist();

    Files.createDirectory(project);
    service.fetch(new FetchRequest(Selection.ALL.only(Selection.State.UNFETCHED), null, false));

    assertThat(project.resolve("out")).hasContent("result");
  }

  @Test
  void aResultThatCannotBeReadSaysWhyAndCanBeFetchedLater() throws Exception {
    String id = submitOne();
    first.resultsAreGone = true;
    first.end(0, 3, writes("out", "result"));
    assertThat(done(id).unfetched()).containsExactly(new PathProblem(".", "The result is damaged"));

    first.resultsAreGone = false;
    service.fetch(new FetchRequest(named(id), null, false));

    assertThat(info(id).exitCode()).isEqualTo(3);
    assertThat(project.resolve("out")).hasContent("result");
  }

  @Test
  void aRetryRunsTheFailedOnesOnTheMendedProjectAndKeepsEachLog() throws Exception {
    Accepted sweep = service.submit(submission(true), copies(2));
    String failing = sweep.ids().get(1);
    first.end(0, 0, copy -> {});
    first.end(1, 7, copy -> {});
    done(sweep.ids().get(0));
    done(failing);
    assertThat(list(Selection.ALL.only(Selection.State.FAILED)))
        .extracting(CommandInfo::id)
        .containsExactly(failing);
    Files.writeString(project.resolve("f"), "mended");

    assertThat(service.retry(named(sweep.sweep())).commands())
        .containsExactly(new Affected.Entry(failing, true));

    first.task(2);
    assertThat(service.status().sgas().get(0).machines().get(0).commands())
        .containsExactly(failing);
    assertThat(List.of(log(failing, 1), log(failing, 0))).containsExactly("exit 7", "so far");
    first.end(2, 0, copy -> assertThat(copy.resolve("f")).hasContent("mended"));
    assertThat(done(failing).attempts()).isEqualTo(2);
    assertThat(List.of(log(failing, 1), log(failing, 2))).containsExactly("exit 7", "exit 0");
    assertThatThrownBy(() -> log(failing, 3)).hasMessageContaining("no attempt 3");
    assertThat(service.tally(new TallyRequest(named(sweep.sweep()), 0, 0)))
        .isEqualTo(new Tally(0, 2, 0, 0, 0, 0, List.of(sweep.sweep())));
  }

  @Test
  void aRefusedRetryLeavesTheCommandAsItWas() throws Exception {
    String id = submitOne();
    first.end(0, 7, copy -> {});
    CommandInfo before = done(id);
    first.room = 0;
    second.room = 0;

    assertThat(service.retry(named(id)).problems()).singleElement().asString().contains("is full");

    assertThat(list(Selection.ALL)).containsExactly(before);
    assertThat(log(id, 0)).isEqualTo("exit 7");
  }

  @Test
  void aRetryKeepsAnUnfetchedRunsFiles() throws Exception {
    String id = clash();

    service.retry(Selection.ALL.only(Selection.State.FAILED));

    assertThat(Path.of(info(id).outputFolder(), "unfetched-1/f")).hasContent("the command's");
    assertThat(first.released).containsExactly(id);
  }

  @Test
  void endedCommandsExpireWithTheirFilesButUnfetchedOnesStay() throws Exception {
    String unfetched = clash();
    String finished = submitOne();
    first.end(1, 0, copy -> {});
    Path output = Path.of(done(finished).outputFolder());
    retention = Duration.ofMillis(1);

    restart();

    await().until(() -> service.status().ended() == 1);
    assertThat(output).doesNotExist();
    assertThat(list(Selection.ALL)).extracting(CommandInfo::id).containsExactly(unfetched);
  }

  private String clash() throws Exception {
    String id = submitOne();
    Files.writeString(project.resolve("f"), "edited");
    first.end(
        0,
        0,
        copy -> {
          Files.writeString(copy.resolve("f"), "the command's");
          Files.writeString(copy.resolve("other"), "new");
        });
    done(id);
    return id;
  }
}
