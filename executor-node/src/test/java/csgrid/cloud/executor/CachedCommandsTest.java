package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.PROGRAM;
import static csgrid.cloud.executor.TestServer.sandboxOf;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.CacheSummary;
import csgrid.cloud.protocol.message.CacheUse;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CachedCommandsTest {
  private static final int INPUT_BYTES = 9_000_000;
  private static final String TOOL = "cat small/7";

  @TempDir Path temp;
  private final List<String> contentReads = new CopyOnWriteArrayList<>();
  private TestServer server;
  private TestNode node;
  private byte[] input;

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), SandboxKind.NONE);
    Path small = Files.createDirectory(temp.resolve("small"));
    for (int i = 0; i < 40; i++) {
      Files.writeString(small.resolve(Integer.toString(i)), "file " + i);
    }
    server.put(PROGRAM.resolve("tool"), TOOL);
    server.files.beforeEachRequest(
        (operation, name) -> {
          if (operation.equals("read") && name.contains("/content/")) {
            contentReads.add(name);
          }
        });
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
    server.close();
  }

  @Test
  void concurrentCommandsFetchEachChunkPackAndProgramFileOnce() throws IOException {
    List<Assignment> commands = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      commands.add(assign("c" + i, "'" + server.onNode(PROGRAM) + "/tool'"));
    }
    for (Assignment command : commands) {
      node.begin(command);
    }
    List<CacheUse> uses = commands.stream().map(command -> node.outcome(command).cache()).toList();

    assertThat(contentReads).hasSizeGreaterThan(3).doesNotHaveDuplicates();
    long once = INPUT_BYTES + TOOL.length() + 10 * "file 0".length() + 30 * "file 10".length();
    assertThat(uses.stream().mapToLong(CacheUse::bytesFetched).sum()).isEqualTo(once);
    assertThat(uses.stream().mapToLong(CacheUse::bytesSaved).sum()).isEqualTo(3 * once);
    assertThat(server.stdout(commands.get(3))).isEqualTo("file 7");
  }

  @Test
  void aCommandThatWritesToItsInputSpoilsNothingForTheNextEvenAfterARestart() throws Exception {
    Outcome first =
        node.run(assign("first", "echo spoilt | dd of=input conv=notrunc && echo x >> small/7"));
    restart(Map.of());
    contentReads.clear();
    Assignment second = assign("second", "cp input copy; cat small/7");

    CacheUse use = node.run(second).cache();

    assertThat(first.exitCode()).isZero();
    assertThat(contentReads).isEmpty();
    assertThat(use.misses()).isZero();
    assertThat(use.hits()).isEqualTo(first.cache().misses());
    assertThat(Files.readAllBytes(server.returned(second).resolve("copy"))).isEqualTo(input);
    assertThat(server.stdout(second)).isEqualTo("file 7");
  }

  @Test
  void aByteFlippedOnTheWayIsNeverKept() throws IOException {
    Assignment first = assign("first", "cp input copy");
    server.files.garbleReads("/content/", 2);

    node.run(first);

    assertThat(Files.readAllBytes(server.returned(first).resolve("copy"))).isEqualTo(input);
    assertThat(node.run(assign("second", "true")).cache().misses()).isZero();
  }

  @Test
  void heartbeatsTellWhatIsHeld() throws IOException {
    eventually(() -> node.channel.heartbeats().size() == 1);
    CacheUse use = node.run(assign("c", "true")).cache();
    node.channel.deliver(Order.report());
    eventually(() -> node.channel.heartbeats().size() == 2);

    CacheSummary before = node.channel.heartbeats().get(0).cache();
    CacheSummary after = node.channel.heartbeats().get(1).cache();
    assertThat(after.bytes()).isEqualTo(use.bytesFetched());
    assertThat(contentReads)
        .map(name -> name.substring(name.lastIndexOf('/') + 1))
        .isNotEmpty()
        .allMatch(after::mightHold)
        .noneMatch(before::mightHold);
  }

  @Test
  void turnedOffItKeepsAndReportsNothing() throws Exception {
    Path unused = temp.resolve("unused");
    restart(Map.of("sga_cache", "off", "sga_cache_1_folder", unused.toString()));

    Outcome outcome = node.run(assign("c", "test -s input"));

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.cache()).isNull();
    assertThat(unused).doesNotExist();
  }

  @Test
  void aBrokenCacheFolderFailsNoCommand() throws IOException {
    node.run(assign("first", "true"));
    Path folder = node.cache.folders().get(0);
    FileTrees.delete(folder);
    Files.createFile(folder);

    Outcome outcome = node.run(assign("second", "test -s input"));

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.cache().hits()).isZero();
  }

  private Assignment assign(String command, String line) throws IOException {
    input = server.putRandom(sandboxOf(command).resolve("input"), INPUT_BYTES, 1);
    server.upload(temp.resolve("small"), sandboxOf(command).resolve("small"));
    return server.assign(command, line);
  }

  private void restart(Map<String, String> cacheKeys) throws Exception {
    node.close();
    node = new TestNode(server, temp.resolve("work"), SandboxKind.NONE, cacheKeys);
  }
}
