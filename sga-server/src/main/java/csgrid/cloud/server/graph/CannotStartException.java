package csgrid.cloud.server.graph;

import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.FileSystemException;

/** A command cannot be started. The message is for its user. */
public final class CannotStartException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean lasting;

  /** One that is not lasting may pass by itself, as when a queue is full. */
  public CannotStartException(String message, boolean lasting) {
    super(message);
    this.lasting = lasting;
  }

  /** Whether trying again later is of no use against a failure. */
  public static boolean isLasting(IOException failure) {
    return failure instanceof CannotStartException refusal
        ? refusal.lasting
        : failure instanceof StoreException || failure instanceof FileSystemException;
  }
}
