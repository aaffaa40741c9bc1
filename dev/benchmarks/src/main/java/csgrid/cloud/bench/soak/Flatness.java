package csgrid.cloud.bench.soak;

import csgrid.cloud.bench.soak.HostProcess.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * Judges the footprints of one host process, taken at even steps. The first quarter is its warm-up,
 * and the medians of the second and the last quarter are compared.
 */
final class Flatness {
  static final int SAMPLES = 20;
  private static final int QUARTER = SAMPLES / 4;
  private static final double HEAP_GROWTH_ALLOWED_MB = 1;
  private static final double THREAD_GROWTH_ALLOWED = 5;

  private final List<Footprint> samples = new ArrayList<>();

  void add(Footprint sample) {
    samples.add(sample);
  }

  int size() {
    return samples.size();
  }

  List<String> problems() {
    if (samples.size() < SAMPLES) {
      return List.of("The host was measured " + samples.size() + " times of " + SAMPLES);
    }
    List<String> problems = new ArrayList<>();
    if (late(Flatness::heapMb) - early(Flatness::heapMb) > HEAP_GROWTH_ALLOWED_MB) {
      problems.add("The host's live heap grew by more than " + HEAP_GROWTH_ALLOWED_MB + " MB");
    }
    if (late(Footprint::threads) - early(Footprint::threads) > THREAD_GROWTH_ALLOWED) {
      problems.add("The host's threads grew by more than " + (int) THREAD_GROWTH_ALLOWED);
    }
    return problems;
  }

  String summary() {
    return samples.size() < SAMPLES
        ? "not measured"
        : String.format(
            Locale.ROOT,
            "live heap from %.2f to %.2f MB, threads from %.0f to %.0f",
            early(Flatness::heapMb),
            late(Flatness::heapMb),
            early(Footprint::threads),
            late(Footprint::threads));
  }

  /** The pools whose size has changed since the sample before, with their sizes now. */
  Map<String, Long> latestChanges() {
    Map<String, Long> changes = new TreeMap<>(samples.get(size() - 1).threadsByPool());
    if (size() > 1) {
      Map<String, Long> before = samples.get(size() - 2).threadsByPool();
      before.keySet().forEach(pool -> changes.putIfAbsent(pool, 0L));
      changes.entrySet().removeAll(before.entrySet());
    }
    return changes;
  }

  static double heapMb(Footprint sample) {
    return sample.liveHeapBytes() / 1e6;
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
