package csgrid.cloud.core.scheduler.placing;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.scheduler.attempts.Dispatch;
import csgrid.cloud.core.scheduler.settings.Sharing;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Suspends batch commands to give an interactive one their cores, and resumes them afterwards. */
public final class Preemption {
  private static final Logger LOG = LoggerFactory.getLogger(Preemption.class);
  private static final Comparator<Command> LEAST_URGENT_FIRST =
      Comparator.comparingInt((Command command) -> command.needs().priority())
          .thenComparingLong(command -> -command.since());

  private final boolean allowed;
  private final Decisions decisions;
  private final Dispatch dispatch;
  private final Set<Command> gaveWay = new LinkedHashSet<>();

  public Preemption(Sharing sharing, Decisions decisions, Dispatch dispatch) {
    this.allowed = sharing.interactiveSuspends();
    this.decisions = decisions;
    this.dispatch = dispatch;
  }

  public void adopt(Command command) {
    if (command.hasGivenWay()) {
      gaveWay.add(command);
    }
  }

  /** Frees cores on the machine where the fewest commands must stop, if there is one. */
  @Nullable Machine makeRoom(Lane lane) {
    Machine best = null;
    List<Command> fewest = Collections.emptyList();
    for (int i = 0; allowed && best == null && i < lane.groups.size(); i++) {
      for (Machine machine : lane.groups.get(i).ready) {
        List<Command> victims =
            machine.lacksAnyOf(lane.capabilities) ? null : victimsOn(machine, lane.needs);
        if (victims != null && (best == null || isGentler(victims, fewest))) {
          best = machine;
          fewest = victims;
        }
      }
    }
    for (Command victim : fewest) {
      LOG.info("Command {} gives way to {}", victim.record.id(), lane.first().record.id());
      gaveWay.add(victim);
      setGivenWay(victim, true);
    }
    return best;
  }

  void resumeWherePossible() {
    for (Iterator<Command> waiting = gaveWay.iterator(); waiting.hasNext(); ) {
      Command command = waiting.next();
      Machine machine = command.machine;
      if (machine == null || !command.hasGivenWay()) {
        waiting.remove();
      } else if (machine.freeCores() >= command.needs().cores()) {
        waiting.remove();
        setGivenWay(command, false);
      }
    }
  }

  private void setGivenWay(Command command, boolean givenWay) {
    command.changeAttempt(attempt -> attempt.withGaveWay(givenWay));
    decisions.save(command);
    dispatch.follow(command);
    requireNonNull(command.machine).recount();
  }

  private static @Nullable List<Command> victimsOn(Machine machine, Needs needs) {
    // A suspended process keeps all but its cores, so what has been promised must still fit.
    ResourceVector left = machine.group.pool.resources().minus(needs.resources());
    List<Command> candidates = new ArrayList<>();
    for (Command command : machine.commands) {
      left = left.minus(command.needs().resources());
      if (command.phase() == CommandPhase.RUNNING
          && !command.needs().interactive()
          && command.part == null
          && !command.hasGivenWay()) {
        candidates.add(command);
      }
    }
    if (!machine.heard || !machine.ahead.isEmpty() || isOverpromised(machine.group.pool, left)) {
      return null;
    }
    candidates.sort(LEAST_URGENT_FIRST);
    int free = machine.freeCores();
    int count = 0;
    while (free < needs.cores() && count < candidates.size()) {
      free += candidates.get(count++).needs().cores();
    }
    return free < needs.cores() ? null : candidates.subList(0, count);
  }

  private static boolean isOverpromised(Pool pool, ResourceVector left) {
    return (pool.memoryMb() > 0 && left.memoryMb() < 0)
        || left.counted().values().stream().anyMatch(count -> count < 0);
  }

  private static boolean isGentler(List<Command> victims, List<Command> others) {
    return (victims.size() != others.size() || victims.isEmpty())
        ? victims.size() < others.size()
        : LEAST_URGENT_FIRST.compare(victims.get(0), others.get(0)) < 0;
  }
}
