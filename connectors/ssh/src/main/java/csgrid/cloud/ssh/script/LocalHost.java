package csgrid.cloud.ssh.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.FileNames;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.ProxyOutputStream;

/** The server's own machine, for what is otherwise done over SSH. */
public final class LocalHost implements ScriptHost {
  private static final int STDERR_BYTES = 64 << 10;

  @Override
  public RunningScript open(String script) throws IOException {
    // A file, because nobody would read a second pipe.
    Path errors = Files.createTempFile("sga-script", ".err");
    try {
      InputStream stderr = new FileInputStream(errors.toFile());
      try {
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", ScriptLauncher.READ_AND_RUN);
        Script started = new Script(shell.redirectError(errors.toFile()).start(), stderr);
        started.stdin().write(ScriptLauncher.firstLine(script));
        started.stdin().flush();
        return started;
      } catch (IOException e) {
        stderr.close();
        throw e;
      }
    } finally {
      Files.delete(errors);
    }
  }

  @Override
  public ScriptResult feed(String script, Input input) throws IOException {
    try (RunningScript running = open(script)) {
      try (OutputStream stdin = running.stdin()) {
        input.writeTo(stdin);
      } catch (InputRefusedException early) {
        // The result says why the script stopped reading.
      }
      byte[] stdout = IOUtils.toByteArray(running.stdout());
      return new ScriptResult(running.waitFor(), stdout, running.stderr());
    }
  }

  @Override
  public ScriptResult run(String script, Duration limit) throws IOException {
    // Files, because a read from a pipe has no time limit and ignores interrupts.
    Path out = Files.createTempFile("sga-script", ".out");
    Path err = Files.createTempFile("sga-script", ".err");
    try (InputStream stdout = new FileInputStream(out.toFile());
        InputStream stderr = new FileInputStream(err.toFile())) {
      Process shell =
          new ProcessBuilder("/bin/sh")
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      try {
        Files.delete(out);
        Files.delete(err);
        // The braces keep a script that arrives cut short from running at all.
        try (OutputStream input = shell.getOutputStream()) {
          input.write(
              FileNames.toBytes("{\n" + ScriptLauncher.withoutNul(script) + "\n} </dev/null\n"));
        }
        if (!shell.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
          throw new IOException("The script did not end within " + limit.toMillis() + " ms");
        }
      } finally {
        shell.destroyForcibly();
      }
      return new ScriptResult(
          shell.exitValue(), IOUtils.toByteArray(stdout), IOUtils.toString(stderr, UTF_8));
    } catch (InterruptedException e) {
      throw interrupted();
    } finally {
      Files.deleteIfExists(out);
      Files.deleteIfExists(err);
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("Interrupted while waiting for a script");
  }

  @Override
  public String name() {
    return "this machine";
  }

  private static final class Script implements RunningScript {
    private final Process process;
    private final InputStream errors;
    private final OutputStream stdin;
    private final StringBuilder said = new StringBuilder();

    Script(Process process, InputStream errors) {
      this.process = process;
      this.errors = errors;
      this.stdin =
          new ProxyOutputStream(process.getOutputStream()) {
            @Override
            protected void handleIOException(IOException fault) throws IOException {
              throw new InputRefusedException("The script has ended", fault);
            }
          };
    }

    @Override
    public OutputStream stdin() {
      return stdin;
    }

    @Override
    public InputStream stdout() {
      return process.getInputStream();
    }

    @Override
    public String stderr() {
      try {
        byte[] bytes = new byte[Math.max(0, STDERR_BYTES - said.length())];
        said.append(new String(bytes, 0, IOUtils.read(errors, bytes), UTF_8));
      } catch (IOException e) {
        said.append(e.getMessage());
      }
      return said.toString();
    }

    @Override
    public int waitFor() throws IOException {
      try {
        return process.waitFor();
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }

    @Override
    public boolean hasPrintedAll() {
      return !process.isAlive();
    }

    @Override
    public void close() throws IOException {
      process.destroyForcibly();
      errors.close();
    }
  }
}
