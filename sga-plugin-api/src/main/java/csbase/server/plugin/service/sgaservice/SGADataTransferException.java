package csbase.server.plugin.service.sgaservice;

/** A transfer call failed. */
public class SGADataTransferException extends Exception {
  private static final long serialVersionUID = 1L;

  public SGADataTransferException(String message) {
    super(message);
  }

  public SGADataTransferException(Throwable cause) {
    super(cause);
  }

  public SGADataTransferException(String message, Throwable cause) {
    super(message, cause);
  }
}
