package csgrid.cloud.core.scheduler.state;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableMember;
import csgrid.cloud.core.model.Member;
import csgrid.cloud.core.model.Member.Standing;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in a gang. It has a command of its own, never journalled as such, so that it is
 * placed, sent orders and given up exactly as a command on one node is.
 */
public final class GangPart {
  public final Gang gang;
  public final int rank;
  public final Command command;
  public final Deque<Double> loads = new ArrayDeque<>();

  public Standing standing;
  public @Nullable String contact;

  GangPart(Gang gang, int rank, Member member) {
    CommandRecord whole = gang.whole.record;
    this.gang = gang;
    this.rank = rank;
    this.standing = member.standing();
    this.contact = member.contact();
    this.command =
        new Command(
            ImmutableCommandRecord.copyOf(whole)
                .withPhase(member.phase())
                .withAttempts(member.attempt()));
    command.part = this;
  }

  Member toMember() {
    return ImmutableMember.builder()
        .attempt(command.attempt())
        .phase(command.phase())
        .standing(standing)
        .contact(contact)
        .build();
  }

  public String key() {
    return command.attempt().key();
  }

  public String node() {
    return command.attempt().node();
  }

  /** Whether the command starts with it, or has been told of it. Only then is its loss a loss. */
  boolean matters() {
    return rank < command.needs().nodes() || standing != Standing.JOINING;
  }

  public boolean isInUse() {
    return standing == Standing.IN || standing == Standing.ASKED;
  }

  public boolean isJoining() {
    return standing == Standing.JOINING && command.phase().isOnNode();
  }

  public boolean hasEnded() {
    return command.phase() == CommandPhase.FINISHED;
  }

  /** Why the gang's attempt cannot stand, if this part has ended so. */
  Optional<Outcome> failure() {
    if (!hasEnded() || !matters()) {
      return Optional.empty();
    }
    ImmutableOutcome own = ImmutableOutcome.copyOf(requireNonNull(command.attempt().outcome()));
    if (!own.reason().hasFiles()) {
      return Optional.of(rank == 0 ? own : own.withDetail("On " + node() + ": " + own.detail()));
    }
    // A node whose first node has ended stops by itself while the SGA is away.
    boolean outlivedFirst = rank > 0 && own.reason() == Reason.TERMINATED && gang.isOver();
    if (rank == 0 || command.attempt().wish() == Wish.TERMINATE || outlivedFirst) {
      return Optional.empty();
    }
    return Optional.of(
        ImmutableOutcome.builder()
            .reason(Reason.NODE_FAULT)
            .detail(node() + " left the command unasked")
            .build());
  }
}
