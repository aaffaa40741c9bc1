package csgrid.cloud.store.object;

import csgrid.cloud.files.ContentHash;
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
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The threads that make requests in parallel. They end when idle. A task must not wait for other
 * tasks, or a full pool would wait for itself.
 */
public final class Workers implements Closeable {
  /** Each may hold a chunk, so together they get at most a third of a heap of 144 MB or more. */
  public static final int THREADS =
      (int)
          Math.max(
              12, Math.min(32, Runtime.getRuntime().maxMemory() / 3 / ContentHash.CHUNK_BYTES));

  /** For tasks that hold little memory. On a distant link, more at once hide more round trips. */
  private static final int WIDE_THREADS = 64;

  private static final int SMALL_BATCH = 4;
  private static final int IDLE_SECONDS = 2;

  public interface Task {
    void run() throws IOException;
  }

  public interface Action<T> {
    void accept(T input) throws IOException;
  }

  public interface Mapping<T, R> {
    R apply(T input) throws IOException;
  }

  private final ThreadPoolExecutor narrow = newPool(THREADS);
  private final ThreadPoolExecutor wide = newPool(WIDE_THREADS);

  public Batch batch() {
    return new Batch(narrow, THREADS);
  }

  /** A batch for one of many streams, which must not each hold a chunk for every thread. */
  public Batch smallBatch() {
    return new Batch(narrow, SMALL_BATCH);
  }

  /** A batch for tasks that stream, and so never hold a chunk. */
  public Batch wideBatch() {
    return new Batch(wide, WIDE_THREADS);
  }

  public <T> void forEach(Collection<T> inputs, Action<T> action) throws IOException {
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
  public <T, R> List<R> map(List<T> inputs, Mapping<T, R> mapping) throws IOException {
    Map<Integer, R> results = Collections.synchronizedMap(new TreeMap<>());
    forEach(
        IntStream.range(0, inputs.size()).boxed().collect(Collectors.toList()),
        index -> results.put(index, mapping.apply(inputs.get(index))));
    return new ArrayList<>(results.values());
  }

  /** Lets the tasks already submitted finish, since their callers are waiting for them. */
  @Override
  public void close() {
    narrow.shutdown();
    wide.shutdown();
  }

  private static ThreadPoolExecutor newPool(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Workers::newThread);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "sga-store");
    thread.setDaemon(true);
    thread.setContextClassLoader(Workers.class.getClassLoader());
    return thread;
  }

  /** The tasks of one caller. The first failure stops the rest. */
  public static final class Batch implements Closeable {
    private final ThreadPoolExecutor pool;
    private final int width;
    private final Semaphore slots;
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    private volatile boolean isClosed;

    private Batch(ThreadPoolExecutor pool, int width) {
      this.pool = pool;
      this.width = width;
      this.slots = new Semaphore(width);
    }

    /** Waits while the batch is full, which keeps a fast producer from piling up buffers. */
    public void submit(Task task) throws IOException {
      rethrow();
      acquire();
      try {
        pool.execute(() -> run(task));
      } catch (RejectedExecutionException e) {
        slots.release();
        throw new IOException("The file store is closed", e);
      }
    }

    public void await() throws IOException {
      awaitUntil(() -> false);
    }

    /** Waits until the condition, tested as each task ends, holds or no task is left. */
    public boolean awaitUntil(BooleanSupplier condition) throws IOException {
      int held = 0;
      try {
        for (; held < width && !condition.getAsBoolean(); held++) {
          acquire();
        }
      } finally {
        slots.release(held);
      }
      rethrow();
      return condition.getAsBoolean();
    }

    /** Waits for running tasks, so that none touches a file after its caller has left. */
    @Override
    public void close() {
      isClosed = true;
      slots.acquireUninterruptibly(width);
      slots.release(width);
    }

    private void run(Task task) {
      try {
        if (failure.get() == null && !isClosed) {
          task.run();
        }
      } catch (IOException | RuntimeException | Error e) {
        failure.compareAndSet(null, e);
      } finally {
        slots.release();
      }
    }

    private void acquire() throws InterruptedIOException {
      try {
        slots.acquire();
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
