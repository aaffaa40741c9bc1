package csgrid.cloud.core.faults;

import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Peer;
import csgrid.cloud.protocol.message.Room;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An executor as its protocol describes it, with the ways a machine goes wrong. */
final class ModelNode {
  private static final long REACTION_MILLIS = 50;
  private static final long FOR_EVER = Long.MAX_VALUE / 4;

  private final FaultSimulation world;
  private final Weather weather;
  private final String name;
  private final Map<String, ModelRun> runs = new HashMap<>();
  private final List<ModelRun> active = new ArrayList<>();

  /** What has changed since its last status. It all leaves in one. */
  private final Set<ModelRun> news = new LinkedHashSet<>();

  private final Set<String> capabilities;
  private boolean alive;
  private boolean deaf;
  private boolean impaired;
  private boolean evicted;
  private String leaving;
  private long frozenUntil;
  private long lastNeeded;
  private long workedUpTo;
  private long wakesAt = FOR_EVER;

  ModelNode(FaultSimulation world, String name) {
    this.world = world;
    this.weather = world.weather;
    this.name = name;
    this.capabilities =
        world.imageIsOutdated()
            ? Set.of()
            : weather.has("queues")
                ? Set.of(
                    Capability.PROJECTS, Capability.CHECKPOINTS, Capability.GANGS, Capability.QUEUE)
                : Set.of(Capability.PROJECTS, Capability.CHECKPOINTS, Capability.GANGS);
  }

  void boot() {
    alive = true;
    lastNeeded = weather.now();
    heartbeat();
    weather.every(FaultSimulation.HEARTBEAT, () -> whileAwake(this::beat));
  }

  /** Whether deleting it now would destroy work that was going well. */
  boolean isSoundAndBusy() {
    return alive && !impaired && !active.isEmpty();
  }

  boolean isImpaired() {
    return impaired;
  }

  void die() {
    alive = false;
    impaired = true;
  }

  /** It may wake after it was given up, and store a result of its own. */
  void freeze(long millis) {
    impaired = true;
    frozenUntil = weather.now() + millis;
  }

  void goDeaf() {
    impaired = true;
    deaf = true;
  }

  void restartExecutor() {
    impaired = true;
    whileAwake(this::giveUpAll);
  }

  /** It says so at once, saves its checkpoints, and ends its attempts if there is still time. */
  void evict() {
    evicted = true;
    leave("evicted");
    weather.after(
        weather.upTo(20_000),
        () ->
            whileAwake(
                () -> {
                  saveCheckpoints();
                  giveUpAll();
                }));
  }

  void receive(Order order) {
    if (!alive || deaf || leaving != null || weather.now() < frozenUntil) {
      return;
    }
    lastNeeded = weather.now();
    if (order.kind() == Order.Kind.REPORT) {
      heartbeat();
      return;
    }
    passTime();
    order.assignments().forEach(this::take);
    weather.require(
        order.batch().isEmpty() || capabilities.contains(Capability.QUEUE),
        "A node got what it cannot run",
        name);
    beginWhatFits();
    tellNews();
    wakeIn(REACTION_MILLIS);
  }

  private void take(Assignment assignment) {
    weather.require(
        capabilities.containsAll(assignment.task().requiredCapabilities())
            && (assignment.membership() == null || capabilities.contains(Capability.GANGS))
            && (assignment.room() == null || capabilities.contains(Capability.QUEUE)),
        "A node got what it cannot run",
        name);
    ModelRun run = runs.get(assignment.attemptKey());
    if (run == null) {
      run = new ModelRun(assignment);
      runs.put(run.key(), run);
      active.add(run);
    } else {
      news.add(run);
    }
    if (assignment.revision() > run.assignment.revision()) {
      run.assignment = assignment;
    }
    if (run.phase == Phase.WAITING && run.assignment.wish() == Wish.RECALL) {
      end(run, Reason.WITHDRAWN);
    }
  }

  private void beginWhatFits() {
    boolean inTurn = true;
    for (ModelRun run : active) {
      Room room = run.assignment.room();
      if (run.phase == Phase.WAITING) {
        boolean fits =
            room == null || (inTurn && coresInUse() + run.assignment.cores() <= room.cores());
        inTurn &= fits;
        if (fits) {
          begin(run);
        }
      }
    }
  }

  private void begin(ModelRun run) {
    run.phase = Phase.FETCHING;
    boolean brief = world.programs.isBrief(run.commandId());
    run.millisLeft = weather.upTo(brief ? 100 : 10_000);
    world.programs.begins(run.assignment);
    // Where nothing may take lent cores or begin unasked, the node itself is never too full.
    weather.require(
        coresInUse() <= world.cloud.coresOf(name)
            || weather.has("interactive commands")
            || weather.has("gangs"),
        "A machine was overbooked",
        name);
    tellUnlessBrief(run);
  }

  private int coresInUse() {
    int cores = 0;
    for (ModelRun run : active) {
      cores += run.holdsRoom() ? run.assignment.cores() : 0;
    }
    return cores;
  }

  private void wakeIn(long millis) {
    long at = Math.max(weather.now() + millis, frozenUntil);
    if (at < wakesAt && millis < FOR_EVER / 2) {
      wakesAt = at;
      weather.after(at - weather.now(), () -> wake(at));
    }
  }

  private void wake(long at) {
    if (at != wakesAt || !alive) {
      return;
    }
    wakesAt = FOR_EVER;
    if (weather.now() < frozenUntil) {
      wakeIn(0);
      return;
    }
    passTime();
    List.copyOf(active).forEach(this::work);
    beginWhatFits();
    tellNews();
    active.stream().filter(ModelRun::isMoving).forEach(run -> wakeIn(Math.max(1, run.millisLeft)));
  }

  private void passTime() {
    active.forEach(run -> run.pass(weather.now() - workedUpTo));
    workedUpTo = weather.now();
  }

  private void work(ModelRun run) {
    Wish wish = run.assignment.wish();
    if (run.phase == Phase.RETURNING) {
      if (run.millisLeft <= 0) {
        end(run, Reason.EXITED);
      }
    } else if (wish == Wish.TERMINATE || wish == Wish.WITHDRAW) {
      endOnRequest(run, wish);
    } else if (run.holdsRoom()
        && run.assignment.membership() == null
        && world.users.fitsNoNode(run.commandId())) {
      end(run, Reason.FAILED);
    } else if (run.isMoving() && run.millisLeft <= 0) {
      enterNextPhase(run);
    }
  }

  private void endOnRequest(ModelRun run, Wish wish) {
    if (run.isPeer() && wish == Wish.TERMINATE) {
      world.gangs.peerIsTerminated(run.key());
    }
    end(run, wish == Wish.TERMINATE ? Reason.TERMINATED : Reason.WITHDRAWN);
  }

  private void enterNextPhase(ModelRun run) {
    if (run.phase == Phase.FETCHING) {
      run.phase = Phase.RUNNING;
      run.millisLeft =
          run.isPeer() ? FOR_EVER : Math.min(FOR_EVER, world.programs.millisLeftOf(run.assignment));
      world.gangs.starts(run.assignment);
    } else {
      run.phase = Phase.RETURNING;
      run.millisLeft = weather.upTo(world.programs.isBrief(run.commandId()) ? 100 : 2000);
      world.gangs.ends(run.key());
    }
    tellUnlessBrief(run);
  }

  private void tellUnlessBrief(ModelRun run) {
    if (run.assignment.room() == null || !world.programs.isBrief(run.commandId())) {
      news.add(run);
    }
  }

  private void beat() {
    lastNeeded = active.isEmpty() ? lastNeeded : weather.now();
    saveCheckpoints();
    for (ModelRun run : active) {
      if (run.assignment.membership() != null && run.phase == Phase.RUNNING) {
        answerQuestions(run);
      }
    }
    heartbeat();
    if (weather.has("self-deletion")
        && leaving == null
        && weather.now() - lastNeeded > FaultSimulation.ORPHAN_TIMEOUT) {
      leave("it lost the SGA");
    }
  }

  private void saveCheckpoints() {
    passTime();
    for (ModelRun run : active) {
      if (run.phase == Phase.RUNNING
          && !run.isPeer()
          && run.assignment.task().checkpoints() != null) {
        world.programs.saveCheckpoint(run.key(), run.millisRun);
      }
    }
  }

  private void answerQuestions(ModelRun run) {
    for (Peer peer : run.assignment.membership().peers()) {
      if (peer.askedToGo() && weather.upTo(2) == 0 && run.consents.add(peer.attemptKey())) {
        world.gangs.consents(peer.attemptKey());
      }
    }
  }

  private void leave(String reason) {
    impaired = true;
    leaving = reason;
    whileAwake(this::heartbeat);
    weather.after(weather.upTo(30_000), () -> world.cloud.vanish(name));
  }

  private void giveUpAll() {
    List.copyOf(active)
        .forEach(
            run -> end(run, run.phase == Phase.WAITING ? Reason.WITHDRAWN : Reason.NODE_FAULT));
    tellNews();
  }

  private void end(ModelRun run, Reason reason) {
    ImmutableOutcome outcome =
        ImmutableOutcome.builder().reason(reason).detail("by " + run.key()).build();
    run.phase = Phase.ENDED;
    run.outcome = reason == Reason.EXITED ? world.programs.exit(run, outcome) : outcome;
    active.remove(run);
    news.add(run);
    lastNeeded = weather.now();
    if (reason != Reason.WITHDRAWN && alive) {
      world.results.put(run.key(), run.outcome);
    }
    if (weather.strikes("death after storing", world.programs.isBrief(run.commandId()) ? 1 : 5)) {
      die();
    }
  }

  private void heartbeat() {
    tell(active);
  }

  private void tellNews() {
    if (alive && !news.isEmpty()) {
      tell(news);
    }
    news.clear();
  }

  private void tell(Collection<ModelRun> about) {
    ImmutableNodeStatus.Builder builder =
        ImmutableNodeStatus.builder()
            .node(name)
            .leaving(leaving)
            .evicted(evicted)
            .capabilities(capabilities);
    about.forEach(run -> builder.addAttempts(run.status(name, world.gangs)));
    NodeStatus status = builder.build();
    world.bus.send("from " + name, () -> world.server.deliver(status));
  }

  private boolean whileAwake(Runnable action) {
    if (alive && weather.now() >= frozenUntil) {
      action.run();
    }
    return alive;
  }
}
