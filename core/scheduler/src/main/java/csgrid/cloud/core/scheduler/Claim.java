package csgrid.cloud.core.scheduler;

/** What a gang that waits, or wants to grow, needs of one pool in this decision. */
final class Claim {
  final Command command;
  final Group group;

  /** The idle, starting and lacking machines that it counts on. */
  final int machines;

  /** How many must be started, whatever the pool's policy says. */
  final int lacking;

  Claim(Command command, Group group, int machines, int lacking) {
    this.command = command;
    this.group = group;
    this.machines = machines;
    this.lacking = lacking;
  }
}
