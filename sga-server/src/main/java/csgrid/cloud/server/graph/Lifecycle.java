package csgrid.cloud.server.graph;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Moves commands from state to state, and their descendants with them. Many descendants may follow
 * in further transactions, so {@link #recover} must be called at each start.
 */
public final class Lifecycle {
  private final ServerState state;
  private final Listener listener;

  /** The numbers of the commands that their users cancelled when their tasks had already ended. */
  private final Set<Long> cancelled = ConcurrentHashMap.newKeySet();

  /** Hears of a change once it is committed. */
  public interface Listener {
    /** A submission has commands that are ready. */
    void ready(String submission);

    /** A submission has open commands that had ended. */
    void reopened(String submission);

    void ended(List<StoredCommand> commands) throws IOException;

    /** These had ended before, and their files have now been written or have failed to be. */
    void revised(List<StoredCommand> commands);
  }

  /** What happens in one transaction. */
  public interface Work {
    void run(Change change) throws IOException;
  }

  public Lifecycle(ServerState state, Listener listener) {
    this.state = state;
    this.listener = listener;
  }

  /** The change is on the disk on return. */
  public void change(Work work) throws IOException {
    change(work, true);
  }

  /**
   * For a change that would be made again after a power cut, or that a later one takes to the disk.
   */
  public void changeWithoutWaiting(Work work) throws IOException {
    change(work, false);
  }

  /** Finishes the changes that the last server left half done. */
  public void recover() throws IOException {
    acceptBegunGraphs();
    change(change -> change.unplaced.addAll(state.edges().waitingInVain()));
  }

  /** Accepts the rest of each graph whose acceptance a crash or a full disk cut short. */
  public void acceptBegunGraphs() throws IOException {
    for (String id : state.submissions().having(Set.of(CommandState.DRAFT))) {
      boolean begun =
          state.commands().count(Filter.ofSweep(id)).entrySet().stream()
              .anyMatch(count -> count.getKey() != CommandState.DRAFT && count.getValue() > 0);
      if (begun && state.submissions().get(id).request().mode().graph()) {
        accept(id, 0);
      }
    }
  }

  /** Accepts a submission's drafts from a number on. They are on the disk on return. */
  public void accept(String submission, long from) throws IOException {
    for (List<Long> slice : Slices.of(state.commands().drafts(submission, from))) {
      changeWithoutWaiting(change -> change.accept(submission, slice));
    }
    listener.ready(submission);
    state.sync();
  }

  private void change(Work work, boolean durable) throws IOException {
    Change change = new Change();
    state.transact(
        () -> {
          work.run(change);
          change.placeSome();
        });
    while (!change.unplaced.isEmpty()) {
      state.transact(change::placeSome);
    }
    change.reopened.forEach(listener::reopened);
    change.ready.forEach(listener::ready);
    if (durable) {
      state.sync();
    }
    if (!change.ended.isEmpty()) {
      listener.ended(change.ended);
    }
    if (!change.revised.isEmpty()) {
      listener.revised(change.revised);
    }
  }

  /** The steps of one transaction. */
  public final class Change {
    private final Set<String> ready = new LinkedHashSet<>();
    private final Set<String> reopened = new LinkedHashSet<>();
    private final List<StoredCommand> ended = new ArrayList<>();

    /** In order, so that a command is placed after its parents. */
    private final NavigableSet<Long> unplaced = new TreeSet<>();

    /** Their children are looked for together, since most commands have none. */
    private final List<Long> failed = new ArrayList<>();

    private final List<StoredCommand> revised = new ArrayList<>();
    private Map<String, Long> generations = Map.of();

    private Change() {}

    private void accept(String submission, List<Long> drafts) throws IOException {
      for (long number : drafts) {
        state.commands().acceptDraft(number);
      }
      state.submissions().setAnnounced(submission, false);
      unplaced.addAll(state.edges().blockedAmong(drafts));
    }

    /** Looks again at whether a command that the server holds is ready, waits or is blocked. */
    public void reconsider(StoredCommand command) {
      unplaced.add(command.number());
    }

    /** An SGA has given a command back, or never had it. */
    public void requeue(StoredCommand command) throws IOException {
      state.commands().save(command, CommandState.READY);
      if (cancelled.contains(command.number())) {
        cancel(command);
      } else {
        ready.add(command.submission());
      }
    }

    /** Ends a command that the server holds. */
    public void cancel(StoredCommand command) throws IOException {
      String summary = "Terminated on request before it had a machine";
      finish(command.endedWith(Ending.without(Ending.Reason.CANCELLED, summary)), false);
    }

    /** For a command whose task has ended, and may turn out to have been given back. */
    public void cancelIfRequeued(StoredCommand command) {
      cancelled.add(command.number());
    }

    /** Blocked commands of these submissions that can go on get these generations. */
    public void reviveIn(Map<String, Long> latest) {
      generations = latest;
    }

    /** Gives a command that has a result its next run. Its children wait for that one. */
    public void reopen(StoredCommand next) throws IOException {
      long number = next.number();
      state.commands().save(next, CommandState.WAITING);
      state.attachments().removeResults(number);
      state.temps().remove(number);
      state.edges().reset(number);
      noteReopened(next);
      unplaced.add(number);
      unplaced.addAll(state.edges().childrenOf(number, CommandState.READY));
      unplaced.addAll(state.edges().childrenOf(number, CommandState.BLOCKED));
    }

    /**
     * Records a change to an ending. If its result could not be read before, its children go on.
     */
    public void revise(StoredCommand command) throws IOException {
      record(command, false);
      revised.add(command);
      unplaced.addAll(state.edges().childrenOf(command.number(), CommandState.BLOCKED));
    }

    /** Lets a command's readers start, before its files are in the project. */
    public void produce(StoredCommand command, Layer layer) throws IOException {
      state.commands().produce(command);
      keep(command, layer);
      meet(command);
    }

    /** Notes what a command leaves. The temps of one that was reused are not its own to read. */
    public void keep(StoredCommand command, Layer layer) throws IOException {
      state.attachments().saveLayer(command.number(), layer);
      for (String path : layer.merged()) {
        state.declared().noteFolder(command.number(), path);
      }
      if (!command.spec().temps().isEmpty()) {
        state
            .temps()
            .add(
                command.number(),
                requireNonNull(command.ending()).reason() == Ending.Reason.REUSED);
      }
    }

    /**
     * Records a command's end.
     *
     * @param owed whether a remote client has yet to write its files
     */
    public void finish(StoredCommand command, boolean owed) throws IOException {
      record(command, owed);
      ended.add(command);
    }

    private void record(StoredCommand command, boolean owed) throws IOException {
      state.commands().finish(command, owed);
      cancelled.remove(command.number());
      if (!requireNonNull(command.ending()).succeeded()) {
        failed.add(command.number());
        return;
      }
      meet(command);
      if (command.view().isPresent()) {
        state.temps().noteReader(command.number(), state.mark());
      }
    }

    private void meet(StoredCommand parent) throws IOException {
      for (long child : state.edges().meet(parent.number())) {
        // Asked first, since a command with many parents has a long record.
        if (state.edges().awaited(child, 1).isEmpty()) {
          unplaced.add(child);
        }
      }
    }

    /** A retry places all at once, since only it knows the snapshot that they must get. */
    private void placeSome() throws IOException {
      findChildrenOfFailed();
      while (!unplaced.isEmpty()) {
        CommandRow row = state.commands().find(requireNonNull(unplaced.pollFirst())).orElse(null);
        if (row != null && (row.state().isHeld() || row.state() == CommandState.BLOCKED)) {
          place(row);
          findChildrenOfFailed();
        }
        if (reopened.isEmpty() && state.isTurnOver()) {
          return;
        }
      }
    }

    private void findChildrenOfFailed() throws IOException {
      if (!failed.isEmpty()) {
        unplaced.addAll(state.edges().waitingFor(failed));
        failed.clear();
      }
    }

    private void place(CommandRow row) throws IOException {
      StoredCommand command = row.command();
      long number = command.number();
      CommandRow blocker = state.edges().blocker(number).orElse(null);
      if (blocker != null) {
        block(row, blocker);
        return;
      }
      CommandState next =
          state.edges().awaited(number, 1).isEmpty() ? CommandState.READY : CommandState.WAITING;
      if (row.state() == CommandState.BLOCKED) {
        long generation =
            generations.getOrDefault(command.submission(), command.run().generation());
        state.commands().save(command.inGeneration(generation), next);
        noteReopened(command);
        unplaced.addAll(state.edges().childrenOf(number, CommandState.BLOCKED));
      } else {
        state.commands().move(number, row.state(), next);
      }
      if (next == CommandState.READY) {
        ready.add(command.submission());
      }
    }

    /** Every descendant names the command that did not succeed, and not just its own parent. */
    private void block(CommandRow row, CommandRow blocker) throws IOException {
      String cause = requireNonNull(blocker.command().ending()).summary();
      String summary =
          blocker.state() == CommandState.BLOCKED
              ? cause
              : "It did not run, because %s did not succeed: %s"
                  .formatted(blocker.command().title(), cause);
      Ending ending = Ending.without(Ending.Reason.BLOCKED, summary);
      long number = row.command().number();
      if (!ending.equals(row.command().ending())) {
        finish(row.command().endedWith(ending), false);
        unplaced.addAll(state.edges().childrenOf(number, CommandState.BLOCKED));
        if (state.commands().isGivenUp(blocker.command().number())) {
          state.commands().giveUp(number);
        }
      }
    }

    private void noteReopened(StoredCommand command) throws IOException {
      if (reopened.add(command.submission())) {
        state.submissions().setAnnounced(command.submission(), false);
        ready.add(command.submission());
      }
    }
  }
}
