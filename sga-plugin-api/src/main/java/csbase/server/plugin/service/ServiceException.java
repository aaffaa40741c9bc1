package csbase.server.plugin.service;

/** A host service could not do what was asked. */
public class ServiceException extends Exception {
  private static final long serialVersionUID = 1L;
}
