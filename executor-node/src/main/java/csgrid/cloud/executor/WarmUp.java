package csgrid.cloud.executor;

import csgrid.cloud.executor.linux.Descriptor;
import csgrid.cloud.files.Json;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.view.SyscallFilter;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does the slow first use of the libraries beside the rest of the start, and not in the way of the
 * first command. Whatever fails here is met again, and reported, by the real work.
 */
final class WarmUp {
  private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

  private interface Work {
    void run() throws IOException;
  }

  private WarmUp() {}

  static void messages() {
    inBackground(
        () -> {
          Json.MAPPER.writerFor(ImmutableNodeStatus.class);
          Json.MAPPER.readerFor(Order.class);
          Json.MAPPER.writerFor(ImmutableAttemptStatus.class);
          Json.MAPPER.writerFor(ImmutableOutcome.class);
        });
  }

  static void systemCalls() {
    inBackground(() -> Descriptor.holding(SyscallFilter.program()).close());
  }

  static void connections(NodeConnector.Connection cloud) {
    inBackground(cloud.channel()::connect);
    inBackground(() -> cloud.store().loadResult("none"));
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | RuntimeException e) {
                LOG.debug("A warm-up failed", e);
              }
            },
            "warm-up");
    thread.setDaemon(true);
    thread.start();
  }
}
