package csgrid.cloud.ssh.script;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A script that has been started. One that prints much stops until its output is read. */
public interface RunningScript extends Closeable {
  OutputStream stdin();

  InputStream stdout();

  /** The beginning of what it has written there so far. */
  String stderr();

  /** Waits for the exit code. Read {@link #stdout} to its end first. */
  int waitFor() throws IOException;

  /** Says that the output will be read to its end, and so need not come at once. */
  default void readInBulk() {}

  /** Whether nothing more will come than what can be read now. */
  boolean hasPrintedAll();

  /** Waits for a code of 0. The action completes the sentence "Cannot ...". */
  default void awaitSuccess(String action) throws IOException {
    int exitCode = waitFor();
    if (exitCode != 0) {
      throw new ScriptFailedException(action, exitCode, stderr());
    }
  }
}
