package csgrid.cloud.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * A TCP proxy on loopback that counts traffic and delivers it late. It goes on reading while bytes
 * wait, so the delay does not cap bandwidth. A new connection costs one more round trip.
 */
final class LatencyProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int PIECE_BYTES = 256 << 10;
  private static final int PIECES_IN_FLIGHT = 4096;

  record Traffic(long requests, long sent, long received) {
    Traffic since(Traffic start) {
      return new Traffic(requests - start.requests, sent - start.sent, received - start.received);
    }
  }

  private final ServerSocket listener = new ServerSocket(0, 256, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool(LatencyProxy::daemon);
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final String direct;
  private final int targetPort;
  private final long roundTripNanos;

  /** Stands before the storage account of a connection string, which must be on loopback. */
  LatencyProxy(String connectionString, Duration roundTrip) throws IOException {
    this.direct = connectionString;
    this.targetPort = URI.create(direct.replaceFirst(".*BlobEndpoint=([^;]*).*", "$1")).getPort();
    this.roundTripNanos = roundTrip.toNanos();
    background(this::accept);
  }

  String connectionString() {
    return direct.replace(":" + targetPort + "/", ":" + listener.getLocalPort() + "/");
  }

  Traffic traffic() {
    return new Traffic(requests.get(), sent.get(), received.get());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private boolean accept() throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      background(() -> serve(client));
    }
    return true;
  }

  private boolean serve(Socket client) throws Exception {
    try (client;
        Socket server = new Socket(LOOPBACK, targetPort)) {
      sleepUntil(System.nanoTime() + roundTripNanos);
      // HTTP/1.1 takes turns, so a request starts whenever the client speaks after the server.
      AtomicBoolean answered = new AtomicBoolean(true);
      IntConsumer countUp =
          bytes -> {
            sent.addAndGet(bytes);
            requests.addAndGet(answered.getAndSet(false) ? 1 : 0);
          };
      IntConsumer countDown =
          bytes -> {
            received.addAndGet(bytes);
            answered.set(true);
          };
      background(() -> relay(client, server, countUp));
      return relay(server, client, countDown);
    }
  }

  private boolean relay(Socket from, Socket to, IntConsumer count) throws Exception {
    BlockingQueue<Piece> line = new ArrayBlockingQueue<>(PIECES_IN_FLIGHT);
    Future<Boolean> delivery = threads.submit(() -> deliver(line, to));
    byte[] buffer = new byte[PIECE_BYTES];
    try {
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        count.accept(length);
        line.put(new Piece(Arrays.copyOf(buffer, length), System.nanoTime() + roundTripNanos / 2));
      }
    } finally {
      line.put(new Piece(new byte[0], System.nanoTime()));
    }
    return delivery.get();
  }

  private static boolean deliver(BlockingQueue<Piece> line, Socket to) throws Exception {
    to.setTcpNoDelay(true);
    for (Piece piece = line.take(); piece.bytes.length > 0; piece = line.take()) {
      sleepUntil(piece.dueNanos);
      to.getOutputStream().write(piece.bytes);
    }
    to.shutdownOutput();
    return true;
  }

  /** A fault ends only its own connection, and the client at its end reports it. */
  private void background(Callable<Boolean> task) {
    Future<Boolean> unused = threads.submit(task);
  }

  private static void sleepUntil(long nanos) {
    for (long left; (left = nanos - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "latency-proxy");
    thread.setDaemon(true);
    return thread;
  }

  private static final class Piece {
    final byte[] bytes;
    final long dueNanos;

    Piece(byte[] bytes, long dueNanos) {
      this.bytes = bytes;
      this.dueNanos = dueNanos;
    }
  }
}
