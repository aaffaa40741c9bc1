package csgrid.cloud.link;

import csgrid.cloud.link.attempt.LinkSettings;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.channel.Receiver;
import csgrid.cloud.protocol.channel.ServerChannel;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.ssh.SshHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The link with machines that offer only SSH. It watches a machine from the first order for it. */
public final class SshLink implements ServerChannel {
  private static final Logger LOG = LoggerFactory.getLogger(SshLink.class);

  /** All that such a machine can do, given bubblewrap. A command that it lacks says so by name. */
  public static final Set<String> CAPABILITIES =
      Collections.unmodifiableSet(
          new TreeSet<>(
              Arrays.asList(
                  Capability.PROJECTS,
                  Capability.IMAGES,
                  Capability.MOUNTS,
                  Capability.SECRETS,
                  Capability.NETWORK,
                  Capability.OUTPUTS,
                  // A parallel command has one node here, and the network that any other has.
                  Capability.GANGS,
                  Capability.STEPS)));

  private final MachineDirectory directory;
  private final LinkStorage storage;
  private final LinkSettings settings;
  private final Map<String, RemoteNode> nodes = new HashMap<>();
  private final Object delivery = new Object();
  private volatile @Nullable Receiver<NodeStatus> receiver;
  private boolean closed;

  public SshLink(MachineDirectory directory, LinkStorage storage, LinkSettings settings) {
    this.directory = directory;
    this.storage = storage;
    this.settings = settings;
  }

  @Override
  public synchronized void listen(Receiver<NodeStatus> next) {
    receiver = next;
    nodes.values().forEach(RemoteNode::probe);
  }

  @Override
  public void send(String node, Order order) throws IOException {
    Assignment assignment = order.assignment();
    if (assignment == null) {
      watch(node).probe();
    } else {
      watch(node).assign(assignment);
    }
  }

  @Override
  public void echo(String node, long sentAt) throws IOException {
    directory.confirmReachable();
    deliver(NodeStatus.echoFor(node, sentAt));
  }

  @Override
  public void close() {
    List<RemoteNode> open;
    synchronized (this) {
      closed = true;
      receiver = null;
      open = new ArrayList<>(nodes.values());
      nodes.clear();
    }
    open.forEach(RemoteNode::close);
  }

  synchronized RemoteNode watch(String node) throws IOException {
    if (closed) {
      throw new IOException("The link is closed");
    }
    return nodes.computeIfAbsent(
        node, name -> new RemoteNode(name, directory, storage, settings, this::deliver).start());
  }

  /** The connection to a machine that is being watched. */
  synchronized Optional<SshHost> hostOf(String node) {
    return Optional.ofNullable(nodes.get(node)).flatMap(RemoteNode::host);
  }

  void forget(String node) {
    RemoteNode gone;
    synchronized (this) {
      gone = nodes.remove(node);
    }
    if (gone != null) {
      gone.close();
    }
  }

  private void deliver(NodeStatus status) {
    synchronized (delivery) {
      Receiver<NodeStatus> current = receiver;
      try {
        if (current != null) {
          current.receive(status);
        }
      } catch (IOException e) {
        LOG.warn("A status of {} was not taken; the next one replaces it", status.node(), e);
      }
    }
  }
}
