package csgrid.cloud.core.elastic;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.graph.Upcoming;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.journal.JournalExpiry;
import csgrid.cloud.core.model.Acceptance;
import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.core.model.Capacity;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.settings.ImmutableLimits;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs commands on machines that exist only while there is work. It owns the deciding thread. */
public final class ElasticBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(ElasticBackend.class);
  private static final long TICK_MILLIS = 200;
  private static final long RELEASE_LIMIT_SECONDS = 90;

  private final Threads thread = new Threads("decider", 1);
  private final BlockingQueue<Consumer<Decider>> events = new LinkedBlockingQueue<>();
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final AtomicReference<@Nullable Listener> toTell = new AtomicReference<>();

  /** The ends that the listener has been told of, and whether it has reported each. */
  private final Map<String, Boolean> announced = new ConcurrentHashMap<>();

  private final JournalExpiry expiry;
  private final Journal journal;
  private final Cloud cloud;
  private final Limits limits;
  private volatile Capacity capacity;
  private volatile boolean roomInQueue;
  private volatile @Nullable Decider decider;
  private volatile @Nullable CloudEffects effects;

  /** Why nothing more is decided. */
  private volatile @Nullable String halted;

  /** The caller closes the journal and the cloud's parts, after closing this. */
  public ElasticBackend(Journal journal, Cloud cloud, Limits limits) {
    this.journal = journal;
    this.expiry = new JournalExpiry(journal, Duration.ofMillis(limits.journalRetention()));
    this.cloud = cloud;
    this.limits =
        ImmutableLimits.copyOf(limits).withPublishesProjects(cloud.workspace().publishesProjects());
    this.capacity = new Scheduler(limits, new SystemClockAndNames(journal.owner())).capacity();
  }

  @Override
  public void start(Listener listener) throws IOException {
    toTell.set(listener);
    decider =
        new Decider(journal, limits, new SystemClockAndNames(journal.owner()), new Owner(listener));
    expiry.start();
    post(Decider::tick);
    thread.repeat(() -> TICK_MILLIS, () -> post(Decider::tick));
    cloud.link().listen(status -> tell(scheduler -> scheduler.statusReceived(status)));
  }

  @Override
  public Optional<String> refusal(Needs needs) {
    // The usual answer need not wait for the deciding thread, which may be writing to the disk.
    if (roomInQueue && halted == null && !needs.movable() && !rulesOut(needs)) {
      return Optional.empty();
    }
    try {
      return ask(current -> current.scheduler().refusal(needs));
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public boolean rulesOut(Needs needs) {
    return limits.misfit(needs).isPresent();
  }

  @Override
  public Acceptance submit(List<Task> tasks, Needs needs) throws IOException {
    return ask(
        current -> {
          Acceptance answer = current.accept(tasks, needs);
          roomInQueue = current.scheduler().hasRoomInQueue();
          return answer;
        });
  }

  @Override
  public Map<String, String> control(List<String> commandIds, Control action) throws IOException {
    return ask(current -> current.control(commandIds, action));
  }

  /** Returns at once. The command's result gives the cause. */
  public void terminate(String commandId, String cause) {
    tell(scheduler -> scheduler.terminate(commandId, cause));
  }

  @Override
  public void reported(Collection<String> commandIds) {
    List<String> ids = new ArrayList<>(commandIds);
    ids.forEach(id -> announced.replace(id, true));
    tell(scheduler -> ids.forEach(scheduler::reported));
  }

  @Override
  public void expect(List<Upcoming> commands) {
    List<Upcoming> copy = new ArrayList<>(commands);
    tell(scheduler -> scheduler.graphs().expect(copy));
  }

  @Override
  public void forget(Collection<String> commandIds) {
    List<String> ids = new ArrayList<>(commandIds);
    tell(scheduler -> scheduler.graphs().forget(ids));
  }

  @Override
  public Map<String, Double> spentSince(LocalDate day) throws IOException {
    long midnight = TimeUnit.DAYS.toMillis(day.toEpochDay());
    return decider == null
        ? journal.spentSince(midnight)
        : ask(current -> current.spentSince(midnight));
  }

  /** Before the start it waits among the events, which all come before the first decision. */
  @Override
  public void limitSpending(Map<String, Allowance> byUser) {
    Map<String, Allowance> copy = new HashMap<>(byUser);
    post(current -> current.limitSpending(copy));
  }

  @Override
  public Capacity capacity() {
    String reason = halted;
    return reason == null ? capacity : ImmutableCapacity.copyOf(capacity).withStartFailure(reason);
  }

  @Override
  public void abandon(String reason) {
    halted = reason;
    released.complete(true);
    try {
      LOG.error("The SGA does nothing more until it is restarted: {}", reason);
      // Its messages now belong to another server, or to the next start.
      cloud.link().close();
      Optional.ofNullable(effects).ifPresent(CloudEffects::close);
    } finally {
      Optional.ofNullable(toTell.getAndSet(null)).ifPresent(listener -> listener.halted(reason));
    }
  }

  @Override
  public void close() {
    if (decider != null) {
      tell(Scheduler::stop);
      awaitRelease();
    }
    Optional.ofNullable(effects).ifPresent(CloudEffects::close);
    thread.run(this::decide);
    thread.end();
    expiry.close();
    halted = "The SGA has stopped";
    unanswered.forEach(answer -> answer.completeExceptionally(new IOException(halted)));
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

  /** Not interruptible: the caller must learn whether its request was taken. */
  @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
  private <T> T ask(Question<T> question) throws IOException {
    CompletableFuture<T> answer = new CompletableFuture<>();
    unanswered.add(answer);
    try {
      if (halted != null) {
        throw new IOException(halted);
      }
      post(
          current -> {
            try {
              answer.complete(question.putTo(current));
            } catch (IOException | RuntimeException e) {
              answer.completeExceptionally(e);
            }
          });
      return answer.join();
    } catch (CompletionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    } finally {
      unanswered.remove(answer);
    }
  }

  private void tell(Consumer<Scheduler> event) {
    post(current -> current.tell(event));
  }

  private void post(Consumer<Decider> event) {
    events.add(event);
    thread.run(this::decide);
  }

  /** Events that arrive together share one decision and one write to disk. */
  private void decide() {
    try {
      Decider current = decider;
      if (current != null && halted == null && !events.isEmpty()) {
        takeEvents(current);
      }
    } catch (RuntimeException | Error e) {
      if (halted == null) {
        abandon("The server has failed: " + e + ". Restart it, and it carries on from its journal");
      }
      throw e;
    } finally {
      if (halted != null) {
        events.clear();
        unanswered.forEach(answer -> answer.completeExceptionally(new IOException(halted)));
      }
    }
  }

  private void takeEvents(Decider current) {
    for (int left = events.size(); left > 0; left--) {
      events.remove().accept(current);
    }
    boolean saved = current.decide();
    if (saved) {
      current.tell(scheduler -> capacity = scheduler.capacity());
    }
    Scheduler scheduler = current.scheduler();
    roomInQueue = scheduler.hasRoomInQueue();
    if (scheduler.isStopping() && (!saved || !scheduler.fleet().isReleasing())) {
      released.complete(true);
    }
  }

  /** Serves the decider, and hides from the listener that a scheduler was rebuilt. */
  private final class Owner implements Decider.Owner {
    private final Listener listener;
    private int generation;

    Owner(Listener listener) {
      this.listener = listener;
    }

    @Override
    public Effects newEffects() {
      Optional.ofNullable(effects).ifPresent(CloudEffects::close);
      int own = ++generation;
      CloudEffects fresh =
          new CloudEffects(
              cloud,
              answer ->
                  tell(
                      scheduler -> {
                        if (own == generation) {
                          answer.accept(scheduler);
                        }
                      }),
              this::announce);
      effects = fresh;
      if (halted != null) {
        fresh.close();
      }
      return fresh;
    }

    @Override
    public void show(CommandView view) {
      if (view.command().reported()) {
        announced.remove(view.command().id());
      }
      listener.changed(view);
    }

    @Override
    public void failed(Throwable cause) {
      LOG.error("The scheduler has failed, and is rebuilt from the journal", cause);
    }

    @Override
    public void halted(String reason) {
      abandon(reason);
    }

    private void announce(CommandRecord command) {
      Boolean wasReported = announced.get(command.id());
      if (wasReported == null) {
        announced.put(command.id(), false);
        try {
          listener.ended(command);
        } catch (RuntimeException | Error e) {
          announced.remove(command.id());
          throw e;
        }
      } else if (wasReported) {
        reported(command.id());
      }
    }
  }

  private interface Question<T> {
    T putTo(Decider decider) throws IOException;
  }
}
