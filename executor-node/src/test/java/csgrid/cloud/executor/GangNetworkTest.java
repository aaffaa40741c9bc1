package csgrid.cloud.executor;

import static csgrid.cloud.executor.NetworkNamespace.shell;
import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutablePeer;
import csgrid.cloud.protocol.message.Peer;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the network off, a gang has a network that holds its members and nothing else. */
@Tag("slow")
class GangNetworkTest {
  private static final String MACHINE = "192.0.2.1";
  private static final String PERL = "perl -MIO::Socket -e ";

  /** Gives every caller the word after it, from a daemon. */
  private static final String SERVE =
      PERL
          + "'$s = IO::Socket::INET->new(Listen => 5, LocalPort => 5000) or die; fork and exit;"
          + " close STDOUT; close STDERR; while ($c = $s->accept) { print $c qq(@ARGV\\n"
          + ") ; close $c }' ";

  private static final String CALL =
      PERL + "'$c = IO::Socket::INET->new(qq($ARGV[0]:5000)); print $c ? <$c> : qq($!\\n)' ";

  @Test
  void aGangReachesItsMembersAndNothingElse(@TempDir Path temp) throws Exception {
    NetworkNamespace.run(Inside.class, temp, MACHINE);
  }

  /** What runs in the namespace. */
  record Inside(TestGang gang, Path temp) {
    public static void main(String[] arguments) {
      Path temp = Path.of(arguments[0]);
      try (TestGang gang = new TestGang(temp, Map.of("sga_gang_address", MACHINE))) {
        Inside inside = new Inside(gang, temp);
        inside.twoGangsOnTheSameMachinesHaveTheirOwnPorts();
        inside.noDatagramOrAbstractSocketLeadsToTheMachine();
        inside.aNodeThatJoinsAgainIsReachedAtItsOldAddress();
        inside.packetsComeOnlyFromTheMembersMachines();
        inside.aGangWithAnExecutorThatHasNoTunnelStillRuns();
        eventually(() -> shell("nft list ruleset; ss -Hlun").isEmpty());
        machinesOnLoopbackOpenNoPortToTheOutside(temp.resolve("loopback"));
      } catch (Exception | AssertionError e) {
        e.printStackTrace();
        System.exit(1);
      }
      System.exit(0);
    }

    private void twoGangsOnTheSameMachinesHaveTheirOwnPorts() throws Exception {
      String gate = endlessCommand();
      Assignment theirs = gang.join();
      Assignment other =
          gang.lead(onTwo(SERVE + "theirs") + gate + "; " + CALL + "two", peer(theirs));
      eventually(() -> isRunning(gate));

      assertThat(run(CALL + "two; " + CALL + MACHINE + "; " + onTwo(SERVE + "ours") + CALL + "two"))
          .containsExactly("Connection refused", "Network is unreachable", "ours");

      processOf(gate).orElseThrow().destroy();
      assertThat(gang.said(other)).startsWith("theirs\n");
      gang.dismiss(theirs);
    }

    private void noDatagramOrAbstractSocketLeadsToTheMachine() throws Exception {
      String listen = "$|=1; $s = IO::Socket::UNIX->new(Listen => 1, Local => qq(\\0machine));";
      Process daemon =
          new ProcessBuilder("perl", "-MIO::Socket", "-e", listen + " print qq(up\\n); <>").start();
      try (DatagramChannel service = DatagramChannel.open().bind(new InetSocketAddress(5001))) {
        daemon.inputReader(UTF_8).readLine();
        String connect = PERL + "'IO::Socket::UNIX->new(qq(\\0machine)) or print qq($!\\n)'";
        String send =
            PERL
                + "'$s = IO::Socket::INET->new(Proto => udp);"
                + " send $s, qq(sent\\n), 0, sockaddr_in(5001, inet_aton $_) for @ARGV' ";
        String receive =
            PERL
                + "'$s = IO::Socket::INET->new(Proto => udp, LocalPort => 5001); system @ARGV;"
                + " print scalar <$s>' launch two sh /run/sga/sandbox/send";
        String script =
            onTwo("cat >send <<'SEND'\n" + send + "two localhost " + MACHINE + " one\nSEND");

        assertThat(run(script + receive + "; " + connect))
            .containsExactly("sent", "Connection refused");
        service.configureBlocking(false);
        assertThat(service.receive(ByteBuffer.allocate(10))).isNull();
        assertThat(shell(connect)).as("from the machine").isEmpty();
      } finally {
        daemon.destroyForcibly().waitFor();
      }
    }

    private void aNodeThatJoinsAgainIsReachedAtItsOldAddress() throws Exception {
      String gate = endlessCommand();
      Assignment before = gang.join();
      String script = onTwo(SERVE + "first") + CALL + "two; " + gate + "; ";
      Assignment leader = gang.lead(script + onTwo(SERVE + "again") + CALL + "two", peer(before));
      eventually(() -> isRunning(gate));
      gang.first.wish(TestGang.ranked(leader, 0, 0), Wish.RUN, 1);
      gang.dismiss(before);
      Assignment after = gang.join();
      gang.first.wish(TestGang.ranked(leader, 0, 0, peer(after)), Wish.RUN, 2);
      processOf(gate).orElseThrow().destroy();

      assertThat(gang.said(leader)).startsWith("first\nagain\n");
      gang.dismiss(after);
    }

    /** The other machine is a further namespace, where the test builds a member's end by hand. */
    private void packetsComeOnlyFromTheMembersMachines() throws Exception {
      String gate = endlessCommand();
      Process far = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; read _").start();
      try {
        far.inputReader(UTF_8).readLine();
        String there = "nsenter -n -t " + far.pid() + " ";
        Peer member = peerWith("1 203.0.113.2 1 " + "0".repeat(64) + "00000007");
        Assignment leader = gang.lead(SERVE + "near; " + gate, member);
        eventually(() -> isRunning(gate));
        String here = "nsenter -n -t " + processOf(gate).orElseThrow().pid() + " ";
        String id =
            shell(here + "ip -d link show wire").replaceAll("(?s).*vxlan id (\\d+).*", "$1");
        shell(
            """
            ip link add near0 type veth peer name far0 netns %d
            ip address add 203.0.113.1/24 dev near0; ip link set near0 up
            %s sh -ec 'ip link set far0 up; ip address add 203.0.113.2/24 dev far0
              ip address add 203.0.113.3/24 dev far0; ip route add %3$s via 203.0.113.1
              ip link add wire address 02:00:0a:00:00:02 type vxlan id 7 dstport 289 local 203.0.113.3 nolearning
              ip address add 10.0.0.2/8 dev wire; ip link set wire up
              bridge fdb add 02:00:0a:00:00:01 dev wire dst %3$s vni %4$s
              ip neighbour add 10.0.0.1 lladdr 02:00:0a:00:00:01 dev wire'
            """
                .formatted(far.pid(), there, MACHINE, id));
        String call =
            there
                + PERL
                + "'$c = IO::Socket::INET->new(PeerAddr => q(10.0.0.1:5000), Timeout => %d);"
                + " print $c ? <$c> : $!'";

        assertThat(shell(call.formatted(1))).as("from a stranger").contains("timed out");
        shell(there + "ip link set wire type vxlan local 203.0.113.2");
        assertThat(shell(call.formatted(60))).isEqualTo("near");
        processOf(gate).orElseThrow().destroy();
        gang.said(leader);
      } finally {
        far.destroyForcibly().waitFor();
      }
    }

    /** An executor that gives the network speaks as an older one does. */
    private void aGangWithAnExecutorThatHasNoTunnelStillRuns() throws Exception {
      Map<String, String> keys =
          Map.of("sga_node_name", "one", "sga_gang_address", MACHINE, "sga_command_network", "on");
      try (TestNode older =
          new TestNode(gang.server, temp.resolve("old"), SandboxKind.FULL, keys)) {
        Assignment member = gang.join();
        Assignment plain = gang.server.assign("c", onTwo(SERVE + "shared") + CALL + "two");
        older.run(TestGang.ranked(plain, 0, 0, peer(member)));
        assertThat(gang.server.stdout(plain)).contains("shared");
        assertThat(gang.dismiss(member).detail()).contains("no network of its own");
      }
      ImmutablePeer late = peerWith("1 " + MACHINE + " 1 00");
      String gate = endlessCommand();
      Assignment leader = gang.lead(gate + "; cat $SGA_HOSTFILE");
      eventually(() -> isRunning(gate));
      gang.first.wish(TestGang.ranked(leader, 0, 0, late.withAskedToGo(true)), Wish.RUN, 1);
      assertThat(gang.first.channel.newsOf(leader.attemptKey()))
          .anyMatch(status -> status.consents().contains(late.attemptKey()));
      processOf(gate).orElseThrow().destroy();
      assertThat(gang.said(leader)).startsWith("one\n").doesNotContain("two");
    }

    private static void machinesOnLoopbackOpenNoPortToTheOutside(Path folder) throws Exception {
      try (TestGang near = new TestGang(Files.createDirectory(folder))) {
        Assignment leader = near.lead(onTwo(SERVE + "near") + CALL + "two", near.peer(near.join()));

        assertThat(near.said(leader)).startsWith("near\n");
        assertThat(shell("ss -Hlun")).as("while the second node has its tunnel").isEmpty();
      }
    }

    private List<String> run(String script) throws Exception {
      Assignment member = gang.join();
      String said = gang.said(gang.lead(script, peer(member)));
      assertThat(gang.dismiss(member).detail()).isEmpty();
      return said.lines().toList();
    }

    private Peer peer(Assignment member) {
      return gang.peer(member);
    }

    private static ImmutablePeer peerWith(String contact) {
      return ImmutablePeer.builder()
          .node("two")
          .attemptKey("second")
          .contact(contact)
          .askedToGo(false)
          .build();
    }

    private static String onTwo(String lines) {
      return "launch two sh <<'END'\n" + lines + "\nEND\n";
    }
  }
}
