package csgrid.cloud.protocol.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The threads that make requests in parallel. They end when idle. A task must not wait for other
 * tasks, or a full pool would wait for itself.
 */
final class Workers implements Closeable {
  /** Each may hold a chunk, so this also bounds memory. */
  private static final int THREADS = 12;

  private static final int IDLE_SECONDS = 2;

  interface Task {
    void run() throws IOException;
  }

  interface Action<T> {
    void accept(T input) throws IOException;
  }

  interface Mapping<T, R> {
    R apply(T input) throws IOException;
  }

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Workers::newThread);

  Workers() {
    pool.allowCoreThreadTimeOut(true);
  }

  Batch batch() {
    return new Batch();
  }

  <T> void forEach(Collection<T> inputs, Action<T> action) throws IOException {
    if (inputs.size() == 1) {
      action.accept(inputs.iterator().next());
      return;
    }
    try (Batch batch = batch()) {
      for (T input : inputs) {
        batch.submit(() -> action.accept(input));
      }
      batch.await();
    }
  }

  /** The results are in the order of the inputs. */
  <T, R> List<R> map(List<T> inputs, Mapping<T, R> mapping) throws IOException {
    Map<Integer, R> results = Collections.synchronizedMap(new TreeMap<>());
    forEach(
        IntStream.range(0, inputs.size()).boxed().collect(Collectors.toList()),
        index -> results.put(index, mapping.apply(inputs.get(index))));
    return new ArrayList<>(results.values());
  }

  /** Lets the tasks already submitted finish, since their callers are waiting for them. */
  @Override
  public void close() {
    pool.shutdown();
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "sga-store");
    thread.setDaemon(true);
    thread.setContextClassLoader(Workers.class.getClassLoader());
    return thread;
  }

  /** The tasks of one caller. The first failure stops the rest. */
  final class Batch implements Closeable {
    private final Semaphore slots = new Semaphore(THREADS);
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    /** Waits while the batch is full, which keeps a fast producer from piling up buffers. */
    void submit(Task task) throws IOException {
      rethrow();
      acquire(1);
      try {
        pool.execute(() -> run(task));
      } catch (RejectedExecutionException e) {
        slots.release();
        throw new IOException("The file store is closed", e);
      }
    }

    void await() throws IOException {
      acquire(THREADS);
      slots.release(THREADS);
      rethrow();
    }

    /** Waits for running tasks, so that none touches a file after its caller has left. */
    @Override
    public void close() {
      failure.compareAndSet(null, new IOException("The batch is closed"));
      slots.acquireUninterruptibly(THREADS);
      slots.release(THREADS);
    }

    private void run(Task task) {
      try {
        if (failure.get() == null) {
          task.run();
        }
      } catch (IOException | RuntimeException | Error e) {
        failure.compareAndSet(null, e);
      } finally {
        slots.release();
      }
    }

    private void acquire(int count) throws InterruptedIOException {
      try {
        slots.acquire(count);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("The transfer was interrupted");
      }
    }

    private void rethrow() throws IOException {
      Throwable thrown = failure.get();
      if (thrown instanceof IOException) {
        throw (IOException) thrown;
      } else if (thrown instanceof RuntimeException) {
        throw (RuntimeException) thrown;
      } else if (thrown != null) {
        throw (Error) thrown;
      }
    }
  }
}
