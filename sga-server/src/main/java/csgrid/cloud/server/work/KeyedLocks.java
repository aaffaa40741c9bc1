package csgrid.cloud.server.work;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.Set;

/** A lock for each of any number of names. A thread may not take one that it holds. */
public final class KeyedLocks {
  private final Set<String> held = new HashSet<>();

  /** What is done under a lock. */
  public interface Work<T, E extends Exception> {
    T run() throws IOException, E;
  }

  public <T, E extends Exception> T holding(String key, Work<T, E> work) throws IOException, E {
    take(key);
    try {
      return work.run();
    } finally {
      release(key);
    }
  }

  private synchronized void take(String key) throws InterruptedIOException {
    try {
      while (!held.add(key)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The server is stopping");
    }
  }

  private synchronized void release(String key) {
    held.remove(key);
    notifyAll();
  }
}
