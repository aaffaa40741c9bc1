package csgrid.cloud.core.policy.predictive;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Metronome;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.policy.WaitingCommands;

/**
 * Pays for a machine when it saves enough waiting. A start is taken to cost one boot time, and the
 * dial sets how much waiting that must save.
 */
public final class PredictivePolicy implements Policy {
  /** The most spares for each busy machine, with the dial at balanced. */
  private static final double SPARES = 0.03;

  /** For how many boot times the last free room is kept, with the dial at balanced. */
  private static final double LAST_ROOM_BOOTS = 2 / 3.0;

  /** A forecast visits each running command, so with more it is made only five times a second. */
  private static final int FEW_COMMANDS = 200;

  private final Metronome rounds = new Metronome(200);

  /** The seconds of waiting that are worth one second of a machine. */
  private final double thrift;

  private final Arrivals arrivals;
  private final SteepestRise surges = new SteepestRise();
  private final IdlePatience lulls;

  public PredictivePolicy(double dial) {
    thrift = Math.pow(3, 1 - 2 * dial);
    arrivals = new Arrivals(1 / (1 + thrift));
    lulls = new IdlePatience(1 + 1 / thrift);
  }

  @Override
  public void arrived(PoolView pool, PoolCommand job) {
    arrivals.add(job, pool.now(), bootOf(pool));
  }

  @Override
  public Plan plan(PoolView pool) {
    long now = pool.now();
    long boot = bootOf(pool);
    double work = pool.runningShare() + pool.waitingShare();
    lulls.observe(PoolView.machinesFor(work), now, boot);
    double spares =
        whole(Math.min(surges.largest(work, now, boot), pool.runningShare() * SPARES / thrift));
    double arriving = arrivals.expected(now, boot);
    double room = PoolForecast.roomIn(pool);
    int starting = pool.starting().size();
    if (pool.waitingCommands() > 0 && pool.ready() + starting >= pool.pool().max()) {
      return Plan.nothing();
    }
    if (arriving == 0 && pool.waitingCommands() == 0 && room + starting > spares / 2 - 1) {
      return ImmutablePlan.builder()
          .cancel(Math.min(starting, whole(room + starting - spares)))
          .release(releasable(pool, room - spares, boot))
          .build();
    }
    boolean due = rounds.strikes(now) || pool.running().size() <= FEW_COMMANDS;
    return due ? lookAhead(pool, boot, arriving, spares) : Plan.nothing();
  }

  private Plan lookAhead(PoolView pool, long boot, double arriving, double spares) {
    int starting = pool.starting().size();
    PoolForecast outlook = new PoolForecast(pool, boot, 2 + thrift, arriving, arrivals);
    int start = Math.max(outlook.worthStarting(thrift), starved(pool, boot) - starting);
    PoolForecast.Course course = outlook.play(start, 0);
    // Spares are topped up only to half, so that machines do not come and go with every ripple.
    // A queue that is not worth another machine is not worth spares either.
    if (spares > 0 && course.roomAfterBoot > -1) {
      start += whole(spares / 2 - course.roomAfterBoot);
    }
    int release = start > 0 ? 0 : releasable(pool, course.leastRoom - spares, boot);
    // A machine that would soon be asked for again stays.
    while (release > 0 && outlook.savedBy(1, release) >= thrift / 2) {
      release /= 2;
    }
    return ImmutablePlan.builder().start(start).release(release).build();
  }

  private int releasable(PoolView pool, double surplus, long boot) {
    if (whole(surplus) == 0 || pool.idle().isEmpty()) {
      return 0;
    }
    int count = Math.min(whole(surplus), pool.idleFor(lulls.patience(pool.now(), boot)));
    // One command often leads to another, so room for one stays a little longer.
    boolean last = count > 0 && PoolForecast.roomIn(pool) - count < 1e-6;
    return last && pool.idleFor((long) (LAST_ROOM_BOOTS * boot / thrift)) < count
        ? count - 1
        : count;
  }

  /** Machines for the commands that have waited longer than any forecast would have let them. */
  private int starved(PoolView pool, long boot) {
    double share = 0;
    for (WaitingCommands backlog : pool.waiting()) {
      if (pool.now() - backlog.since() > (1 + thrift) * boot) {
        share += backlog.share();
      }
    }
    return PoolView.machinesFor(share) - pool.idle().size();
  }

  private static int whole(double machines) {
    return (int) Math.max(0, machines + 1e-6);
  }

  private static long bootOf(PoolView pool) {
    return Math.max(1, pool.experience().bootMillis(pool.pool()));
  }
}
