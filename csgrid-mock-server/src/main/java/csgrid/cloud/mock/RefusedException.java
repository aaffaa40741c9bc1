package csgrid.cloud.mock;

import java.nio.file.FileSystemException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import sgaidl.MissingParameterException;
import sgaidl.SystemException;

/** No SGA took a command. Nothing ran, and the message gives each one's reason. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1L;

  private final Map<String, Exception> reasons;

  RefusedException(Map<String, Exception> reasons) {
    super(describe(reasons));
    this.reasons = Collections.unmodifiableMap(new LinkedHashMap<>(reasons));
  }

  /** By the SGAs' names, in the order in which they were asked. */
  public Map<String, Exception> reasons() {
    return reasons;
  }

  private static String describe(Map<String, Exception> reasons) {
    StringBuilder text = new StringBuilder("No SGA took the command.");
    reasons.forEach((name, why) -> text.append("\n  ").append(name + ": " + sentence(why)));
    return text.toString();
  }

  static String sentence(Exception reason) {
    if (reason instanceof MissingParameterException) {
      return "It needs the parameters "
          + String.join(", ", ((MissingParameterException) reason).parameters);
    } else if (reason instanceof SystemException) {
      Throwable cause = reason.getCause();
      return cause == null ? "Its log has the cause" : String.valueOf(cause.getMessage());
    }
    return reason instanceof FileSystemException
        ? reason.toString()
        : String.valueOf(reason.getMessage());
  }
}
