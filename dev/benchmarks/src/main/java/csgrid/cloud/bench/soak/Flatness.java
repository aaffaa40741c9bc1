package csgrid.cloud.bench.soak;

import csgrid.cloud.bench.soak.HostProcess.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Judges the footprints of one host process, taken at even steps. The first quarter is its warm-up,
 * and the heap's medians in the second and the last quarter are compared. Threads are compared at
 * rest, after the warm-up and at the end, since under load its pools swing by more than is allowed.
 */
final class Flatness {
  static final int SAMPLES = 20;
  private static final int QUARTER = SAMPLES / 4;
  private static final double HEAP_GROWTH_ALLOWED_MB = 1;
  private static final int THREAD_GROWTH_ALLOWED = 5;

  private final List<Footprint> samples = new ArrayList<>();
  private final List<Footprint> atRest = new ArrayList<>();

  void add(Footprint sample) {
    samples.add(sample);
  }

  void addAtRest(Footprint sample) {
    atRest.add(sample);
  }

  boolean awaitsFirstRest() {
    return samples.size() == QUARTER && atRest.isEmpty();
  }

  int size() {
    return samples.size();
  }

  List<String> problems() {
    if (!isComplete()) {
      return List.of("The host was not measured to the end");
    }
    List<String> problems = new ArrayList<>();
    if (late(Flatness::heapMb) - early(Flatness::heapMb) > HEAP_GROWTH_ALLOWED_MB) {
      problems.add("The host's live heap grew by more than " + HEAP_GROWTH_ALLOWED_MB + " MB");
    }
    if (atRest.get(1).threads() - atRest.get(0).threads() > THREAD_GROWTH_ALLOWED) {
      problems.add(
          "The host's threads grew from "
              + atRest.get(0).threadsByPool()
              + " to "
              + atRest.get(1).threadsByPool());
    }
    return problems;
  }

  String summary() {
    return !isComplete()
        ? "not measured"
        : String.format(
            Locale.ROOT,
            "live heap from %.2f to %.2f MB, threads from %d to %d at rest and from %.0f to %.0f"
                + " under load",
            early(Flatness::heapMb),
            late(Flatness::heapMb),
            atRest.get(0).threads(),
            atRest.get(1).threads(),
            early(Footprint::threads),
            late(Footprint::threads));
  }

  static double heapMb(Footprint sample) {
    return sample.liveHeapBytes() / 1e6;
  }

  private boolean isComplete() {
    return samples.size() == SAMPLES && atRest.size() == 2;
  }

  private double early(ToDoubleFunction<Footprint> figure) {
    return median(QUARTER, figure);
  }

  private double late(ToDoubleFunction<Footprint> figure) {
    return median(SAMPLES - QUARTER, figure);
  }

  private double median(int from, ToDoubleFunction<Footprint> figure) {
    return samples.subList(from, from + QUARTER).stream()
        .mapToDouble(figure)
        .sorted()
        .toArray()[QUARTER / 2];
  }
}
