package csgrid.cloud.mock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import sgaidl.CompletedCommandInfo;
import sgaidl.RetrievedInfo;

/** What a server takes up from the one before it on the same folder. */
@Tag("slow")
class NextServerTest extends PuppetStage {
  @Test
  void finishesARetrievedCommandAndLosesOneThatIsLeftOut() throws Exception {
    project.write("a = b\nação", "sent");
    Command before = submit("echo new > made");
    Command dropped = submit("true");
    PuppetSga.Job job = puppet().job(before);
    project.write("a = b\nação", "edited meanwhile");

    replaceServer();
    Command after = sga.commands().get(0);
    puppet().jobs.put(after.id(), job);
    retrieve(after, job);
    finish(after);

    assertThat(sga.commands()).extracting(Command::id).containsExactly(before.id(), dropped.id());
    assertThat(sga.commands().get(1).await(LIMIT)).isEqualTo(Outcome.LOST);
    assertThat(project.read("made")).isEqualTo("new\n");
    assertThat(project.read("a = b\nação")).isEqualTo("edited meanwhile");
  }

  @Test
  void finishesACopyBackThatWasCutShortAndRepeatsNoneThatWasNot() throws Exception {
    finish(submit("echo first > whole"));
    project.write("whole", "edited meanwhile");
    transfer.unfetchable = "late";
    Command cut = submit("echo second > late");
    puppet().run(cut);
    assertThatThrownBy(() -> cut.await(LIMIT)).isInstanceOf(IOException.class);
    transfer.unfetchable = "";

    replaceServer();

    for (Command command : sga.commands()) {
      assertThat(command.await(LIMIT)).isEqualTo(Outcome.COMPLETED);
    }
    assertThat(project.read("late")).isEqualTo("second\n");
    assertThat(project.read("whole")).isEqualTo("edited meanwhile");
  }

  @Test
  void allowsOnlyAnIdenticalRepeatOfAnEarlierReport() throws Exception {
    Command command = finish(submit("true"));
    replaceServer();
    assertThat(sga.takeDone()).hasSize(1);
    assertThat(sga.commands()).isEmpty();

    puppet().complete(command.id());
    assertBroke();
    puppet()
        .host
        .commandCompleted(
            PuppetSga.NAME,
            new PuppetSga.Job("", command.parameters()),
            command.id(),
            new CompletedCommandInfo(4, 2, 1));
    puppet().host.commandLost(PuppetSga.NAME, command.id());

    assertBroke(Rule.ONE_OUTCOME, Rule.ONE_OUTCOME);
    assertThat(sga.command(command.id()).orElseThrow().reports()).isEqualTo(4);
  }

  @Test
  void theSgaSettlesASubmissionThatTheServerDidNotLiveToSeeReturn() throws Exception {
    Path records = folder.resolve("server/records");
    Path duringCalls = Files.createDirectory(folder.resolve("during"));
    puppet().duringExecute =
        id ->
            Files.copy(
                records.resolve(id + ".properties"), duringCalls.resolve(id + ".properties"));
    Command taken = submit("true");
    Command missed = sga.submit(CommandRequest.of(project, shell, ":").withParameter("k", "v"));
    PuppetSga.Job job = puppet().job(taken);
    server.close();
    FileTrees.delete(records);
    Files.move(duringCalls, records);

    startServer();
    puppet()
        .host
        .commandRetrieved(PuppetSga.NAME, new RetrievedInfo[] {new RetrievedInfo(taken.id(), job)});

    assertThat(sga.commands()).extracting(Command::isAccepted).containsExactly(true, false);
    Command again = sga.commands().get(1);
    again.execute();
    assertThat(puppet().job(again).line).isEqualTo(missed.commandLine());
    assertThat(puppet().job(again).parameters).isEqualTo(missed.parameters());
    finish(again);
  }

  @Test
  void keepsNotesFromTheSgaAndForTheNextServer() throws Exception {
    Command command = sga.submit(CommandRequest.of(project, shell, ":").withNote("why", "a\nb"));
    assertThat(puppet().job(command).parameters).doesNotContainValue("a\nb");

    replaceServer();

    assertThat(sga.commands().get(0).notes()).isEqualTo(Map.of("why", "a\nb"));
  }

  @Test
  void namesARecordThatItCannotRead() throws Exception {
    Files.writeString(folder.resolve("server/records/odd.properties"), "version=2");

    assertThatThrownBy(this::replaceServer).hasMessageContainingAll("odd.properties", "version 1");
  }

  private void replaceServer() throws Exception {
    server.close();
    startServer();
  }
}
