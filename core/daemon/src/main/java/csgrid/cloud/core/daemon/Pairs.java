package csgrid.cloud.core.daemon;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sgaidl.Pair;

/** Converts between maps and the contract's arrays of pairs. */
final class Pairs {
  static final String UNKNOWN = "-1";

  private Pairs() {}

  static Pair[] of(Map<String, String> map) {
    return map.entrySet().stream()
        .map(entry -> new Pair(entry.getKey(), entry.getValue()))
        .toArray(Pair[]::new);
  }

  /**
   * Leaves out the pairs that lack a key or a value.
   *
   * @throws IllegalArgumentException if a key has two values, since one may be a user's forgery
   */
  static Map<String, String> toMap(Pair @Nullable [] pairs) {
    Map<String, String> map = new HashMap<>();
    for (Pair pair : pairs == null ? new Pair[0] : pairs) {
      if (pair != null && pair.key != null && pair.value != null && !pair.value.isEmpty()) {
        String earlier = map.put(pair.key, pair.value);
        if (earlier != null && !earlier.equals(pair.value)) {
          throw new IllegalArgumentException(pair.key + " is given twice. Keep one of them");
        }
      }
    }
    return map;
  }

  /** A figure with two decimals, or -1 when it is unknown, which a negative one is. */
  static String figure(double value) {
    return value < 0 ? UNKNOWN : String.format(Locale.ROOT, "%.2f", value);
  }

  /** Whole seconds, or -1 when the time is unknown. */
  static int seconds(long millis) {
    return millis < 0 ? -1 : (int) ((millis + 500) / 1000);
  }
}
