package csbase.server.plugin.service.sgaservice;

/** An SGA could not start or stop. */
public class SGADaemonException extends Exception {
  private static final long serialVersionUID = 1L;

  public SGADaemonException() {}

  public SGADaemonException(String message) {
    super(message);
  }

  public SGADaemonException(Throwable cause) {
    super(cause);
  }

  public SGADaemonException(String message, Throwable cause) {
    super(message, cause);
  }
}
