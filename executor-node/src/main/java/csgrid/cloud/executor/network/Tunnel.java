package csgrid.cloud.executor.network;

import csgrid.cloud.executor.process.Programs;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * The network namespace of one member of a gang, which VXLAN joins to those of the other members
 * and to nothing else. Thread-safe.
 */
public final class Tunnel implements AutoCloseable {
  public static final String ADVICE =
      "Install nftables and iproute2, and use a kernel that has vxlan, veth and bridge";

  /** The members' addresses. No other network is in their reach, so it clashes with none. */
  public static final String SUBNET = "10.0.0.0/8";

  /** The UDP port of every tunnel. It is unassigned, and so low that no command can take it. */
  static final int PORT = 289;

  /**
   * Linux opens a tunnel's port on every address of a namespace. So machines that reach each other
   * by loopback meet in this one, which has nothing else.
   */
  private static final String WITHIN_COMPUTER = "/run/sga-tunnels";

  private static final int FIRST_ADDRESS = 0x0a00_0001;
  private static final int IDS = 1 << 24;
  private static final int USUAL_MTU = 1500;
  private static final int LARGEST_MTU = 65_000;
  private static final List<String> SCRIPT = Programs.script(Tunnel.class, "tunnel.sh");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final int id;
  private final NftTable senders;
  private final HelperProcess holder;
  private Set<End> known = Set.of();

  /**
   * One member, as the others reach it.
   *
   * @param address its address inside
   * @param id tells its tunnel from the others on its machine
   */
  public record End(InetAddress address, InetAddress machine, int id) {
    private String request(String verb) {
      String card = "02:00:" + HexFormat.ofDelimiter(":").formatHex(address.getAddress());
      return String.join(" ", verb, Firewall.text(address), card, Firewall.text(machine), "" + id);
    }
  }

  private Tunnel(int id, NftTable senders, HelperProcess holder) {
    this.id = id;
    this.senders = senders;
    this.holder = holder;
  }

  /** Makes one that has only its loopback so far. It needs root. */
  public static Tunnel open(InetAddress machine) throws IOException {
    int id = RANDOM.nextInt(1, IDS);
    String outer =
        machine.isLoopbackAddress()
            ? WITHIN_COMPUTER
            : "/proc/" + ProcessHandle.current().pid() + "/ns/net";
    List<String> words = new ArrayList<>(List.of(Programs.find("unshare"), "--net"));
    words.addAll(SCRIPT);
    words.addAll(List.of(outer, Firewall.text(machine), "" + PORT));
    words.addAll(List.of("" + id, "" + mtuBehind(machine)));
    // A VXLAN packet has its id 96 bits after the start of the UDP header.
    String ours = "input udp dport " + PORT + " @th,96,24 " + id;
    NftTable senders =
        NftTable.create(
            List.of("members", "input { type filter hook input priority -150; }"),
            List.of(ours + " jump members", ours + " drop"));
    try {
      Tunnel opened = new Tunnel(id, senders, new HelperProcess("the tunnel", words));
      opened.request(List.of());
      return opened;
    } catch (IOException e) {
      senders.close();
      throw e;
    }
  }

  /** The address inside of the member with this number, from 0. */
  public static InetAddress address(int number) throws UnknownHostException {
    return InetAddress.getByAddress(ByteBuffer.allocate(4).putInt(FIRST_ADDRESS + number).array());
  }

  public int id() {
    return id;
  }

  /** Joins it to exactly these members, of which {@code own} is itself and never changes. */
  public synchronized void connect(End own, Collection<End> members) throws IOException {
    Set<End> wanted = Set.copyOf(members);
    if (wanted.equals(known)) {
      return;
    }
    senders.refill(
        List.of("members"),
        wanted.stream().map(end -> "members " + Firewall.from(end.machine()) + " accept").toList());
    List<String> requests = new ArrayList<>();
    if (known.isEmpty()) {
      requests.add(own.request("become"));
    }
    known.stream()
        .filter(end -> !wanted.contains(end))
        .forEach(end -> requests.add(end.request("remove")));
    wanted.stream()
        .filter(end -> !known.contains(end) && !end.equals(own))
        .forEach(end -> requests.add(end.request("add")));
    request(requests);
    known = wanted;
  }

  /** The words that run a program in the namespace. */
  public List<String> entry() throws IOException {
    return List.of(Programs.find("nsenter"), "--net=/proc/" + holder.pid() + "/ns/net", "--");
  }

  @Override
  public synchronized void close() {
    holder.close();
    senders.close();
  }

  private void request(List<String> requests) throws IOException {
    List<String> lines = new ArrayList<>(requests);
    lines.add("confirm");
    holder.ask(lines, "confirmed");
  }

  /** What is left of a packet after the headers of IP, UDP, VXLAN and Ethernet. */
  private static int mtuBehind(InetAddress machine) throws IOException {
    NetworkInterface card = NetworkInterface.getByInetAddress(machine);
    int outer = card == null ? USUAL_MTU : Math.min(card.getMTU(), LARGEST_MTU);
    return outer - (machine instanceof Inet4Address ? 50 : 70);
  }
}
