package csgrid.cloud.sga.fogbow.api;

import java.io.IOException;

/** There is no token that Fogbow accepts. The call had no effect. */
public final class CredentialException extends IOException {
  private static final long serialVersionUID = 1;

  public CredentialException(String message) {
    super(message);
  }
}
