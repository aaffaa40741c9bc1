package csgrid.cloud.executor;

import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.Receiver;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A channel whose other end is the test. Messages pass through their real encoding. */
final class FakeChannel implements NodeChannel {
  final List<NodeStatus> sent = new CopyOnWriteArrayList<>();
  final AtomicInteger refusals = new AtomicInteger();
  volatile boolean down;
  private Receiver<Order> receiver;

  void deliver(Order order) throws IOException {
    receiver.receive(Messages.decode(Messages.encode(order), Order.class));
  }

  List<NodeStatus> heartbeats() {
    return sent.stream().filter(status -> status.figures() != null).toList();
  }

  List<AttemptStatus> newsOf(String key) {
    return sent.stream()
        .filter(status -> status.figures() == null)
        .flatMap(status -> status.attempts().stream())
        .filter(attempt -> attempt.attemptKey().equals(key))
        .toList();
  }

  List<Outcome> outcomesOf(String key) {
    return newsOf(key).stream().map(AttemptStatus::outcome).filter(Objects::nonNull).toList();
  }

  @Override
  public void listen(Receiver<Order> receiver) {
    this.receiver = receiver;
  }

  @Override
  public void send(NodeStatus status) throws IOException {
    if (down) {
      refusals.incrementAndGet();
      throw new IOException("the channel is down");
    }
    sent.add(Messages.decode(Messages.encode(status), NodeStatus.class));
  }

  @Override
  public void close() {}
}
