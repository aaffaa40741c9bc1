package csgrid.cloud.core.scheduler.fleet;

import csgrid.cloud.core.scheduler.state.Group;

/** Says in a user's words why a command has no machine. */
public final class WaitReasons {
  static final String STARTING = "A machine is starting for it";
  static final String USER_CAP = "Its user's commands hold all the cores allowed to that user";
  static final String SPEND_CAP =
      "More work would pass the administrator's limit for a day (sga_max_spend_per_day). The day"
          + " ends at 00:00 UTC";

  private static final String BUSY =
      "It waits its turn, because a machine should be free before a new one would pay off";

  private WaitReasons() {}

  public static String failureOf(Group group) {
    return "Pool " + group.pool.name() + " cannot start a machine: " + group.backoff.failure();
  }

  /** For a command that no starting machine will take. */
  static String withoutMachine(Group group, Fleet fleet, int maxMachines) {
    if (group.backoff.isFailing()) {
      return failureOf(group);
    }
    if (!fleet.affords(group)) {
      return SPEND_CAP;
    }
    if (fleet.size() >= maxMachines) {
      return allBusy(maxMachines, "") + " (sga_max_machines)";
    }
    return group.roomInPool() <= 0
        ? allBusy(group.pool.max(), " of pool " + group.pool.name())
        : BUSY;
  }

  private static String allBusy(int limit, String where) {
    return (limit == 1
            ? "The one machine" + where + " is"
            : "All " + limit + " machines" + where + " are")
        + " busy. The administrator's limit is "
        + limit;
  }
}
