package csgrid.cloud.mock;

/** How a command ended, as far as the contract tells. It carries no exit code. */
public enum Outcome {
  /** The SGA called {@code commandCompleted}, and the changed files are back. */
  COMPLETED,
  /** The SGA called {@code commandLost}, or left the command out of {@code commandRetrieved}. */
  LOST
}
