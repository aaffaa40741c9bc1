package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.log.ImmutableLogPosition;
import csgrid.cloud.store.log.ImmutableSnapshot;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Times the scheduler's decisions with long queues; docs/benchmarks.md gives the method. */
public final class DecisionBenchmark implements ClockAndNames, Effects {
  private static final int NODES = 1000;
  private static final int PROGRAMS = 5;
  private static final int GANG_NODES = 4;

  private final Map<String, CommandView> views = new HashMap<>();
  private final Deque<NodeStatus> endings = new ArrayDeque<>();
  private final Deque<Consumer<Scheduler>> answers = new ArrayDeque<>();
  private final LongStream.Builder nanos = LongStream.builder();
  private final Scheduler scheduler;
  private long now = 1_000_000_000;
  private int names;

  private DecisionBenchmark() {
    Properties settings = new Properties();
    settings.put("sga_max_machines", NODES);
    settings.put("sga_pool_default_min", NODES);
    scheduler = new Scheduler(Limits.read(new Settings(settings)), this);
  }

  /** Takes the distribution's folder, as every benchmark does, and the shorter queue's length. */
  public static void main(String[] arguments) {
    int queued = arguments.length < 2 ? 10_000 : Integer.parseInt(arguments[1]);
    new DecisionBenchmark().run(queued, 20, true, false);
    compare(queued, 20, false);
    compare(queued, 200, false);
    compare(queued, 20, true);
  }

  private static void compare(int queued, int users, boolean gangs) {
    double shorter = new DecisionBenchmark().run(queued, users, gangs, true);
    double longer = new DecisionBenchmark().run(10 * queued, users, gangs, true);
    System.out.printf(
        Locale.ROOT, "ten times the queue costs %.1f times the total%n", longer / shorter);
  }

  /** Fills the machines and the queue, runs everything to its report, and gives the seconds. */
  private double run(int queued, int users, boolean gangs, boolean shown) {
    settle(unused -> {});
    Random random = new Random(1);
    for (int i = 0; i < queued + NODES; i++) {
      int user = random.nextInt(users);
      int program = random.nextInt(PROGRAMS);
      Needs needs =
          ImmutableNeeds.builder()
              .user("user" + user)
              .program("program" + program)
              .nodes(gangs && program == 0 && i >= NODES ? GANG_NODES : 1)
              .build();
      CommandRecord record = CommandRecord.queued(task(i), needs, ++now);
      settle(current -> current.admit(record));
    }
    if (scheduler.capacity().queuedCommands() != queued) {
      throw new IllegalStateException(
          "The queue is not as planned: " + scheduler.capacity().queuedCommands());
    }
    System.gc();
    long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    while (!endings.isEmpty()) {
      now += 100;
      NodeStatus ending = endings.remove();
      settle(current -> current.statusReceived(ending));
    }
    if (!views.isEmpty()) {
      throw new IllegalStateException(views.size() + " commands were not reported");
    }
    long[] sorted = nanos.build().sorted().toArray();
    double total = LongStream.of(sorted).sum() / 1e9;
    if (shown) {
      System.out.printf(
          Locale.ROOT,
          "%,7d queued, %3d users%s: median %.3f ms, 99th percentile %.3f ms, total %.1f s, heap %d"
              + " MB%n",
          queued,
          users,
          gangs ? ", gangs" : "",
          sorted[sorted.length / 2] / 1e6,
          sorted[sorted.length / 100 * 99] / 1e6,
          total,
          heap / 1_000_000);
    }
    return total;
  }

  private void settle(Consumer<Scheduler> event) {
    for (answers.add(event); !answers.isEmpty(); ) {
      long start = System.nanoTime();
      answers.remove().accept(scheduler);
      scheduler
          .decide()
          .carryOut(
              view ->
                  views.compute(
                      view.command().id(), (id, old) -> view.command().reported() ? null : view),
              this);
      scheduler.capacity();
      nanos.add(System.nanoTime() - start);
    }
  }

  private static Task task(int number) {
    ImmutableTask task = ImmutableTask.copyOf(Samples.task("user@project." + number));
    String generation = "%032d".formatted(number);
    return task.withCommandLine("/bin/ksh /R/" + task.outputFolder() + "/script.ksh")
        .withSnapshot(
            ImmutableSnapshot.builder()
                .addLogs(
                    ImmutableLogPosition.of(task.sandbox(), generation, 1),
                    ImmutableLogPosition.of(task.program(), "0" + generation, 1))
                .build());
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public String newMachineName() {
    return "m" + ++names;
  }

  @Override
  public String newAttemptKey() {
    return "a" + ++names;
  }

  @Override
  public void createMachine(String name, Pool pool, String tenant) {
    answers.add(current -> current.statusReceived(declaring(Samples.heartbeat(name))));
  }

  @Override
  public void assign(String node, Assignment assignment) {
    NodeStatus ending = declaring(Samples.ended(node, assignment.attemptKey(), Samples.exited(0)));
    boolean isPeer = assignment.membership() != null && assignment.membership().rank() > 0;
    if (isPeer) {
      NodeStatus answer =
          assignment.wish() == Wish.RUN ? declaring(joined(node, assignment)) : ending;
      answers.add(current -> current.statusReceived(answer));
    } else if (assignment.wish() == Wish.RUN) {
      endings.add(ending);
    }
  }

  private static NodeStatus declaring(NodeStatus status) {
    return ImmutableNodeStatus.copyOf(status).withCapabilities(Capability.GANGS);
  }

  private static NodeStatus joined(String node, Assignment assignment) {
    return ImmutableNodeStatus.builder()
        .node(node)
        .addAttempts(
            ImmutableAttemptStatus.builder()
                .attemptKey(assignment.attemptKey())
                .phase(AttemptStatus.Phase.RUNNING)
                .contact(node)
                .build())
        .build();
  }

  @Override
  public void publish(CommandRecord command) {
    answers.add(current -> current.published(command.id()));
  }

  @Override
  public void report(CommandRecord command) {
    answers.add(current -> current.reported(command.id()));
  }

  @Override
  public void deleteMachine(String name) {}

  @Override
  public void listMachines(long askedAt) {}

  @Override
  public void lookUpMachine(String name) {}

  @Override
  public void probe(String node, long at) {}

  @Override
  public void survey(Task task) {}

  @Override
  public void checkResult(String commandId, String attemptKey) {}
}
