package csgrid.cloud.executor;

import static org.awaitility.Awaitility.await;

import csgrid.cloud.executor.cache.CacheSettings;
import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.store.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;

/** A real node on a {@link TestServer}'s store and a {@link FakeChannel}. */
final class TestNode implements AutoCloseable {
  final FakeChannel channel = new FakeChannel();
  final WorkFolder work;
  final NodeCache cache;
  private final FileStore store;
  private final Node node;

  private record Cloud(FileStore store, NodeChannel channel) implements NodeConnector.Connection {
    @Override
    public void close() {}
  }

  TestNode(TestServer server, Path folder, SandboxKind kind, Path... hidden) throws Exception {
    this(server, folder, kind, Map.of(), hidden);
  }

  TestNode(
      TestServer server,
      Path folder,
      SandboxKind kind,
      Map<String, String> cacheKeys,
      Path... hidden)
      throws Exception {
    Properties properties = new Properties();
    properties.putAll(cacheKeys);
    CacheSettings levels = CacheSettings.read(new Settings(properties));
    work = WorkFolder.open(folder);
    cache = NodeCache.open(levels, work.root());
    store = new FileStore(server.files, server.results);
    ExecutorSettings settings =
        new ExecutorSettings("node-1", Duration.ofHours(1), kind, Duration.ofMillis(300), levels);
    node =
        new Node(
            settings,
            new Cloud(store, channel),
            work,
            cache,
            kind.open(List.of(hidden), work.scratch()));
    node.start();
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  /** A command that runs until it is killed, and that {@link #isRunning} can tell from others. */
  static String endlessCommand() {
    return "sleep 600." + Math.abs(UUID.randomUUID().getLeastSignificantBits() % 1_000_000_000);
  }

  static boolean isRunning(String endlessCommand) {
    return ProcessHandle.allProcesses()
        .anyMatch(
            process -> process.info().commandLine().orElse("").endsWith("/" + endlessCommand));
  }

  void begin(Assignment assignment) throws IOException {
    channel.deliver(Order.run(assignment));
  }

  Outcome run(Assignment assignment) throws IOException {
    begin(assignment);
    return outcome(assignment);
  }

  Outcome outcome(Assignment assignment) {
    eventually(() -> !channel.outcomesOf(assignment.attemptKey()).isEmpty());
    return channel.outcomesOf(assignment.attemptKey()).get(0);
  }

  @Override
  public void close() throws IOException {
    node.close();
    cache.close();
    store.close();
    work.close();
  }
}
