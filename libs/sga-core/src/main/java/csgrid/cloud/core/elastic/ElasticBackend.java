package csgrid.cloud.core.elastic;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.scheduler.Decisions;
import csgrid.cloud.core.scheduler.Limits;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.Surroundings;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs commands on machines that exist only while there is work. It owns the deciding thread, which
 * alone touches the scheduler and the journal, and always saves a decision before acting on it.
 */
public final class ElasticBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(ElasticBackend.class);
  private static final long TICK_MILLIS = 200;
  // A task must fit in a message, and its command line in one argument of a Linux process.
  private static final int MAX_TASK_BYTES = 128_000;
  private static final long RELEASE_LIMIT_SECONDS = 90;

  private final Threads decider = new Threads("decider", 1);
  private final BlockingQueue<Consumer<Scheduler>> events = new LinkedBlockingQueue<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final Journal journal;
  private final Cloud cloud;
  private final Surroundings surroundings;
  private final Scheduler scheduler;
  private volatile Capacity capacity;
  private volatile @Nullable Listener listener;
  private volatile @Nullable CloudEffects effects;
  private volatile boolean closed;
  private boolean stopping;
  private boolean journalFailing;

  /** The caller closes the journal and the cloud's parts, after closing this. */
  public ElasticBackend(Journal journal, Cloud cloud, Limits limits) {
    this.journal = journal;
    this.cloud = cloud;
    this.surroundings = new RealSurroundings(journal.owner());
    this.scheduler = new Scheduler(limits, surroundings);
    this.capacity = scheduler.capacity();
  }

  @Override
  public void start(Listener listener) throws IOException {
    List<MachineRecord> machines = journal.openMachines();
    List<CommandRecord> commands = journal.openCommands();
    this.listener = listener;
    this.effects = new CloudEffects(cloud, this::post, listener);
    commands.forEach(command -> listener.changed(CommandView.atRest(command)));
    post(recovering -> recovering.recover(machines, commands));
    decider.repeat(() -> TICK_MILLIS, () -> post(Scheduler::checkDeadlines));
    cloud.link().listen(status -> post(current -> current.statusReceived(status)));
    LOG.info(
        "Took up {} commands and {} machines from the journal", commands.size(), machines.size());
  }

  @Override
  public CommandRecord submit(Task task) throws IOException {
    int size = Messages.encode(task).length;
    if (size > MAX_TASK_BYTES) {
      throw new IOException(
          String.format(
              "The command takes %d bytes to describe, and the limit is %d. Put a long command line"
                  + " in a script",
              size, MAX_TASK_BYTES));
    }
    CompletableFuture<CommandRecord> accepted = new CompletableFuture<>();
    post(
        unused -> {
          try {
            accepted.complete(accept(task));
          } catch (IOException | RuntimeException e) {
            accepted.completeExceptionally(e);
          }
        });
    if (closed) {
      accepted.completeExceptionally(new IOException("The SGA has stopped"));
    }
    try {
      // Not interruptible: the caller must learn whether the command was accepted.
      return accepted.join();
    } catch (CompletionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  @Override
  public void reported(String commandId) {
    post(current -> current.reported(commandId));
  }

  @Override
  public Capacity capacity() {
    return capacity;
  }

  @Override
  public void close() {
    CloudEffects started = effects;
    if (started != null) {
      post(
          current -> {
            stopping = true;
            current.stop();
          });
      awaitRelease();
      started.close();
    }
    closed = true;
    decider.run(this::decide);
    decider.end();
  }

  private void awaitRelease() {
    try {
      released.get(RELEASE_LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.error(
          "Some machines are not deleted after {} s. The next start deletes them",
          RELEASE_LIMIT_SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private CommandRecord accept(Task task) throws IOException {
    Optional<CommandRecord> known = journal.findCommand(task.commandId());
    if (known.isPresent()) {
      LOG.warn("Command {} was submitted before and does not run again", task.commandId());
      return known.get();
    }
    if (stopping) {
      throw new IOException("The SGA is stopping");
    }
    CommandRecord command = CommandRecord.queued(task, surroundings.now());
    journal.save(Collections.singleton(command), Collections.emptySet());
    requireNonNull(listener).changed(CommandView.atRest(command));
    scheduler.admit(command);
    return command;
  }

  private void post(Consumer<Scheduler> event) {
    events.add(event);
    decider.run(this::decide);
  }

  /** Events that arrive together share one decision and one write to disk. */
  private void decide() {
    if (events.isEmpty()) {
      return;
    }
    for (int left = events.size(); left > 0; left--) {
      events.remove().accept(scheduler);
    }
    Decisions decisions = scheduler.decide();
    if (save(decisions)) {
      decisions.carryOut(requireNonNull(listener)::changed, requireNonNull(effects));
      capacity = scheduler.capacity();
    }
    if (stopping && !scheduler.fleet().isReleasing()) {
      released.complete(true);
    }
  }

  /** Unsaved decisions stay with the scheduler, and the next tick tries again. */
  private boolean save(Decisions decisions) {
    try {
      journal.save(decisions.commands(), decisions.machines());
      journalFailing = false;
    } catch (IOException e) {
      if (!journalFailing) {
        LOG.error("Nothing moves until the journal can be written. {}", e.getMessage());
      }
      journalFailing = true;
    }
    return !journalFailing;
  }
}
