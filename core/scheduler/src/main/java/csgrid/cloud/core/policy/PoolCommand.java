package csgrid.cloud.core.policy;

/** A command, as a policy sees it. */
public interface PoolCommand {
  String program();

  /** The part of one machine that it takes: 1 where a machine has one slot. */
  double share();

  /** When it began to wait, or was given its machine. */
  long since();
}
