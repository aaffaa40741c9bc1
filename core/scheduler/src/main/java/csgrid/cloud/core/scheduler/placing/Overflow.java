package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.attempts.CommandLifecycle;
import csgrid.cloud.core.scheduler.fleet.WaitReasons;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes on the commands that another back end could run, while this one's cloud gives no machine.
 */
public final class Overflow {
  private static final Logger LOG = LoggerFactory.getLogger(Overflow.class);

  private final ClockAndNames clock;
  private final WaitingLine line;
  private final CommandLifecycle lifecycle;

  public Overflow(ClockAndNames clock, WaitingLine line, CommandLifecycle lifecycle) {
    this.clock = clock;
    this.line = line;
    this.lifecycle = lifecycle;
  }

  /** Why a new command had better go to the next back end. */
  public Optional<String> refusal(Needs needs) {
    if (!needs.movable()) {
      return Optional.empty();
    }
    List<Group> groups = line.groupsFor(needs);
    return groups.stream().allMatch(group -> group.live() == 0)
        ? failure(groups)
        : Optional.empty();
  }

  /** Keeps as many of each kind as the machines that exist would hold. */
  public void handBack() {
    // Backwards, because a lane that empties leaves the list.
    for (int i = line.lanes().size() - 1; i >= 0; i--) {
      Lane lane = line.lanes().get(i);
      Optional<String> failure = lane.needs.movable() ? failure(lane.groups) : Optional.empty();
      int kept = failure.isPresent() ? placesFor(lane) : lane.size();
      if (kept < lane.size()) {
        LOG.warn("{} commands are handed back. {}", lane.size() - kept, failure.get());
      }
      while (lane.size() > kept) {
        lifecycle.endWaiting(lane.last(), Outcome.Reason.WITHDRAWN, failure.get());
      }
    }
  }

  private static int placesFor(Lane lane) {
    if (lane.groups.stream().mapToInt(Group::live).sum() < lane.needs.nodes()) {
      return 0;
    }
    double places =
        lane.groups.stream()
            .mapToDouble(group -> group.live() / group.pool.shareOf(lane.needs))
            .sum();
    return (int) Math.round(places) / lane.needs.nodes();
  }

  private Optional<String> failure(List<Group> groups) {
    return groups.isEmpty()
            || !groups.stream().allMatch(group -> group.backoff.isRefusing(clock.now()))
        ? Optional.empty()
        : Optional.of(
            groups.stream().map(WaitReasons::failureOf).collect(Collectors.joining(". ")));
  }
}
