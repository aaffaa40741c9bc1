package csgrid.cloud.ssh;

import csgrid.cloud.ssh.script.ConnectionLostException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives each running script a connection of its own, because JSch stalls every channel of a session
 * behind one slow reader. A watch thread enforces deadlines, and lives only while connections do.
 */
final class ConnectionPool {
  private static final long WATCH_MILLIS = 250;

  private final SshTarget target;
  private final LoginThrottle logins;
  private final Set<Connection> all = new HashSet<>();
  private final Deque<Connection> idle = new ArrayDeque<>();
  private @Nullable Thread watch;
  private boolean closed;

  ConnectionPool(SshTarget target) {
    this.target = target;
    this.logins = new LoginThrottle(target, System::currentTimeMillis);
  }

  /** The connection used last, which may have died unnoticed. */
  synchronized @Nullable Connection takeIdle() {
    Connection connection = idle.pollFirst();
    if (connection != null) {
      connection.clearDeadline();
    }
    return connection;
  }

  Connection connect() throws IOException {
    Connection connection = new Connection(target);
    try {
      logins.attempt(
          () -> {
            add(connection);
            connection.logIn();
          });
      return connection;
    } catch (IOException | RuntimeException e) {
      discard(connection);
      throw e;
    }
  }

  synchronized void giveBack(Connection connection) {
    if (!closed) {
      connection.endAfter(target.idleTimeout(), "it was unused for");
      idle.addFirst(connection);
    }
  }

  void discard(Connection connection) {
    connection.end("the command was closed");
    synchronized (this) {
      all.remove(connection);
    }
  }

  /** When one idle connection turns out dead, waiting on each of the others is time lost. */
  void discardIdle() {
    for (Connection connection = takeIdle(); connection != null; connection = takeIdle()) {
      discard(connection);
    }
  }

  void close() {
    List<Connection> open;
    Thread watcher;
    synchronized (this) {
      closed = true;
      open = new ArrayList<>(all);
      all.clear();
      idle.clear();
      watcher = watch;
      notifyAll();
    }
    open.forEach(connection -> connection.end("this side closed the connection"));
    try {
      for (Connection connection : open) {
        connection.awaitEnd();
      }
      if (watcher != null) {
        watcher.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void add(Connection connection) throws IOException {
    if (closed) {
      throw new ConnectionLostException("The connection to " + target + " is closed", null);
    }
    all.add(connection);
    if (watch == null) {
      watch = new Thread(this::watchConnections, "ssh-watch " + target);
      watch.setDaemon(true);
      watch.start();
    }
  }

  private void watchConnections() {
    for (List<Connection> open = nextRound(); !open.isEmpty(); open = nextRound()) {
      open.forEach(Connection::endIfOverdue);
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Waking early only brings a round forward.
  private synchronized List<Connection> nextRound() {
    try {
      if (!closed) {
        wait(WATCH_MILLIS);
      }
    } catch (InterruptedException e) {
      // Deadlines must hold for as long as there are connections.
    }
    for (Connection connection : new ArrayList<>(idle)) {
      if (!connection.isOpen()) {
        idle.remove(connection);
        all.remove(connection);
      }
    }
    if (all.isEmpty()) {
      watch = null;
    }
    return new ArrayList<>(all);
  }
}
