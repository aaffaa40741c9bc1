package csgrid.cloud.executor.gang;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.network.Tunnel;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.Membership;
import csgrid.cloud.protocol.message.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The first node's part: it tells the command of the other nodes, and launches on them for it. */
final class Leader implements GangRole {
  private static final Logger LOG = LoggerFactory.getLogger(Leader.class);

  private final GangHost site;
  private final GangFolder folder;
  private final Notices notices;
  private final Map<String, Contact> contacts = new LinkedHashMap<>();

  /** A node that joins again keeps its number, since its line in /etc/hosts cannot be changed. */
  private final Map<String, Integer> numbers = new HashMap<>();

  private int revision = -1;
  private volatile List<Peer> peers = List.of();
  private volatile @Nullable Tunnel tunnel;
  private Roster roster = new Roster(0, false, List.of());
  private boolean stale;
  private @Nullable LaunchDispatcher dispatcher;

  Leader(Assignment assignment, GangHost site, GangFolder folder) {
    this.site = site;
    this.folder = folder;
    this.notices = new Notices(folder);
    hear(assignment);
  }

  @Override
  public void open(Sandbox.Place place, Runnable told) throws IOException {
    folder.create(site.address(), place);
    synchronized (this) {
      tunnel = peers.stream().allMatch(Leader::hasTunnel) ? folder.view().tunnel() : null;
      show();
      dispatcher = LaunchDispatcher.open(folder.wires(), this::route);
      dispatcher.sendRoster(contacts);
    }
  }

  @Override
  public Job job(Job plain) throws IOException {
    return plain.as(GangFolder.withHelpers(plain.task()), folder.environment());
  }

  @Override
  public MemberView view() {
    return folder.view();
  }

  @Override
  public synchronized void hear(Assignment order) {
    Membership membership = order.membership();
    if (membership != null && order.revision() > revision) {
      // An answer that came before its question is taken back stands. The next status has it.
      notices.collect();
      revision = order.revision();
      peers = membership.peers();
      stale = true;
      refresh();
    }
  }

  @Override
  public synchronized boolean poll() {
    boolean news = dispatcher != null && notices.collect();
    stale |= news;
    refresh();
    return news;
  }

  /** Before its start nothing is lost by giving it back. */
  @Override
  public synchronized Optional<Wish> wishWithoutTheSga(Wish latest) {
    return Optional.of(Wish.WITHDRAW)
        .filter(wish -> latest == Wish.SUSPEND && roster.serial() == 0);
  }

  @Override
  public List<String> consents() {
    // The command never heard of a node that it cannot reach, and so cannot answer for it.
    Stream<Peer> unused = peers.stream().filter(peer -> peer.askedToGo() && !canReach(peer));
    return Stream.concat(notices.consents().stream(), unused.map(Peer::attemptKey)).toList();
  }

  @Override
  public synchronized void close() {
    if (dispatcher != null) {
      dispatcher.close();
      dispatcher = null;
    }
  }

  private synchronized Optional<OutgoingCall.Route> route(String node) {
    return Optional.ofNullable(contacts.get(node))
        .map(contact -> new OutgoingCall.Route(contact, roster));
  }

  private void refresh() {
    try {
      if (stale && dispatcher != null) {
        show();
      }
    } catch (IOException e) {
      LOG.warn("Cannot tell the command of its nodes, and will try again: {}", e.toString());
    }
  }

  private void show() throws IOException {
    Map<String, Peer> usable = new LinkedHashMap<>();
    peers.stream()
        .filter(
            peer -> canReach(peer) && !notices.isLetGo(peer) && !peer.node().equals(site.node()))
        .forEach(peer -> usable.put(peer.node(), peer));
    List<Roster.Node> nodes = new ArrayList<>();
    nodes.add(node(site.node(), folder.machine(), tunnel == null ? 0 : tunnel.id()));
    for (Peer peer : usable.values()) {
      Contact contact = Contact.parse(peer.contact()).orElseThrow(() -> foreign(peer));
      contacts.put(peer.node(), contact);
      nodes.add(node(peer.node(), contact.address(), contact.tunnelId().orElse(0)));
    }
    contacts.keySet().retainAll(usable.keySet());
    boolean changed = !roster.nodes().equals(nodes);
    if (changed) {
      roster = new Roster(roster.serial() + 1, tunnel != null, nodes);
    }
    // The lists first, so that a node is in them by the time that it is announced.
    folder.show(roster);
    if (changed && dispatcher != null) {
      dispatcher.sendRoster(contacts);
    }
    notices.post(usable.values());
    stale = false;
  }

  private Roster.Node node(String name, InetAddress machine, int tunnelId) throws IOException {
    if (tunnel == null) {
      return Roster.Node.onMachine(name, machine);
    }
    numbers.putIfAbsent(name, numbers.size());
    InetAddress address = Tunnel.address(requireNonNull(numbers.get(name)));
    return new Roster.Node(name, new Tunnel.End(address, machine, tunnelId));
  }

  /** A node without a tunnel cannot join a gang that began with a network of its own. */
  private boolean canReach(Peer peer) {
    return tunnel == null || hasTunnel(peer);
  }

  private static boolean hasTunnel(Peer peer) {
    return Contact.parse(peer.contact()).filter(each -> each.tunnelId().isPresent()).isPresent();
  }

  private static IOException foreign(Peer peer) {
    return new IOException(
        "the executor on " + peer.node() + " is of another version. Give all machines the same");
  }
}
