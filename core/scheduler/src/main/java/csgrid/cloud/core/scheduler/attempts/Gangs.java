package csgrid.cloud.core.scheduler.attempts;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableMember;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Member.Standing;
import csgrid.cloud.core.scheduler.settings.GangRules;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Gang;
import csgrid.cloud.core.scheduler.state.GangPart;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the parts of each running gang in step with one another and with their command. */
public final class Gangs {
  private static final Logger LOG = LoggerFactory.getLogger(Gangs.class);

  private final ClockAndNames clock;
  private final Decisions decisions;
  private final Dispatch dispatch;
  private final Placements placements;
  private final Elasticity elasticity;
  private final BiConsumer<Command, Outcome> attemptEnded;
  private final Set<Gang> active = new LinkedHashSet<>();
  private final Map<String, Command> partsByKey = new HashMap<>();

  public Gangs(
      GangRules rules,
      ClockAndNames clock,
      Decisions decisions,
      Dispatch dispatch,
      Placements placements,
      BiConsumer<Command, Outcome> attemptEnded) {
    this.clock = clock;
    this.decisions = decisions;
    this.dispatch = dispatch;
    this.placements = placements;
    this.elasticity = new Elasticity(rules);
    this.attemptEnded = attemptEnded;
  }

  public Collection<Gang> active() {
    return active;
  }

  public @Nullable Command part(String attemptKey) {
    return partsByKey.get(attemptKey);
  }

  public void begin(Command command, List<Machine> machines) {
    dispatch.open(command, dispatch.newAttempt(command, machines.get(0)));
    Gang gang = open(command);
    Wish first = machines.size() == 1 ? Wish.RUN : Wish.SUSPEND;
    enlist(gang, ImmutableAttempt.copyOf(command.attempt()).withWish(first), machines.get(0));
    machines.stream().skip(1).forEach(machine -> enlist(gang, machine));
    admit(gang);
  }

  public void enlist(Gang gang, Machine machine) {
    gang.wantsNode = false;
    enlist(gang, dispatch.newAttempt(gang.whole, machine), machine);
  }

  /** Takes up a gang from the journal, and returns its parts that have not ended. */
  public List<Command> restore(Command command) {
    Gang gang = open(command);
    List<Command> open = new ArrayList<>();
    for (Member member : command.attempt().members()) {
      GangPart part = gang.add(member);
      partsByKey.put(part.key(), part.command);
      if (!part.hasEnded()) {
        open.add(part.command);
      }
    }
    return open;
  }

  public void heard(GangPart part, AttemptStatus news) {
    if (part.contact == null && news.contact() != null) {
      part.contact = news.contact();
      decisions.save(part.command);
    }
    if (part.rank > 0 || news.consents().isEmpty()) {
      return;
    }
    for (GangPart peer : part.gang.parts) {
      if (peer.rank > 0 && peer.isInUse() && news.consents().contains(peer.key())) {
        LOG.info("Command {} lets {} go", part.command.record.id(), peer.node());
        peer.standing = Standing.DISMISSED;
        dispatch.revise(part.command);
      }
    }
  }

  /** Call it before each placing. */
  public void steer() {
    for (Gang gang : active.isEmpty() ? active : new ArrayList<>(active)) {
      if (gang.count(GangPart::hasEnded) == gang.parts.size()) {
        close(gang);
        continue;
      }
      boolean abandoned = gang.isAbandoned();
      boolean changed = !abandoned && admit(gang);
      changed |= elasticity.review(gang, clock.now());
      int revision = gang.head().command.attempt().revision();
      gang.parts.forEach(
          part -> follow(part.command, abandoned ? Intent.HOLD : gang.intentFor(part)));
      if (changed && revision == gang.head().command.attempt().revision()) {
        dispatch.revise(gang.head().command);
      }
    }
  }

  private void follow(Command part, Intent intent) {
    if (part.phase().isOnNode()) {
      part.record = ImmutableCommandRecord.copyOf(part.record).withIntent(intent);
      dispatch.follow(part);
    }
  }

  /** Lets in the parts that hold their files; at the start, only all together. */
  private boolean admit(Gang gang) {
    List<GangPart> ready =
        gang.parts.stream()
            .filter(part -> part.isJoining() && (part.rank == 0 || part.contact != null))
            .filter(part -> part.command.attempt().wish() != Wish.WITHDRAW)
            .collect(Collectors.toList());
    if (ready.isEmpty() || (!gang.hasStarted() && ready.size() < gang.parts.size())) {
      return false;
    }
    ready.forEach(part -> part.standing = Standing.IN);
    decisions.save(gang.head().command);
    return true;
  }

  private Gang open(Command command) {
    Gang gang = new Gang(command);
    command.gang = gang;
    active.add(gang);
    return gang;
  }

  private void enlist(Gang gang, Attempt attempt, Machine machine) {
    GangPart part =
        gang.add(
            ImmutableMember.builder()
                .attempt(attempt)
                .phase(CommandPhase.ASSIGNED)
                .standing(Standing.JOINING)
                .build());
    partsByKey.put(part.key(), part.command);
    placements.add(part.command, machine);
    decisions.save(part.command);
    dispatch.send(part.command);
    LOG.info("Command {} takes {} as rank {}", gang.whole.record.id(), machine.name(), part.rank);
  }

  private void close(Gang gang) {
    active.remove(gang);
    gang.parts.forEach(part -> partsByKey.remove(part.key()));
    gang.whole.gang = null;
    attemptEnded.accept(gang.whole, gang.outcome());
  }
}
