package csgrid.cloud.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSchException;
import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.ssh.script.InputRefusedException;
import csgrid.cloud.ssh.script.RunningScript;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptLauncher;
import csgrid.cloud.ssh.script.ScriptResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A running script. As with a local process, one that prints much stops until its output is read.
 * Any thread may close it, which wakes the threads that use it.
 */
public final class RemoteScript implements RunningScript {
  private static final int STDERR_BYTES = 64 << 10;
  private static final int STREAMED_BYTES = 1 << 20;
  private static final int COLLECTED_BYTES = 64 << 20;

  private final ConnectionPool pool;
  private final Connection connection;
  private final ChannelExec channel;
  private final boolean collecting;
  private final @Nullable Duration limit;
  private final Pipe output;
  private final OutputStream stdin;
  private final InputStream stdout = new Stdout();
  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
  private final ByteArrayOutputStream greeting = new ByteArrayOutputStream();
  private final CountDownLatch finished = new CountDownLatch(1);
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean shellStarted;
  private volatile boolean outputWhole;
  private volatile boolean overflowed;

  /** A collecting command keeps all its output until {@link #finish}, and never waits on it. */
  RemoteScript(
      ConnectionPool pool, Connection connection, boolean collecting, @Nullable Duration limit)
      throws IOException {
    this.pool = pool;
    this.connection = connection;
    this.collecting = collecting;
    this.limit = limit;
    this.output = new Pipe(collecting ? COLLECTED_BYTES : STREAMED_BYTES);
    try {
      channel = connection.newChannel();
      channel.setCommand(ScriptLauncher.COMMAND_LINE);
      channel.setOutputStream(new OutputSink());
      channel.setErrStream(new ErrorSink());
      stdin = new Stdin(channel.getOutputStream());
      connection.endAfter(connection.target().connectTimeout(), "no shell started within");
      // With a timeout JSch would spend a round trip on a reply, and sleep through a drop.
      channel.connect();
    } catch (JSchException e) {
      throw connection.lost(e);
    }
  }

  /** Buffered: flush it to be heard, and close it to end the script's input. */
  @Override
  public OutputStream stdin() {
    return stdin;
  }

  /** Throws {@link ConnectionLostException} where a cut stream would seem to end. */
  @Override
  public InputStream stdout() {
    return stdout;
  }

  /** What the script has written to stderr so far, up to 64 KiB. */
  @Override
  public String stderr() {
    return new String(errors.toByteArray(), UTF_8);
  }

  /** Waits for the exit code. Read {@link #stdout} to its end first. */
  @Override
  public int waitFor() throws IOException {
    try {
      finished.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + connection.target());
    }
    int exitCode = channel.getExitStatus();
    if (overflowed) {
      throw new ScriptFailedException(
          "keep the output of " + connection.target(), exitCode, "it is larger than 64 MiB");
    } else if (exitCode == -1) {
      throw connection.lost(null);
    } else if (!shellStarted) {
      throw new ScriptFailedException(
          "start sh on " + connection.target() + ", whose account must allow commands",
          exitCode,
          new String(greeting.toByteArray(), UTF_8) + stderr());
    }
    return exitCode;
  }

  /** Frees the connection. A script that still runs loses its input and output. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      boolean reusable = finished.getCount() == 0 && channel.getExitStatus() != -1;
      output.end();
      if (reusable && connection.isOpen()) {
        pool.giveBack(connection);
      } else {
        pool.discard(connection);
        finished.countDown();
      }
    }
  }

  /** For output that is read to its end: waking the reader for each packet slows the session. */
  @Override
  public void readInBulk() {
    output.wakeSeldom();
  }

  @Override
  public boolean hasPrintedAll() {
    return outputWhole;
  }

  /** Ends the input, and gathers the result of a collecting command. */
  ScriptResult finish() throws IOException {
    stdin.close();
    int exitCode = waitFor();
    byte[] bytes = new byte[output.available()];
    for (int done = 0; done < bytes.length; ) {
      done += output.read(bytes, done, bytes.length - done);
    }
    return new ScriptResult(exitCode, bytes, stderr());
  }

  private abstract static class Sink extends OutputStream {
    @Override
    public final void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public abstract void write(byte[] bytes, int offset, int length) throws IOException;
  }

  private final class OutputSink extends Sink {
    private int matched;

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      int skipped = 0;
      while (!shellStarted && skipped < length) {
        lookForMark(bytes[offset + skipped++]);
      }
      if (collecting && !output.hasRoomFor(length - skipped)) {
        overflowed = true;
        connection.end("the script printed too much");
      } else {
        output.write(bytes, offset + skipped, length - skipped);
      }
    }

    // JSch closes this stream both at the end of the output and when the channel is torn down.
    @Override
    public void close() {
      if (channel.isConnected() || channel.getExitStatus() != -1) {
        outputWhole = true;
      }
      output.end();
    }

    private void lookForMark(byte next) {
      String mark = ScriptLauncher.MARK;
      if (greeting.size() < STDERR_BYTES) {
        greeting.write(next);
      }
      if (next != mark.charAt(matched)) {
        matched = 0;
      }
      if (next == mark.charAt(matched) && ++matched == mark.length()) {
        shellStarted = true;
        if (limit == null) {
          connection.clearDeadline();
        } else {
          connection.endAfter(limit, "the script did not end within");
        }
      }
    }
  }

  private final class ErrorSink extends Sink {
    @Override
    public void write(byte[] bytes, int offset, int length) {
      errors.write(bytes, offset, Math.min(length, STDERR_BYTES - errors.size()));
    }

    // JSch closes this stream last, when the channel is gone and the exit code is in.
    @Override
    public void close() {
      finished.countDown();
    }
  }

  private final class Stdin extends Sink {
    private final OutputStream out;

    Stdin(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while writing to " + connection.target());
      }
      try {
        out.write(bytes, offset, length);
      } catch (IOException e) {
        throw explain(e);
      }
    }

    @Override
    public void flush() throws IOException {
      try {
        out.flush();
      } catch (IOException e) {
        throw explain(e);
      }
    }

    @Override
    public void close() {
      try {
        out.close();
      } catch (IOException ended) {
        // The script is over or the connection is gone, and waitFor tells which.
      }
    }

    private IOException explain(IOException fault) {
      int exitCode = channel.getExitStatus();
      return exitCode == -1
          ? connection.lost(fault)
          : new InputRefusedException(
              "The script on " + connection.target() + " has ended with code " + exitCode, fault);
    }
  }

  private final class Stdout extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = length == 0 ? 0 : output.read(bytes, offset, length);
      if (count < 0 && !outputWhole) {
        throw connection.lost(null);
      }
      return count;
    }

    @Override
    public int available() {
      return output.available();
    }
  }
}
