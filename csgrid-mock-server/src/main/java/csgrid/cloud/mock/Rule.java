package csgrid.cloud.mock;

/** The parts of CSGrid's contract that the mock server checks. */
public enum Rule {
  /** An SGA registers once, under its configured name, and calls only under that name. */
  REGISTRATION,
  /** It registers the mandatory properties and at least one node. */
  MANDATORY_PROPERTIES,
  /** Nothing that it sends is null, because CORBA cannot carry a null. */
  NO_NULLS,
  /** It sends no secret, because CSGrid shows these values to its users. */
  NO_SECRETS,
  /** It calls {@code updateSGAInfo} and {@code isRegistered} when they are due. */
  LIVENESS,
  /** It makes no call once {@code stop} has returned. */
  QUIET_AFTER_STOP,
  /** It reports a command only after {@code executeCommand} has returned. */
  REPORT_AFTER_RETURN,
  /** It reports and retrieves only commands that it accepted. */
  KNOWN_COMMAND,
  /** A command has one outcome, though the same report may be repeated. */
  ONE_OUTCOME,
  /** A command's state is a {@code ProcessState} and does not go back. */
  COMMAND_STATE,
  /** It supports exactly the control actions that it registers, and refuses only as declared. */
  CONTROL,
  /** Timestamp maps hold whole paths, and a copied file keeps its time. */
  TIMESTAMPS
}
