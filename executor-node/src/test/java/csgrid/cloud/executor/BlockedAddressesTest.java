package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutablePeer;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Peer;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The node runs in a network namespace of its own, where stand-in addresses are its loopback's. */
@Tag("slow")
class BlockedAddressesTest {
  private static final String METADATA = "192.0.2.10";
  private static final String IN_BLOCKED_RANGE = "198.51.100.7";
  private static final String METADATA_V6 = "2001:db8::10";
  private static final String NEIGHBOUR = "192.0.2.11";
  private static final String LINK_LOCAL = "169.254.77.1";
  private static final String LINK_LOCAL_V6 = "fe80::77";
  private static final String LOOPBACK = "127.0.0.1";
  private static final String BLOCKED = METADATA + ", 198.51.100.0/24 " + METADATA_V6;
  private static final int WEB = 80;
  private static final int NAMES = 53;
  private static final int SERVICE = 8080;
  private static final int IDENTITY = 40342;

  @Test
  void aCommandReachesOnlyWhatItIsAllowed(@TempDir Path temp) throws Exception {
    NetworkNamespace.run(
        Inside.class,
        temp,
        METADATA,
        IN_BLOCKED_RANGE,
        METADATA_V6,
        NEIGHBOUR,
        LINK_LOCAL,
        LINK_LOCAL_V6);
  }

  @Test
  void onlyAddressesCanEnterTheRules() {
    Properties properties = new Properties();
    properties.put("sga_blocked_addresses", METADATA + " accept; flush ruleset");
    Settings settings = new Settings(properties);
    ExecutorSettings.read(settings);

    assertThatThrownBy(settings::check).hasMessageContaining("is not a list of IP addresses");
  }

  /** What runs in the namespace. */
  static final class Inside {
    private final TestServer server;
    private final Path work;

    private Inside(Path temp) {
      server = new TestServer(temp);
      work = temp.resolve("work");
    }

    public static void main(String[] arguments) {
      try (ServerSocket web = new ServerSocket(WEB);
          ServerSocket names = new ServerSocket(NAMES);
          ServerSocket service = new ServerSocket(SERVICE);
          ServerSocket identity = new ServerSocket(IDENTITY)) {
        Inside inside = new Inside(Path.of(arguments[0]));
        inside.someAddressesAreAlwaysBlocked();
        inside.aGangReachesOnlyItsOwnMembers();
        inside.aGangReachesNoServiceOfAnotherNode();
        inside.theAdministratorMayBlockMore();
        eventually(() -> rules().isEmpty());
        String states = "cat /proc/[0-9]*/stat 2>/dev/null || true";
        String zombie = ") Z " + ProcessHandle.current().pid() + " ";
        eventually(() -> !NetworkNamespace.shell(states).contains(zombie));
      } catch (Exception | AssertionError e) {
        e.printStackTrace();
        System.exit(1);
      }
      System.exit(0);
    }

    private void someAddressesAreAlwaysBlocked() throws Exception {
      try (TestNode node = node("", "on")) {
        assertThat(reaches(node, METADATA, WEB)).isTrue();
        assertThat(reaches(node, LINK_LOCAL, WEB)).isFalse();
        assertThat(reaches(node, LINK_LOCAL_V6 + "%lo", WEB)).isFalse();
        assertThat(reaches(node, LOOPBACK, SERVICE)).isTrue();
        assertThat(reaches(node, LOOPBACK, IDENTITY)).isFalse();
        assertThat(reaches(node, "::1", IDENTITY)).isFalse();
        String datagram = "bash -c 'echo >/dev/udp/" + NEIGHBOUR + "/%d'";
        assertThat(node.run(probe(datagram.formatted(288))).exitCode()).isZero();
        assertThat(node.run(probe(datagram.formatted(289))).exitCode()).as("tunnels").isOne();

        String gate = endlessCommand();
        Assignment waiting = probe(gate + "; " + connect(LINK_LOCAL, WEB));
        node.begin(waiting);
        eventually(() -> isRunning(gate));
        assertThat(run("nft", "flush", "ruleset")).isZero();
        // These have no stand-in, so only their rules are looked at.
        assertThat(rules())
            .contains("ip daddr 168.63.129.16 goto refuse", "ip6 daddr fd00:ec2::/32 goto refuse");
        processOf(gate).orElseThrow().destroy();
        assertThat(reaches(node, waiting)).as("after a firewall's reload").isFalse();
      }
    }

    /** Its peers offer no tunnel, so it shares the machine's network. */
    private void aGangReachesOnlyItsOwnMembers() throws Exception {
      Peer near = peerAt(LOOPBACK);
      try (TestNode node = node("", "off")) {
        assertThat(gangReaches(node, listenAndConnect(LOOPBACK), near)).isTrue();
        assertThat(gangReaches(node, listenAndConnect(NEIGHBOUR), near)).isFalse();
        assertThat(gangReaches(node, listenAndConnect(NEIGHBOUR), peerAt(NEIGHBOUR))).isTrue();
        assertThat(gangReaches(node, connect(NEIGHBOUR, WEB), peerAt(NEIGHBOUR))).isFalse();
        assertThat(gangReaches(node, connect(LOOPBACK, NAMES), near)).isFalse();
        assertThat(gangReaches(node, connect(LOOPBACK, SERVICE), near)).as("not its own").isFalse();
      }
      try (TestNode node = node("", "on")) {
        assertThat(gangReaches(node, connect(NEIGHBOUR, WEB))).isTrue();
        assertThat(gangReaches(node, connect(LINK_LOCAL, WEB))).isFalse();
      }
    }

    /** The other node is a further namespace, whose one process plays a member of the gang. */
    private void aGangReachesNoServiceOfAnotherNode() throws Exception {
      String near = "203.0.113.1";
      String far = "203.0.113.2";
      String listen =
          "$|=1; $s = IO::Socket::INET->new(Listen => 1, LocalPort => 5000); print qq(up\\n);"
              + " while ($c = $s->accept) { print $c $c->peerport; close $c }";
      Process other =
          new ProcessBuilder("unshare", "--net", "perl", "-MIO::Socket::INET", "-e", listen)
              .start();
      try (TestNode node = node("", "off")) {
        other.inputReader(UTF_8).readLine();
        String there = "nsenter -n -t " + other.pid() + " ";
        String wire =
            "ip link add near0 type veth peer name far0 netns %d; ip address add %s/24 dev near0; ip link set near0 up;"
                    .formatted(other.pid(), near)
                + there
                + "sh -ec 'ip address add "
                + far
                + "/24 dev far0; ip link set far0 up'";
        assertThat(run("sh", "-ec", wire)).isZero();
        String gate = endlessCommand();
        String member =
            "perl -MIO::Socket::INET -e '$own = IO::Socket::INET->new(Listen => 5, LocalPort =>"
                + " 5001); $c = IO::Socket::INET->new(q(%s:5000)) or die; print <$c>; system"
                + " q(%s)'";
        Assignment gang = TestGang.ranked(probe(member.formatted(far, gate)), 0, 0, peerAt(far));
        node.begin(gang);
        eventually(() -> isRunning(gate));
        String call =
            there
                + "perl -MIO::Socket::INET -e 'IO::Socket::INET->new(PeerAddr => q("
                + near
                + ":%d),"
                + " LocalPort => %d) or exit 1'";

        assertThat(run("sh", "-c", call.formatted(5001, 61_001))).as("a member's port").isZero();
        assertThat(run("sh", "-c", call.formatted(SERVICE, 61_002))).as("a service").isOne();
        assertThat(run("sh", "-c", call.formatted(SERVICE, 40_000)))
            .as("the node's own call")
            .isZero();
        processOf(gate).orElseThrow().destroy();
        node.outcome(gang);
        assertThat(Integer.parseInt(server.stdout(gang))).isGreaterThanOrEqualTo(61_000);
      } finally {
        other.destroyForcibly().waitFor();
      }
    }

    private void theAdministratorMayBlockMore() throws Exception {
      try (TestNode node = node(BLOCKED, "on")) {
        assertThat(reaches(node, METADATA, WEB)).isFalse();
        assertThat(reaches(node, "::ffff:" + METADATA, WEB)).isFalse();
        assertThat(reaches(node, IN_BLOCKED_RANGE, WEB)).isFalse();
        assertThat(reaches(node, METADATA_V6, WEB)).isFalse();
        assertThat(reaches(node, NEIGHBOUR, WEB)).isTrue();
        assertThat(reaches(node, METADATA, NAMES)).isTrue();
        try (Socket executorsOwn = new Socket(METADATA, WEB)) {
          assertThat(executorsOwn.isConnected()).isTrue();
        }
      }
      assertThatThrownBy(() -> node("192.0.2.0/99", "on"))
          .hasMessageContainingAll(
              "sga_sandbox is full", "no block on", "check sga_blocked_addresses");
    }

    private TestNode node(String blocked, String network) throws Exception {
      return new TestNode(
          server,
          work,
          SandboxKind.FULL,
          Map.of(
              "sga_blocked_addresses",
              blocked,
              "sga_command_network",
              network,
              TestNode.IDENTITY,
              "http://" + LOOPBACK + ":" + IDENTITY + "/token"));
    }

    private boolean reaches(TestNode node, String address, int port) throws IOException {
      return reaches(node, probe(connect(address, port)));
    }

    private boolean gangReaches(TestNode node, String line, Peer... peers) throws IOException {
      return reaches(node, TestGang.ranked(probe(line), 0, 0, peers));
    }

    private Assignment probe(String line) throws IOException {
      return server.assign(UUID.randomUUID().toString(), "exec 2>&1; " + line);
    }

    private static Peer peerAt(String address) {
      return ImmutablePeer.builder()
          .node("two")
          .attemptKey("second")
          .contact("1 " + address + " 1 00")
          .askedToGo(false)
          .build();
    }

    private static String listenAndConnect(String address) {
      return ("perl -MIO::Socket::INET -e '$own = IO::Socket::INET->new(Listen => 1);"
              + " IO::Socket::INET->new(\"%s:\" . $own->sockport) or die $!'")
          .formatted(address);
    }

    private static String rules() throws IOException {
      Process nft = new ProcessBuilder("nft", "list", "ruleset").start();
      return new String(nft.getInputStream().readAllBytes(), UTF_8);
    }

    private boolean reaches(TestNode node, Assignment assignment) throws IOException {
      Outcome outcome = node.run(assignment);
      assertThat(outcome.detail()).matches("|The command had firewall rules but no network .*");
      if (outcome.exitCode() == 0) {
        return true;
      }
      assertThat(server.stdout(assignment)).contains("Connection refused");
      return false;
    }

    private static String connect(String address, int port) {
      return "bash -c ': >/dev/tcp/" + address + "/" + port + "'";
    }

    private static int run(String... command) throws IOException, InterruptedException {
      return new ProcessBuilder(command).start().waitFor();
    }
  }
}
