package csgrid.cloud.server.launch;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.needs.Software;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Checkpoints;
import csgrid.cloud.protocol.message.ImmutableCheckpoints;
import csgrid.cloud.protocol.message.ImmutableOutput;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.ProjectSnapshots;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.graph.Views;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.sga.Stager;
import csgrid.cloud.server.sga.SubmitAnswer;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.KeyedLocks;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Offers commands to each SGA in turn. A command stays with the first that takes it, unless that
 * one can get no machine for it. Each call is for like commands of one submission.
 */
public final class Dispatcher {
  private static final String WORKS_IN_PLACE =
      "It runs commands in the project itself, so it cannot offer outputs, versions of inputs,"
          + " reuse or remote clients";

  private final ServerState state;
  private final SgaRegistry sgas;
  private final Supplies supplies;
  private final ProjectSnapshots snapshots;
  private final Views views;
  private final @Nullable Stager stager;
  private final KeyedLocks submissions;

  /** The commands that were taken, from the start of the list, and why the next was not. */
  public record Outcome(List<StoredCommand> accepted, @Nullable CannotStartException refusal) {}

  /** {@code submissions} has the lock of whoever changes where a submission's commands are. */
  public Dispatcher(
      ServerState state,
      SgaRegistry sgas,
      Supplies supplies,
      ProjectSnapshots snapshots,
      Views views,
      @Nullable Stager stager,
      KeyedLocks submissions) {
    this.state = state;
    this.sgas = sgas;
    this.supplies = supplies;
    this.snapshots = snapshots;
    this.views = views;
    this.stager = stager;
    this.submissions = submissions;
  }

  /** The first SGA that could take such a command, now or later. Nothing is sent to it. */
  public Sga likeliest(StoredSubmission submission, StoredCommand command) throws IOException {
    Offer offer = new Offer(submission, command, warning -> {});
    for (Sga sga : sgas.all()) {
      if (offer.suits(sga, true)) {
        return sga;
      }
    }
    throw offer.refusal();
  }

  /**
   * The first SGA that would take such a command, which is sent its snapshot and software.
   *
   * @param evenIfBusy whether one will do that cannot take it just now
   */
  public Sga prepare(
      StoredSubmission submission,
      StoredCommand command,
      boolean evenIfBusy,
      Consumer<String> warnings)
      throws IOException {
    Offer offer = new Offer(submission, command, warnings);
    for (Sga sga : sgas.all()) {
      if (offer.suits(sga, evenIfBusy) && offer.supply(sga).isPresent()) {
        return sga;
      }
    }
    throw offer.refusal();
  }

  /**
   * Gives commands to SGAs. Those that have a launch are ready in the database, and stay so if they
   * are refused. Any others are new, and leave no trace then.
   */
  public Outcome offer(
      StoredSubmission submission, List<StoredCommand> commands, Consumer<String> warnings)
      throws IOException {
    Offer offer = new Offer(submission, commands.get(0), warnings);
    offer.left.addAll(commands);
    List<Sga> untried = new ArrayList<>(sgas.all());
    untried.removeIf(sga -> offer.lackMachines.contains(sga.identity().name()));
    for (Sga sga : untried) {
      boolean movable = sga != untried.get(untried.size() - 1);
      if (offer.isSettledBy(sga, movable)) {
        return offer.outcome();
      }
    }
    // With nowhere else to go, a command waits for the machines that could not be had.
    for (Sga sga : sgas.all()) {
      if (offer.lackMachines.contains(sga.identity().name()) && offer.isSettledBy(sga, false)) {
        return offer.outcome();
      }
    }
    return new Outcome(offer.accepted, offer.refusal());
  }

  /** What an SGA has been sent for some commands. One that works in place gets no tree. */
  private record Supplied(@Nullable String tree, Software software) {}

  /** One round of the SGAs. */
  private final class Offer {
    final List<StoredCommand> left = new ArrayList<>();
    final List<StoredCommand> accepted = new ArrayList<>();
    final Set<String> lackMachines;
    private final StoredSubmission submission;
    private final StoredCommand first;
    private final Consumer<String> warnings;
    private final Demands demands;
    private final Map<String, String> refusals;
    private boolean mayPass;
    private @Nullable String unanswered;

    Offer(StoredSubmission submission, StoredCommand first, Consumer<String> warnings)
        throws IOException {
      this.submission = submission;
      this.first = first;
      this.warnings = warnings;
      this.demands = supplies.demands(submission, first);
      this.refusals = new LinkedHashMap<>(first.refusedBy());
      this.lackMachines = new HashSet<>(refusals.keySet());
    }

    boolean suits(Sga sga, boolean evenIfBusy) throws IOException {
      Optional<String> forbidden = supplies.senderOf(submission).refusal(sga.identity().name());
      if (forbidden.isPresent()) {
        return refuse(sga, forbidden.get(), true);
      } else if (sga.store().isEmpty() && views.needsStore(submission, first)) {
        return refuse(sga, WORKS_IN_PLACE, true);
      } else if (first.spec().document() != null && (stager == null || sga.opened().isEmpty())) {
        return refuse(sga, "It takes only commands that have a project", true);
      }
      Optional<String> refusal = sga.refusal(demands);
      if (refusal.isEmpty()) {
        return true;
      }
      boolean lasting = !sga.couldEverTake(demands);
      return (evenIfBusy && !lasting) || refuse(sga, refusal.get(), lasting);
    }

    Optional<Supplied> supply(Sga sga) throws InterruptedIOException {
      String tree = null;
      try {
        if (sga.store().isPresent() && first.spec().document() == null) {
          tree =
              snapshots.bring(
                  snapshots.get(submission, first.run().generation(), sga, warnings).held(), sga);
        } else if (first.spec().document() == null) {
          supplies.senderOf(submission).open(submission.request().project());
        }
      } catch (IOException e) {
        refuse(
            sga,
            "The project's files cannot be sent. " + FileFaults.describe(e),
            CannotStartException.isLasting(e));
        return Optional.empty();
      }
      try {
        return Optional.of(new Supplied(tree, supplies.software(submission, first, sga, warnings)));
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        refuse(sga, FileFaults.describe(e), true);
        return Optional.empty();
      }
    }

    /** Returns whether no other SGA is to be asked. */
    boolean isSettledBy(Sga sga, boolean movable) throws IOException {
      Supplied supplied = suits(sga, false) ? supply(sga).orElse(null) : null;
      if (supplied == null) {
        return false;
      }
      Map<String, Task> tasks = new HashMap<>();
      for (StoredCommand command : left) {
        tasks.put(command.id(), task(command, supplied, sga));
      }
      SubmitAnswer answer = submissions.holding(submission.id(), () -> send(sga, tasks, movable));
      if (answer.refusal() == null || answer.uncertain()) {
        // After no answer no other SGA is asked, since the command might run twice.
        unanswered = answer.refusal();
        return true;
      } else if (answer.busy() && movable) {
        lackMachines.add(sga.identity().name());
      }
      return refuse(sga, answer.refusal(), !answer.busy());
    }

    Outcome outcome() {
      return new Outcome(
          accepted, unanswered == null ? null : new CannotStartException(unanswered, false));
    }

    CannotStartException refusal() {
      String text =
          refusals.size() == 1
              ? "The SGA refused the command: " + refusals.values().iterator().next()
              : refusals.entrySet().stream()
                  .map(refusal -> "\n  " + refusal.getKey() + ": " + refusal.getValue())
                  .collect(Collectors.joining("", "No SGA took the command.", ""));
      return new CannotStartException(text, !mayPass);
    }

    /** The SGA's name is on the disk first, so that the next start knows whom to ask. */
    private SubmitAnswer send(Sga sga, Map<String, Task> tasks, boolean movable)
        throws IOException {
      String name = sga.identity().name();
      Map<String, String> refusedBy = new LinkedHashMap<>(refusals);
      refusedBy.remove(name);
      boolean held = first.launch() != null;
      state.transact(() -> claim(name, refusedBy, held));
      state.sync();
      SubmitAnswer answer =
          left.isEmpty()
              ? new SubmitAnswer(0, null, false, false)
              : sga.submit(
                  left.stream().map(command -> tasks.get(command.id())).toList(),
                  demands.withMovable(movable));
      int kept = answer.accepted() + (answer.uncertain() ? 1 : 0);
      state.transact(() -> settle(kept, held));
      List<StoredCommand> taken = left.subList(0, answer.accepted());
      accepted.addAll(taken);
      if (held) {
        // Another SGA may be keeping machines for them.
        List<String> ids = taken.stream().map(StoredCommand::taskId).toList();
        sgas.all().stream().filter(other -> other != sga).forEach(other -> other.forget(ids));
      }
      taken.clear();
      return answer;
    }

    /** Drops those that have been cancelled, or must wait again, since they were found ready. */
    private void claim(String sga, Map<String, String> refusedBy, boolean held) throws IOException {
      List<StoredCommand> claimed = new ArrayList<>();
      for (StoredCommand command : left) {
        if (!held) {
          state
              .commands()
              .insert(
                  command.offeredTo(sga, refusedBy), submission.request(), CommandState.OFFERED);
          claimed.add(command);
        } else if (state.commands().is(command, CommandState.READY)) {
          state.commands().save(command.offeredTo(sga, refusedBy), CommandState.SENDING);
          claimed.add(command);
        }
      }
      left.clear();
      left.addAll(claimed);
      state.submissions().setAnnounced(submission.id(), false);
    }

    /** One that has ended meanwhile stays as it is. */
    private void settle(int kept, boolean held) throws IOException {
      for (StoredCommand command : left.subList(0, kept)) {
        state
            .commands()
            .move(
                command.number(),
                held ? CommandState.SENDING : CommandState.OFFERED,
                CommandState.OPEN);
      }
      for (StoredCommand command : left.subList(kept, left.size())) {
        if (held) {
          state.commands().save(command, CommandState.READY);
        } else {
          state.commands().remove(command.number());
        }
      }
    }

    private Task task(StoredCommand command, Supplied supplied, Sga sga) throws IOException {
      CommandSpec spec = command.spec();
      Submission request = submission.request();
      ImmutableTask.Builder task = ImmutableTask.builder().commandId(command.taskId());
      if (spec.document() != null) {
        return stage(command, supplied.software().applyTo(task.build()), sga);
      }
      PlacedTree view = command.view().orElse(null);
      String tree = supplied.tree();
      if (tree != null && view != null) {
        tree = view.sga().equals(sga.identity().name()) ? view.hash() : snapshots.bring(view, sga);
      }
      task.argv(spec.command())
          .environment(Supplies.variables(spec))
          .project(
              ImmutableProjectFiles.builder()
                  .path(request.project())
                  .umask(request.umask())
                  .tree(tree)
                  .build());
      if (!spec.writes().isEmpty()) {
        task.outputs(
            Stream.<Output>concat(
                    spec.outputs().stream().map(Output::of),
                    spec.temps().stream()
                        .map(path -> ImmutableOutput.builder().path(path).temporary(true).build()))
                .toList());
      }
      return withEarlierCheckpoints(supplied.software().applyTo(task.build()), command, sga);
    }

    /** Where all changes come back, a retry finds its checkpoint in the project instead. */
    private Task withEarlierCheckpoints(Task task, StoredCommand command, Sga sga)
        throws IOException {
      Checkpoints checkpoints = task.checkpoints();
      if (checkpoints == null || task.outputs() == null || command.run().count() == 1) {
        return task;
      }
      List<String> earlier =
          sga.checkpointedAttempts(Ids.ofTask(command.id(), command.run().count() - 1));
      return ImmutableTask.copyOf(task)
          .withCheckpoints(ImmutableCheckpoints.copyOf(checkpoints).withRestoreFrom(earlier));
    }

    private Task stage(StoredCommand command, Task base, Sga sga) throws IOException {
      String document = state.attachments().document(command.number()).orElse("");
      try {
        return requireNonNull(stager)
            .stage(submission.request().user(), document, base, sga.opened().orElseThrow());
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException | RuntimeException e) {
        throw new CannotStartException(FileFaults.describe(e), true);
      }
    }

    private boolean refuse(Sga sga, String reason, boolean lasting) {
      refusals.put(sga.identity().name(), reason);
      mayPass |= !lasting;
      return false;
    }
  }
}
