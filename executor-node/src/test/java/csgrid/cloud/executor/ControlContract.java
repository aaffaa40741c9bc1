package csgrid.cloud.executor;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.channel.SupervisorContract;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The executor as a node, in every kind of sandbox. */
@Tag("slow")
abstract class ControlContract extends SupervisorContract {
  @TempDir Path temp;
  TestServer server;
  TestNode node;

  abstract SandboxKind kind();

  @BeforeEach
  void start() throws Exception {
    server = new TestServer(temp);
    node = new TestNode(server, temp.resolve("work"), kind());
  }

  @AfterEach
  void stop() throws IOException {
    if (node != null) {
      node.close();
    }
    server.close();
  }

  void restartWith(Map<String, String> keys) throws Exception {
    node.close();
    node = new TestNode(server, temp.resolve("work"), kind(), keys);
  }

  @Override
  protected FileStore store() {
    return server.store;
  }

  @Override
  protected void deliver(Order order) throws IOException {
    node.channel.deliver(order);
  }

  @Override
  protected List<NodeStatus> statuses() {
    return node.channel.sent;
  }

  @Override
  protected Assignment assign(String commandId, String commandLine) throws IOException {
    return server.assign(commandId, commandLine);
  }

  @Override
  protected Optional<Outcome> savedOutcome(Assignment assignment) throws IOException {
    return server.savedOutcome(assignment);
  }

  @Override
  protected Path returned(Assignment assignment) throws IOException {
    return server.returned(assignment);
  }

  @Override
  protected void shortenGrace() throws Exception {
    restartWith(Map.of("sga_terminate_grace", "100ms"));
  }

  @Override
  protected void tightenBounds() throws Exception {
    restartWith(Map.of("sga_command_log_limit", "14", "sga_leftover_wait", "100ms"));
  }

  @Override
  protected boolean isTidy() throws IOException {
    return FileTrees.list(node.work.scratch()).isEmpty();
  }
}
