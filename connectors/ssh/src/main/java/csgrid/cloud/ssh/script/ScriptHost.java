package csgrid.cloud.ssh.script;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/** A machine that runs POSIX {@code sh} scripts, from any number of threads. */
public interface ScriptHost {
  /** Starts a script. The caller closes it. */
  RunningScript open(String script) throws IOException;

  /** Runs a script that prints little to its end. Any exit code is a result. */
  ScriptResult feed(String script, Input input) throws IOException;

  /** The same without input. Past the limit it fails, and leaves open how much has run. */
  ScriptResult run(String script, Duration limit) throws IOException;

  default ScriptResult run(String script) throws IOException {
    return feed(script, stdin -> {});
  }

  /** For messages. */
  String name();

  /** Writes a script's input. */
  interface Input {
    void writeTo(OutputStream stdin) throws IOException;
  }
}
