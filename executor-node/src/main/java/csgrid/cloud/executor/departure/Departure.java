package csgrid.cloud.executor.departure;

import csgrid.cloud.protocol.channel.OwnMachine;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Decides when a node leaves: when its cloud is about to evict it, or when it has neither work nor
 * word from the SGA, in which case it deletes its machine. A node that is leaving never stays.
 */
public final class Departure implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Departure.class);
  private static final Duration IDLE_CHECK_INTERVAL = Duration.ofMillis(250);

  /** What Azure advises, since a notice comes at most 30 s ahead. */
  private static final Duration NOTICE_CHECK_INTERVAL = Duration.ofSeconds(1);

  /** A node cannot hear from the SGA until it has connected, however short its timeout. */
  private static final Duration TIME_TO_CONNECT = Duration.ofSeconds(15);

  private static final Duration PULSE_INTERVAL = Duration.ofSeconds(10);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final OwnMachine machine;
  private final Duration orphanTimeout;
  private final BooleanSupplier busy;
  private final Runnable announce;
  private final Runnable pulse;
  private final LongSupplier nanoTime;

  // One for each check, so that a metadata service that hangs does not hold up a deletion.
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, Departure::daemon);

  private long lastWanted;
  private long lastOrder;
  private boolean wantedSincePulse;
  private long nextPulse;
  private boolean orphaned;
  private volatile @Nullable String reason;
  private volatile boolean evicted;
  private long nextDeletion;
  private Duration pause = FIRST_PAUSE;
  private boolean noticesFailing;

  /**
   * Makes one that does nothing until it is started.
   *
   * @param busy whether an attempt is in progress
   * @param announce tells the SGA, once {@link #reason} is set
   * @param pulse is run now and then, for as long as the node has work or word from the SGA
   */
  public Departure(
      OwnMachine machine,
      Duration orphanTimeout,
      BooleanSupplier busy,
      Runnable announce,
      Runnable pulse) {
    this(machine, orphanTimeout, busy, announce, pulse, System::nanoTime);
  }

  Departure(
      OwnMachine machine,
      Duration orphanTimeout,
      BooleanSupplier busy,
      Runnable announce,
      Runnable pulse,
      LongSupplier nanoTime) {
    this.machine = machine;
    this.orphanTimeout = orphanTimeout;
    this.busy = busy;
    this.announce = announce;
    this.pulse = pulse;
    this.nextPulse = nanoTime.getAsLong();
    this.nanoTime = nanoTime;
    this.lastWanted = nanoTime.getAsLong();
    this.lastOrder = lastWanted;
    this.nextDeletion = lastWanted;
  }

  public void start() {
    awaitFirstWord();
    machine
        .whyUndeletable()
        .ifPresent(
            why ->
                LOG.warn(
                    "This machine cannot delete itself, because {}. If it loses the SGA, it is"
                        + " billed until someone deletes it",
                    why));
    every(IDLE_CHECK_INTERVAL, this::checkIdleness);
    every(NOTICE_CHECK_INTERVAL, this::checkNotices);
  }

  synchronized void awaitFirstWord() {
    lastWanted = nanoTime.getAsLong() + Math.max(0, TIME_TO_CONNECT.minus(orphanTimeout).toNanos());
  }

  synchronized void heardOrder() {
    lastOrder = nanoTime.getAsLong();
    stillWanted();
  }

  /** Whether no order has come for too long. It tells nothing unless a gang has a part here. */
  public synchronized boolean hasLostTheSga() {
    return nanoTime.getAsLong() - lastOrder >= orphanTimeout.toNanos();
  }

  private synchronized void stillWanted() {
    wantedSincePulse = true;
    lastWanted = nanoTime.getAsLong();
  }

  /** Why the node is leaving and must take no more work, or null while it stays. */
  public @Nullable String reason() {
    return reason;
  }

  /** Whether the reason is the cloud's notice. */
  public boolean isEvicted() {
    return evicted;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  void checkIdleness() {
    if (busy.getAsBoolean()) {
      stillWanted();
    } else if (machine.whyUndeletable().isEmpty()
        && isOrphaned()
        && nanoTime.getAsLong() - nextDeletion >= 0) {
      announce.run();
      deleteMachine();
    }
    if (takePulse()) {
      pulse.run();
    }
  }

  void checkNotices() {
    if (reason != null) {
      return;
    }
    try {
      Optional<String> notice = machine.evictionNotice();
      noticesFailing = false;
      if (notice.isPresent()) {
        evicted = true;
        leave(notice.get());
        announce.run();
      }
    } catch (IOException e) {
      LOG.atLevel(noticesFailing ? Level.DEBUG : Level.WARN)
          .log("Cannot check for eviction notices, and will keep trying: {}", e.getMessage());
      noticesFailing = true;
    }
  }

  private synchronized boolean takePulse() {
    boolean due = wantedSincePulse && nanoTime.getAsLong() - nextPulse >= 0;
    if (due) {
      wantedSincePulse = false;
      nextPulse = nanoTime.getAsLong() + PULSE_INTERVAL.toNanos();
    }
    return due;
  }

  private synchronized boolean isOrphaned() {
    Duration unwanted = Duration.ofNanos(nanoTime.getAsLong() - lastWanted);
    if (!orphaned && unwanted.compareTo(orphanTimeout) >= 0) {
      orphaned = true;
      leave("It had no work and no word from the SGA for " + unwanted.toSeconds() + " s");
    }
    return orphaned;
  }

  private synchronized void leave(String why) {
    if (reason == null) {
      reason = why;
      LOG.warn("This machine is leaving. {}", why);
    }
  }

  /** A deletion that was accepted can still fail, so it is repeated for as long as we live. */
  private void deleteMachine() {
    try {
      machine.delete();
      LOG.info("The cloud is deleting this machine");
      pause = LONGEST_PAUSE;
    } catch (IOException e) {
      LOG.warn(
          "Cannot delete this machine, and will try again in {} s: {}",
          pause.toSeconds(),
          e.getMessage());
    } finally {
      nextDeletion = nanoTime.getAsLong() + pause.toNanos();
      pause = Duration.ofNanos(Math.min(2 * pause.toNanos(), LONGEST_PAUSE.toNanos()));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The check's failures are logged here.
  private void every(Duration interval, Runnable check) {
    threads.scheduleWithFixedDelay(
        () -> {
          try {
            check.run();
          } catch (RuntimeException e) {
            LOG.warn("A check on whether to leave failed", e);
          }
        },
        interval.toMillis(),
        interval.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "departure");
    thread.setDaemon(true);
    return thread;
  }
}
