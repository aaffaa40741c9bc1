package csgrid.cloud.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.GraphView;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.sga.PlannedTask;
import csgrid.cloud.store.object.ListedObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GraphTest extends GraphFixture {
  @Test
  void aReaderGetsItsOwnVersionAndALaterWriterWaitsForNobody() throws Exception {
    submit(step("early", "f", "x"));
    submit(step("reader", "x", "y"));
    submit(step("late", "f", "x"));

    join("late", "f", "x");
    assertThat(info(ids.get("reader")).waitReason()).contains("It waits for early");
    assertThat(join("early", "f", "x").exitCode()).isZero();
    join("reader", "x", "y");

    assertThat(project.resolve("x")).hasContent("late(submitted)");
    assertThat(project.resolve("y")).hasContent("reader(early(submitted))");
  }

  @Test
  void onlyDeclaredOutputsComeBackAndAMissingOneFails() throws Exception {
    first.returnsEverything = true;
    graph(step("tidy", "", "x"), step("lazy", "f", "y"));

    play(
        "tidy",
        0,
        copy -> {
          Files.writeString(copy.resolve("x"), "kept");
          Files.writeString(copy.resolve("junk"), "");
          Files.delete(copy.resolve("f"));
        });
    CommandInfo lazy = play("lazy", 0, copy -> {});

    assertThat(project.toFile().list()).containsExactlyInAnyOrder("f", "x");
    assertThat(lazy.exitCode()).isEqualTo(125);
    assertThat(lazy.summary()).contains("did not leave its declared output y");
  }

  @Test
  void anOldOutputIsReplacedAndKeptButAnEditWhileItRunsIsAClash() throws Exception {
    Files.writeString(project.resolve("old"), "last run's");
    submit(step("again", "f", "old"));
    submit(step("racing", "f", "edited"));
    long submitted = System.currentTimeMillis();
    await()
        .until(
            () ->
                Files.getLastModifiedTime(Files.writeString(project.resolve("edited"), "mine"))
                        .toMillis()
                    > submitted);

    CommandInfo again = join("again", "f", "old");
    CommandInfo racing = join("racing", "f", "edited");

    assertThat(project.resolve("old")).hasContent("again(submitted)");
    assertThat(Path.of(again.outputFolder(), "deleted/old")).hasContent("last run's");
    assertThat(racing.phase()).isEqualTo("unfetched");
    assertThat(project.resolve("edited")).hasContent("mine");
  }

  @Test
  void aCommandFindsTheFoldersThatItWouldFindInTheProject() throws Exception {
    Files.createDirectory(project.resolve("there"));
    graph(step("one", "f", "there new/a"), step("two", "f", "new/b"));

    play("two", 0, copy -> Files.writeString(copy.resolve("new/b"), ""));
    play(
        "one",
        0,
        copy -> {
          Files.writeString(copy.resolve("there/a"), "");
          Files.writeString(Files.createDirectory(copy.resolve("new")).resolve("a"), "");
        });

    assertThat(List.of("there/a", "new/a", "new/b"))
        .allSatisfy(path -> assertThat(project.resolve(path)).exists());
  }

  @Test
  void aFailureBlocksOnlyItsDescendantsAndARetryCarriesOn() throws Exception {
    String graph =
        graph(
                step("a", "f", "x"),
                step("b", "x", "y"),
                step("c", "y", "z"),
                step("apart", "f", "w"))
            .sweep();
    play("a", 3, writes("x", "half"));
    join("apart", "f", "w");

    assertThat(info(ids.get("c")).phase()).isEqualTo("blocked");
    assertThat(info(ids.get("c")).summary()).contains(ids.get("a"), "Exit code 3");
    assertThat(service.tally(new TallyRequest(named(graph), 0, 0)))
        .isEqualTo(new Tally(0, 1, 1, 0, 0, 2, List.of(graph)));

    Files.writeString(project.resolve("f"), "mended");
    restart();
    assertThat(service.retry(named(ids.get("c"))).commands())
        .extracting(Affected.Entry::changed)
        .containsExactly(true, true, true);
    join("a", "f", "x");
    join("b", "x", "y");
    join("c", "y", "z");

    assertThat(project.resolve("z")).hasContent("c(b(a(mended)))");
    assertThat(started()).containsExactlyInAnyOrder("a", "apart", "a", "b", "c");
  }

  @Test
  void aRetryGetsNeitherItsOwnHalfResultNorALaterWritersFile() throws Exception {
    Files.writeString(project.resolve("g"), "source");
    graph(step("edit", "f g", "f"), step("overwrite", "", "g"));
    play("edit", 1, writes("f", "half"));
    join("overwrite", "", "g");

    service.retry(named(ids.get("edit")));

    assertThat(join("edit", "f g", "f").exitCode()).isZero();
    assertThat(project.resolve("f")).hasContent("edit(submitted source)");
  }

  @Test
  void aReaderOfAFailedWriterIsBlockedUntilThatOneIsGivenUp() throws Exception {
    submit(step("broken", "f", "x"));
    play("broken", 1, writes("x", "half"));

    submit(step("blocked", "x", "y"));
    assertThat(info(ids.get("blocked")).phase()).isEqualTo("blocked");
    service.cancel(named(ids.get("broken")));
    submit(step("free", "x", "z"));

    join("free", "x", "z");
    assertThat(project.resolve("z")).hasContent("free(half)");
  }

  @Test
  void theMakerOfATempCoversNeitherALaterWriterNorAnEdit() throws Exception {
    submit(step("maker", "f", "x y ~t"));
    play(
        "maker",
        0,
        copy -> {
          for (String name : List.of("x", "y", "t")) {
            Files.writeString(copy.resolve(name), "old");
          }
        });
    submit(step("later", "f", "x"));
    join("later", "f", "x");
    Files.writeString(project.resolve("y"), "edited");

    submit(step("reader", "x y t", "z"));

    join("reader", "x y t", "z");
    assertThat(project.resolve("z")).hasContent("reader(later(submitted) edited old)");
  }

  @Test
  void afterPassesOnTheChangesOfAllAncestors() throws Exception {
    graph(step("a", "", ""), step("b", "", "").withAfter(List.of("a")));
    submit(step("c", "", "").withAfter(List.of(ids.get("b"))));

    join("a", "f", "x");
    join("b", "f", "y");
    join("c", "x y", "x");

    assertThat(project.resolve("x")).hasContent("c(a(submitted) b(submitted))");
    assertThat(service.graph(ids.get("a"), 10).nodes())
        .extracting(GraphView.Node::parents)
        .containsExactly(List.of(), List.of(ids.get("a")), List.of(ids.get("b")));
  }

  @Test
  void aGraphStartsOnlyWhenItIsWholeAndAFaultDropsAllOfIt() throws Exception {
    Submission whole = submission(true).withMode(new Submission.Mode(2, true, false, false));
    String dropped = service.submit(whole, List.of(step("a", "f", "x"))).sweep();
    assertThatThrownBy(() -> service.extend(dropped, List.of(step("b", "nothing", "y"))))
        .hasMessageContaining("--input nothing");
    String kept = service.submit(whole, List.of(step("c", "f", "x"))).sweep();
    assertThat(list(Selection.ALL)).isEmpty();

    List<String> rest = service.extend(kept, List.of(step("d", "x", "y"))).ids();

    assertThat(first.task(0).argv()).containsExactly("c");
    assertThat(first.expected)
        .extracting(PlannedTask::parents)
        .containsExactly(List.of(), List.of(first.task(0).commandId()));
    assertThat(list(Selection.ALL))
        .hasSize(2)
        .last()
        .extracting(CommandInfo::id)
        .isEqualTo(rest.get(0));
  }

  @Test
  void aGraphWaitsForAFullQueueAndCanBeCancelledMeanwhile() throws Exception {
    first.room = 0;
    second.room = 0;
    graph(step("a", "f", "x"), step("b", "x", "y"), step("c", "f", "z"));
    await().until(() -> info(ids.get("a")).waitReason().contains("first is full"));

    service.cancel(named(ids.get("a")));
    first.room = 5;

    assertThat(join("c", "f", "z").exitCode()).isZero();
    assertThat(list(Selection.ALL)).extracting(CommandInfo::exitCode).containsExactly(143, 125, 0);
  }

  @Test
  void aCommandThatIsHandedBackGoesToTheNextSgaWithItsInputs() throws Exception {
    graph(step("a", "f", "x"), step("b", "x", "y"));
    join("a", "f", "x");
    assertThat(first.demandsOf.get(running("b").commandId()).movable()).isTrue();

    first.handBack(1);
    second.end(0, 0, copy -> Files.copy(copy.resolve("x"), copy.resolve("y")));

    assertThat(done(ids.get("b")).refusedBy()).containsEntry("first", "first has no machines");
    assertThat(project.resolve("y")).hasContent("a(submitted)");
  }

  @Test
  void aFreedTempOnAnotherSgaIsMadeAgain() throws Exception {
    byte[] large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    FakeSga.Work make = copy -> Files.write(copy.resolve("t"), large);
    graph(step("make", "f", "~t"), step("read", "t", "x"));
    play("make", 0, make);
    play("read", 0, writes("x", ""));
    await().atMost(Duration.ofMinutes(1)).until(() -> storedResults() < large.length);
    first.room = 0;

    graph(true, false, List.of(step("make", "f", "~t"), step("other", "t", "y")));
    second.end(0, 0, make);
    second.end(
        1, 0, copy -> Files.writeString(copy.resolve("y"), "" + Files.size(copy.resolve("t"))));

    assertThat(done(ids.get("other")).exitCode()).isZero();
    assertThat(project.resolve("y")).hasContent("" + large.length);
  }

  @Test
  void aCancelThatMeetsAHandBackIsNotLost() throws Exception {
    first.handsBackWhenCancelled = true;
    String id = submitOne();

    service.cancel(named(id));

    assertThat(done(id).exitCode()).isEqualTo(143);
  }

  @Test
  void aFileThatIsDatedInTheFutureDoesNotPassForAnEdit() throws Exception {
    Files.setLastModifiedTime(
        project.resolve("f"), FileTime.from(Instant.now().plusSeconds(3_600)));
    submit(step("edit", "f", "f"));
    play("edit", 1, copy -> {});

    submit(step("reader", "f", "x"));

    assertThat(info(ids.get("reader")).phase()).isEqualTo("blocked");
  }

  @Test
  void withNowhereElseToGoItReturnsToTheFirstForGood() throws Exception {
    second.room = 0;
    submitOne();

    first.handBack(0);

    assertThat(first.demandsOf.get(first.task(1).commandId()).movable()).isFalse();
  }

  @Test
  void aTempNeverComesBackAndIsFreedOnceItsReadersHaveSucceeded() throws Exception {
    byte[] large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    graph(step("make", "f", "~t"), step("one", "t", "x"), step("two", "t", "y"));
    play("make", 0, copy -> Files.write(copy.resolve("t"), large));
    play("one", 0, writes("x", ""));
    play("two", 1, copy -> {});
    service.retry(named(ids.get("two")));

    assertThat(storedResults()).isGreaterThanOrEqualTo(large.length);
    play(
        "two",
        0,
        copy ->
            Files.writeString(
                copy.resolve("y"),
                "" + Arrays.equals(Files.readAllBytes(copy.resolve("t")), large)));

    await().atMost(Duration.ofMinutes(1)).until(() -> storedResults() < large.length);
    assertThat(project.resolve("y")).hasContent("true");
    assertThat(project.resolve("t")).doesNotExist();
  }

  @Test
  void reuseRunsOnlyWhatAChangedInputReaches() throws Exception {
    Files.writeString(project.resolve("g"), "one");
    List<CommandSpec> steps =
        List.of(
            step("a", "f", "~x"), step("b", "g", "y"), step("c", "x y", "z"), step("d", "f", "w"));
    graph(false, false, steps);
    join("a", "f", "x");
    join("b", "g", "y");
    join("c", "x y", "z");
    join("d", "f", "w");
    Files.delete(project.resolve("z"));

    graph(true, false, steps);
    assertThat(List.of("a", "b", "c", "d")).allMatch(name -> done(ids.get(name)).reused());
    assertThat(project.resolve("z")).hasContent("c(a(submitted) b(one))");

    Files.writeString(project.resolve("g"), "two");
    assertThat(graph(true, true, steps).plan().reused()).containsExactly(0, 3);
    assertThat(started()).hasSize(4);
    graph(true, false, steps);
    join("b", "g", "y");
    join("a", "f", "x");
    join("c", "x y", "z");

    assertThat(done(ids.get("d")).reused()).isTrue();
    assertThat(project.resolve("z")).hasContent("c(a(submitted) b(two))");
  }

  @Test
  void reuseNeedsTheSameUserAndVariablesButNotAnEmptyPlaceForItsOutput() throws Exception {
    CommandSpec whole = step("whole", "", "x");
    submit(whole);
    join("whole", "f", "x");
    Submission reusing = submission(false).withMode(new Submission.Mode(1, true, true, true));

    assertThat(service.submit(reusing, List.of(whole)).plan().reused()).containsExactly(0);
    assertThat(service.submit(reusing.withSender("other", null), List.of(whole)).plan().reused())
        .isEmpty();
    assertThat(
            service
                .submit(reusing, List.of(whole.withParameters(Map.of("sga_env_A", "1"))))
                .plan()
                .reused())
        .isEmpty();
    Files.writeString(project.resolve("f"), "changed");
    assertThat(service.submit(reusing, List.of(whole)).plan().reused()).isEmpty();
    assertThat(list(Selection.ALL)).hasSize(1);
  }

  private long storedResults() throws IOException {
    return first.outputs.list("", null, 1000).objects().stream()
        .mapToLong(ListedObject::length)
        .sum();
  }
}
