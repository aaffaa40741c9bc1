package csgrid.cloud.executor.files;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.EncodedResult;
import csgrid.cloud.store.result.Results;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntSupplier;

/**
 * Stores results. While commands wait on the node, small results gather and share one request. The
 * first of them waits for the others and writes for all.
 */
final class ResultBundler {
  static final Duration LONGEST_WAIT = Duration.ofMillis(500);

  private final Results results;
  private final StoreRetry retry;
  private final Duration longestWait;
  private final Map<String, Bundle> open = new HashMap<>();

  private static final class Bundle {
    final List<EncodedResult> members = new ArrayList<>();
    final CompletableFuture<Void> stored = new CompletableFuture<>();
    int bytes;
    boolean full;
  }

  ResultBundler(Results results, StoreRetry retry, Duration longestWait) {
    this.results = results;
    this.retry = retry;
    this.longestWait = longestWait;
  }

  /**
   * Returns once the result is in the store.
   *
   * @param backlog how many commands wait on the node
   */
  void save(EncodedResult result, IntSupplier backlog) throws IOException, InterruptedException {
    String group = result.bundleGroup().orElse(null);
    if (group == null) {
      write(List.of(result));
      return;
    }
    Bundle bundle;
    boolean leads;
    synchronized (this) {
      bundle = join(group, result, backlog.getAsInt());
      leads = bundle.members.size() == 1;
    }
    if (leads) {
      lead(group, bundle);
    } else {
      follow(bundle);
    }
  }

  /**
   * A bundle leaves when it has as many results as commands are left waiting. The SGA then has the
   * time that those take in which to send more.
   */
  private Bundle join(String group, EncodedResult result, int backlog) {
    Bundle bundle = open.computeIfAbsent(group, name -> new Bundle());
    bundle.members.add(result);
    bundle.bytes += result.bytes().length;
    // An earlier group's last bundle gets no more members, so every open one is looked at.
    Map.copyOf(open)
        .forEach(
            (name, each) -> {
              if (each.members.size() >= backlog || each.bytes > Results.MAX_BUNDLE_BYTES) {
                seal(name, each);
              }
            });
    return bundle;
  }

  private void lead(String group, Bundle bundle) throws IOException, InterruptedException {
    try {
      awaitOthers(group, bundle);
      write(bundle.members);
      bundle.stored.complete(null);
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      bundle.stored.completeExceptionally(e);
      throw e;
    }
  }

  private synchronized void awaitOthers(String group, Bundle bundle) throws InterruptedException {
    long start = System.nanoTime();
    try {
      for (long left = longestWait.toNanos(); left > 0 && !bundle.full; ) {
        NANOSECONDS.timedWait(this, left);
        left = longestWait.toNanos() - (System.nanoTime() - start);
      }
    } finally {
      seal(group, bundle);
    }
  }

  private void seal(String group, Bundle bundle) {
    bundle.full = true;
    open.remove(group, bundle);
    notifyAll();
  }

  private static void follow(Bundle bundle) throws IOException, InterruptedException {
    try {
      bundle.stored.get();
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      String reason = String.valueOf(cause.getMessage());
      throw cause instanceof StoreException
          ? new StoreException(reason, cause)
          : new IOException(reason, cause);
    }
  }

  private void write(List<EncodedResult> together) throws IOException, InterruptedException {
    retry.call(
        () -> {
          results.save(together);
          return together;
        });
  }
}
