package csgrid.cloud.files.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Opens a file that someone may just have swapped for a FIFO. That waits for a writer, and Java can
 * neither prevent nor interrupt it. So where others can write, a spare thread takes the risk.
 */
public final class FileOpener {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final Executor SPARE =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> {
            Thread thread = new Thread(work, "sga-open");
            thread.setDaemon(true);
            return thread;
          });

  private FileOpener() {}

  /** Opens a name in an open folder for reading, and follows no link. */
  public static FileChannel read(Path here) throws IOException {
    return read(here, PATIENCE);
  }

  static FileChannel read(Path here, Duration patience) throws IOException {
    if (!Handle.othersMayWriteIn(requireNonNull(here.getParent()))) {
      return FileChannel.open(here, READ, NOFOLLOW_LINKS);
    }
    CompletableFuture<FileChannel> opened = new CompletableFuture<>();
    SPARE.execute(() -> openFor(opened, here));
    try {
      return opened.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException ? (IOException) e.getCause() : new IOException(e);
    } catch (TimeoutException e) {
      abandon(opened);
      throw new FileSystemException(
          here.toString(), null, "it does not open, and may have become a FIFO");
    } catch (InterruptedException e) {
      abandon(opened);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The wait for a file was interrupted");
    }
  }

  private static void openFor(CompletableFuture<FileChannel> opened, Path here) {
    try {
      FileChannel channel = FileChannel.open(here, READ, NOFOLLOW_LINKS);
      if (!opened.complete(channel)) {
        channel.close();
      }
    } catch (IOException | RuntimeException e) {
      opened.completeExceptionally(e);
    }
  }

  private static void abandon(CompletableFuture<FileChannel> opened) throws IOException {
    if (!opened.cancel(false) && !opened.isCompletedExceptionally()) {
      opened.join().close();
    }
  }
}
