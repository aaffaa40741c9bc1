package csgrid.cloud.core.scheduler.state;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Member.Standing;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableMembership;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutablePeer;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Membership;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Usage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The attempt of a command that spans nodes, for as long as any of its parts has not ended. */
public final class Gang {
  /** The worst first: it decides whether the command is tried again, and at what price. */
  private static final List<Reason> FAILURES =
      Arrays.asList(Reason.FAILED, Reason.NODE_FAULT, Reason.WITHDRAWN);

  public final Command whole;
  public final List<GangPart> parts = new ArrayList<>();

  /** Whether it should be given another node. */
  public boolean wantsNode;

  public long nextReadingAt;

  public Gang(Command whole) {
    this.whole = whole;
  }

  public GangPart add(Member member) {
    GangPart part = new GangPart(this, parts.size(), member);
    parts.add(part);
    return part;
  }

  public GangPart head() {
    return parts.get(0);
  }

  public boolean hasStarted() {
    return head().standing != Standing.JOINING;
  }

  public boolean isRunning() {
    return head().command.phase() == CommandPhase.RUNNING
        && head().command.attempt().wish() == Wish.RUN;
  }

  public long count(Predicate<GangPart> which) {
    return parts.stream().filter(which).count();
  }

  public boolean isOn(Machine machine) {
    return parts.stream().anyMatch(part -> machine.equals(part.command.machine));
  }

  /** Whether the attempt can no longer have a result. */
  public boolean isAbandoned() {
    return parts.stream()
        .anyMatch(
            part ->
                part.failure().isPresent()
                    || (part.matters() && part.command.attempt().wish() == Wish.WITHDRAW));
  }

  /** What a part should now be doing, unless the attempt is abandoned. */
  public Intent intentFor(GangPart part) {
    Intent asked = whole.record.intent();
    if (asked == Intent.TERMINATE || isOver() || part.standing == Standing.DISMISSED) {
      boolean endedByItself = part.rank == 0 && asked != Intent.TERMINATE;
      return endedByItself ? Intent.RUN : part.matters() ? Intent.TERMINATE : Intent.HOLD;
    }
    return asked == Intent.RUN && part.rank == 0 && !hasStarted() ? Intent.SUSPEND : asked;
  }

  public Membership membershipOf(GangPart part) {
    Needs needs = whole.needs();
    ImmutableMembership.Builder membership =
        ImmutableMembership.builder()
            .rank(part.rank)
            .elastic(needs.mostNodes() > needs.fewestNodes());
    for (int rank = 1; part.rank == 0 && rank < parts.size(); rank++) {
      GangPart peer = parts.get(rank);
      if (peer.isInUse()) {
        membership.addPeers(
            ImmutablePeer.builder()
                .node(peer.node())
                .attemptKey(peer.key())
                .contact(requireNonNull(peer.contact))
                .askedToGo(peer.standing == Standing.ASKED)
                .build());
      }
    }
    return membership.build();
  }

  /** Writes the parts into the command's record. */
  void fold() {
    Command first = head().command;
    boolean paused =
        hasStarted()
            && first.phase().isOnNode()
            && count(part -> part.command.phase().isOnNode() && !part.command.attempt().paused())
                == 0
            && !isOver();
    whole.changeAttempt(
        attempt ->
            attempt
                .withPlacements(parts.stream().map(GangPart::node).collect(Collectors.toList()))
                .withMembers(parts.stream().map(GangPart::toMember).collect(Collectors.toList()))
                .withStartedAt(first.attempt().startedAt())
                .withPaused(paused)
                .withEvicted(count(part -> part.matters() && part.command.attempt().evicted()) > 0)
                .withCost(parts.stream().mapToDouble(part -> part.command.attempt().cost()).sum()));
    if (isOver()) {
      whole.enter(CommandPhase.RETURNING);
    } else if (first.phase().isOnNode()) {
      whole.enter(first.phase());
    }
  }

  /** The latest figures of each node but the first. */
  Map<String, Usage> peerUsage() {
    Map<String, Usage> usage = new LinkedHashMap<>();
    for (GangPart peer : parts.subList(1, parts.size())) {
      if (peer.matters() && peer.command.phase().isOnNode()) {
        Usage known = peer.command.usage;
        usage.put(peer.node(), known == null ? ImmutableUsage.builder().build() : known);
      }
    }
    return usage;
  }

  /** For when every part has ended. Processor times are those of all nodes together. */
  public Outcome outcome() {
    Optional<Outcome> worst =
        parts.stream()
            .map(GangPart::failure)
            .filter(Optional::isPresent)
            .map(Optional::get)
            .min(Comparator.comparingInt(failure -> FAILURES.indexOf(failure.reason())));
    if (worst.isPresent()) {
      return worst.get();
    }
    ImmutableOutcome all =
        ImmutableOutcome.copyOf(requireNonNull(head().command.attempt().outcome()));
    for (Attempt peer : whole.attempt().contributors()) {
      Outcome own = peer.outcome();
      if (own != null) {
        all = join(all, own, peer.node());
      }
    }
    return all;
  }

  /** A file that any node could not return is missing from the whole result. */
  private static ImmutableOutcome join(ImmutableOutcome all, Outcome own, String node) {
    ImmutableOutcome.Builder joined =
        ImmutableOutcome.builder().from(all).outOfMemory(all.outOfMemory() || own.outOfMemory());
    if (!own.lostOutputs().isEmpty()) {
      joined
          .addAllLostOutputs(own.lostOutputs())
          .detail((all.detail() + " On " + node + ": " + own.detail()).trim());
    }
    Usage sum = all.usage();
    if (sum.userMillis() >= 0 && sum.systemMillis() >= 0) {
      joined.usage(
          ImmutableUsage.copyOf(sum)
              .withUserMillis(sum.userMillis() + Math.max(0, own.usage().userMillis()))
              .withSystemMillis(sum.systemMillis() + Math.max(0, own.usage().systemMillis())));
    }
    return joined.build();
  }

  /** Whether the command's own process has ended. */
  boolean isOver() {
    GangPart head = head();
    return head.command.phase() == CommandPhase.RETURNING
        || (head.hasEnded() && !head.failure().isPresent());
  }
}
