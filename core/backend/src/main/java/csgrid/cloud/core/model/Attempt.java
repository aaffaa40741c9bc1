package csgrid.cloud.core.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** One try at running a command. Times are milliseconds since the epoch. */
@Value.Immutable
@JsonDeserialize(as = ImmutableAttempt.class)
public interface Attempt {
  /** Names the attempt in messages and in the store. */
  String key();

  /** The nodes it was placed on. The command's process runs on the first. */
  List<String> placements();

  /**
   * Empty unless the command spans nodes. Then each placement has one, by rank, and the first has
   * this attempt's key.
   */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  List<Member> members();

  /** What its node was last told to do. */
  @Value.Default
  default Assignment.Wish wish() {
    return Assignment.Wish.RUN;
  }

  @Value.Default
  default int revision() {
    return 0;
  }

  /** Whether its node has said that it is suspended. */
  @Value.Default
  default boolean paused() {
    return false;
  }

  /** Whether it has lent its cores to an interactive command. */
  @Value.Default
  default boolean gaveWay() {
    return false;
  }

  /** Whether it was sent to wait on a busy machine, and is not yet known to have begun. */
  @Value.Default
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  default boolean sentAhead() {
    return false;
  }

  /** When it was given its room on a machine. */
  long assignedAt();

  @Nullable Long startedAt();

  @Nullable Long endedAt();

  @Nullable Outcome outcome();

  /** The pool of its first machine, where that is known. */
  @Value.Default
  default String pool() {
    return "";
  }

  /** The memory that was set aside for it on each machine, or zero if that is unknown. */
  @Value.Default
  default int memoryMb() {
    return 0;
  }

  /** Whether the cloud took its machine back. */
  @Value.Default
  default boolean evicted() {
    return false;
  }

  /** Its share of its machines' price, in the unit of the pools' prices. Zero until it ends. */
  @Value.Default
  default double cost() {
    return 0;
  }

  /** Whether its process ran to an end, but not with exit code 0 and all its outputs. */
  default boolean exitedWithFailure() {
    Outcome outcome = outcome();
    return outcome != null && outcome.reason() == Outcome.Reason.EXITED && !outcome.succeeded();
  }

  /**
   * How it ended, in a word: {@code succeeded}, {@code exited}, {@code out_of_memory}, {@code
   * evicted}, {@code lost}, {@code terminated}, {@code timed_out}, {@code withdrawn} or {@code
   * failed}. Empty while it is under way.
   */
  default String ending() {
    Outcome outcome = outcome();
    if (outcome == null) {
      return "";
    }
    switch (outcome.reason()) {
      case EXITED:
        return !exitedWithFailure()
            ? "succeeded"
            : outcome.outOfMemory() ? "out_of_memory" : "exited";
      case NODE_FAULT:
        return evicted() ? "evicted" : "lost";
      default:
        return outcome.reason().name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whose stored results make up its files, by rank: itself, or the members that were used. */
  default List<Attempt> contributors() {
    List<Attempt> used = new ArrayList<>(Collections.singleton(this));
    members().stream()
        .skip(1)
        .filter(member -> member.standing() != Member.Standing.JOINING)
        .forEach(member -> used.add(member.attempt()));
    return used;
  }

  /** Its time on each node. An elastic command's nodes come and go at times of their own. */
  default List<Attempt> stays() {
    return members().isEmpty()
        ? Collections.singletonList(this)
        : members().stream().map(Member::attempt).collect(Collectors.toList());
  }

  /** How long an ended attempt held its room. The node's times hold even if the SGA was away. */
  default long heldMillis() {
    Outcome outcome = outcome();
    if (outcome != null && outcome.usage().wallMillis() >= 0) {
      return outcome.usage().wallMillis()
          + Math.max(0, outcome.fetchMillis())
          + Math.max(0, outcome.returnMillis());
    }
    Long endedAt = endedAt();
    return endedAt == null ? 0 : endedAt - assignedAt();
  }

  /** How long an ended attempt kept the next on its node waiting, which its return does not. */
  default long turnMillis() {
    Outcome outcome = outcome();
    return outcome != null && outcome.usage().wallMillis() >= 0
        ? heldMillis() - Math.max(0, outcome.returnMillis())
        : heldMillis();
  }

  default String node() {
    return placements().get(0);
  }
}
