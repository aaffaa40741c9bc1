package csgrid.cloud.ssh.script;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The host was not reached, or fell silent. A script may have run wholly, partly or not at all. */
public final class ConnectionLostException extends IOException {
  private static final long serialVersionUID = 1;

  public ConnectionLostException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
