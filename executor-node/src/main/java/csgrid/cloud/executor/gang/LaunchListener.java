package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.EOFException;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for one attempt, and admits only callers that know its secret. */
final class LaunchListener {
  private static final Logger LOG = LoggerFactory.getLogger(LaunchListener.class);
  private static final int BACKLOG = 256;
  private static final int MOST_STRANGERS = 64;
  private static final int GREETING_MILLIS = 10_000;
  private static final int SILENCE_MILLIS = 60 * OutgoingCall.PULSE_MILLIS;
  private static final int FAREWELL_SECONDS = 2;
  private static final int ALL_CALLS = Integer.MAX_VALUE;

  /** What is known of the command's first node. */
  enum FirstNode {
    /** It has never called, or its pulses have stopped. */
    SILENT,
    PRESENT,
    /** It has hung up, since its command has ended or has let this node go. */
    FINISHED
  }

  private final ResourceScope scope;
  private final ServerSocket listener;
  private final Contact contact;
  private final GangFolder folder;
  private final Runnable told;
  private final FileChannel bell;
  private final Semaphore strangers = new Semaphore(MOST_STRANGERS);
  private final Semaphore calls = new Semaphore(ALL_CALLS);
  private final AtomicLong count = new AtomicLong();
  private final AtomicReference<FirstNode> firstNode = new AtomicReference<>(FirstNode.SILENT);

  private LaunchListener(ResourceScope scope, GangFolder folder, Runnable told) throws IOException {
    this.told = told;
    this.scope = scope;
    this.folder = folder;
    this.bell = Pipes.make(scope, folder.wires(), "bell").bothEnds("bell");
    this.listener = scope.hold(new ServerSocket(0, BACKLOG, folder.machine()));
    this.contact =
        Contact.create(folder.machine(), listener.getLocalPort(), folder.view().tunnel());
  }

  /** {@code told} hears of each roster, once the folder shows it. */
  static LaunchListener open(GangFolder folder, Runnable told) throws IOException {
    ResourceScope scope = new ResourceScope();
    try {
      LaunchListener opened = new LaunchListener(scope, folder, told);
      scope.start(opened::admit);
      LOG.info("Listening for the command's first node on {}", opened.contact);
      return opened;
    } catch (IOException e) {
      scope.close();
      throw e;
    }
  }

  Contact contact() {
    return contact;
  }

  FirstNode firstNode() {
    return requireNonNull(firstNode.get());
  }

  /** Gives the calls, whose processes have ended, a moment to deliver their last output. */
  void close() {
    try {
      if (!scope.isClosed() && !calls.tryAcquire(ALL_CALLS, FAREWELL_SECONDS, SECONDS)) {
        LOG.info("Cutting off launches whose output is not being read");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      scope.close();
    }
  }

  private void admit() throws IOException, InterruptedException {
    while (true) {
      strangers.acquire();
      ResourceScope call = scope.inner();
      Socket socket = call.hold(listener.accept());
      call.start(() -> serve(call, socket));
    }
  }

  private void serve(ResourceScope call, Socket socket) throws IOException, InterruptedException {
    LaunchSocket wire;
    try {
      socket.setSoTimeout(GREETING_MILLIS);
      wire = new LaunchSocket(socket);
      if (!MessageDigest.isEqual(
          contact.secret().getBytes(UTF_8), wire.expect(LaunchSocket.SECRET))) {
        LOG.warn("Refused {}, which is not the command's first node", socket.getInetAddress());
        throw new IOException("the secret is wrong");
      }
      socket.setSoTimeout(0);
    } finally {
      strangers.release();
    }
    folder.show(Roster.receive(wire));
    firstNode.compareAndSet(FirstNode.SILENT, FirstNode.PRESENT);
    told.run();
    LaunchSocket.Frame next = wire.receive();
    if (next.kind() == LaunchSocket.PULSE) {
      socket.setSoTimeout(SILENCE_MILLIS);
      firstNode.set(awaitLastPulse(wire));
      call.close();
    } else if (next.kind() == LaunchSocket.LINE && calls.tryAcquire()) {
      call.hold(calls::release);
      String name = Long.toString(count.incrementAndGet());
      new IncomingCall(call, wire, next.bytes(), folder.wires().resolve(name))
          .run(() -> Pipes.write(bell, name + "\n"));
    } else {
      throw new IOException("the attempt has ended");
    }
  }

  private FirstNode awaitLastPulse(LaunchSocket wire) {
    try {
      while (true) {
        firstNode.set(FirstNode.PRESENT);
        wire.receive();
      }
    } catch (EOFException e) {
      return FirstNode.FINISHED;
    } catch (IOException e) {
      return FirstNode.SILENT;
    }
  }
}
