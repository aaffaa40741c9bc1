package csgrid.cloud.core.scheduler.attempts;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.scheduler.accounting.Account;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Groups;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What users have spent on commands that are still open, and what they may spend. */
public final class Spending {
  private final ClockAndNames clock;
  private final WaitingLine line;
  private final Groups groups;

  /** The unreported commands that have been charged. The journal sums the reported ones. */
  private final Set<Command> charged = new HashSet<>();

  public Spending(ClockAndNames clock, WaitingLine line, Groups groups) {
    this.clock = clock;
    this.line = line;
    this.groups = groups;
  }

  /** By user, the cost of unreported commands' attempts that run, or that ended since a time. */
  public Map<String, Double> since(long time) {
    Map<String, Double> costs = runningCosts();
    for (Command command : charged) {
      for (Attempt attempt : command.record.attempts()) {
        Long endedAt = attempt.endedAt();
        if (attempt.cost() > 0 && (endedAt == null || endedAt >= time)) {
          costs.merge(command.needs().user(), attempt.cost(), Double::sum);
        }
      }
    }
    return costs;
  }

  /** Replaces every user's allowance. */
  public void limit(Map<String, Allowance> byUser) {
    Map<String, Double> running = runningCosts();
    line.accounts().forEach(account -> account.spendingLimit = Double.POSITIVE_INFINITY);
    byUser.forEach(
        (user, allowance) -> {
          Account account = line.accountOf(user);
          // What running attempts owe so far has been taken off already.
          double owed = allowance.left() > 0 ? running.getOrDefault(user, 0.0) : 0;
          account.spendingLimit = account.spent + owed + allowance.left();
          account.whyOutOfMoney = allowance.whyWaiting();
        });
  }

  /** The command is leaving its machine. */
  void charge(Command command, Machine machine) {
    double cost = command.costSoFar(machine, clock.now());
    if (cost > 0) {
      command.changeAttempt(attempt -> attempt.withCost(cost));
      line.accountOf(command.needs()).spent += cost;
      charged.add(command.part == null ? command : command.part.gang.whole);
    }
  }

  /** Takes a command from the journal. */
  public void track(Command command) {
    if (command.record.cost() > 0) {
      charged.add(command);
    }
  }

  public void forget(Command command) {
    charged.remove(command);
  }

  private Map<String, Double> runningCosts() {
    Map<String, Double> costs = new HashMap<>();
    for (Group group : groups.all()) {
      for (Command command : group.running()) {
        costs.merge(
            command.needs().user(),
            command.costSoFar(requireNonNull(command.machine), clock.now()),
            Double::sum);
      }
    }
    return costs;
  }
}
