package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.eventually;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.isolation.Isolation;
import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.protocol.channel.OwnMachine;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** A real node on a {@link TestServer}'s store and a {@link FakeChannel}. */
final class TestNode implements AutoCloseable {
  /** A key for what a connector would give as the identity endpoint. */
  static final String IDENTITY = "identity";

  final FakeChannel channel = new FakeChannel();
  final WorkFolder work;
  final NodeCache cache;
  final Isolation isolation;
  volatile Optional<String> evictionNotice = Optional.empty();
  private final FileStore store;
  private final Node node;

  private record Cloud(FileStore store, NodeChannel channel, OwnMachine machine)
      implements NodeConnector.Connection {
    @Override
    public void close() {}
  }

  private final class Machine implements OwnMachine {
    @Override
    public Optional<String> whyUndeletable() {
      return UNMANAGED.whyUndeletable();
    }

    @Override
    public void delete() throws IOException {
      UNMANAGED.delete();
    }

    @Override
    public Optional<String> evictionNotice() {
      return evictionNotice;
    }
  }

  TestNode(TestServer server, Path folder, SandboxKind kind, Path... hidden) throws Exception {
    this(server, folder, kind, Map.of(), hidden);
  }

  TestNode(
      TestServer server, Path folder, SandboxKind kind, Map<String, String> keys, Path... hidden)
      throws Exception {
    Properties properties = new Properties();
    properties.put("sga_node_name", "node-1");
    properties.put("sga_heartbeat_interval", "1h");
    properties.put("sga_store_retry_time", "300ms");
    properties.put("sga_sandbox", kind.name());
    properties.putAll(keys);
    ExecutorSettings settings = ExecutorSettings.read(new Settings(properties));
    work = WorkFolder.open(folder);
    cache = NodeCache.open(settings.cache(), work.root());
    isolation =
        Isolation.open(
            settings.sandbox(),
            Optional.ofNullable(keys.get(IDENTITY)).map(URI::create),
            List.of(hidden),
            work.scratch());
    store = new FileStore(server.files, server.results);
    node =
        new Node(
            settings, new Cloud(store, channel, new Machine()), work, cache, isolation, () -> {});
    node.start();
  }

  /** Sends a wish, and waits for a status that says the node has got that far. */
  void wish(Assignment assignment, Assignment.Wish wish, int revision) throws IOException {
    begin(ImmutableAssignment.copyOf(assignment).withWish(wish).withRevision(revision));
    eventually(
        () ->
            channel.newsOf(assignment.attemptKey()).stream()
                .anyMatch(status -> status.revision() >= revision));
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
    // JUnit would warn of each link in the copy of /etc.
    FileTrees.delete(work.root().resolve("sandbox"));
    cache.close();
    store.close();
    work.close();
  }
}
