package csgrid.cloud.executor.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies one of a command's outputs to a file. Past the limit it keeps the beginning and the end,
 * and goes on reading, so the command neither blocks nor gets SIGPIPE.
 */
final class CappedLog {
  private static final Logger LOG = LoggerFactory.getLogger(CappedLog.class);
  private static final int LONGEST_TAIL = 64 << 10;
  private static final int PIPE_SIZE = 64 << 10;

  private final OutputStream file;
  private final long limit;
  private final long headSize;
  private final byte[] tail;
  private final CountDownLatch drained = new CountDownLatch(1);
  private long total;
  private long unwritten;
  private boolean closed;

  CappedLog(Path path, long limit) throws IOException {
    // Unlike a channel, this stream survives an interrupt.
    this.file = new FileOutputStream(path.toFile());
    this.limit = limit;
    this.tail = new byte[(int) Math.max(1, Math.min(LONGEST_TAIL, limit / 2))];
    this.headSize = limit - tail.length;
  }

  void drain(InputStream pipe) {
    byte[] buffer = new byte[PIPE_SIZE];
    try (pipe) {
      for (int count = pipe.read(buffer); count >= 0; count = pipe.read(buffer)) {
        add(buffer, count);
      }
    } catch (IOException e) {
      LOG.warn("Cannot read a command's output: {}", e.toString());
    } finally {
      drained.countDown();
    }
  }

  /** The wait is bounded because a process that slipped away may hold the pipe open. */
  void awaitDrained() throws InterruptedException {
    if (!drained.await(5, TimeUnit.SECONDS)) {
      LOG.warn("A process outlives its command, and its further output is dropped");
    }
  }

  synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (file) {
      if (total > limit) {
        note((total - limit) + " bytes cut here, because sga_command_log_limit is " + limit);
      }
      long held = Math.max(0, total - headSize);
      int oldest = (int) (held % tail.length);
      if (held >= tail.length) {
        write(tail, oldest, tail.length - oldest);
      }
      write(tail, 0, oldest);
      if (unwritten > 0) {
        note("up to " + unwritten + " bytes are missing, because the disk refused them");
      }
    }
  }

  private synchronized void add(byte[] bytes, int count) {
    if (closed) {
      return;
    }
    int done = (int) Math.max(0, Math.min(count, headSize - total));
    write(bytes, 0, done);
    while (done < count) {
      int at = (int) ((total + done - headSize) % tail.length);
      int length = Math.min(count - done, tail.length - at);
      System.arraycopy(bytes, done, tail, at, length);
      done += length;
    }
    total += count;
  }

  private void note(String text) {
    byte[] line = ("\n[sga: " + text + "]\n").getBytes(UTF_8);
    write(line, 0, line.length);
  }

  private void write(byte[] bytes, int offset, int length) {
    try {
      file.write(bytes, offset, length);
    } catch (IOException diskFull) {
      unwritten += length;
    }
  }
}
