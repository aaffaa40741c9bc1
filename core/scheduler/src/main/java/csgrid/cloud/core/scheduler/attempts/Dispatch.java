package csgrid.cloud.core.scheduler.attempts;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.GangPart;
import csgrid.cloud.core.scheduler.state.Machine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableRoom;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Room;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps each attempt's node in step with what is wanted of it, and follows the node's news. */
public final class Dispatch {
  /** Only results of one group share a bundle, and looking for one reads the group's bundles. */
  private static final int KEYS_IN_A_GROUP = 256;

  private static final String IN_GROUP = "--";

  private final Limits limits;
  private final ClockAndNames clock;
  private final Decisions decisions;

  public Dispatch(Limits limits, ClockAndNames clock, Decisions decisions) {
    this.limits = limits;
    this.clock = clock;
    this.decisions = decisions;
  }

  /** A gang starts all at once, and an interactive command may take the cores of suspended ones. */
  public static boolean mayWait(Command command) {
    return !command.needs().spansNodes() && !command.needs().interactive();
  }

  public static boolean isRecalled(Command command) {
    return command.phase() == CommandPhase.ASSIGNED && command.attempt().wish() == Wish.RECALL;
  }

  ImmutableAttempt newAttempt(Command command, Machine machine) {
    return ImmutableAttempt.builder()
        .key(machine.keepsQueue() && mayWait(command) ? nextKeyOn(machine) : clock.newAttemptKey())
        .addPlacements(machine.name())
        .pool(machine.record.pool())
        .memoryMb(
            Math.max(
                command.needs().memoryMb(), command.reservationIn(machine.group.pool).memoryMb()))
        .assignedAt(clock.now())
        .build();
  }

  private String nextKeyOn(Machine machine) {
    if (machine.keysInGroup % KEYS_IN_A_GROUP == 0) {
      machine.keyGroup = clock.newAttemptKey();
      machine.keysInGroup = 0;
    }
    return machine.keyGroup + IN_GROUP + machine.keysInGroup++;
  }

  public void begin(Command command, Machine machine) {
    open(command, newAttempt(command, machine));
    decisions.save(command);
    send(command, machine);
  }

  public void sendAhead(Command command, Machine machine) {
    open(command, newAttempt(command, machine).withSentAhead(true));
    decisions.save(command);
    send(command, machine);
  }

  /** Asks for a command back, unless it has begun. */
  public void recall(Command command) {
    if (command.phase() == CommandPhase.ASSIGNED && command.attempt().wish() == Wish.RUN) {
      reissue(command, Wish.RECALL);
    }
  }

  /** Gives a command a new attempt, of which nobody has been told. */
  void open(Command command, Attempt attempt) {
    command.record =
        ImmutableCommandRecord.builder().from(command.record).addAttempts(attempt).build();

    command.enter(CommandPhase.ASSIGNED);
    command.usage = null;
    command.overdueSince = Machine.NEVER;
    command.revisionTaken = -1;
    command.orderLeft = false;
    command.ignored.reset();
    command.inPhase.reset();
  }

  /** Passes a changed intent on to the node, unless the attempt is already being ended. */
  public void follow(Command command) {
    Wish wish = wishOf(command);
    if (wish != command.attempt().wish() && !isEnding(command)) {
      reissue(command, wish);
    }
  }

  /** Tells a gang's first node that its peers have changed. */
  void revise(Command command) {
    if (command.phase().isOnNode() && !isEnding(command)) {
      reissue(command, command.attempt().wish());
    } else {
      decisions.save(command);
    }
  }

  /** Earlier orders stay unanswered, or a stream of new ones would hide a node that takes none. */
  private void reissue(Command command, Wish wish) {
    if (wish != command.attempt().wish()) {
      command.inPhase.reset();
    }
    int revision = command.attempt().revision() + 1;
    command.changeAttempt(attempt -> attempt.withWish(wish).withRevision(revision));
    decisions.save(command);
    send(command);
  }

  /** Heartbeats name every attempt in progress, so silence means a lost order or a lost end. */
  public void repeatIfUnanswered(Command command) {
    if (clock.now() - command.lastNews >= 2 * limits.heartbeatInterval()) {
      send(command);
    }
  }

  public void send(Command command) {
    send(command, requireNonNull(command.machine));
  }

  private void send(Command command, Machine machine) {
    command.lastNews = clock.now();
    Attempt attempt = command.attempt();
    Needs needs = command.needs();
    GangPart part = command.part;
    Assignment assignment =
        ImmutableAssignment.builder()
            .attemptKey(attempt.key())
            .task(command.record.task())
            .wish(attempt.wish())
            .revision(attempt.revision())
            .membership(part == null ? null : part.gang.membershipOf(part))
            .wallLimitMillis(command.isPeer() ? 0 : limits.wallLimitOf(needs))
            .cores(needs.cores())
            .memoryLimitMb(needs.memoryMb())
            .diskLimitMb(1024L * needs.diskGb())
            .resources(needs.resources().counted())
            .room(roomFor(command, machine))
            .earlierAttempts(earlierAttempts(command))
            .build();
    decisions.then(world -> world.assign(attempt.node(), assignment));
  }

  /**
   * Every order states it where it can, or a late one would begin on top of those sent ahead. The
   * key tells which nodes can, even before they have spoken to this run of the SGA.
   */
  private static @Nullable Room roomFor(Command command, Machine machine) {
    boolean lendsCores = machine.commands.stream().anyMatch(Command::hasGivenWay);
    if (!command.attempt().key().contains(IN_GROUP)
        || (lendsCores && !command.attempt().sentAhead())) {
      return null;
    }
    Pool pool = machine.group.pool;
    // The catalogue may have changed since it was placed.
    ResourceVector room =
        pool.misfit(command.needs()).isPresent() ? command.needs().resources() : pool.resources();
    return ImmutableRoom.builder()
        .cores(room.cores())
        .memoryMb(room.memoryMb())
        .resources(room.counted())
        .build();
  }

  /** Where the node looks for a checkpoint, newest first. */
  private static List<String> earlierAttempts(Command command) {
    List<String> keys = new ArrayList<>();
    if (command.record.task().checkpoints() != null) {
      List<Attempt> all =
          (command.part == null ? command : command.part.gang.whole).record.attempts();
      for (int i = all.size() - 2; i >= 0; i--) {
        keys.add(all.get(i).key());
      }
    }
    return keys;
  }

  /** Takes the end of an attempt. A brief one may have sent no other news. */
  public void ended(Command command, AttemptStatus news, Outcome outcome) {
    byte[] result = news.result();
    if (result != null) {
      decisions.then(world -> world.remember(news.attemptKey(), result));
    }
    long ran = outcome.usage().wallMillis();
    if (ran >= 0 && command.attempt().startedAt() == null) {
      long startedAt = clock.now() - ran - Math.max(0, outcome.returnMillis());
      begun(command, startedAt - Math.max(0, outcome.fetchMillis()));
      command.changeAttempt(
          attempt -> attempt.withStartedAt(Math.max(attempt.assignedAt(), startedAt)));
    }
  }

  private static void begun(Command command, long at) {
    if (command.attempt().sentAhead()) {
      command.changeAttempt(
          attempt ->
              attempt.withSentAhead(false).withAssignedAt(Math.max(attempt.assignedAt(), at)));
    }
  }

  /** Takes news of an attempt that has not ended. */
  public void advance(Command command, AttemptStatus news) {
    CommandPhase phase = phaseOf(news.phase());
    if (phase.compareTo(command.phase()) < 0) {
      return;
    }
    CommandRecord before = command.record;
    if (news.usage() != null) {
      command.usage = news.usage();
    }
    // Its answers may always be an order behind, and still show that it takes them.
    if (news.revision() > command.revisionTaken) {
      command.revisionTaken = news.revision();
      command.ignored.reset();
    }
    // A wish that comes after the process has ended needs no answer.
    if (news.revision() == command.attempt().revision() || phase == CommandPhase.RETURNING) {
      command.lastNews = clock.now();
      command.orderLeft = false;
      command.ignored.reset();
      boolean paused = command.attempt().wish() == Wish.SUSPEND && phase != CommandPhase.RETURNING;
      if (paused != command.attempt().paused()) {
        command.changeAttempt(attempt -> attempt.withPaused(paused));
      }
    }
    if (phase != command.phase()) {
      begun(command, clock.now());
      if (phase != CommandPhase.FETCHING && command.attempt().startedAt() == null) {
        command.changeAttempt(attempt -> attempt.withStartedAt(clock.now()));
      }
      command.enter(phase);
      command.inPhase.reset();
    }
    if (command.record.equals(before)) {
      decisions.show(command.view());
    } else {
      decisions.save(command);
    }
  }

  /**
   * The command's node has spoken. Says which deadline, if any, it has missed all the same. The
   * message may be an old one, so it counts only once all up to the deadline have been read.
   */
  public Optional<String> missedDeadline(Command command, Machine machine) {
    Optional<String> missed = overdue(command);
    command.overdueSince =
        missed.isPresent() ? Math.min(command.overdueSince, clock.now()) : Machine.NEVER;
    return missed.filter(reason -> machine.confirmReadUpTo(command.overdueSince));
  }

  private Optional<String> overdue(Command command) {
    long now = clock.now();
    long gap = 2 * limits.heartbeatInterval();
    if (command.orderLeft && command.ignored.sign(now, gap) >= 2 * limits.nodeTimeout()) {
      return Optional.of("it reports, but does not take its orders");
    }
    long spent = command.inPhase.sign(now, gap);
    CommandPhase phase = command.phase();
    if (phase != CommandPhase.RETURNING && isEnding(command)) {
      return spent < limits.terminateTimeout()
          ? Optional.empty()
          : Optional.of("its command did not end within sga_terminate_timeout");
    }
    boolean transferring =
        phase == CommandPhase.RETURNING
            || (phase == CommandPhase.FETCHING && command.attempt().wish() != Wish.SUSPEND);
    return transferring && spent >= limits.transferTimeout()
        ? Optional.of("it did not move its command's files within sga_transfer_timeout")
        : Optional.empty();
  }

  private static boolean isEnding(Command command) {
    Wish wish = command.attempt().wish();
    return wish == Wish.TERMINATE || wish == Wish.WITHDRAW;
  }

  private static Wish wishOf(Command command) {
    switch (command.record.intent()) {
      case HOLD:
        return Wish.WITHDRAW;
      case SUSPEND:
        return Wish.SUSPEND;
      case TERMINATE:
        return Wish.TERMINATE;
      default:
        return command.hasGivenWay() ? Wish.SUSPEND : Wish.RUN;
    }
  }

  private static CommandPhase phaseOf(AttemptStatus.Phase phase) {
    switch (phase) {
      case WAITING:
        return CommandPhase.ASSIGNED;
      case FETCHING:
        return CommandPhase.FETCHING;
      case RUNNING:
        return CommandPhase.RUNNING;
      default:
        return CommandPhase.RETURNING;
    }
  }
}
