package csgrid.cloud.azure.bus;

import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import csgrid.cloud.protocol.channel.Receiver;
import csgrid.cloud.protocol.channel.ServerChannel;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import java.io.IOException;
import java.time.Duration;
import reactor.core.publisher.Mono;

/**
 * Sends each order to its node's session of the queue, and reads all status from a subscription.
 */
final class ServerBusChannel implements ServerChannel {
  private static final int PREFETCH = 200;

  private final Outbox orders;
  private final Outbox echoes;
  private final Inbox<NodeStatus> statuses;
  private final ServiceBusClientBuilder.ServiceBusReceiverClientBuilder receivers;

  ServerBusChannel(
      ServiceBusClientBuilder clients, String queue, String topic, String subscription) {
    orders = new Outbox(clients.sender().queueName(queue).buildAsyncClient());
    echoes = new Outbox(clients.sender().topicName(topic).buildAsyncClient());
    statuses = new Inbox<>(topic + "/subscriptions/" + subscription, NodeStatus.class);
    receivers =
        clients
            .receiver()
            .topicName(topic)
            .subscriptionName(subscription)
            .prefetchCount(PREFETCH)
            .disableAutoComplete()
            .maxAutoLockRenewDuration(Duration.ZERO);
  }

  void verify() throws IOException {
    orders.verify();
    echoes.verify();
  }

  @Override
  public void listen(Receiver<NodeStatus> receiver) {
    statuses.listen(Mono.fromSupplier(receivers::buildAsyncClient), receiver);
  }

  @Override
  public void send(String node, Order order) throws IOException {
    orders.send(order, node);
  }

  @Override
  public void echo(String node) throws IOException {
    echoes.send(NodeStatus.echoFor(node), null);
  }

  @Override
  public void close() {
    statuses.close();
    orders.close();
    echoes.close();
  }
}
