package csgrid.cloud.simulator;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeFigures;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.simulator.Event.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Does what the scheduler asks, on time and without faults, and keeps the accounts. */
final class VirtualCloud implements Effects {
  private static final class Node {
    final String name;
    final Pool pool;
    final Set<Submission> commands = new LinkedHashSet<>();
    long billedSince = -1;
    boolean ready;
    boolean gone;

    Node(String name, Pool pool) {
      this.name = name;
      this.pool = pool;
    }
  }

  private final CloudModel model;
  private final Timeline timeline;
  private final Scheduler scheduler;
  private final VirtualGangs gangs;
  private final VirtualServer server;
  private final Map<String, Node> nodes = new HashMap<>();
  private final Map<String, Submission> open = new HashMap<>();
  private final Set<String> started = new HashSet<>();
  private final List<Event> events = new ArrayList<>();
  private final List<Long> waits = new ArrayList<>();
  private long lastEnd;
  private long billedMillis;
  private double cost;

  VirtualCloud(
      CloudModel model,
      Timeline timeline,
      Scheduler scheduler,
      VirtualGangs gangs,
      VirtualServer server) {
    this.server = server;
    this.gangs = gangs;
    this.model = model;
    this.timeline = timeline;
    this.scheduler = scheduler;
  }

  void submit(Submission command) {
    if (scheduler.refusal(command.needs()).isPresent()) {
      note(Kind.REFUSE, command.id(), "");
      return;
    }
    if (open.put(command.id(), command) != null) {
      throw new IllegalArgumentException("Two commands have the id " + command.id());
    }
    note(Kind.SUBMIT, command.id(), "");
    scheduler.admit(SimulatedRecords.queued(command, timeline.now()));
  }

  int machines() {
    return nodes.size();
  }

  int openCommands() {
    return open.size();
  }

  long lastEventAt() {
    return events.isEmpty() ? 0 : events.get(events.size() - 1).atMillis();
  }

  Result result() {
    server.unsubmitted().forEach(id -> note(Kind.REFUSE, id, ""));
    return new Result(
        lastEnd / 1000.0, billedMillis / 1000.0, cost, Result.Waits.of(waits), events);
  }

  @Override
  public void createMachine(String name, Pool pool, String tenant) {
    Node node = new Node(name, pool);
    nodes.put(name, node);
    note(Kind.REQUEST, "", name);
    timeline.after(
        model.billedAfterMillis(),
        () -> {
          node.billedSince = timeline.elapsed();
          note(Kind.BILL, "", name);
          scheduler.fleet().created(name);
          if (node.gone) {
            // The scheduler repeats a deletion that began before the machine existed.
            scheduler.checkDeadlines();
          }
        });
    timeline.after(
        model.bootMillis(),
        () -> {
          if (!node.gone) {
            node.ready = true;
            note(Kind.READY, "", name);
            scheduler.statusReceived(status(node).build());
          }
        });
  }

  @Override
  public void deleteMachine(String name) {
    Node node = requireNonNull(nodes.get(name));
    node.gone = true;
    if (node.billedSince >= 0) {
      nodes.remove(name);
      long billed = timeline.elapsed() - node.billedSince;
      billedMillis += billed;
      cost += node.pool.price() * billed / 3_600_000;
      node.commands.forEach(command -> note(Kind.INTERRUPT, command.id(), name));
      note(Kind.DELETE, "", name);
    }
    timeline.after(0, () -> scheduler.fleet().deleted(name));
  }

  @Override
  public void assign(String name, Assignment assignment) {
    Node node = requireNonNull(nodes.get(name));
    if (assignment.membership() != null && !gangs.begins(name, assignment)) {
      return;
    }
    Submission command = requireNonNull(open.get(assignment.task().commandId()));
    if (started.add(command.id())) {
      waits.add(timeline.elapsed() - command.atMillis());
    }
    node.commands.add(command);
    note(Kind.START, command.id(), name);
    timeline.after(0, () -> scheduler.statusReceived(status(node).build()));
    if (gangs.runsProgram(() -> finish(node, command, assignment.attemptKey()))) {
      return;
    }
    long limit = assignment.wallLimitMillis();
    long runs = limit > 0 ? Math.min(limit, command.runMillis()) : command.runMillis();
    timeline.after(
        runs + model.overheadMillis(), () -> finish(node, command, assignment.attemptKey()));
  }

  @Override
  public void survey(Task task) {
    timeline.after(0, () -> scheduler.surveyed(task.commandId(), Map.of()));
  }

  @Override
  public void checkResult(String commandId, String attemptKey) {
    timeline.after(0, () -> scheduler.resultChecked(commandId, null));
  }

  @Override
  public void publish(CommandRecord command) {
    timeline.after(0, () -> scheduler.published(command.id()));
  }

  @Override
  public void report(CommandRecord command) {
    if (command.phase() == CommandPhase.LOST) {
      note(Kind.ABANDON, command.id(), "");
    } else {
      server.succeeded(command.id(), this::submit);
    }
    open.remove(command.id());
    started.remove(command.id());
    timeline.after(0, () -> scheduler.reported(command.id()));
  }

  @Override
  public void listMachines(long askedAt) {
    // No machine strays here, and a listing may go unanswered.
  }

  @Override
  public void probe(String node, long at) {
    // Only a machine that is late in starting is ever doubted here.
    Node probed = nodes.get(node);
    if (probed != null && !probed.ready) {
      timeline.after(0, () -> scheduler.statusReceived(NodeStatus.echoFor(node, at)));
    }
  }

  @Override
  public void lookUpMachine(String name) {
    // No listing omits a machine here.
  }

  private void finish(Node node, Submission command, String attemptKey) {
    if (node.gone) {
      return;
    }
    node.commands.remove(command);
    lastEnd = timeline.elapsed();
    note(Kind.FINISH, command.id(), node.name);
    scheduler.statusReceived(
        status(node)
            .addAttempts(
                ImmutableAttemptStatus.builder()
                    .attemptKey(attemptKey)
                    .phase(AttemptStatus.Phase.ENDED)
                    .outcome(SimulatedRecords.EXITED)
                    .build())
            .build());
  }

  /** A command keeps all its cores busy. */
  private static ImmutableNodeStatus.Builder status(Node node) {
    int busy = node.commands.stream().mapToInt(command -> command.needs().cores()).sum();
    return ImmutableNodeStatus.builder()
        .node(node.name)
        .capabilities(SimulatedRecords.CAPABILITIES)
        .figures(
            ImmutableNodeFigures.builder()
                .processors(node.pool.cores())
                .memoryMb(node.pool.memoryMb())
                .freeMemoryPercent(-1)
                .loadPercent(100.0 * busy / node.pool.cores())
                .build());
  }

  private void note(Kind kind, String command, String node) {
    events.add(new Event(timeline.elapsed(), kind, command, node));
  }
}
