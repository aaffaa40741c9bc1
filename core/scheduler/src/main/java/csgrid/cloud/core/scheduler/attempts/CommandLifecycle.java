package csgrid.cloud.core.scheduler.attempts;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.graph.Edges;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.rules.RetryRules;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Command;
import csgrid.cloud.core.scheduler.state.Decisions;
import csgrid.cloud.core.scheduler.state.Graphs;
import csgrid.cloud.core.scheduler.state.WaitingLine;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a command through the phases in which it has no machine: to another attempt, or its end.
 */
public final class CommandLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(CommandLifecycle.class);

  private final Limits limits;
  private final ClockAndNames clock;
  private final Decisions decisions;
  private final WaitingLine line;
  private final RunTimeHistory history;
  private final Graphs graphs;

  /** For each open command that others come after, those others. */
  private final Map<String, List<Command>> followers = new HashMap<>();

  private int following;

  public CommandLifecycle(
      Limits limits,
      ClockAndNames clock,
      Decisions decisions,
      WaitingLine line,
      RunTimeHistory history,
      Graphs graphs) {
    this.limits = limits;
    this.clock = clock;
    this.decisions = decisions;
    this.line = line;
    this.history = history;
    this.graphs = graphs;
  }

  /** How many commands wait for others, and so are not in the line. */
  public int following() {
    return following;
  }

  /** Starts on a command that is new, or comes from the journal. Takes its unreported parents. */
  public void takeUp(Command command, List<Command> parents) {
    Command failed = null;
    for (Command parent : parents) {
      if (!parent.phase().isTerminal()) {
        follow(command, parent.record.id());
      } else if (!parent.record.hasSucceeded()) {
        failed = parent;
      }
    }
    if (failed == null) {
      proceed(command);
    } else {
      block(command, failed.record.id());
    }
  }

  /** Ends a command because one that it comes after has failed. */
  public void block(Command command, String parentId) {
    if (command.phase().isWaiting()) {
      endWaiting(command, Edges.blockedBy(parentId));
    }
  }

  private void follow(Command command, String parentId) {
    if (command.awaited.isEmpty()) {
      command.awaited = new LinkedHashSet<>();
      following++;
    }
    command.awaited.add(parentId);
    followers.computeIfAbsent(parentId, id -> new ArrayList<>()).add(command);
  }

  private void releaseFollowers(CommandRecord parent) {
    for (Command command : followers.getOrDefault(parent.id(), Collections.emptyList())) {
      if (!parent.hasSucceeded()) {
        block(command, parent.id());
      } else if (command.phase().isWaiting() && command.awaited.remove(parent.id())) {
        following -= command.awaited.isEmpty() ? 1 : 0;
        proceed(command);
        decisions.show(command.view());
      }
    }
    followers.remove(parent.id());
  }

  /** A command that its node gave back before it began is as if it had never been sent. */
  public void takenBack(Command command) {
    List<Attempt> attempts = command.record.attempts();
    command.record =
        ImmutableCommandRecord.copyOf(command.record)
            .withAttempts(attempts.subList(0, attempts.size() - 1));
    command.enter(CommandPhase.QUEUED);
    line.putBack(command);
    graphs.changed();
    decisions.save(command);
  }

  public void attemptEnded(Command command, Outcome outcome) {
    command.usage = null;
    command.changeAttempt(attempt -> attempt.withOutcome(outcome).withEndedAt(clock.now()));

    if (command.part != null) {
      command.finishPart();
      decisions.save(command);
      return;
    }
    history.learn(command.needs(), command.attempt());
    Reason reason = outcome.reason();
    if (reason == Reason.NODE_FAULT || reason == Reason.FAILED) {
      LOG.warn(
          "Attempt {} of command {} failed: {}",
          command.record.attempts().size(),
          command.record.id(),
          outcome.detail());
    }
    Optional<Needs> next =
        RetryRules.next(command.record, limits.maxAttempts(), limits.catalogue());
    if (next.isPresent()) {
      if (!limits.misfit(next.get()).isPresent()) {
        command.changeNeeds(next.get());
      }
      awaitNextAttempt(command);
    } else {
      moveOn(command, CommandPhase.PUBLISHING);
    }
  }

  /** For a command that has no result and no attempt under way. */
  public void awaitNextAttempt(Command command) {
    Intent intent = command.record.intent();
    if (intent == Intent.TERMINATE) {
      endWaiting(
          command,
          Reason.TERMINATED,
          "It was terminated while it had no machine, so it left no files.");
    } else {
      moveOn(command, intent == Intent.RUN ? CommandPhase.QUEUED : CommandPhase.HELD);
    }
  }

  public void moveOn(Command command, CommandPhase phase) {
    command.enter(phase);
    graphs.changed();
    proceed(command);
    decisions.save(command);
  }

  /** Starts the work of a phase that needs no node. After a restart it is started again. */
  void proceed(Command command) {
    CommandRecord record = command.record;
    if (record.phase().isTerminal()) {
      decisions.then(world -> world.report(record));
      // Its end is shown before anything that follows from it.
      decisions.show(command.view());
      graphs.ended(command);
      releaseFollowers(record);
    } else if (record.phase() == CommandPhase.PUBLISHING) {
      publish(command);
    } else if (record.phase() == CommandPhase.RECOVERING) {
      String attemptKey = command.attempt().key();
      decisions.then(world -> world.checkResult(command.handle(), attemptKey));
    } else if (record.phase() == CommandPhase.QUEUED && command.awaited.isEmpty()) {
      line.add(command);
    }
  }

  private void publish(Command command) {
    CommandRecord record = command.record;
    // One with a verdict takes the long way, so that a failure goes down a chain without recursion.
    if (record.task().project() != null
        && !limits.publishesProjects()
        && record.verdict() == null) {
      published(command);
    } else {
      decisions.then(world -> world.publish(record));
    }
  }

  /** Ends a command that has no attempt under way. */
  public void endWaiting(Command command, Reason reason, String detail) {
    endWaiting(command, ImmutableOutcome.builder().reason(reason).detail(detail).build());
  }

  private void endWaiting(Command command, Outcome verdict) {
    line.remove(command);
    following -= command.awaited.isEmpty() ? 0 : 1;
    command.awaited = Collections.emptySet();
    command.record =
        ImmutableCommandRecord.copyOf(command.record).withVerdict(verdict).withEndedAt(clock.now());

    moveOn(command, CommandPhase.PUBLISHING);
  }

  public void published(Command command) {
    boolean lost = command.record.outcome().reason() == Reason.NODE_FAULT;
    moveOn(command, lost ? CommandPhase.LOST : CommandPhase.FINISHED);
  }

  /** It tries once more with only the result file, which then gives the cause. */
  public void publishRefused(Command command, String cause) {
    CommandRecord record = command.record;
    LOG.error("The results of command {} cannot be published: {}", record.id(), cause);
    command.publishingTrouble = "";
    Outcome verdict = record.verdict();
    ImmutableOutcome outcome =
        ImmutableOutcome.copyOf(
            verdict != null ? verdict : requireNonNull(command.attempt().outcome()));
    if (record.publishesFiles()) {
      String detail = "Its files could not be published: " + cause;
      command.changeAttempt(
          attempt -> attempt.withOutcome(outcome.withReason(Reason.FAILED).withDetail(detail)));
      moveOn(command, CommandPhase.PUBLISHING);
    } else {
      String detail = outcome.detail() + " Its sga-result.json could not be written: " + cause;
      command.record =
          ImmutableCommandRecord.copyOf(record).withVerdict(outcome.withDetail(detail));
      moveOn(command, CommandPhase.LOST);
    }
  }
}
