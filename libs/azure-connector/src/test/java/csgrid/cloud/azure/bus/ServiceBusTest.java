package csgrid.cloud.azure.bus;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.azure.AzureAccess;
import csgrid.cloud.local.ServiceBusBroker;
import csgrid.cloud.protocol.channel.ChannelContract;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.ServerChannel;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.settings.Settings;
import java.io.IOException;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServiceBusTest extends ChannelContract {
  private ServiceBusBroker broker;
  private ServiceBus bus;

  @BeforeEach
  void startBroker() throws IOException {
    broker = ServiceBusBroker.start();
    Settings settings = settings(broker.connectionString());
    bus = new ServiceBus(settings, new AzureAccess(settings));
  }

  @AfterEach
  void stopBroker() {
    broker.close();
  }

  @Override
  protected ServerChannel openServer() throws IOException {
    return bus.serverChannel();
  }

  @Override
  protected NodeChannel openNode(String name) {
    return bus.nodeChannel(name);
  }

  @Test
  void bothEndsReceiveAgainAfterTheirConnectionsAreCut() throws IOException {
    try (ServerChannel server = openServer();
        NodeChannel node = openNode("n")) {
      server.listen(statuses::add);
      node.listen(orders::add);
      for (int cut = 0; cut < 3; cut++) {
        Order order = Samples.run("a" + cut);
        NodeStatus status = Samples.heartbeat("n" + cut);
        await()
            .atMost(PATIENCE)
            .ignoreExceptions()
            .until(
                () -> {
                  server.send("n", order);
                  node.send(status);
                  return orders.contains(order) && statuses.contains(status);
                });
        broker.dropConnections();
      }
    }
  }

  @Test
  void namesAQueueThatDoesNotExist() {
    Properties properties = new Properties();
    properties.setProperty(BusSettings.CONNECTION_STRING.key(), broker.connectionString());
    properties.setProperty(BusSettings.QUEUE.key(), "mistyped");
    Settings settings = new Settings(properties);
    assertThatThrownBy(new ServiceBus(settings, new AzureAccess(settings))::serverChannel)
        .hasMessageContainingAll("mistyped", "Check the azure_servicebus_");
  }

  @Test
  void refusesPlainTextBeyondLoopbackWithoutQuotingTheKey() {
    Settings settings =
        settings(
            "Endpoint=sb://bus.invalid;SharedAccessKeyName=k;SharedAccessKey=hunter2;UseDevelopmentEmulator=true");
    new ServiceBus(settings, new AzureAccess(settings));
    assertThatThrownBy(settings::check)
        .hasMessageContaining("allowed only for loopback")
        .hasMessageNotContaining("hunter2");
  }

  private static Settings settings(String connectionString) {
    Properties properties = new Properties();
    properties.setProperty(BusSettings.CONNECTION_STRING.key(), connectionString);
    return new Settings(properties);
  }
}
