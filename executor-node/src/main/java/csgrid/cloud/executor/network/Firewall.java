package csgrid.cloud.executor.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds what a command that shares the machine's network can reach. The command gets a group id of
 * its own, which it cannot shed, and nftables rules follow the sockets of that group.
 */
public final class Firewall {
  public static final String ADVICE = "Install nftables (apt-get install nftables)";

  /**
   * The clouds' metadata services are link-local. Then come Azure's host agent, and AWS's services
   * over IPv6.
   */
  private static final List<String> ALWAYS_BLOCKED =
      List.of("169.254.0.0/16", "fe80::/10", "168.63.129.16", "fd00:ec2::/32");

  private static final List<String> LOOPBACK = List.of("127.0.0.0/8", "::1");

  /** A range that systemd and the distributions leave unused. */
  public static final int FIRST_GROUP = 0x7000_0000;

  public static final int GROUPS = 0x0ff0_0000;

  /** Marks for a connection from another member, and for one that met a service of this machine. */
  private static final int ARRIVED = FIRST_GROUP + GROUPS;

  private static final int STRAYED = ARRIVED + 1;
  private static final int FIRST_GANG_PORT = 61_000;
  private static final Path OWN_PORTS = Path.of("/proc/sys/net/ipv4/ip_local_port_range");
  private static final Logger LOG = LoggerFactory.getLogger(Firewall.class);

  private final List<String> blocked = new ArrayList<>(ALWAYS_BLOCKED);
  private final Optional<URI> identityEndpoint;

  public Firewall(List<String> alsoBlocked, Optional<URI> identityEndpoint) {
    blocked.addAll(alsoBlocked);
    this.identityEndpoint = identityEndpoint;
  }

  /** Rules that allow everything but the blocked addresses. */
  public CommandRules open(String attemptKey) throws IOException {
    List<String> rules = new ArrayList<>(identityRules());
    rules.add("command udp dport " + Tunnel.PORT + " goto refuse");
    // The host agent's address is also Azure's name server.
    rules.add("command meta l4proto { tcp, udp } th dport 53 accept");
    blocked.forEach(address -> rules.add("command " + to(address) + " goto refuse"));
    return new CommandRules(groupFor(attemptKey), rules);
  }

  /**
   * Rules that allow only a gang's members, which have one group where they share a machine. They
   * are for a gang that can have no {@link Tunnel}, as when one of its executors is older.
   */
  public CommandRules confine(String commandId, MemberAddresses members) throws IOException {
    int group = groupFor(commandId);
    int foreign = group - GROUPS;
    List<String> rules = new ArrayList<>(identityRules());
    blocked.forEach(address -> rules.add("command " + to(address) + " goto refuse"));
    rules.add("command ct mark " + foreign + " goto refuse");
    // Only the system's own services can listen below 1024.
    rules.add(
        "command ct direction original meta l4proto { tcp, udp } th dport < 1024 goto refuse");
    rules.add("command ct direction original ct mark set " + group);
    LOOPBACK.forEach(address -> rules.add("command " + to(address) + " accept"));
    rules.add("command jump members");
    rules.add("command goto refuse");
    // On this machine, whose a port is shows in its answer. One that is not the group's is dropped,
    // and the command is refused when it asks again.
    String answer = "output ct direction reply ct mark { " + group + ", " + foreign + " } ";
    rules.add(answer + "tcp flags & syn == syn ct mark set " + foreign + " drop");
    rules.add(answer + "meta l4proto udp ct mark set " + foreign + " drop");
    CommandRules raised = new CommandRules(group, rules);
    try {
      guardOwnServices(raised, group);
      members.applyTo(raised);
      return raised;
    } catch (IOException e) {
      raised.close();
      throw e;
    }
  }

  /**
   * Only the node that has a port knows whose it is. So a gang's connections to other nodes leave
   * from ports that nothing else uses, and there only a command's sockets may answer them.
   */
  private static void guardOwnServices(CommandRules raised, int group) {
    String answer = "output ct direction reply ct mark { " + ARRIVED + ", " + STRAYED + " } ";
    String notACommands = "meta skgid != " + FIRST_GROUP + "-" + (FIRST_GROUP + GROUPS - 1);
    String traffic = "meta l4proto { tcp, udp } ";
    try {
      String usual = Files.readAllLines(OWN_PORTS).get(0).replaceFirst(".*\\s", "");
      if (Integer.parseInt(usual) >= FIRST_GANG_PORT) {
        throw new IOException("net.ipv4.ip_local_port_range goes beyond " + (FIRST_GANG_PORT - 1));
      }
      String ports = FIRST_GANG_PORT + "-65535";
      raised.table.extend(
          List.of(
              "input { type filter hook input priority -150; }",
              "leaving { type nat hook postrouting priority 90; }"),
          List.of(
              "leaving oifname != lo ct mark " + group + " " + traffic + "masquerade to :" + ports,
              "input ct direction original ct mark " + STRAYED + " goto refuse",
              "input iifname != lo ct state new "
                  + traffic
                  + "th sport "
                  + ports
                  + " jump from_members",
              "arrival ct mark set " + ARRIVED,
              answer + notACommands + " ct mark set " + STRAYED + " drop"));
    } catch (IOException e) {
      LOG.warn("A parallel command can reach its other nodes' own services: {}", e.getMessage());
    }
  }

  static String to(String address) {
    return (address.contains(":") ? "ip6" : "ip") + " daddr " + address;
  }

  static String from(InetAddress address) {
    return to(text(address)).replace("daddr", "saddr");
  }

  static String text(InetAddress address) {
    return address.getHostAddress().replaceFirst("%.*", "");
  }

  /** Only its port, because the endpoint may be on this machine. */
  private List<String> identityRules() throws IOException {
    if (identityEndpoint.isEmpty()) {
      return List.of();
    }
    URI endpoint = identityEndpoint.get();
    int port = endpoint.getPort() >= 0 ? endpoint.getPort() : endpoint.toURL().getDefaultPort();
    List<String> addresses = new ArrayList<>();
    for (InetAddress address : InetAddress.getAllByName(endpoint.getHost())) {
      addresses.addAll(address.isLoopbackAddress() ? LOOPBACK : List.of(text(address)));
    }
    return addresses.stream()
        .map(address -> "command " + to(address) + " tcp dport " + port + " goto refuse")
        .toList();
  }

  /** In a container the executor may have too few ids. */
  public static boolean hasGroups() throws IOException {
    for (String range : Files.readAllLines(Path.of("/proc/self/gid_map"))) {
      String[] fields = range.strip().split(" +", -1);
      long offset = FIRST_GROUP - Long.parseLong(fields[0]);
      if (offset >= 0 && offset + GROUPS <= Long.parseLong(fields[2])) {
        return true;
      }
    }
    return false;
  }

  private static int groupFor(String name) throws IOException {
    if (!hasGroups()) {
      throw new IOException("the executor's user namespace has no spare group ids");
    }
    long hash = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getLeastSignificantBits();
    return FIRST_GROUP + Math.floorMod(hash, GROUPS);
  }
}
