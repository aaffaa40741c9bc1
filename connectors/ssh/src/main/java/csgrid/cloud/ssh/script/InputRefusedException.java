package csgrid.cloud.ssh.script;

import java.io.IOException;

/** A script has ended without reading all its input. Its result says why. */
public final class InputRefusedException extends IOException {
  private static final long serialVersionUID = 1;

  public InputRefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
