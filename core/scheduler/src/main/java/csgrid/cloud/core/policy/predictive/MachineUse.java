package csgrid.cloud.core.policy.predictive;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many machines are in use as time passes, in each of several rehearsals. */
final class MachineUse {
  /** For each rehearsal, the times at which the use reached a new height, with that height. */
  private final List<NavigableMap<Long, Integer>> heights = new ArrayList<>();

  private long end;

  Rehearsal.Watcher newRun() {
    NavigableMap<Long, Integer> own = new TreeMap<>(Collections.singletonMap(0L, 0));
    heights.add(own);
    return (time, machines) -> {
      end = Math.max(end, time);
      if (machines > own.lastEntry().getValue()) {
        own.put(time, machines);
      }
    };
  }

  /** How many machines are enough, up to a time, for this share of the rehearsals. */
  int peak(long until, double share) {
    int[] peaks =
        heights.stream().mapToInt(own -> own.floorEntry(until).getValue()).sorted().toArray();
    return peaks[(int) Math.ceil(share * peaks.length) - 1];
  }

  /** When any rehearsal first uses more machines than this. */
  long firstAbove(int machines) {
    return heights.stream()
        .flatMap(own -> own.entrySet().stream())
        .filter(height -> height.getValue() > machines)
        .mapToLong(Map.Entry::getKey)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** When the last of them ends. */
  long end() {
    return end;
  }
}
