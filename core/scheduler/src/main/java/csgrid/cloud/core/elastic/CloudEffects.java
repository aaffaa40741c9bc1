package csgrid.cloud.core.elastic;

import csgrid.cloud.core.Threads;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.fleet.Fleet;
import csgrid.cloud.core.scheduler.state.Effects;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does what the scheduler asks, off the deciding thread, and posts the answers back to it. */
final class CloudEffects implements Effects, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CloudEffects.class);
  private static final long FIRST_RETRY_MILLIS = 200;
  private static final long LONGEST_RETRY_MILLIS = 30_000;

  // A pool for each service, so that one's outage does not hold up the others.
  private final Threads machineCalls = new Threads("machines", 2);
  private final Threads linkCalls = new Threads("link", 4);
  private final Threads storeCalls = new Threads("store", 8);
  private final Set<String> probing = ConcurrentHashMap.newKeySet();
  private final Outbox outbox;
  private final Cloud cloud;
  private final Consumer<Consumer<Scheduler>> events;
  private final Consumer<CommandRecord> reporter;

  CloudEffects(
      Cloud cloud, Consumer<Consumer<Scheduler>> events, Consumer<CommandRecord> reporter) {
    this.cloud = cloud;
    this.events = events;
    this.reporter = reporter;
    this.outbox =
        new Outbox(
            cloud.link(),
            linkCalls::run,
            sent -> events.accept(scheduler -> sent.forEach(scheduler::assignmentSent)));
  }

  @Override
  public void createMachine(String name, Pool pool, String tenant) {
    callProvider(
        provider -> provider.create(name, pool, tenant),
        (fleet, done) -> fleet.created(name),
        (fleet, reason) -> fleet.createFailed(name, reason));
  }

  @Override
  public void deleteMachine(String name) {
    callProvider(
        provider -> provider.delete(name),
        (fleet, done) -> fleet.deleted(name),
        (fleet, reason) -> fleet.deleteFailed(name, reason));
  }

  @Override
  public void listMachines(long askedAt) {
    callProvider(
        MachineProvider::list,
        (fleet, names) -> fleet.listed(names, askedAt),
        (fleet, reason) -> LOG.warn("Cannot list machines: {}", reason));
  }

  @Override
  public void lookUpMachine(String name) {
    callProvider(
        provider -> provider.exists(name),
        (fleet, exists) -> {
          if (!exists) {
            fleet.vanished(name);
          }
        },
        (fleet, reason) -> LOG.warn("Cannot look up machine {}: {}", name, reason));
  }

  @Override
  public void probe(String node, long at) {
    // One that is still waiting to leave is not queued again, or an outage would pile them up.
    if (!probing.add(node)) {
      return;
    }
    linkCalls.run(
        () -> {
          try {
            cloud.link().send(node, Order.report());
            cloud.link().echo(node, at);
          } catch (IOException e) {
            LOG.warn("A probe of {} did not leave and will be repeated: {}", node, e.getMessage());
          } finally {
            probing.remove(node);
          }
        });
  }

  @Override
  public void assign(String node, Assignment assignment) {
    outbox.add(node, assignment);
  }

  @Override
  public void flush() {
    outbox.flush();
  }

  @Override
  public void survey(Task task) {
    storeCalls.run(
        () -> {
          try {
            Map<String, Long> inputs = cloud.workspace().largestInputs(task);
            events.accept(scheduler -> scheduler.surveyed(task.commandId(), inputs));
          } catch (IOException e) {
            LOG.debug("Command {} is placed without regard to caches", task.commandId(), e);
          }
        });
  }

  @Override
  public void remember(String attemptKey, byte[] result) {
    cloud.workspace().remember(attemptKey, result);
  }

  @Override
  public void checkResult(String commandId, String attemptKey) {
    callStore(
        commandId,
        0,
        () -> {
          Outcome stored = cloud.workspace().storedOutcome(attemptKey).orElse(null);
          return scheduler -> scheduler.resultChecked(commandId, stored);
        },
        (scheduler, cause) -> scheduler.resultChecked(commandId, null));
  }

  @Override
  public void publish(CommandRecord command) {
    callStore(
        command.id(),
        0,
        () -> {
          cloud.workspace().publish(command);
          return scheduler -> scheduler.published(command.id());
        },
        (scheduler, cause) -> scheduler.publishRefused(command.id(), cause));
  }

  @Override
  public void report(CommandRecord command) {
    reporter.accept(command);
  }

  @Override
  public void close() {
    machineCalls.end();
    linkCalls.end();
    storeCalls.end();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private <T> void callProvider(
      Function<MachineProvider, CompletableFuture<T>> call,
      BiConsumer<Fleet, T> succeeded,
      BiConsumer<Fleet, String> failed) {
    CompletableFuture.completedFuture(cloud.machines())
        .thenComposeAsync(call, machineCalls::run)
        .whenComplete(
            (result, failure) ->
                events.accept(
                    scheduler -> {
                      if (failure == null) {
                        succeeded.accept(scheduler.fleet(), result);
                      } else {
                        failed.accept(scheduler.fleet(), describe(failure));
                      }
                    }));
  }

  /** Repeats a call while the store is out of reach. Any other failure would only come again. */
  private void callStore(
      String commandId, long delayMillis, StoreCall call, BiConsumer<Scheduler, String> refused) {
    storeCalls.runAfter(
        delayMillis,
        () -> {
          try {
            events.accept(call.call());
          } catch (StoreException e) {
            events.accept(scheduler -> refused.accept(scheduler, describe(e)));
          } catch (IOException | UncheckedIOException e) {
            long next =
                Math.min(Math.max(2 * delayMillis, FIRST_RETRY_MILLIS), LONGEST_RETRY_MILLIS);
            LOG.warn(
                "The store failed for command {}, trying again in {} ms: {}",
                commandId,
                next,
                describe(e));
            events.accept(scheduler -> scheduler.publishDelayed(commandId, describe(e)));
            callStore(commandId, next, call, refused);
          } catch (RuntimeException | Error e) {
            if (Threads.isFatal(e)) {
              events.accept(
                  scheduler -> {
                    throw (Error) e;
                  });
            } else {
              LOG.error("The results of command {} cannot be handled", commandId, e);
              events.accept(scheduler -> refused.accept(scheduler, e.toString()));
            }
          }
        });
  }

  private static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  private interface StoreCall {
    Consumer<Scheduler> call() throws IOException;
  }
}
