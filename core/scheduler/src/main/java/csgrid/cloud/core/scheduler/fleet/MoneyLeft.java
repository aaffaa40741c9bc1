package csgrid.cloud.core.scheduler.fleet;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.accounting.Account;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What is left of the day's cap, and of each user's allowance, once the running commands' likely
 * cost is set aside. A command starts only if the cap covers its own too, so the cap delays work
 * and seldom has to cut it short.
 */
public final class MoneyLeft {
  private static final long UNKNOWN_RUN_MILLIS = 4 * 3_600_000;
  private static final double MARGIN = 1.25;
  private static final double HOUR = 3_600_000;

  /** A command that may cost more than a day's cap still runs, alone, early in a day. */
  private static final double LARGEST_SHARE = 0.9;

  private final double cap;
  private final List<Group> groups;
  private final Map<Account, Double> leftByUser = new HashMap<>();
  private double left;

  MoneyLeft(double cap, double spent, List<Group> groups) {
    this.cap = cap;
    this.groups = groups;
    left = cap - spent;
    for (int i = 0; isCapped() && i < groups.size(); i++) {
      for (Command command : groups.get(i).running()) {
        left -= costToCome(groups.get(i), command);
      }
    }
  }

  /** How many of the lane's commands, up to a number, can be paid for. */
  public int covers(Lane lane, int wanted) {
    return Math.min(capCovers(lane, wanted), allowanceCovers(lane, wanted));
  }

  /** Whether machines that have no work can be paid for without cutting into commands' money. */
  boolean allowsSpares() {
    return !isCapped() || left > (1 - LARGEST_SHARE) * cap;
  }

  public void setAside(Lane lane, int commands) {
    if (isCapped()) {
      left -= commands * costOfFirst(lane);
    }
    if (lane.account.hasSpendingLimit()) {
      leftByUser.put(lane.account, allowanceOf(lane) - commands * costOfFirst(lane));
    }
  }

  /** Why no more of the lane's commands can be paid for. */
  String whyNot(Lane lane) {
    if (allowanceCovers(lane, 1) > 0) {
      return WaitReasons.SPEND_CAP;
    }
    return lane.account.spent >= lane.account.spendingLimit
        ? lane.account.whyOutOfMoney
        : "What is left of its user's budget is set aside for that user's other commands";
  }

  private int capCovers(Lane lane, int wanted) {
    return isCapped() && !lane.groups.isEmpty()
        ? (int) Math.max(0, Math.min(wanted, left / costOfFirst(lane)))
        : wanted;
  }

  /** A command may start while anything is left, or a small budget could never be used. */
  private int allowanceCovers(Lane lane, int wanted) {
    if (!lane.account.hasSpendingLimit() || lane.groups.isEmpty()) {
      return wanted;
    }
    double allowance = allowanceOf(lane);
    return allowance <= 0 ? 0 : (int) Math.min(wanted, Math.ceil(allowance / costOfFirst(lane)));
  }

  private double allowanceOf(Lane lane) {
    return leftByUser.computeIfAbsent(
        lane.account,
        account -> {
          double allowance = account.spendingLimit - account.spent;
          for (Group group : groups) {
            for (Command command : group.running()) {
              if (command.needs().user().equals(lane.needs.user())) {
                allowance -=
                    command.costSoFar(requireNonNull(command.machine), group.now())
                        + costToCome(group, command);
              }
            }
          }
          return allowance;
        });
  }

  private boolean isCapped() {
    return cap != Double.POSITIVE_INFINITY;
  }

  private double costToCome(Group group, Command command) {
    long elapsed = group.now() - command.since();
    return cost(
        group, command.needs(), Math.max(likelyMillis(group, command) - elapsed, elapsed / 2));
  }

  private double costOfFirst(Lane lane) {
    Group group = lane.groups.get(0);
    long boot = group.experience().bootMillis(group.pool);
    return cost(group, lane.needs, lane.needs.nodes() * (boot + likelyMillis(group, lane.first())));
  }

  private double cost(Group group, Needs needs, long millis) {
    return Math.min(
        LARGEST_SHARE * cap, group.pool.price() * group.pool.shareOf(needs) * millis / HOUR);
  }

  private static long likelyMillis(Group group, Command command) {
    long likely =
        group
            .experience()
            .runsOf(command.program())
            .map(runs -> (long) (MARGIN * runs.longest()))
            .orElse(UNKNOWN_RUN_MILLIS);
    for (Attempt attempt : command.record.attempts()) {
      Long endedAt = attempt.endedAt();
      likely = Math.max(likely, endedAt == null ? 0 : 4 * (endedAt - attempt.assignedAt()));
    }
    return likely;
  }
}
