package csgrid.cloud.server.work;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Work in lanes that do not hold each other up. A lane's items are taken in the order in which they
 * came: at once when there is no backlog, and in batches when there is.
 */
public final class Lanes<T> implements AutoCloseable {
  private static final long END_LIMIT_SECONDS = 30;

  private final int workersPerLane;
  private final int batchSize;
  private final Worker<T> worker;
  private final Consumer<Throwable> failures;
  private final ExecutorService threads;
  private final CountDownLatch begun = new CountDownLatch(1);
  private final Map<String, Lane<T>> lanes = new HashMap<>();

  /** Deals with some items of one lane. */
  public interface Worker<T> {
    void work(List<T> items) throws IOException;
  }

  private static final class Lane<T> {
    final Deque<T> waiting = new ArrayDeque<>();
    int workers;
  }

  /** {@code failures} hears of whatever a worker throws before the lanes are closed. */
  public Lanes(
      String name,
      int workersPerLane,
      int batchSize,
      Worker<T> worker,
      Consumer<Throwable> failures) {
    this.workersPerLane = workersPerLane;
    this.batchSize = batchSize;
    this.worker = worker;
    this.failures = failures;
    this.threads =
        Executors.newCachedThreadPool(
            work -> {
              Thread thread = new Thread(work, "sga-" + name);
              thread.setDaemon(true);
              return thread;
            });
  }

  /** Until this call items only gather. */
  public void begin() {
    begun.countDown();
  }

  /** What is not done by {@link #close} is dropped; the next start finds it again. */
  public synchronized void add(String name, List<T> items) {
    if (threads.isShutdown() || items.isEmpty()) {
      return;
    }
    Lane<T> lane = lanes.computeIfAbsent(name, key -> new Lane<>());
    lane.waiting.addAll(items);
    for (int left = items.size(); left > 0 && lane.workers < workersPerLane; left -= batchSize) {
      lane.workers++;
      threads.execute(() -> work(name, lane));
    }
  }

  public boolean isClosed() {
    return threads.isShutdown();
  }

  @Override
  public void close() {
    synchronized (this) {
      threads.shutdown();
    }
    begin();
    try {
      if (!threads.awaitTermination(1, TimeUnit.SECONDS)) {
        threads.shutdownNow();
        threads.awaitTermination(END_LIMIT_SECONDS, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      threads.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }

  private void work(String name, Lane<T> lane) {
    try {
      begun.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (List<T> batch = next(name, lane); !batch.isEmpty(); batch = next(name, lane)) {
      try {
        worker.work(batch);
      } catch (IOException | RuntimeException | Error e) {
        if (!isClosed()) {
          failures.accept(e);
        }
      }
    }
  }

  private synchronized List<T> next(String name, Lane<T> lane) {
    List<T> batch = new ArrayList<>();
    while (!isClosed() && batch.size() < batchSize && !lane.waiting.isEmpty()) {
      batch.add(lane.waiting.remove());
    }
    if (batch.isEmpty() && --lane.workers == 0) {
      lanes.remove(name);
    }
    return batch;
  }
}
