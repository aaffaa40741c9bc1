package csgrid.cloud.core.policy;

/** Waiting commands that are all alike. The time is that of the first. */
public interface WaitingCommands extends PoolCommand {
  int count();
}
