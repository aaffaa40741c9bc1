package csgrid.cloud.executor.departure;

import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.Receiver;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import java.io.IOException;

/** A channel on which every order puts off a departure, and every status tells of one. */
public record DepartingChannel(NodeChannel channel, Departure departure) implements NodeChannel {
  @Override
  public void listen(Receiver<Order> receiver) {
    channel.listen(
        order -> {
          // First, so that the node cannot decide to leave while it takes this order.
          departure.heardOrder();
          receiver.receive(order);
        });
  }

  @Override
  public void send(NodeStatus status) throws IOException {
    String reason = departure.reason();
    channel.send(
        ImmutableNodeStatus.copyOf(status)
            .withLeaving(reason)
            .withEvicted(reason != null && departure.isEvicted()));
  }

  @Override
  public void close() {
    channel.close();
  }
}
