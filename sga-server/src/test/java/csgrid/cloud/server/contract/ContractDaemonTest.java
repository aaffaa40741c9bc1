package csgrid.cloud.server.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.corba.LinkListener;
import csgrid.cloud.corba.LinkSecurity;
import csgrid.cloud.corba.ManagerLink;
import csgrid.cloud.corba.Orb;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.mock.corba.Endpoint;
import csgrid.cloud.mock.corba.ManagerAddress;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.status.SgaInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server and a daemon, with IIOP and mutual TLS on loopback between them. */
@Tag("slow")
class ContractDaemonTest extends ContractStage implements LinkListener {
  private ManagerAddress address;
  private Orb daemon;

  @BeforeEach
  void startBoth() throws Exception {
    sga = new ShellSga(Delivery.TRANSFER_PLUGIN, root);
    listen(Endpoint.LOOPBACK, LIMIT);
    assertThatThrownBy(() -> submit("true")).hasMessageEndingWith("shell is not registered");
    startDaemon();
  }

  @AfterEach
  void killDaemon() {
    sga.stop();
    daemon.close();
  }

  @Test
  void aCommandOutlastsEitherSide() throws Exception {
    String id = submit(gate() + "echo once >>ran; exit 3");
    awaitGate();

    killDaemon();
    until(() -> command(id).waitReason().endsWith("is not registered"));
    startDaemon();
    stopServer();
    openGate();
    listen(address.endpoint(), LIMIT);

    assertThat(ended(id).exitCode()).isEqualTo(3);
    assertThat(project.resolve("ran")).hasContent("once");
    assertThat(events).contains("The daemon shell has gone", "The daemon shell has registered");
    assertThat(describe().problem()).contains("Set its sga_status_port");
  }

  @Test
  void aCancelWaitsForTheDaemonEvenAcrossARestart() throws Exception {
    String id = submit(gate());
    awaitGate();
    killDaemon();

    service.cancel(Selection.of(List.of(id)));
    stopServer();
    listen(address.endpoint(), LIMIT);
    startDaemon();

    assertThat(ended(id).exitCode()).isEqualTo(143);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSubmissionWithNoAnswerIsSettledWhenTheDaemonSpeaks(boolean taken) throws Exception {
    stopServer();
    listen(address.endpoint(), Duration.ofSeconds(3));
    until(() -> describe().registered());
    CountDownLatch answer = new CountDownLatch(1);
    sga.duringExecute =
        () -> {
          answer.await();
          if (!taken) {
            throw new IOException("The queue is full");
          }
        };

    assertThatThrownBy(() -> submit("echo once >>ran")).hasMessageContaining("It may have taken");
    answer.countDown();

    until(() -> commands(Selection.ALL).stream().allMatch(CommandInfo::done));
    assertThat(commands(Selection.ALL)).hasSize(taken ? 1 : 0);
    assertThat(project.toFile().list()).hasSize(taken ? 1 : 0);
  }

  @Override
  public void registered(String name, Map<String, String> properties, int commands) {}

  @Override
  public void event(String text) {}

  private void listen(Endpoint endpoint, Duration callLimit) throws Exception {
    startServer(() -> host.daemon(ShellSga.NAME, settings));
    address = host.listen(endpoint, LinkSecurity.mutualTls(), callLimit);
  }

  private void startDaemon() throws IOException {
    daemon = Orb.open(Endpoint.LOOPBACK, null, LIMIT, LinkSecurity.mutualTls(), this::event);
    ManagerLink link = new ManagerLink(daemon, address, action -> {}, this);
    link.serve(sga.servedBy(link));
    sga.start();
    until(() -> describe().registered());
  }

  private SgaInfo describe() throws Exception {
    return service.status().sgas().get(0);
  }
}
