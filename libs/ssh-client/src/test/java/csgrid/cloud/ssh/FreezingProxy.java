package csgrid.cloud.ssh;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A loopback relay that can stop passing bytes without closing anything, as a dead link does. */
final class FreezingProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final Set<Socket> frozen = ConcurrentHashMap.newKeySet();
  private final SshTarget target;

  FreezingProxy(SshTarget target) throws IOException {
    this.target = target;
    listener.setReceiveBufferSize(16 << 10);
    inBackground(this::accept);
  }

  ImmutableSshTarget target() {
    return ImmutableSshTarget.copyOf(target).withPort(listener.getLocalPort());
  }

  /** Freezes the connections that exist. New ones work. */
  void freeze() {
    frozen.addAll(sockets);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void accept() throws IOException {
    while (true) {
      Socket near = listener.accept();
      Socket far = new Socket(target.host(), target.port());
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      sockets.addAll(List.of(near, far));
      inBackground(() -> relay(near, far));
      inBackground(() -> relay(far, near));
    }
  }

  private void relay(Socket from, Socket to) throws IOException {
    byte[] bytes = new byte[16 << 10];
    for (int count; (count = from.getInputStream().read(bytes)) >= 0 && !frozen.contains(from); ) {
      to.getOutputStream().write(bytes, 0, count);
    }
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // A socket's end is the thread's end.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private interface Work {
    void run() throws IOException;
  }
}
