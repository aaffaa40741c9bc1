package csgrid.cloud.ssh;

import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.ssh.script.InputRefusedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ScriptLauncher;
import csgrid.cloud.ssh.script.ScriptResult;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Runs POSIX {@code sh} scripts on one host, from any number of threads. It connects when needed,
 * keeps connections for later calls, and never runs a script twice by itself.
 *
 * <p>A call fails with {@link ConnectionLostException}, {@link LoginRefusedException}, {@link
 * HostKeyException}, or a plain {@link IOException} for a bad key file or a missing algorithm.
 */
public final class SshHost implements ScriptHost, AutoCloseable {
  private final SshTarget target;
  private final ConnectionPool pool;

  public SshHost(SshTarget target) {
    this.target = target;
    this.pool = new ConnectionPool(target);
  }

  public SshTarget target() {
    return target;
  }

  public ScriptResult run(String script, byte[] input) throws IOException {
    return feed(script, stdin -> stdin.write(input), null);
  }

  /** Gives up with {@link ConnectionLostException}. */
  @Override
  public ScriptResult run(String script, Duration limit) throws IOException {
    return feed(script, stdin -> {}, limit);
  }

  @Override
  public RemoteScript open(String script) throws IOException {
    return start(script, false, null);
  }

  /** Ends every connection and thread. Calls in progress fail. */
  @Override
  public void close() {
    pool.close();
  }

  @Override
  public String name() {
    return target.toString();
  }

  /** The script may print up to 64 MiB. */
  @Override
  public ScriptResult feed(String script, Input input) throws IOException {
    return feed(script, input, null);
  }

  private ScriptResult feed(String script, Input input, @Nullable Duration limit)
      throws IOException {
    try (RemoteScript command = start(script, true, limit)) {
      try {
        input.writeTo(command.stdin());
      } catch (InputRefusedException | ConnectionLostException early) {
        // The result says why the script stopped reading.
      }
      return command.finish();
    }
  }

  private RemoteScript start(String script, boolean collecting, @Nullable Duration limit)
      throws IOException {
    byte[] firstLine = ScriptLauncher.firstLine(script);
    RemoteScript command = startShell(collecting, limit);
    try {
      command.stdin().write(firstLine);
      command.stdin().flush();
    } catch (InputRefusedException early) {
      // Waiting for the command says why there is no shell.
    } catch (IOException e) {
      command.close();
      throw e;
    }
    return command;
  }

  private RemoteScript startShell(boolean collecting, @Nullable Duration limit) throws IOException {
    Connection kept = pool.takeIdle();
    if (kept != null) {
      try {
        return new RemoteScript(pool, kept, collecting, limit);
      } catch (IOException stale) {
        // The script has not been sent yet, so starting over is safe.
        pool.discard(kept);
        pool.discardIdle();
      }
    }
    Connection fresh = pool.connect();
    try {
      return new RemoteScript(pool, fresh, collecting, limit);
    } catch (IOException e) {
      pool.discard(fresh);
      throw e;
    }
  }
}
