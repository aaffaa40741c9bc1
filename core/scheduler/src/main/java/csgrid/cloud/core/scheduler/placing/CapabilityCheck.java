package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.rules.CapabilityRules;
import csgrid.cloud.core.scheduler.attempts.CommandLifecycle;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Group;
import csgrid.cloud.core.scheduler.state.Lane;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps commands away from executors that lack what they require. An older machine makes way for a
 * new one, and a pool whose new machines are no better is not used for them.
 */
public final class CapabilityCheck {
  /** After this a pool is tried again, since its image may have been mended under the same name. */
  public static final long TRUSTED_MILLIS = 600_000;

  private static final Logger LOG = LoggerFactory.getLogger(CapabilityCheck.class);

  private final Limits limits;
  private final ClockAndNames clock;
  private final WaitingLine line;
  private final Fleet fleet;
  private final CommandLifecycle lifecycle;
  private final Map<String, Boot> latestBoots = new HashMap<>();

  private static final class Boot {
    final Set<String> capabilities;
    final long at;

    Boot(Set<String> capabilities, long at) {
      this.capabilities = capabilities;
      this.at = at;
    }
  }

  public CapabilityCheck(
      Limits limits,
      ClockAndNames clock,
      WaitingLine line,
      Fleet fleet,
      CommandLifecycle lifecycle) {
    this.limits = limits;
    this.clock = clock;
    this.line = line;
    this.fleet = fleet;
    this.lifecycle = lifecycle;
  }

  public void declared(Machine machine, Set<String> capabilities) {
    if (capabilities.equals(machine.capabilities)) {
      return;
    }
    if (machine.timed && machine.capabilities == null) {
      latestBoots.put(machine.record.pool(), new Boot(capabilities, clock.now()));
    }
    machine.capabilities = capabilities;
    line.lanes().forEach(lane -> lane.capabilitiesChecked = false);
  }

  /** The pools that fit a command and are not known to lack what it requires, best first. */
  List<Group> ablePools(Command command) {
    return line.groupsFor(command.needs()).stream()
        .filter(group -> missing(group.pool, command.capabilities).isEmpty())
        .collect(Collectors.toList());
  }

  /** Why a new command cannot be taken, where that is known already. */
  public Optional<String> refusal(Task task, Needs needs) {
    Set<String> required = CapabilityRules.required(task, needs);
    Set<String> offered = limits.capabilities();
    if (offered != null && !offered.containsAll(required)) {
      return CapabilityRules.refusal(required, offered);
    }
    boolean allDeclared =
        latestBoots.values().stream().allMatch(boot -> boot.capabilities.containsAll(required));
    return allDeclared
        ? Optional.empty()
        : whyUnable(limits.catalogue().rank(needs), required, needs);
  }

  /** Call it before each placing. */
  public void review() {
    // Backwards, because a lane whose commands fail leaves the list.
    for (int i = line.lanes().size() - 1; i >= 0; i--) {
      Lane lane = line.lanes().get(i);
      if (!lane.capabilitiesChecked && !lane.capabilities.isEmpty() && !lane.groups.isEmpty()) {
        lane.capabilitiesChecked = true;
        review(lane);
      }
    }
  }

  private void review(Lane lane) {
    List<Pool> pools = lane.groups.stream().map(Group::pool).collect(Collectors.toList());
    lane.groups.removeIf(group -> !missing(group.pool, lane.capabilities).isEmpty());
    for (Group group : lane.groups) {
      new ArrayList<>(group.ready)
          .stream().filter(machine -> machine.lacksAnyOf(lane.capabilities)).forEach(fleet::drain);
    }
    whyUnable(pools, lane.capabilities, lane.needs)
        .ifPresent(
            cause -> {
              LOG.error("{} commands fail. {}", lane.size(), cause);
              while (lane.size() > 0) {
                lifecycle.endWaiting(lane.first(), Reason.FAILED, cause);
              }
            });
  }

  private Optional<String> whyUnable(List<Pool> pools, Set<String> required, Needs needs) {
    List<String> reasons = new ArrayList<>();
    List<Pool> able = new ArrayList<>();
    for (Pool pool : pools) {
      Set<String> missing = missing(pool, required);
      if (missing.isEmpty()) {
        able.add(pool);
      } else {
        reasons.add("pool " + pool.name() + " lacks the capability " + String.join(", ", missing));
      }
    }
    return reasons.isEmpty() || limits.mostMachinesOf(able) >= needs.nodes()
        ? Optional.empty()
        : Optional.of(
            "It cannot run, because "
                + String.join(", and ", reasons)
                + ". Leave that need out, or ask the administrator to allow it and to put this"
                + " release's sga-executor in the pool's image.");
  }

  private Set<String> missing(Pool pool, Set<String> wanted) {
    Boot boot = latestBoots.get(pool.name());

    if (boot == null || clock.now() - boot.at >= TRUSTED_MILLIS) {
      return Collections.emptySet();
    }
    Set<String> missing = new TreeSet<>(wanted);
    missing.removeAll(boot.capabilities);
    return missing;
  }
}
