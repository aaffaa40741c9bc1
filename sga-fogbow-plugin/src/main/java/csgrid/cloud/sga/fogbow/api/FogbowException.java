package csgrid.cloud.sga.fogbow.api;

import java.io.IOException;

/** A call that Fogbow refused or did not answer. */
public final class FogbowException extends IOException {
  /** No connection was made, so the call had no effect. */
  static final int NOT_SENT = -1;

  /** The call may have had its effect. */
  static final int NO_ANSWER = 0;

  private static final long serialVersionUID = 1;

  private final int status;

  FogbowException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status, or less than 100 when there was none. */
  public int status() {
    return status;
  }

  /** Whether the same call may succeed later. Fogbow answers 415 for its own unexpected errors. */
  public boolean mayPass() {
    return status <= NO_ANSWER || status >= 500 || status == 408 || status == 415 || status == 429;
  }

  public boolean mayHaveHadEffect() {
    return mayPass() && status != NOT_SENT;
  }
}
