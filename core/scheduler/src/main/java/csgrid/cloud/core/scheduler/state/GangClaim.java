package csgrid.cloud.core.scheduler.state;

/** What a gang that waits, or wants to grow, needs of one pool in this decision. */
public final class GangClaim {
  public final Command command;
  public final Group group;

  /** The idle, starting and lacking machines that it counts on. */
  final int machines;

  /** How many must be started, whatever the pool's policy says. */
  public final int lacking;

  public GangClaim(Command command, Group group, int machines, int lacking) {
    this.command = command;
    this.group = group;
    this.machines = machines;
    this.lacking = lacking;
  }
}
