package csgrid.cloud.core.faults;

import csgrid.cloud.core.elastic.Decider;
import csgrid.cloud.core.journal.Records;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableOrder;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The real decider and journal, in a process that can die between any two steps. */
final class ModelServer implements ClockAndNames, Decider.Owner {
  enum Answer {
    TAKEN,
    REFUSED,
    IN_DOUBT
  }

  static final String HALF_MADE = "a change that was half made";

  /** Pauses that double up to five minutes allow no more in one storm. */
  private static final int MOST_FAILED_DELETES = 10;

  private final FaultSimulation world;
  private final Weather weather;
  private final Records journal;
  private final Deque<NodeStatus> backlog = new ArrayDeque<>();
  private final Set<String> attemptsSeen = new HashSet<>();

  /** Otherwise it ticks seldom, and most statuses share the next decision, as under load. */
  private final boolean prompt;

  private Decider decider;
  private Life life;
  private long caughtUpAt;
  private int names;

  ModelServer(FaultSimulation world, Records journal, Consumer<Boolean> refuseWrites) {
    this.world = world;
    this.weather = world.weather;
    this.journal = journal;
    weather.after(0, this::start);
    weather.scatter("crash", 6, this::crash);
    weather.scatter(
        "stop",
        3,
        () -> {
          tell(Scheduler::stop);
          weather.after(weather.upTo(60_000), this::crash);
        });
    weather.scatter(
        "full disk",
        3,
        () -> {
          refuseWrites.accept(true);
          weather.after(weather.upTo(200_000), () -> refuseWrites.accept(false));
        });
    weather.scatter("backlog", 1, () -> caughtUpAt = weather.now() + weather.upTo(1_500_000));
    weather.scatter(
        "bug in an event",
        6,
        () ->
            tell(
                scheduler -> {
                  scheduler.terminate(world.users.anyId(), HALF_MADE);
                  throw new PlantedError();
                }));
    prompt = weather.upTo(10) == 0;
    weather.every(
        prompt ? 1000 : 5000,
        () -> {
          if (life != null) {
            decider.tick();
            decider.decide();
            world.users.checkBookings();
          }
          return true;
        });
  }

  /** Behind a backlog, statuses are read in order and at twice the speed that they were sent. */
  void deliver(NodeStatus status) {
    if (weather.now() < caughtUpAt) {
      weather.after((caughtUpAt - weather.now()) / 2, () -> read(status));
    } else {
      read(status);
    }
  }

  private void read(NodeStatus status) {
    if (life == null) {
      backlog.add(status);
    } else {
      decider.tell(scheduler -> scheduler.statusReceived(status));
      if (life != null
          && (prompt || status.attempts().stream().anyMatch(news -> news.outcome() != null))) {
        decider.decide();
      }
    }
  }

  /** Makes the decision that earlier statuses have left pending. */
  void decide() {
    tell(scheduler -> {});
  }

  boolean submit(Task task, Needs needs) {
    try {
      if (life == null) {
        return false;
      }
      boolean taken = decider.accept(List.of(task), needs).refusal().isEmpty();
      decider.decide();
      return taken;
    } catch (IOException e) {
      return false;
    }
  }

  Answer control(String id, Control action) {
    try {
      if (life == null) {
        return Answer.REFUSED;
      }
      return decider.control(List.of(id), action).isEmpty() ? Answer.TAKEN : Answer.REFUSED;
    } catch (IOException e) {
      return Answer.IN_DOUBT;
    }
  }

  boolean journalIsSettled() throws IOException {
    return journal.openCommands().isEmpty() && journal.openMachines().isEmpty();
  }

  /** Only strays are recorded without a pool. */
  void checkClosedRecords() throws IOException {
    for (MachineRecord machine : journal.deletedMachines(0, 0)) {
      weather.require(
          !machine.name().startsWith("m") || !machine.pool().isEmpty(),
          "A closed record changed",
          machine);
    }
  }

  @Override
  public Effects newEffects() {
    life = new Life();
    return life;
  }

  @Override
  public void failed(Throwable cause) {
    weather.require(cause instanceof PlantedError, "The scheduler threw", cause);
  }

  @Override
  public void halted(String reason) {
    weather.require(reason.contains("keeps failing"), "The server halted", reason);
    crash();
  }

  @Override
  public long now() {
    return 1_000_000_000 + weather.now();
  }

  @Override
  public String newMachineName() {
    return newName("m");
  }

  @Override
  public String newAttemptKey() {
    return newName("a");
  }

  /** A name is asked for in the middle of a decision. */
  private String newName(String prefix) {
    if (weather.strikes("bug in a decision", 5)) {
      throw new PlantedError();
    }
    return prefix + ++names;
  }

  private void tell(Consumer<Scheduler> event) {
    if (life != null) {
      decider.tell(event);
      decider.decide();
    }
  }

  private void crash() {
    if (life != null) {
      life = null;
      weather.after(500 + weather.upTo(weather.upTo(3) == 0 ? 400_000 : 10_000), this::start);
    }
  }

  private void start() {
    weather.note("start");
    try {
      decider = new Decider(journal, world.limits, this, this);
      decider.tell(scheduler -> scheduler.graphs().expect(world.users.future()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    while (life != null && !backlog.isEmpty()) {
      read(backlog.remove());
    }
  }

  @Override
  public void show(CommandView view) {
    Optional<String> key = view.command().lastAttempt().map(Attempt::key);
    if (key.isPresent() && attemptsSeen.add(key.get())) {
      world.users.attemptBegins(view.command().id());
    }
    world.users.shown(view.command());
  }

  private static final class PlantedError extends Error {
    private static final long serialVersionUID = 1L;

    PlantedError() {
      super(null, null, false, false);
    }
  }

  /** One scheduler's life. Its effects start a moment after they are asked for, if it lives. */
  private final class Life implements Effects {
    private final Map<String, Integer> failedDeletes = new HashMap<>();
    private final Map<String, List<Assignment>> batches = new LinkedHashMap<>();

    @Override
    public void createMachine(String name, Pool pool, String tenant) {
      act(
          "create " + name,
          () ->
              world.cloud.create(
                  name,
                  pool,
                  made ->
                      answer(
                          made
                              ? scheduler -> scheduler.fleet().created(name)
                              : scheduler -> scheduler.fleet().createFailed(name, "refused"))));
    }

    @Override
    public void deleteMachine(String name) {
      act(
          "delete " + name,
          () ->
              world.cloud.delete(
                  name,
                  gone ->
                      answer(
                          gone
                              ? scheduler -> scheduler.fleet().deleted(name)
                              : scheduler -> deleteFailed(scheduler, name))));
    }

    private void deleteFailed(Scheduler scheduler, String name) {
      int failures = failedDeletes.merge(name, 1, Integer::sum);
      weather.require(
          failures <= MOST_FAILED_DELETES || !world.cloud.isLocked(name),
          "A delete did not back off",
          name);
      scheduler.fleet().deleteFailed(name, "refused");
    }

    @Override
    public void lookUpMachine(String name) {
      act(
          "look up " + name,
          () ->
              world.cloud.lookUp(
                  name, () -> answer(scheduler -> scheduler.fleet().vanished(name))));
    }

    @Override
    public void listMachines(long askedAt) {
      act(
          "list",
          () ->
              world.cloud.list(
                  listed -> answer(scheduler -> scheduler.fleet().listed(listed, askedAt))));
    }

    @Override
    public void probe(String node, long at) {
      act(
          "probe " + node,
          () -> {
            if (order(node, Order.report())) {
              world.bus.send("echo " + node, () -> deliver(NodeStatus.echoFor(node, at)));
            }
          });
    }

    @Override
    public void assign(String node, Assignment assignment) {
      if (assignment.room() == null) {
        send(node, List.of(assignment));
      } else {
        batches.computeIfAbsent(node, unused -> new ArrayList<>()).add(assignment);
      }
    }

    @Override
    public void flush() {
      batches.forEach(this::send);
      batches.clear();
    }

    private void send(String node, List<Assignment> assignments) {
      Order order =
          assignments.size() == 1
              ? Order.run(assignments.get(0))
              : ImmutableOrder.builder().kind(Order.Kind.RUN).batch(assignments).build();
      StringBuilder what = new StringBuilder(node);
      assignments.forEach(
          each ->
              what.append(' ')
                  .append(each.wish())
                  .append(' ')
                  .append(each.task().commandId())
                  .append(' ')
                  .append(each.attemptKey()));
      act(
          what.toString(),
          () -> {
            if (order(node, order)) {
              answer(scheduler -> assignments.forEach(scheduler::assignmentSent));
            }
          });
    }

    @Override
    public void survey(Task task) {
      throw new AssertionError("No model node has a cache");
    }

    @Override
    public void checkResult(String id, String attemptKey) {
      slowly(
          "check " + attemptKey,
          () -> {
            Outcome stored = world.results.get(attemptKey);
            return scheduler -> scheduler.resultChecked(id, stored);
          });
    }

    @Override
    public void publish(CommandRecord command) {
      slowly(
          "publish " + command.id(),
          () -> {
            if (world.users.refusesToPublish(command)) {
              return scheduler -> scheduler.publishRefused(command.id(), ModelUsers.UNPUBLISHABLE);
            }
            world.users.published(command);
            return scheduler -> scheduler.published(command.id());
          });
    }

    @Override
    public void report(CommandRecord command) {
      slowly(
          "report " + command.id() + " " + command.phase(),
          () -> {
            world.users.reported(command);
            return scheduler -> scheduler.reported(command.id());
          });
    }

    private boolean order(String node, Order order) {
      return world.bus.send(
          "to " + node, () -> world.cloud.node(node).ifPresent(target -> target.receive(order)));
    }

    private void slowly(String what, Supplier<Consumer<Scheduler>> call) {
      weather.after(
          weather.strikes("slow store or host", 30) ? weather.upTo(100_000) : 20,
          () ->
              act(
                  what,
                  () -> {
                    Consumer<Scheduler> reply = call.get();
                    weather.after(10, () -> answer(reply));
                  }));
    }

    private void act(String what, Runnable action) {
      weather.after(
          weather.upTo(5),
          () -> {
            if (life == this && weather.strikes("crash before an effect", 1)) {
              crash();
            }
            if (life == this) {
              weather.note(what);
              action.run();
            }
          });
    }

    private void answer(Consumer<Scheduler> event) {
      if (life == this && weather.strikes("crash before an answer", 2)) {
        crash();
      }
      if (life == this) {
        tell(event);
      }
    }
  }
}
