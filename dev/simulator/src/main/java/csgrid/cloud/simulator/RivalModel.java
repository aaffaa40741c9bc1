package csgrid.cloud.simulator;

import csgrid.cloud.core.policy.ImmutablePlan;
import csgrid.cloud.core.policy.Metronome;
import csgrid.cloud.core.policy.Plan;
import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.PoolView;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Models of other systems' usual rules, for comparison. They are not those systems. */
enum RivalModel {
  /** Every five minutes, one machine for each command that waits or runs. */
  AZURE_BATCH(300_000, 0),

  /** Every ten seconds, a machine for each waiting command. It goes after five idle minutes. */
  SLURM(10_000, 300_000);

  private final long period;
  private final long idleMillis;

  RivalModel(long period, long idleMillis) {
    this.period = period;
    this.idleMillis = idleMillis;
  }

  static Optional<RivalModel> named(String name) {
    return Arrays.stream(values()).filter(rival -> rival.label().equals(name)).findFirst();
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-') + "-model";
  }

  Policy newPolicy() {
    Metronome rounds = new Metronome(period);
    return pool -> {
      if (!rounds.strikes(pool.now())) {
        return Plan.nothing();
      }
      int lacking = PoolView.machinesFor(pool.waitingShare()) - pool.starting().size();
      return ImmutablePlan.builder()
          .start(Math.max(0, lacking))
          .release(pool.idleFor(idleMillis))
          .build();
    };
  }
}
