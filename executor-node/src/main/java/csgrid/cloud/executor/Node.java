package csgrid.cloud.executor;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import csgrid.cloud.executor.attempt.AttemptRecords;
import csgrid.cloud.executor.attempt.AttemptServices;
import csgrid.cloud.executor.attempt.Attempts;
import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.departure.DepartingChannel;
import csgrid.cloud.executor.departure.Departure;
import csgrid.cloud.executor.files.NodeStore;
import csgrid.cloud.executor.gang.GangHost;
import csgrid.cloud.executor.isolation.Isolation;
import csgrid.cloud.executor.status.MachineGauge;
import csgrid.cloud.executor.status.StatusSender;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.protocol.message.CacheSummary;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running executor: joins its parts to the channel, and does their periodic chores. */
final class Node implements AutoCloseable, StatusSender.Source {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(500);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);
  private static final long IDLE_HEAP_BYTES = 48 << 20;

  private final ExecutorSettings settings;
  private final Departure departure;
  private final NodeChannel channel;
  private final AttemptRecords records;
  private final NodeCache cache;
  private final Set<String> capabilities;
  private final StatusSender sender;
  private final Attempts attempts;
  private final ExecutorService workers =
      Executors.newCachedThreadPool(task -> daemon(task, "attempt"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> daemon(task, "timer"));
  private long idleHeapBytes = IDLE_HEAP_BYTES;

  Node(
      ExecutorSettings settings,
      NodeConnector.Connection cloud,
      WorkFolder work,
      NodeCache cache,
      Isolation isolation,
      Runnable pulse) {
    this.settings = settings;
    this.departure =
        new Departure(
            cloud.machine(),
            settings.orphanTimeout(),
            this::isBusy,
            this::announceDeparture,
            pulse);
    this.channel = new DepartingChannel(cloud.channel(), departure);
    this.records = new AttemptRecords(work.records());
    this.cache = cache;
    AttemptServices services =
        new AttemptServices(
            settings.sandbox(),
            settings.bounds(),
            settings.liveLogs(),
            new NodeStore(cloud.store(), cache, work.scratch(), settings.storeRetryTime(), workers),
            isolation,
            new GangHost(settings.node(), settings.gangAddress(), cloud.serviceHost()));
    this.capabilities = services.capabilities();
    this.sender = new StatusSender(channel, this, StatusSender.LINGER);
    this.attempts = new Attempts(services, records, work.scratch(), sender, workers);
  }

  void start() throws IOException {
    sender.start();
    attempts.endInterrupted();
    channel.listen(this::obey);
    departure.start();
    every(settings.heartbeatInterval(), sender::requestHeartbeat);
    every(SAMPLE_INTERVAL, attempts::sample);
    every(SAMPLE_INTERVAL, this::trimCacheWhenBusy);
    every(Duration.ofSeconds(1), this::endGangsIfAlone);
    every(Duration.ofSeconds(2), this::shrinkWhenIdle);
    every(Duration.ofMinutes(30), () -> records.forgetOld(Instant.now()));
    LOG.info("Node {} takes orders", settings.node());
  }

  @Override
  public ImmutableNodeStatus.Builder header() {
    return ImmutableNodeStatus.builder().node(settings.node()).capabilities(capabilities);
  }

  @Override
  public NodeStatus heartbeat() {
    return header()
        .figures(MachineGauge.read())
        .cache(cacheSummary())
        .attempts(attempts.statuses())
        .build();
  }

  @Override
  public @Nullable CacheSummary cacheSummary() {
    return cache.summary();
  }

  /** Kills the commands and, if the channel is quick, tells the SGA to try them elsewhere. */
  @Override
  public void close() {
    attempts.abandon();
    departure.close();
    timer.shutdownNow();
    workers.shutdownNow();
    try {
      if (!workers.awaitTermination(STOP_TIMEOUT.toMillis(), MILLISECONDS)) {
        LOG.warn("Stopping while attempts are still being cleared away");
      }
      sender.stop(STOP_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void obey(Order order) throws IOException {
    if (order.kind() == Order.Kind.REPORT) {
      sender.requestHeartbeat();
      return;
    }
    if (departure.reason() != null) {
      attempts.leave();
    }
    attempts.take(order.assignments());
  }

  private boolean isBusy() {
    return !attempts.isEmpty();
  }

  private void endGangsIfAlone() {
    if (departure.hasLostTheSga()) {
      attempts.endThoseThatWaitForTheSga();
    }
  }

  private void announceDeparture() {
    attempts.leave();
    sender.requestHeartbeat();
    if (departure.isEvicted()) {
      attempts.evict();
    }
  }

  private void trimCacheWhenBusy() {
    if (isBusy()) {
      workers.execute(cache::trim);
    }
  }

  // The JVM gives memory back only after a full collection, which an idle heap never causes.
  private void shrinkWhenIdle() {
    Runtime jvm = Runtime.getRuntime();
    if (!isBusy() && jvm.totalMemory() > idleHeapBytes) {
      jvm.gc();
      idleHeapBytes = Math.max(IDLE_HEAP_BYTES, jvm.totalMemory());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The chore's failures are logged here.
  private void every(Duration interval, Chore chore) {
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            chore.run();
          } catch (IOException | RuntimeException e) {
            LOG.warn("A periodic task failed", e);
          }
        },
        0,
        interval.toMillis(),
        MILLISECONDS);
  }

  private static Thread daemon(Runnable task, String name) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }

  private interface Chore {
    void run() throws IOException;
  }
}
