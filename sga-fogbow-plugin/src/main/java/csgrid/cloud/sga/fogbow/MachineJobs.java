package csgrid.cloud.sga.fogbow;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs blocking work on threads of its own, one piece at a time for each machine. Thread-safe. */
final class MachineJobs implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MachineJobs.class);
  private static final long END_LIMIT_MILLIS = 10_000;

  private final Map<String, Job<Void>> byMachine = new HashMap<>();
  private final Set<Job<?>> running = ConcurrentHashMap.newKeySet();
  private boolean closed;

  synchronized <T> CompletableFuture<T> run(Work<T> work) {
    return start(new Job<>("call", false, work, null)).result;
  }

  /** Joins the ordering in hand, if there is one. Cancelling the result interrupts the work. */
  synchronized CompletableFuture<Void> order(String machine, Work<Void> work) {
    Job<Void> earlier = byMachine.get(machine);
    if (earlier != null && !earlier.deletes && !earlier.result.isDone()) {
      return earlier.result;
    }
    return queue(machine, new Job<>(machine, false, work, earlier));
  }

  /** A deletion that has answered no longer counts, though its thread may not have ended. */
  synchronized boolean isBusy(String machine) {
    Job<Void> job = byMachine.get(machine);
    return job != null && !(job.deletes && job.result.isDone());
  }

  /**
   * Fails the ordering in hand at once. The work starts when that has ended, so that an order that
   * is on its way to Fogbow is not missed.
   */
  CompletableFuture<Void> delete(String machine, Work<Void> work) {
    Job<Void> earlier;
    CompletableFuture<Void> result;
    synchronized (this) {
      earlier = byMachine.get(machine);
      if (earlier != null && earlier.deletes && !earlier.result.isDone()) {
        return earlier.result;
      }
      result = queue(machine, new Job<>(machine, true, work, earlier));
    }
    for (Job<?> job = earlier; job != null; job = job.earlier) {
      job.stop("Machine " + machine + " was deleted while it was being ordered");
    }
    return result;
  }

  /** Fails and interrupts all work, without waiting for it. */
  void stop() {
    synchronized (this) {
      closed = true;
    }
    running.forEach(job -> job.stop("The SGA is stopping"));
  }

  @Override
  public void close() {
    stop();
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(END_LIMIT_MILLIS);
    try {
      for (Job<?> job : running) {
        TimeUnit.NANOSECONDS.timedJoin(job.thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private CompletableFuture<Void> queue(String machine, Job<Void> job) {
    if (!closed) {
      byMachine.put(machine, job);
    }
    return start(job).result;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private <T> Job<T> start(Job<T> job) {
    if (closed) {
      job.stop("The SGA is stopping");
      return job;
    }
    running.add(job);
    job.result.whenComplete(
        (value, failure) -> {
          if (job.result.isCancelled()) {
            job.thread.interrupt();
          }
        });
    job.thread.setDaemon(true);
    job.thread.setContextClassLoader(MachineJobs.class.getClassLoader());
    job.thread.start();
    return job;
  }

  private synchronized void ended(Job<?> job) {
    byMachine.values().remove(job);
    running.remove(job);
  }

  /** It completes the result, and may go on after that. */
  interface Work<T> {
    void run(CompletableFuture<T> result) throws IOException;
  }

  private final class Job<T> {
    final CompletableFuture<T> result = new CompletableFuture<>();
    final Thread thread;
    final boolean deletes;
    volatile @Nullable Job<?> earlier;

    Job(String name, boolean deletes, Work<T> work, @Nullable Job<?> earlier) {
      this.deletes = deletes;
      this.earlier = earlier;
      this.thread = new Thread(() -> run(work), "sga-fogbow-" + name);
    }

    void stop(String reason) {
      result.completeExceptionally(new InterruptedIOException(reason));
      thread.interrupt();
    }

    private void run(Work<T> work) {
      try {
        awaitEarlier();
        if (!result.isDone()) {
          work.run(result);
        }
      } catch (IOException e) {
        result.completeExceptionally(e);
      } catch (RuntimeException | LinkageError e) {
        LOG.error("{} failed", thread.getName(), e);
        result.completeExceptionally(e);
      } finally {
        ended(this);
      }
    }

    /** An interrupt cannot end this wait, or a later job would overtake the earlier one. */
    private void awaitEarlier() {
      for (Job<?> job = earlier; job != null; job = earlier) {
        try {
          job.thread.join();
          earlier = null;
        } catch (InterruptedException e) {
          result.completeExceptionally(e);
        }
      }
    }
  }
}
