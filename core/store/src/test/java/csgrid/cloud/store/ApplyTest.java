package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.format.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ApplyTest extends ProjectFixture {
  private static final String GIT =
      "export GIT_CONFIG_GLOBAL=/dev/null; g() { git -c user.name=a -c user.email=a@example.org"
          + " \"$@\"; }; ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rm x; mkdir x; echo a >x/a",
        "rm -r d; echo file >d",
        "rm -r d; ln -s /etc d",
        "gzip -n a; mv b c; mkdir empty",
        "mv d e; ln -s e/ d; ln -s ../../outside e/out",
        "rm link; mkdir link; echo a >link/f",
        "chmod 700 d; chmod 751 a; mkdir r; echo a >r/a; chmod 500 r",
        "umask 007; mkdir new; echo a >new/a",
        "n=$(printf 'caf\\351'); mv $n ${n}2; mkdir $n; echo a >$n/$n; ln -s $n/$n l",
        "t=$(stat -c %y a); echo z >a; touch -d \"$t\" a"
      })
  void theProjectEndsAsALocalRunLeavesIt(String line) throws Exception {
    user(
        "for f in a b x $(printf 'caf\\351'); do echo a >$f; done; mkdir -p d/e; echo f >d/e/f; ln"
            + " -s d link; touch -d 2020-01-01 a; cp -a . ../local");
    Changes changes = run(snapshot(), line);
    Trees.shell(local("local"), line);

    assertThat(clashes(apply(changes))).isEmpty();
    assertThat(state(project())).isEqualTo(state(local("local")));
    assertThat(clashes(apply(changes))).isEmpty();
    assertThat(state(project())).isEqualTo(state(local("local")));
  }

  @Test
  void anEditStaysWhateverTheCommandDidToItsCopy() throws Exception {
    user("for f in changed touched removed same; do echo old >$f; done; touch -d 2020-01-01 *");
    Changes changes =
        run(
            snapshot(),
            "echo cmd >changed; touch touched; rm removed; echo usr >same; echo new >other");
    user("for f in *; do echo usr >$f; done; touch -d 2020-01-01 *");

    assertThat(clashes(apply(changes))).containsExactly("changed", "removed");
    assertThat(user("cat changed touched removed same other"))
        .isEqualTo("usr\n".repeat(4) + "new\n");
  }

  @Test
  void ofManyAppendsAtOnceExactlyOneIsApplied() throws Exception {
    user("echo head >all.csv");
    String tree = snapshot();
    List<Callable<ApplyReport>> applies = new ArrayList<>();
    for (int copy = 0; copy < 6; copy++) {
      Changes changes =
          run(
              tree,
              "echo N >>all.csv; mkdir out; echo same >out/same; echo N >out/N"
                  .replace("N", "" + copy));
      applies.add(() -> apply(changes));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<String> clashes = new ArrayList<>();
    for (Future<ApplyReport> report : threads.invokeAll(applies)) {
      clashes.addAll(clashes(report.get()));
    }
    threads.shutdown();

    assertThat(clashes).isEqualTo(Collections.nCopies(5, "all.csv"));
    assertThat(user("cat all.csv")).matches("head\n\\d\n");
    assertThat(state(project())).hasSize(9);
  }

  @Test
  void changingOneHardLinkIsNoClashAtAnother() throws Exception {
    user(
        "for f in removed changed touched; do echo old >$f; ln $f ${f}2; done; touch -d 2020-01-01"
            + " *");

    assertThat(
            clashes(apply(run(snapshot(), "rm removed*; echo new | tee changed*; touch touched*"))))
        .isEmpty();
    assertThat(user("cat *")).isEqualTo("new\nnew\nold\nold\n");
  }

  @Test
  void aDeletedFileIsKeptAside() throws Exception {
    user("mkdir d; echo precious >d/f");

    assertThat(apply(run(snapshot(), "rm -r d")).isComplete()).isTrue();

    assertThat(project()).isEmptyDirectory();
    assertThat(aside().resolve("d/f")).hasContent("precious");
  }

  @Test
  void aDeletedFileIsKeptAsideOnAnotherDisk() throws Exception {
    user("echo precious >f");
    Path far = Files.createTempDirectory(Path.of("/dev/shm"), "aside");
    try {
      assertThat(run(snapshot(), "rm f").applyTo(project(), far).isComplete()).isTrue();

      assertThat(project()).isEmptyDirectory();
      assertThat(far.resolve("f")).hasContent("precious");
    } finally {
      FileTrees.delete(far);
    }
  }

  @Test
  void forceAppliesEverythingAndKeepsWhatItDisplaces() throws Exception {
    user("echo old >f; mkdir d gone; echo old >d/f");
    Changes changes = run(snapshot(), "echo cmd >f; rm -r d; echo cmd >d; echo cmd >gone/f");
    user("echo user >f; echo user >d/mine; rmdir gone");
    ApplyReport first = apply(changes);

    assertThat(clashes(first)).containsExactly("d", "f", "gone");
    assertThat(clashes(changes.within(first.paths()).forceOnto(project(), aside()))).isEmpty();

    assertThat(user("cat f d gone/f")).isEqualTo("cmd\n".repeat(3));
    assertThat(state(aside()).values()).filteredOn(file -> file.endsWith("user\n")).hasSize(2);
  }

  @Test
  void theCommandsVersionsCanGoIntoAnotherFolderAndReplaceNothingThere() throws Exception {
    user("mkdir d; echo old >d/f; echo old >kept; echo old >removed; echo old >tool");
    Changes changes =
        run(snapshot(), "echo cmd >d/f; echo cmd >g; rm removed; touch kept; chmod +x tool");
    Trees.write(local("into/g"), "mine");

    assertThat(clashes(changes.writeInto(local("into")))).containsExactly("g");

    assertThat(state(local("into"))).containsOnlyKeys("d", "d/f", "g", "tool");
    assertThat(Trees.shell(local("into"), "cat d/f tool g")).isEqualTo("cmd\nold\nmine");
  }

  @Test
  void nothingIsWrittenOrDeletedThroughALink() throws Exception {
    user("mkdir d; echo old >d/f");
    Changes changes =
        run(snapshot(), "rm d/f; echo cmd >d/g; mkdir out; echo cmd >out/g; echo cmd >h");
    user("mv d ../elsewhere; ln -s ../elsewhere d; ln -s ../elsewhere out; ln -s ../elsewhere/f h");
    Map<String, String> elsewhere = state(local("elsewhere"));

    assertThat(clashes(apply(changes))).containsExactly("d", "h", "out");
    assertThat(clashes(changes.forceOnto(project(), aside()))).isEmpty();

    assertThat(state(local("elsewhere"))).isEqualTo(elsewhere);
  }

  @Test
  void whatWasNotSelectedIsNeverDestroyed() throws Exception {
    user("mkdir d; echo in >d/in; echo mine >d/other; echo mine >out");
    PathFilter one = PathFilter.of(project(), List.of(TreePath.of("d/in")), PathFilter.all());
    Changes changes = run(store.trees().snapshot(project(), one).hash(), "rm -r d; echo cmd >>out");

    assertThat(clashes(apply(changes))).containsExactly("d", "out");
    assertThat(user("cat d/* out")).isEqualTo("mine\nmine\n");
  }

  @Test
  void aProjectThatIsGoneIsNotMadeAgainAndCanBeFilledLater() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "echo cmd >out");

    Files.delete(project());
    assertThat(apply(changes).describe()).singleElement().asString().endsWith("no longer exists");
    assertThat(project()).doesNotExist();
    Files.createFile(project());
    assertThat(apply(changes).describe()).singleElement().asString().endsWith("is not a folder");
    Files.delete(project());
    Files.createDirectory(project());
    assertThat(changes.within(List.of(TreePath.ROOT)).applyTo(project(), aside()).isComplete())
        .isTrue();
    assertThat(project().resolve("out")).hasContent("cmd");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "g status",
        "echo cmd >out; g add out; g commit -qm cmd; g pack-refs --all; g gc -q"
      })
  void aRepositoryTakesNoneOfACommandsChangesIfItsUserHasCommitted(String line) throws Exception {
    user(GIT + "g init -q; echo a >a; g add a; g commit -qm first");
    Changes changes = run(snapshot(), GIT + line + "; echo cmd >out");
    user(GIT + "echo b >b; g add b; g commit -qm user");
    Map<String, String> repository = state(project().resolve(".git"));

    assertThat(clashes(apply(changes))).containsExactly(".git");

    assertThat(state(project().resolve(".git"))).isEqualTo(repository);
    assertThat(user(GIT + "g status --porcelain")).isEqualTo("?? out\n");
  }

  @Test
  void aCommandsCommitArrivesWholeAndGitSeesNothingOfOursMeanwhile() throws Exception {
    user(GIT + "g init -q; echo a >a; g add a; g commit -qm first");
    Changes changes =
        run(snapshot(), GIT + "seq 100000 >big; echo b >b; g add .; g commit -qm cmd; g gc -q");
    List<String> seen = Collections.synchronizedList(new ArrayList<>());
    results.beforeEachRequest(
        (operation, name) -> seen.add(userNow(GIT + "g --no-optional-locks status --porcelain")));

    assertThat(clashes(apply(changes))).isEmpty();

    assertThat(seen).containsOnly("");
    assertThat(user(GIT + "g fsck --no-progress; g status --porcelain; g log --format=%s"))
        .isEqualTo("cmd\nfirst\n");
  }

  @Test
  void anEditMadeWhileTheResultIsFetchedStays() throws Exception {
    user("echo old >f");
    Changes changes = run(snapshot(), "seq 9000 >f");
    results.beforeEachRequest((operation, name) -> userNow("echo usr >f"));

    assertThat(clashes(apply(changes))).containsExactly("f");
    assertThat(user("ls -A; cat f")).isEqualTo("f\nusr\n");
  }

  @Test
  void aFetchThatFailsLeavesTheProjectAsItWas() throws Exception {
    user("echo old >f");
    Changes changes = run(snapshot(), "rm f; mkdir d; seq 9000 >d/f");
    results.beforeEachRequest(
        (operation, name) -> {
          throw new IOException("the link is down");
        });

    assertThatThrownBy(() -> apply(changes)).hasMessage("the link is down");
    assertThat(user("ls -A")).isEqualTo("f\n");
  }

  @Test
  void aRepeatClearsWhatACrashLeftAndNoSnapshotTakesIt() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "seq 9000 >f");
    results.beforeEachRequest((operation, name) -> userNow("cp -a . ../crashed"));
    apply(changes);
    Path crashed = local("crashed");

    assertThat(state(crashed)).isNotEmpty();
    assertThat(store.trees().snapshot(crashed, PathFilter.all()).files()).isZero();
    assertThat(clashes(changes.applyTo(crashed, aside()))).isEmpty();
    assertThat(state(crashed)).containsOnlyKeys("f");
  }

  @Test
  void aFileWhoseContentIsLostFailsByNameAndTheOthersArrive() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "echo cmd >small; seq 100000 >big");
    results.delete(Layout.content(Hash.of(Files.readAllBytes(local("attempt1/big")))));

    assertThat(apply(changes).describe())
        .singleElement()
        .asString()
        .startsWith("big: ")
        .endsWith("is missing");
    assertThat(state(project())).containsOnlyKeys("small");
  }

  @Test
  void newFilesTakeTheGroupOfASetgidFolder() throws Exception {
    String line = "umask 007; mkdir shared/d; echo a >shared/d/f; echo a >shared/g; echo a >own";
    // Only root may give a folder to any group. Anyone else uses the last group they are in.
    user(
        "mkdir shared; chgrp 4321 shared 2>/dev/null || chgrp $(id -G | awk '{print $NF}') shared;"
            + " chmod 2770 shared; cp -a . ../local");
    Trees.shell(local("local"), line);

    apply(run(snapshot(), line));

    String listing = "find * -printf '%p %m %G\\n' | sort";
    assertThat(user(listing))
        .isEqualTo(Trees.shell(local("local"), listing))
        .contains("shared/d 2770");
  }

  @Test
  void holesAreNeitherSentNorFilled() throws Exception {
    user("truncate -s 100000000 in; echo end >>in");
    String line =
        "test $(stat -c %b in) -lt 100; truncate -s 200000001 s; printf x | dd of=s bs=1"
            + " seek=5000000 conv=notrunc status=none; truncate -s 1M small";

    apply(run(snapshot(), line));

    assertThat(files.bytesWritten()).isLessThan(CHUNK);
    assertThat(results.bytesWritten()).isLessThan(2L * CHUNK);
    assertThat(Long.parseLong(user("du -sk . | cut -f1").trim())).isLessThan(100);
    user("cmp s ../attempt1/s; cmp small ../attempt1/small; cmp in ../attempt1/in");
  }

  private String userNow(String line) throws IOException {
    try {
      return user(line);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}
