package csgrid.cloud.core.scheduler.placing;

import csgrid.cloud.core.scheduler.state.Group;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Divides a gang among pools: one if it can, else the fewest, and among those the preferred. */
final class PoolSplit {
  /** What one pool could give. */
  static final class Offer {
    final Group group;
    final int sure;

    /** Further machines, which come out of a budget that all pools share. */
    final int extra;

    Offer(Group group, int sure, int extra) {
      this.group = group;
      this.sure = sure;
      this.extra = Math.max(0, extra);
    }
  }

  private PoolSplit() {}

  /**
   * Takes the offers best first. Returns the machines from each pool, or none if they fall short.
   */
  static Map<Group, Integer> over(List<Offer> offers, int budget, int nodes) {
    for (int pools = 1; pools <= offers.size(); pools++) {
      List<Offer> chosen = new ArrayList<>();
      for (int i = 0; i < offers.size() && chosen.size() < pools; i++) {
        List<Offer> trial = new ArrayList<>(chosen);
        trial.add(offers.get(i));
        offers.stream()
            .skip(i + 1L)
            .sorted(Comparator.comparingLong(offer -> -offer.sure - Math.min(offer.extra, budget)))
            .limit(pools - trial.size())
            .forEach(trial::add);
        if (!fill(trial, budget, nodes).isEmpty()) {
          chosen.add(offers.get(i));
        }
      }
      if (!chosen.isEmpty()) {
        return fill(chosen, budget, nodes);
      }
    }
    return Collections.emptyMap();
  }

  private static Map<Group, Integer> fill(List<Offer> offers, int budget, int nodes) {
    Map<Group, Integer> counts = new LinkedHashMap<>();
    int left = nodes;
    for (Offer offer : offers) {
      int taken = Math.min(left, offer.sure);
      counts.put(offer.group, taken);
      left -= taken;
    }
    if (left > Math.max(0, budget)) {
      return Collections.emptyMap();
    }
    for (Offer offer : offers) {
      int taken = Math.min(left, offer.extra);
      counts.merge(offer.group, taken, Integer::sum);
      left -= taken;
    }
    return left == 0 ? Collections.unmodifiableMap(counts) : Collections.emptyMap();
  }
}
