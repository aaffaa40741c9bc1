package csgrid.cloud.executor.gang;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers each ring of the {@code launch} script with a ticket that names the call's pipes. */
final class LaunchDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(LaunchDispatcher.class);

  /** Calls cost the executor threads, which no limit of the command's covers. More must wait. */
  private static final int MOST_CALLS = 1000;

  /** No folder has this name, so the script fails at once. */
  private static final String VOID_TICKET = "no-channel";

  private final ResourceScope scope = new ResourceScope();
  private final Semaphore room = new Semaphore(MOST_CALLS);
  private final Set<Contact> called = ConcurrentHashMap.newKeySet();
  private final Path wires;
  private final Function<String, Optional<OutgoingCall.Route>> routes;

  private LaunchDispatcher(Path wires, Function<String, Optional<OutgoingCall.Route>> routes) {
    this.wires = wires;
    this.routes = routes;
  }

  static LaunchDispatcher open(Path wires, Function<String, Optional<OutgoingCall.Route>> routes)
      throws IOException {
    LaunchDispatcher opened = new LaunchDispatcher(wires, routes);
    try {
      Pipes pipes = Pipes.make(opened.scope, wires, "bell", "tickets");
      FileChannel bell = pipes.bothEnds("bell");
      FileChannel tickets = pipes.bothEnds("tickets");
      opened.scope.start(() -> opened.answer(bell, tickets));
      return opened;
    } catch (IOException e) {
      opened.close();
      throw e;
    }
  }

  /**
   * Has these nodes learn the roster without a launch, so that they can reach a newcomer. The first
   * such call to a node stays open, and its end tells the node that it is no longer needed.
   */
  void sendRoster(Map<String, Contact> nodes) {
    for (String node : nodes.keySet()) {
      Contact contact = nodes.get(node);
      scope.start(called.add(contact) ? () -> attend(node, contact) : () -> call(node, false));
    }
  }

  void close() {
    scope.close();
  }

  /** Calls again after a broken connection, for as long as the node is in use. */
  private void attend(String node, Contact contact) throws InterruptedException {
    while (!scope.isClosed()
        && routes.apply(node).filter(route -> route.contact().equals(contact)).isPresent()) {
      call(node, true);
      Thread.sleep(OutgoingCall.PULSE_MILLIS);
    }
  }

  private void call(String node, boolean stay) throws InterruptedException {
    try (ResourceScope call = scope.inner()) {
      OutgoingCall.sendRoster(call, () -> routes.apply(node), stay);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Cannot tell {} of the other nodes: {}", node, e.toString());
    }
  }

  private void answer(FileChannel bell, FileChannel tickets)
      throws IOException, InterruptedException {
    ByteBuffer ring = ByteBuffer.allocate(1);
    for (long count = 1; bell.read(ring.clear()) > 0; count++) {
      room.acquire();
      ResourceScope call = scope.inner();
      call.hold(room::release);
      // The script reads ten bytes.
      String ticket = String.format(Locale.ROOT, "%010d", count);
      try {
        call.start(new OutgoingCall(call, wires.resolve(ticket), routes)::run);
      } catch (IOException e) {
        LOG.warn("Cannot set a launch up: {}", e.toString());
        call.close();
        ticket = VOID_TICKET;
      }
      Pipes.write(tickets, ticket);
    }
  }
}
