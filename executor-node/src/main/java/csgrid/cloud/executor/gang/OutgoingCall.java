package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Carries one run of the {@code launch} script to another node. The secret stays on this side. */
final class OutgoingCall {
  static final int PULSE_MILLIS = 5000;

  private static final int CONNECT_MILLIS = 20_000;
  private static final String BROKEN_PIPE = "141";

  /** The way to a node, and the roster to show there. */
  record Route(Contact contact, Roster roster) {}

  private final ResourceScope scope;
  private final Pipes pipes;
  private final Function<String, Optional<Route>> routes;

  OutgoingCall(ResourceScope scope, Path folder, Function<String, Optional<Route>> routes)
      throws IOException {
    this.scope = scope;
    this.pipes = Pipes.makeFolder(scope, folder, "request", "in", "out", "err", "exit");
    this.routes = routes;
  }

  /**
   * A call without a line. The roster is the latest as of the connection.
   *
   * @param stay whether to send pulses afterwards, for as long as the node is in use
   */
  static void sendRoster(ResourceScope scope, Supplier<Optional<Route>> route, boolean stay)
      throws IOException, InterruptedException {
    Contact contact = route.get().orElseThrow(EOFException::new).contact();
    Socket socket = scope.hold(new Socket(Proxy.NO_PROXY));
    socket.connect(new InetSocketAddress(contact.address(), contact.port()), CONNECT_MILLIS);
    LaunchSocket wire = new LaunchSocket(socket);
    wire.send(LaunchSocket.SECRET, contact.secret());
    route.get().orElseThrow(EOFException::new).roster().send(wire);
    while (stay && route.get().filter(now -> now.contact().equals(contact)).isPresent()) {
      wire.send(LaunchSocket.PULSE, "");
      Thread.sleep(PULSE_MILLIS);
    }
  }

  void run() throws IOException {
    FileChannel request = pipes.reader("request");
    List<byte[]> words = readWords(request);
    scope.start(() -> closeWithScript(request));
    String code;
    try (FileChannel out = pipes.writer("out");
        FileChannel err = pipes.writer("err")) {
      String node = new String(words.get(0), UTF_8);
      try {
        code = call(node, words.get(1), out, err);
      } catch (IOException e) {
        Pipes.write(err, "launch: " + node + ": " + e.getMessage() + "\n");
        code = LaunchSocket.FAILED;
      }
    }
    try (FileChannel exit = pipes.writer("exit")) {
      Pipes.write(exit, code + "\n");
    }
  }

  private String call(String node, byte[] line, FileChannel out, FileChannel err)
      throws IOException {
    Route route =
        routes
            .apply(node)
            .orElseThrow(
                () -> new IOException("not one of this command's nodes. $SGA_HOSTFILE lists them"));
    if (line.length >= LaunchSocket.LARGEST) {
      throw new IOException("the command exceeds 128 KiB. Put it in a script");
    }
    Contact contact = route.contact();
    try (Socket socket = scope.hold(new Socket(Proxy.NO_PROXY))) {
      try {
        socket.connect(new InetSocketAddress(contact.address(), contact.port()), CONNECT_MILLIS);
      } catch (IOException e) {
        throw new IOException(
            "cannot connect to %s (%s). The node has gone, or a firewall lies between the nodes"
                .formatted(contact, e.getMessage()),
            e);
      }
      return converse(new LaunchSocket(socket), route, line, out, err);
    }
  }

  private String converse(
      LaunchSocket wire, Route route, byte[] line, FileChannel out, FileChannel err)
      throws IOException {
    try {
      wire.send(LaunchSocket.SECRET, route.contact().secret());
      route.roster().send(wire);
      wire.send(LaunchSocket.LINE, line);
      scope.start(() -> feed(wire));
      while (true) {
        LaunchSocket.Frame frame = wire.receive();
        if (frame.kind() == LaunchSocket.EXIT) {
          return new String(frame.bytes(), UTF_8);
        }
        if (frame.kind() != LaunchSocket.PULSE
            && !Pipes.offer(frame.kind() == LaunchSocket.OUTPUT ? out : err, frame.bytes())) {
          return BROKEN_PIPE;
        }
      }
    } catch (IOException e) {
      throw new IOException("the node ended the connection before the command had ended", e);
    }
  }

  @SuppressWarnings("EmptyCatch")
  private void feed(LaunchSocket wire) {
    try {
      wire.sendAll(LaunchSocket.INPUT, pipes.reader("in"));
      wire.send(LaunchSocket.INPUT_END, "");
    } catch (IOException e) {
      // Output may still be on its way, and its reader will find out what happened.
    }
  }

  private void closeWithScript(FileChannel request) throws IOException {
    ByteBuffer ignored = ByteBuffer.allocate(512);
    while (request.read(ignored) >= 0) {
      ignored.clear();
    }
    scope.close();
  }

  /** The node and the line, each ended by a NUL. What exceeds a frame is dropped. */
  private static List<byte[]> readWords(FileChannel request) throws IOException {
    List<byte[]> words = new ArrayList<>();
    ByteArrayOutputStream word = new ByteArrayOutputStream();
    ByteBuffer piece = ByteBuffer.allocate(4096);
    while (words.size() < 2) {
      if (request.read(piece.clear()) < 0) {
        throw new EOFException("the launch ended before it had named a command");
      }
      for (piece.flip(); piece.hasRemaining() && words.size() < 2; ) {
        byte next = piece.get();
        if (next == 0) {
          words.add(word.toByteArray());
          word.reset();
        } else if (word.size() < LaunchSocket.LARGEST) {
          word.write(next);
        }
      }
    }
    return words;
  }
}
