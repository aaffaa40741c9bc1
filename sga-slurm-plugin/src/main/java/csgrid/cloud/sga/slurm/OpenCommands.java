package csgrid.cloud.sga.slurm;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableCommandView;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Usage;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import csgrid.cloud.sga.slurm.tracking.Decision;
import csgrid.cloud.sga.slurm.tracking.ImmutableDecision;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The commands not yet reported. A change is journalled, then kept, then shown. It is thread-safe.
 */
final class OpenCommands {
  private final Journal journal;
  private final Backend.Listener listener;
  private final Function<Decision, String> whyQueued;
  private final Map<String, Decision> open = new LinkedHashMap<>();
  private final Map<String, CommandRecord> changed = new LinkedHashMap<>();

  /** What a failure has kept from the listener. */
  private final Map<String, Decision> unheard = new LinkedHashMap<>();

  private boolean telling;

  OpenCommands(Journal journal, Backend.Listener listener, Function<Decision, String> whyQueued) {
    this.journal = journal;
    this.listener = listener;
    this.whyQueued = whyQueued;
  }

  /** Reads the journal, and shows whatever the listener has not yet heard. */
  synchronized void load() throws IOException {
    List<Decision> unknown = new ArrayList<>();
    for (CommandRecord command : journal.openCommands()) {
      if (isNew(command)) {
        unknown.add(Decision.to(command));
      }
    }
    show(unknown);
  }

  synchronized int size() {
    return open.size();
  }

  /** Each command's latest decision, oldest command first. */
  synchronized List<Decision> decisions() {
    return new ArrayList<>(open.values());
  }

  synchronized List<CommandRecord> records() {
    return open(open.keySet());
  }

  /** The records of those of these commands that are open. */
  synchronized List<CommandRecord> open(Collection<String> ids) {
    List<CommandRecord> records = new ArrayList<>();
    for (String id : ids) {
      Decision decision = open.get(id);
      if (decision != null) {
        records.add(decision.command());
      }
    }
    return records;
  }

  synchronized Optional<CommandRecord> find(String id) throws IOException {
    Decision decision = open.get(id);
    return decision == null ? journal.findCommand(id) : Optional.of(decision.command());
  }

  /** The records that have changed since the last call. */
  synchronized List<CommandRecord> takeChanged() {
    List<CommandRecord> records = new ArrayList<>(changed.values());
    changed.clear();
    return records;
  }

  synchronized void markChanged(String id) {
    open(Collections.singleton(id)).forEach(command -> changed.put(id, command));
  }

  synchronized void markAllChanged() {
    open.forEach((id, decision) -> changed.put(id, decision.command()));
  }

  synchronized void add(Collection<CommandRecord> commands) throws IOException {
    take(commands.stream().map(Decision::to).collect(Collectors.toList()));
  }

  /** Takes what {@code decide} gives, in one write, with no other change between. */
  synchronized List<Decision> advance(
      Collection<String> ids, Function<CommandRecord, Decision> decide) throws IOException {
    List<Decision> decisions = open(ids).stream().map(decide).collect(Collectors.toList());
    take(decisions);
    return decisions;
  }

  synchronized void change(Collection<String> ids, UnaryOperator<CommandRecord> change)
      throws IOException {
    advance(
        new LinkedHashSet<>(ids),
        command ->
            ImmutableDecision.copyOf(requireNonNull(open.get(command.id())))
                .withCommand(change.apply(command)));
  }

  /** Ends a command that has no job. */
  void fail(String id, String detail) throws IOException {
    change(
        Collections.singleton(id),
        command -> AttemptTracker.withVerdict(command, Outcome.Reason.FAILED, detail));
  }

  /** Gives the ids for which the action makes no sense, each with the reason. */
  synchronized Map<String, String> control(List<String> ids, Control action) throws IOException {
    Map<String, String> refusals = new LinkedHashMap<>();
    Set<String> suited = new LinkedHashSet<>();
    for (String id : ids) {
      Optional<CommandRecord> command = find(id);
      if (!command.isPresent()) {
        refusals.put(id, "Command " + id + " is unknown");
      } else if (action.applyTo(command.get()).isPresent()) {
        suited.add(id);
      } else {
        refusals.put(
            id,
            action + " does not apply to command " + id + ", which is " + command.get().standing());
      }
    }
    change(
        suited,
        command -> {
          Intent intent = action.applyTo(command).orElse(command.intent());
          boolean held = command.phase().isWaiting() && isStopped(intent);
          return command.enter(held ? CommandPhase.HELD : command.phase()).withIntent(intent);
        });
    return refusals;
  }

  private boolean isNew(CommandRecord command) {
    Decision before = open.get(command.id());
    return before == null || !before.command().equals(command);
  }

  private void take(List<Decision> decisions) throws IOException {
    journal.save(
        decisions.stream().map(Decision::command).filter(this::isNew).collect(Collectors.toList()),
        Collections.emptyList());
    show(decisions);
  }

  private void show(List<Decision> decisions) {
    for (Decision decision : decisions) {
      CommandRecord command = decision.command();
      if (isNew(command)) {
        changed.put(command.id(), command);
      }
      Decision before =
          command.reported() ? open.remove(command.id()) : open.put(command.id(), decision);
      if (!decision.equals(before)) {
        unheard.put(command.id(), decision);
      }
    }
    // A listener that makes a change of its own hears of it after its call has returned.
    if (!telling) {
      telling = true;
      try {
        while (!unheard.isEmpty()) {
          tell(unheard.values().iterator().next());
        }
      } finally {
        telling = false;
      }
    }
  }

  private void tell(Decision decision) {
    CommandRecord command = decision.command();
    Usage usage =
        command.phase().isOnNode()
            ? ImmutableUsage.builder().wallMillis(decision.usedMillis()).build()
            : CommandView.atRest(command).usage();
    listener.changed(ImmutableCommandView.of(command, usage, () -> whyWaiting(decision)));
    if (command.phase().isTerminal() && !command.reported()) {
      listener.ended(command);
    }
    unheard.remove(command.id(), decision);
  }

  private String whyWaiting(Decision decision) {
    CommandRecord command = decision.command();
    if (!command.phase().isWaiting()) {
      return "";
    }
    return isStopped(command.intent()) ? command.whyStopped() : whyQueued.apply(decision);
  }

  private static boolean isStopped(Intent intent) {
    return intent == Intent.HOLD || intent == Intent.SUSPEND;
  }
}
