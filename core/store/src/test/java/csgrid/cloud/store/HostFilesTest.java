package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.log.ImmutableLogRules;
import csgrid.cloud.store.log.LogRules;
import csgrid.cloud.store.log.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs of single copies. The rules keep a hold open until the test ends it. */
class HostFilesTest extends StoreFixture {
  private static final Duration NEVER = Duration.ofHours(1);
  private static final ImmutableLogRules PATIENT =
      ImmutableLogRules.builder().pause(NEVER).longestHold(NEVER).patience(NEVER).build();
  private static final LogRules IMPATIENT = PATIENT.withPatience(Duration.ZERO);

  private final HostFiles host = new HostFiles(withRules(PATIENT.withCompactAtFrames(11)));
  private final Semaphore appends = new Semaphore(0);

  @AfterEach
  void finish() throws IOException {
    mend();
    appends.release(1000);
    host.finish();
  }

  @Test
  void aCopyInsideTheStoreOutlivesItsSource() throws Exception {
    TreePath other = SANDBOX.parent().resolve("two");
    Trees.write(local("source/d/large"), Trees.random(1, CHUNK + 1));
    store.upload(local("source"), SANDBOX);
    store.upload(Trees.write(local("source/small"), "in the log"), SANDBOX.resolve("small"));
    files.resetCounters();

    store.copy(SANDBOX, other);
    store.remove(SANDBOX);

    assertThat(files.bytesWritten()).isLessThan(2000);
    assertThat(text(other.resolve("small"))).isEqualTo("in the log");
    assertStored(local("source/d"), other.resolve("d"));
  }

  @Test
  void aRunOfCopiesIsStoredTogetherAndAnotherProcessWaitsForAllOfIt() throws Exception {
    copyUp(0, 9);
    host.walk(SANDBOX.resolve("d"));
    AtomicInteger lookups = new AtomicInteger();
    files.resetCounters();
    files.beforeEachRequest(
        (operation, name) -> {
          if (operation.equals("append")) {
            appends.acquireUninterruptibly();
          }
          lookups.addAndGet(operation.equals("head") ? 1 : 0);
        });
    copyUp(9, 200);
    assertThat(host.exists(SANDBOX.resolve("d/199"))).isTrue();

    FutureTask<Snapshot> accepted =
        new FutureTask<>(() -> withRules(PATIENT).snapshot(List.of(SANDBOX)));
    new Thread(accepted).start();
    await().until(() -> lookups.get() > 2);
    assertThat(accepted).isNotDone();
    appends.release(1000);
    host.finish();

    Trees.checkout(fresh(), accepted.get(), SANDBOX, local("node"));
    assertThat(Trees.describe(local("node/d"))).isEqualTo(Trees.describe(local("in")));
    assertThat(files.requests()).filteredOn("append"::equals).hasSizeBetween(1, 2);
  }

  @Test
  void aRunOfCopiesDownAsksNothingAndAPauseEndsItsHold() throws Exception {
    for (int i = 0; i < 200; i++) {
      Trees.write(local("in/" + i), Trees.random(i, 100));
    }
    store.upload(local("in"), SANDBOX.resolve("d"));
    HostFiles reader = new HostFiles(withRules(PATIENT));
    files.resetCounters();
    for (int i = 0; i < 200; i++) {
      reader.download(SANDBOX.resolve("d/" + i), local("out/" + i));
    }
    reader.finish();
    assertThat(files.requests()).hasSizeLessThan(15);
    assertThat(Trees.describe(local("out"))).isEqualTo(Trees.describe(local("in")));

    HostFiles usual = new HostFiles(fresh());
    for (int i = 0; i < 50; i++) {
      usual.download(SANDBOX.resolve("d/1"), local("one"));
    }
    put(withRules(PATIENT), SANDBOX.resolve("d/1"), "changed");
    usual.download(SANDBOX.resolve("d/1"), local("one"));
    assertThat(local("one")).hasContent("changed");
    usual.finish();
  }

  @Test
  void aRunOfCopiesDownFetchesTheNextPacksTogether() throws Exception {
    for (int i = 10; i < 70; i++) {
      Trees.write(local("in/" + i), Trees.random(i, 100_000));
    }
    store.upload(local("in"), SANDBOX.resolve("d"));

    for (int i = 10; i < 70; i++) {
      if (i == 20) {
        files.resetCounters();
      }
      host.download(SANDBOX.resolve("d/" + i), local("out/" + i));
    }

    assertThat(files.requests()).isEmpty();
    assertThat(Trees.describe(local("out"))).isEqualTo(Trees.describe(local("in")));
  }

  @Test
  void noCommandStartsOnACopyThatWasCutShortUntilTheHostHasSeenWhatIsMissing() throws Exception {
    copyUp(0, 9);
    host.walk(SANDBOX.resolve("d"));
    failAfter(0, "append", "");
    copyUp(9, 10);
    assertThatThrownBy(host::finish).hasMessageContainingAll("not stored", "link is down");
    mend();

    HostFiles restarted = new HostFiles(withRules(IMPATIENT));
    assertThat(restarted.exists(SANDBOX)).isTrue();
    assertThatThrownBy(() -> withRules(IMPATIENT).snapshot(List.of(SANDBOX)))
        .hasMessageContaining("never finished");
    assertThat(restarted.walk(SANDBOX.resolve("d"))).hasSize(10);
    assertThat(withRules(IMPATIENT).snapshot(List.of(SANDBOX)).logs()).hasSize(1);

    host.finish();
    assertStored(local("in"), SANDBOX.resolve("d"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void randomCallsInsideARunAgreeWithAPlainFolder(int seed) throws Exception {
    new FolderModel(seed, dir, () -> new Calls(host)).run(150);
    host.finish();

    assertThat(files.requests()).contains("touch");
    assertStored(local("model"), Calls.TOP);
  }

  @Test
  void aDamagedLogFailsOneCallAndThenTakesItsFilesAgain() throws IOException {
    put(store, SANDBOX.resolve("old"), "text");
    Snapshot earlier = store.snapshot(List.of(SANDBOX));
    put(store, SANDBOX.resolve("old"), "newer");
    String log = Layout.log(SANDBOX);
    files.damage(log, (int) files.head(log).orElseThrow().length() - 1);

    assertThatThrownBy(() -> host.walk(SANDBOX)).hasMessageContainingAll("checksum", "emptied");

    assertThat(host.walk(SANDBOX)).map(Entry::path).containsExactly(SANDBOX);
    copyUp(0, 1);
    assertStored(local("in"), SANDBOX.resolve("d"));
    Trees.checkout(fresh(), earlier, SANDBOX, local("node"));
    assertThat(local("node/old")).hasContent("text");
  }

  @Test
  void aLogOfANewerFormatIsLeftAlone() throws IOException {
    put(store, SANDBOX.resolve("f"), "text");
    files.damage(Layout.log(SANDBOX), 1);

    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> host.walk(SANDBOX)).hasMessageEndingWith("this program reads 1");
    }
  }

  private void copyUp(int from, int to) throws IOException {
    for (int i = from; i < to; i++) {
      byte[] bytes = Trees.random(i, i % 20 == 19 ? 20_000 : 100);
      host.upload(Trees.write(local("in/" + i), bytes), SANDBOX.resolve("d/" + i));
    }
  }

  /** Every path lies below one folder of a sandbox, so that no call ends the run. */
  private record Calls(HostFiles host) implements FolderModel.Remote {
    static final TreePath TOP = SANDBOX.resolve("top");

    @Override
    public void upload(Path local, String path) throws IOException {
      host.upload(local, TOP.resolve(path));
    }

    @Override
    public void download(String path, Path local) throws IOException {
      host.download(TOP.resolve(path), local);
    }

    @Override
    public void createFolder(String path) throws IOException {
      host.createFolder(TOP.resolve(path));
    }

    @Override
    public void remove(String path) throws IOException {
      host.remove(TOP.resolve(path));
    }

    @Override
    public boolean exists(String path) throws IOException {
      return host.exists(TOP.resolve(path));
    }

    @Override
    public Map<String, Long> times(String path) throws IOException {
      return host.walk(TOP.resolve(path)).stream()
          .filter(entry -> entry.kind() != Entry.Kind.FOLDER)
          .collect(Collectors.toMap(entry -> entry.path().below(TOP), Entry::modifiedMillis));
    }
  }
}
