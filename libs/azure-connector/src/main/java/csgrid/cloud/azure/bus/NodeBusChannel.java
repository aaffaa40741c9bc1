package csgrid.cloud.azure.bus;

import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverAsyncClient;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.Receiver;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import java.io.IOException;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** Reads the node's own session of the queue, and sends its status to the topic. */
final class NodeBusChannel implements NodeChannel {
  // Without prefetch the SDK may reorder a session.
  private static final int PREFETCH = 10;
  private static final Duration AS_LONG_AS_THE_NODE = Duration.ofDays(3650);

  private final String node;
  private final Outbox statuses;
  private final Inbox<Order> orders;
  private final ServiceBusSessionReceiverAsyncClient sessions;

  NodeBusChannel(ServiceBusClientBuilder clients, String queue, String topic, String node) {
    this.node = node;
    statuses = new Outbox(clients.sender().topicName(topic).buildAsyncClient());
    orders = new Inbox<>(queue, Order.class);
    sessions =
        clients
            .sessionReceiver()
            .queueName(queue)
            .prefetchCount(PREFETCH)
            .disableAutoComplete()
            .maxAutoLockRenewDuration(AS_LONG_AS_THE_NODE)
            .buildAsyncClient();
  }

  @Override
  public void listen(Receiver<Order> receiver) {
    orders.listen(Mono.defer(() -> sessions.acceptSession(node)), receiver);
  }

  @Override
  public void send(NodeStatus status) throws IOException {
    statuses.send(status, null);
  }

  @Override
  public void close() {
    orders.close();
    sessions.close();
    statuses.close();
  }
}
