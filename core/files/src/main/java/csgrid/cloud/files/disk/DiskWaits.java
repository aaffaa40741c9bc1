package csgrid.cloud.files.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Syncs many files at once, which a journalling file system answers with one commit. */
public final class DiskWaits {
  private static final int THREADS = 16;
  private static final ThreadPoolExecutor POOL = newPool();

  /** Work that ends in a sync. */
  public interface Wait {
    void run() throws IOException;
  }

  private DiskWaits() {}

  /** Returns or throws only when all have ended, even if the thread is interrupted. */
  public static void together(List<Wait> waits) throws IOException {
    if (waits.size() == 1) {
      waits.get(0).run();
      return;
    }
    try {
      CompletableFuture.allOf(
              waits.stream()
                  .map(wait -> CompletableFuture.runAsync(() -> unchecked(wait), POOL))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UncheckedIOException) {
        throw ((UncheckedIOException) e.getCause()).getCause();
      }
      throw e;
    }
  }

  private static void unchecked(Wait wait) {
    try {
      wait.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ThreadPoolExecutor newPool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(work, "sga-sync");
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
