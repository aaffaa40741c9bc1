package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.executor.network.Tunnel;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * A gang's nodes, as the first tells the others.
 *
 * @param serial grows with each change, since calls may overtake each other
 * @param tunnelled whether the nodes have a network of their own
 */
record Roster(long serial, boolean tunnelled, List<Roster.Node> nodes) {
  /** Without a tunnel, both addresses of its end are the machine's. */
  record Node(String name, Tunnel.End end) {
    static Node onMachine(String name, InetAddress machine) {
      return new Node(name, new Tunnel.End(machine, machine, 0));
    }

    /** Its line in {@code SGA_ADDRESSES}. */
    String line() {
      return name + " " + Contact.text(end.address());
    }
  }

  static Roster receive(LaunchSocket wire) throws IOException {
    LaunchSocket.Frame frame = wire.receive();
    List<String> lines = new String(frame.bytes(), UTF_8).lines().toList();
    boolean tunnelled = frame.kind() == LaunchSocket.TUNNEL_ROSTER;
    if (!tunnelled && frame.kind() != LaunchSocket.ROSTER) {
      throw new IOException("the other side is not an executor");
    }
    List<Node> nodes = new ArrayList<>();
    for (String line : lines.subList(tunnelled ? 1 : 0, lines.size())) {
      String[] words = line.split(" ", -1);
      InetAddress address = Contact.literal(words[1]).orElseThrow();
      InetAddress machine = tunnelled ? Contact.literal(words[2]).orElseThrow() : address;
      int id = tunnelled ? Integer.parseInt(words[3]) : 0;
      nodes.add(new Node(words[0], new Tunnel.End(address, machine, id)));
    }
    return new Roster(tunnelled ? Long.parseLong(lines.get(0)) : 0, tunnelled, nodes);
  }

  /** Without a tunnel it is just the names and addresses, which an older executor can read. */
  void send(LaunchSocket wire) throws IOException {
    StringBuilder text = new StringBuilder(tunnelled ? serial + "\n" : "");
    for (Node node : nodes) {
      String way = " " + Contact.text(node.end().machine()) + " " + node.end().id();
      text.append(node.line()).append(tunnelled ? way : "").append('\n');
    }
    wire.send(tunnelled ? LaunchSocket.TUNNEL_ROSTER : LaunchSocket.ROSTER, text.toString());
  }

  Tunnel.End endOf(String name) throws IOException {
    return nodes.stream()
        .filter(node -> node.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IOException(name + " is no longer one of the command's nodes"))
        .end();
  }
}
