package csgrid.cloud.executor.cache;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.CacheSummary;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.store.content.ContentCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries are known by number, and each takes 4 KiB. */
class NodeCacheTest {
  @TempDir Path temp;
  private final List<Integer> fetched = new CopyOnWriteArrayList<>();
  private NodeCache cache;

  @AfterEach
  void close() {
    if (cache != null) {
      cache.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"speed,a", "power,c", "both,b"})
  void aNewEntryGoesToTheBestLevel(String ranking, String best) throws Exception {
    open(
        "ranking="
            + ranking
            + " 1_folder=a 1_speed=9 1_power=1 2_folder=b 2_speed=5 2_power=5"
            + " 3_folder=c 3_speed=1 3_power=9");
    use(1);
    assertThat(held(best)).containsExactly(1);
  }

  @Test
  void leastUsedEntriesMoveDownAndThenOut() throws Exception {
    open("1_folder=a 1_size=8K 2_folder=b 2_size=4K 3_folder=c 3_size=4K");
    use(1, 2, 3, 4, 1);
    assertThat(List.of(held("a"), held("b"), held("c"))).hasToString("[[1, 2], [3], [4]]");

    use(5);

    assertThat(List.of(held("a"), held("b"), held("c"))).hasToString("[[1, 5], [2], [3]]");
    use(1, 2, 3, 5);
    assertThat(fetched).containsExactly(1, 2, 3, 4, 5);
  }

  @Test
  void anEntryOnItsWayDownDisplacesNothingThatIsUsedMore() throws Exception {
    open("1_folder=a 1_size=4K 2_folder=b 2_size=4K");
    use(1, 2, 2, 3);
    assertThat(List.of(held("a"), held("b"))).hasToString("[[3], [2]]");
  }

  @Test
  void anOldFavouriteGivesWayInTheEnd() throws Exception {
    open("1_folder=a 1_size=8K");
    use(1, 1, 1, 2, 3);
    assertThat(held("a")).containsExactly(1, 3);
    use(4, 5, 6);
    assertThat(held("a")).containsExactly(5, 6);
  }

  @Test
  void anEntryTooLargeForALevelPassesItBy() throws Exception {
    open("1_folder=a 1_size=1K 2_folder=b 2_size=4K");
    use(1, 2);
    assertThat(List.of(held("a"), held("b"))).hasToString("[[], [2]]");
  }

  @Test
  void survivesARestartAndShrinksToItsNewSize() throws Exception {
    open("1_folder=a");
    use(1, 2, 3);
    Path usersFile = Files.writeString(temp.resolve("a/" + hash(9)), "mine");

    open("1_folder=a 1_size=4K 2_folder=b");

    use(1, 2, 3);
    assertThat(fetched).containsExactly(1, 2, 3);
    assertThat(held("a")).hasSize(1);
    assertThat(usersFile).hasContent("mine");
  }

  @ParameterizedTest
  @ValueSource(strings = {"changed", "cut", "deleted", "a folder", "level deleted"})
  void aSpoiltEntryIsFetchedOnceMore(String fate) throws Exception {
    open("1_folder=a");
    use(1);
    Path file = fileOf("a", 1);
    FileTrees.delete(fate.equals("level deleted") ? temp.resolve("a") : file);
    switch (fate) {
      case "changed" -> Files.write(file, content(2));
      case "cut" -> Files.write(file, new byte[0]);
      case "a folder" -> Files.createDirectories(file.resolve("inner"));
      default -> assertThat(file).doesNotExist();
    }

    use(1, 1);

    assertThat(fetched).containsExactly(1, 1);
  }

  @Test
  void brokenLevelsAreLeftOut() throws Exception {
    Files.createFile(temp.resolve("a"));
    open("1_folder=a 2_folder=b 3_folder=c");
    FileTrees.delete(temp.resolve("b"));
    Files.createFile(temp.resolve("b"));

    use(1, 1);

    assertThat(fetched).containsExactly(1);
    assertThat(held("c")).containsExactly(1);
  }

  @Test
  void twoExecutorsDoNotShareALevel() throws Exception {
    open("1_folder=a");
    try (NodeCache second = NodeCache.open(read("1_folder=a"), temp)) {
      assertThat(second.folders()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void commandsShareOneFetchButNotItsFailure(boolean firstFails) throws Exception {
    open("");
    Semaphore gate = new Semaphore(0);
    ContentCache.Fetch slow =
        () -> {
          gate.acquireUninterruptibly();
          if (firstFails) {
            throw new IOException("cut off");
          }
          return fetch(1);
        };
    FutureTask<byte[]> first = startAndLetBlock(() -> cache.session().get(hash(1), slow));
    NodeCache.Session visit = cache.session();
    FutureTask<byte[]> second = startAndLetBlock(() -> visit.get(hash(1), () -> fetch(1)));

    gate.release();

    assertThat(second.get(30, SECONDS)).isEqualTo(content(1));
    assertThat(fetched).containsExactly(1);
    assertThat(visit.figures().hits()).isEqualTo(firstFails ? 0 : 1);
    if (firstFails) {
      assertThatThrownBy(first::get).hasRootCauseMessage("cut off");
    }
  }

  @Test
  void concurrentUseKeepsEveryLevelWithinItsSizeAndEachEntryInOne() throws Exception {
    open("1_folder=a 1_size=12K 2_folder=b 2_size=20K");
    List<FutureTask<?>> users = new ArrayList<>();
    for (int seed = 0; seed < 6; seed++) {
      int[] numbers = new Random(seed).ints(200, 0, 16).toArray();
      FutureTask<?> user = new FutureTask<>(() -> use(numbers));
      users.add(user);
      new Thread(user).start();
    }
    for (FutureTask<?> user : users) {
      user.get(60, SECONDS);
    }

    assertThat(held("a")).hasSize(3).doesNotContainAnyElementsOf(held("b"));
    assertThat(held("b")).hasSize(5);
    assertThat(cache.summary().entries()).isEqualTo(8);
  }

  @Test
  void aSummaryStaysSmallAndNamesTheLargestEntries() throws IOException {
    Catalogue catalogue = new Catalogue(1);
    IntStream.range(0, 20_000).forEach(size -> catalogue.add(hash(size), size, 0));
    byte[] message =
        Messages.encode(
            ImmutableNodeStatus.builder().node("n").cache(catalogue.summary(Set.of())).build());

    CacheSummary summary = Messages.decode(message, NodeStatus.class).cache();

    int smallestNamed = 20_000 - CacheSummary.MAX_HASHES;
    assertThat(message.length).isLessThan(11_000);
    assertThat(summary.entries()).isEqualTo(20_000);
    assertThat(IntStream.range(smallestNamed, 20_000)).allMatch(n -> summary.mightHold(hash(n)));
    assertThat(IntStream.range(0, smallestNamed).filter(n -> summary.mightHold(hash(n))).count())
        .isLessThan(smallestNamed / 50);
  }

  @ParameterizedTest
  @CsvSource({
    "1_size=lots,sga_cache_1_size",
    "1_size=0,sga_cache_1_size",
    "1_size=99999999999T,sga_cache_1_size",
    "1_speed=0,sga_cache_1_speed",
    "2_size=1G,sga_cache_2_folder",
    "1_folder=a 3_folder=a,sga_cache_3_folder",
    "ranking=price,sga_cache_ranking"
  })
  void badSettingsAreNamed(String keys, String named) {
    assertThatThrownBy(() -> read(keys)).hasMessageContaining(named);
  }

  private void open(String keys) throws SettingsException {
    close();
    cache = NodeCache.open(read(keys), temp);
  }

  private CacheSettings read(String keys) throws SettingsException {
    Properties properties = new Properties();
    for (String pair : keys.isEmpty() ? new String[0] : keys.split(" ", -1)) {
      String[] parts = pair.split("=", 2);
      String value = parts[0].endsWith("folder") ? temp.resolve(parts[1]).toString() : parts[1];
      properties.setProperty("sga_cache_" + parts[0], value);
    }
    Settings settings = new Settings(properties);
    CacheSettings read = CacheSettings.read(settings);
    settings.check();
    return read;
  }

  /** One command for each number. */
  private NodeCache use(int... numbers) throws IOException {
    for (int number : numbers) {
      assertThat(cache.session().get(hash(number), () -> fetch(number))).isEqualTo(content(number));
    }
    return cache;
  }

  private byte[] fetch(int number) {
    fetched.add(number);
    return content(number);
  }

  private List<Integer> held(String level) {
    return IntStream.range(0, 16).filter(n -> Files.exists(fileOf(level, n))).boxed().toList();
  }

  private Path fileOf(String level, int number) {
    return temp.resolve(level).resolve("sga-cache-v1").resolve(hash(number));
  }

  private static FutureTask<byte[]> startAndLetBlock(Callable<byte[]> work) {
    FutureTask<byte[]> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.start();
    await().until(() -> thread.getState() == Thread.State.WAITING);
    return task;
  }

  private static byte[] content(int number) {
    byte[] bytes = new byte[4096];
    new Random(number).nextBytes(bytes);
    return bytes;
  }

  private static String hash(int number) {
    return LevelFolder.hashOf(content(number));
  }
}
