package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When the SGA is lost, a gang that runs carries on, and no other part keeps its machine. */
@Tag("slow")
class GangWithoutSgaTest {
  @Test
  void aRunningGangStoresEveryNodesFilesAndOneThatWaitsIsGivenBack(@TempDir Path temp)
      throws Exception {
    TestMachine.requireBubblewrap();
    ScheduledExecutorService sga = Executors.newSingleThreadScheduledExecutor();
    try (TestGang gang = new TestGang(temp, Map.of("sga_orphan_timeout", "4s"))) {
      Future<?> probes = sga.scheduleAtFixedRate(() -> probe(gang), 0, 200, TimeUnit.MILLISECONDS);
      String gate = endlessCommand();
      Assignment member = gang.join();
      Assignment leader =
          gang.lead(
              "launch two true; " + gate + "; launch two 'echo late >out'", gang.peer(member));
      eventually(() -> isRunning(gate));
      Assignment uncalled = gang.join();
      Assignment held =
          ImmutableAssignment.copyOf(TestGang.ranked(gang.server.assign("held", "true"), 0, 0))
              .withWish(Wish.SUSPEND);
      gang.first.begin(held);

      probes.cancel(false);

      assertThat(gang.first.outcome(held).reason()).isEqualTo(Reason.WITHDRAWN);
      assertThat(gang.second.outcome(uncalled).reason()).isEqualTo(Reason.WITHDRAWN);
      processOf(gate).orElseThrow().destroy();
      assertThat(gang.first.outcome(leader).exitCode()).isZero();
      assertThat(gang.second.outcome(member).reason()).isEqualTo(Reason.TERMINATED);
      assertThat(gang.server.returned(member).resolve("out")).hasContent("late");
    } finally {
      sga.shutdownNow();
    }
  }

  @Test
  void theFirstNodeCallsAgainWhenItsConnectionBreaks(@TempDir Path temp) throws Exception {
    TestMachine.requireBubblewrap();
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    try (TestGang gang = new TestGang(temp);
        ServerSocket member = new ServerSocket(0, 5, loopback)) {
      member.setSoTimeout(120_000);
      String contact = "1 127.0.0.1 " + member.getLocalPort() + " 00";
      gang.lead(endlessCommand(), gang.peer(gang.join()).withContact(contact));

      try (Socket first = member.accept()) {
        first.setSoLinger(true, 0);
      }

      try (Socket again = member.accept()) {
        assertThat(again.getInputStream().read()).as("the frame of the secret").isEqualTo('S');
      }
    }
  }

  private static void probe(TestGang gang) {
    try {
      gang.second.channel.deliver(Order.report());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
