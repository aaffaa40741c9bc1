package csgrid.cloud.cli.common;

import csgrid.cloud.text.Printable;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import sgaidl.MissingParameterException;
import sgaidl.SystemException;

/** A problem whose message tells the user all there is to know. */
public final class Failure extends Exception {
  /** The exit code when sga itself fails. Like env and timeout, it leaves the rest to commands. */
  public static final int EXIT_CODE = 125;

  private static final long serialVersionUID = 1L;

  public Failure(String message) {
    super(message);
  }

  /** What {@code sga} prints as it gives up. */
  public static String line(Throwable failure) {
    return "sga: " + Printable.lines(describe(failure));
  }

  /** Words any exception for a user. Several of the JDK's and CORBA's carry no sentence. */
  public static String describe(Throwable failure) {
    String message = failure.getMessage();
    if (failure instanceof AccessDeniedException) {
      return message + ": permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return message + ": no such file or folder";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return message + ": a file is in the way";
    }
    if (failure instanceof MissingParameterException missing) {
      return "The SGA needs the parameters " + String.join(", ", missing.parameters);
    }
    if (failure instanceof SystemException) {
      // The contract's exception has no text, but a plugin in this process can give it a cause.
      Throwable cause = failure.getCause();
      return "The SGA could not take the command. "
          + (cause == null ? "Its log, in csbase_log_path, has the cause" : cause.getMessage());
    }
    return message == null || failure instanceof RuntimeException ? failure.toString() : message;
  }
}
