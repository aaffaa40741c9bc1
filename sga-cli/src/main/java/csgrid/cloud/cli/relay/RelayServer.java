package csgrid.cloud.cli.relay;

import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.client.ServerFolder;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens for {@link RelayClient} on a socket in the server's private folder. Nothing depends on
 * it: a client that is not answered does the work itself.
 */
public final class RelayServer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(RelayServer.class);
  private static final int FINISH_SECONDS = 30;
  private static final int BACKLOG = 1_024;

  private final ServerFolder folder;
  private final CommandService service;
  private final Set<SocketChannel> clients = ConcurrentHashMap.newKeySet();
  private final ServerSocketChannel socket;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "sga-relay");
            thread.setDaemon(true);
            return thread;
          });

  /** The caller has claimed the folder, and gives the service as its owner has it. */
  public RelayServer(ServerFolder folder, CommandService service) throws IOException {
    this.folder = folder;
    this.service = service;
    folder.state();
    Files.deleteIfExists(folder.relaySocket());
    socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      socket.bind(UnixDomainSocketAddress.of(folder.relaySocket()), BACKLOG);
      threads.execute(this::acceptAll);
    } catch (IOException e) {
      LOG.debug("The folder's path is too long for a socket, or its disk has none", e);
    }
  }

  private void acceptAll() {
    while (socket.isOpen()) {
      // Making its parser takes some milliseconds, which the next client need not wait for.
      RelayedSubmit next = new RelayedSubmit(folder, service);
      try {
        SocketChannel client = socket.accept();
        clients.add(client);
        try {
          threads.execute(
              () -> {
                try {
                  next.serve(client);
                } finally {
                  clients.remove(client);
                }
              });
        } catch (RejectedExecutionException closing) {
          client.close();
        }
      } catch (IOException e) {
        LOG.debug("No client was accepted", e);
        LockSupport.parkNanos(socket.isOpen() ? TimeUnit.SECONDS.toNanos(1) : 0);
      }
    }
  }

  /** After a drain, takes no more clients, and gives the present ones time to hear the end. */
  public void finish() throws IOException, InterruptedException {
    socket.close();
    threads.shutdown();
    threads.awaitTermination(FINISH_SECONDS, TimeUnit.SECONDS);
  }

  /** The clients that still wait are told that the server has stopped answering. */
  @Override
  public void close() throws IOException {
    socket.close();
    threads.shutdown();
    for (SocketChannel client : clients) {
      client.close();
    }
    Files.deleteIfExists(folder.relaySocket());
  }
}
