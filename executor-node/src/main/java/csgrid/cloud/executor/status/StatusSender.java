package csgrid.cloud.executor.status;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.CacheSummary;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.NodeStatus;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Sends statuses in order from one thread, so that a slow channel never holds up a command. */
public final class StatusSender {
  private static final Logger LOG = LoggerFactory.getLogger(StatusSender.class);
  private static final int BATCH_LIMIT = 200;

  private static final RetryPolicy<Object> UNTIL_SENT =
      RetryPolicy.builder()
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
          .withJitter(0.25)
          .withMaxAttempts(-1)
          .onFailedAttempt(
              event ->
                  LOG.atLevel(event.getAttemptCount() == 1 ? Level.WARN : Level.DEBUG)
                      .log(
                          "Cannot send a status, and will keep trying: {}",
                          String.valueOf(event.getLastException())))
          .build();

  /** How long news that will soon be out of date waits for the next. */
  public static final Duration LINGER = Duration.ofMillis(200);

  /** Under a backlog outcomes gather until none has come for this part of that time. */
  private static final int LULL_DIVISOR = 10;

  /** And for at most this part. A bundle's outcomes then share one message. */
  private static final int GATHERING_DIVISOR = 2;

  /** Under a backlog other news lingers this many times longer, to outlast a bundle's wait. */
  private static final int BACKLOG_FACTOR = 5;

  private final NodeChannel channel;
  private final Source node;
  private final long lingerNanos;
  private final Thread thread = new Thread(this::sendUntilStopped, "status-sender");
  private final List<News> news = new ArrayList<>();
  private boolean gathering;
  private long lullAt;
  private long sleepsUntil;
  private boolean sleepsForEver = true;
  private boolean heartbeatDue;
  private boolean cacheDue;
  private boolean stopping;

  /** What a message says of the node itself. */
  public interface Source {
    /** With the fields that every message has. */
    ImmutableNodeStatus.Builder header();

    NodeStatus heartbeat();

    @Nullable CacheSummary cacheSummary();
  }

  /** Idle news does not join a message before it is due, since its attempt may yet end. */
  private record News(AttemptStatus status, long dueAt, boolean idle) {}

  public StatusSender(NodeChannel channel, Source node, Duration linger) {
    this.channel = channel;
    this.node = node;
    this.lingerNanos = linger.toNanos();
  }

  public void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Sends every phase. News of a transfer lingers, so that a brief command costs two messages. */
  public synchronized void report(AttemptStatus status) {
    boolean transfers = status.phase() == Phase.FETCHING || status.phase() == Phase.RETURNING;
    add(new News(status, System.nanoTime() + (transfers ? lingerNanos : 0), false));
  }

  /**
   * Replaces the attempt's unsent news, and lets all but its end linger. A brief command then costs
   * one message, which it shares with others when there is a backlog.
   */
  public synchronized void reportSparingly(AttemptStatus status, boolean backlog) {
    boolean ended = status.phase() == Phase.ENDED;
    long now = System.nanoTime();
    // A later revision answers a wish, and the SGA is waiting for that.
    boolean idle = backlog && !ended && status.revision() == 0;
    long wait = idle ? lingerNanos * BACKLOG_FACTOR : lingerNanos;
    if (ended) {
      wait = backlog ? lingerNanos / GATHERING_DIVISOR : 0;
    }
    for (Iterator<News> unsent = news.iterator(); unsent.hasNext(); ) {
      News older = unsent.next();
      if (older.status().attemptKey().equals(status.attemptKey())
          && older.status().phase() != Phase.ENDED) {
        wait = ended && backlog ? wait : Math.min(wait, older.dueAt() - now);
        unsent.remove();
      }
    }
    if (ended && backlog) {
      lullAt = now + lingerNanos / LULL_DIVISOR;
      if (!gathering) {
        gathering = true;
        notifyAll();
      }
    }
    add(new News(status, now + wait, idle));
  }

  /** Most news is due later than some other, and need not wake the thread. */
  private void add(News one) {
    news.add(one);
    if (sleepsForEver || one.dueAt() - sleepsUntil < 0 || news.size() >= BATCH_LIMIT) {
      notifyAll();
    }
  }

  /** Has the next news say what the cache holds. */
  public synchronized void requestCacheSummary() {
    cacheDue = true;
  }

  /** The heartbeat is composed when its turn comes, so an outage leaves no stale ones queued. */
  public synchronized void requestHeartbeat() {
    heartbeatDue = true;
    notifyAll();
  }

  /** Sends what is queued, for at most {@code timeout}. */
  public void stop(Duration timeout) throws InterruptedException {
    synchronized (this) {
      stopping = true;
      notifyAll();
    }
    thread.join(timeout.toMillis());
    thread.interrupt();
  }

  private void sendUntilStopped() {
    try {
      while (awaitWork()) {
        Failsafe.with(UNTIL_SENT).run(this::sendNext);
      }
    } catch (InterruptedException | FailsafeException e) {
      LOG.warn("Stopped before every status was sent");
    }
  }

  private synchronized boolean awaitWork() throws InterruptedException {
    while (!heartbeatDue && !stopping && news.size() < BATCH_LIMIT) {
      long now = System.nanoTime();
      long left = gathering ? lullAt - now : Long.MAX_VALUE;
      for (News each : news) {
        left = Math.min(left, each.dueAt() - now);
      }
      if (left <= 0) {
        break;
      }
      sleepsForEver = left == Long.MAX_VALUE;
      sleepsUntil = now + left;
      NANOSECONDS.timedWait(this, left);
    }
    gathering = false;
    return !news.isEmpty() || !stopping;
  }

  private void sendNext() throws IOException {
    List<News> batch;
    boolean withCache;
    synchronized (this) {
      long now = System.nanoTime();
      boolean all = heartbeatDue || stopping || news.size() >= BATCH_LIMIT;
      batch =
          news.stream()
              .filter(each -> all || !each.idle() || each.dueAt() - now <= 0)
              .limit(BATCH_LIMIT)
              .toList();
      if (batch.isEmpty() && !heartbeatDue) {
        return;
      }
      withCache = cacheDue;
      cacheDue = false;
      heartbeatDue &= !batch.isEmpty();
    }
    if (batch.isEmpty()) {
      sendHeartbeat();
      return;
    }
    List<AttemptStatus> fitting = Messages.split(batch.stream().map(News::status).toList()).get(0);
    channel.send(
        node.header().attempts(fitting).cache(withCache ? node.cacheSummary() : null).build());
    Set<News> sent = Collections.newSetFromMap(new IdentityHashMap<>());
    sent.addAll(batch.subList(0, fitting.size()));
    synchronized (this) {
      news.removeIf(sent::contains);
    }
  }

  private void sendHeartbeat() throws IOException {
    try {
      channel.send(node.heartbeat());
    } catch (IOException | RuntimeException e) {
      requestHeartbeat();
      throw e;
    }
  }
}
