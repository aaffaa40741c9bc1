package csgrid.cloud.simulator;

import csgrid.cloud.core.BackendSettings;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.core.scheduler.settings.ImmutableLimits;
import csgrid.cloud.core.scheduler.settings.ImmutableSharing;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Runs the production scheduler on virtual time. The same input gives the same result. */
public final class Simulation {
  private static final long TICK = 1000;

  /** With no machine, only a new day or a policy's next round can change anything. */
  private static final long TICK_WITHOUT_MACHINES = 10_000;

  private static final long NEVER = Long.MAX_VALUE / 16;

  /** Longer than a spend cap, which starts again each day, can hold work back. */
  private static final long STALL = 3 * 86_400_000L;

  private Simulation() {}

  /**
   * Takes an SGA's settings, such as {@code sga_policy}. Unless they say otherwise there is one
   * pool of single-core machines with no cap, and the boot time is known.
   */
  public static Result run(Workload work, CloudModel model, Map<String, String> settings)
      throws SettingsException {
    return run(work, model, limits(settings, model));
  }

  static Result run(Workload work, CloudModel model, Limits limits) {
    return run(work, model, limits, null);
  }

  /** With a program, the work is one parallel command, whose length that program decides. */
  static Result run(
      Workload work, CloudModel model, Limits limits, @Nullable IterativeProgram program) {
    Timeline timeline = new Timeline();
    Scheduler scheduler = new Scheduler(limits, timeline);
    scheduler.recall(
        List.of(),
        work.history().stream().map(past -> SimulatedRecords.past(past, model)).toList());
    VirtualServer server = new VirtualServer(work, timeline);
    VirtualCloud cloud =
        new VirtualCloud(
            model, timeline, scheduler, new VirtualGangs(timeline, scheduler, program), server);
    server.start(scheduler, cloud::submit);
    int kept = limits.catalogue().pools().stream().mapToInt(Pool::min).sum();
    long next = 0;
    while (next != Long.MAX_VALUE) {
      timeline.advanceTo(next);
      if (timeline.isEmpty() && cloud.openCommands() == 0 && cloud.machines() <= kept) {
        // The pools' minimums would stay for ever.
        scheduler.stop();
      }
      scheduler.decide().carryOut(view -> {}, cloud);
      if (timeline.isEmpty() && next - cloud.lastEventAt() > STALL) {
        if (cloud.openCommands() > 0) {
          throw new IllegalArgumentException(
              cloud.openCommands()
                  + " commands would never start. Raise sga_max_spend_per_day or the caps on"
                  + " machines");
        }
        scheduler.stop();
      }
      boolean atRest = cloud.machines() == 0 && cloud.openCommands() == 0;
      long tick = cloud.machines() == 0 ? TICK_WITHOUT_MACHINES : TICK;
      next = Math.min(timeline.nextAt(), atRest ? Long.MAX_VALUE : next - next % tick + tick);
    }
    return cloud.result();
  }

  static ImmutableLimits limits(Map<String, String> given, CloudModel model)
      throws SettingsException {
    Properties properties = new Properties();
    properties.put(BackendSettings.MAX_MACHINES.key(), "1000000");
    properties.put(PoolSettings.BOOT_TIME.key(), Math.max(1, model.bootMillis()) + "ms");
    properties.putAll(given);
    Settings settings = new Settings(properties);
    Limits limits = Limits.read(settings);
    settings.check();
    // The model has no faults and no heartbeats, so the deadlines that find faults are put off.
    return ImmutableLimits.copyOf(limits)
        .withPublishesProjects(false)
        .withBootTimeout(NEVER)
        .withNodeTimeout(NEVER)
        .withHeartbeatInterval(NEVER)
        .withOrphanTimeout(NEVER)
        .withSharing(ImmutableSharing.copyOf(limits.sharing()).withInteractiveSuspends(false));
  }
}
