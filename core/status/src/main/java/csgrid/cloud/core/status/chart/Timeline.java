package csgrid.cloud.core.status.chart;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.core.status.answer.Reply;
import csgrid.cloud.core.status.answer.Words;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The counts of commands and machines over time: the most seen in each step. */
public final class Timeline {
  /** What is counted. */
  public enum Series {
    WAITING,
    ACTIVE,
    MACHINES
  }

  /** How far back a chart looks. */
  public enum Span {
    MINUTES(2_000),
    HOURS(60_000),
    DAY(240_000),
    WEEK(1_680_000);

    final long stepMillis;

    Span(long stepMillis) {
      this.stepMillis = stepMillis;
    }
  }

  public static final int STEPS = 360;
  static final long LONGEST_MILLIS = Span.WEEK.stepMillis * STEPS;

  /** By span, the counts of each series at each step since the epoch. */
  private final Map<Span, TreeMap<Long, int[]>> peaks = new EnumMap<>(Span.class);

  public synchronized void note(long time, Series series, int count) {
    for (Span span : Span.values()) {
      note(span, time / span.stepMillis, series, count);
    }
  }

  /** Notes the past, up to {@code end}, from the times at which a count changed and by how much. */
  synchronized void recall(Series series, NavigableMap<Long, Integer> changes, long end) {
    for (Span span : Span.values()) {
      long first = end / span.stepMillis - STEPS;
      int count = 0;
      for (Map.Entry<Long, Integer> change : changes.headMap(end).entrySet()) {
        count += change.getValue();
        Long next = changes.higherKey(change.getKey());
        long last = ((next == null ? end : Math.min(end, next)) - 1) / span.stepMillis;
        for (long step = Math.max(first, change.getKey() / span.stepMillis); step <= last; step++) {
          note(span, step, series, count);
        }
      }
    }
  }

  public synchronized ObjectNode describe(Span span, long now) {
    long first = now / span.stepMillis - STEPS + 1;
    ObjectNode json =
        Reply.document()
            .put("from", Words.time(first * span.stepMillis))
            .put("step_ms", span.stepMillis);
    for (Series series : Series.values()) {
      ArrayNode counts = json.putArray(Words.of(series));
      int count = 0;
      for (long step = first; step < first + STEPS; step++) {
        // A step that has had no sample yet looks like the one before.
        int[] seen = stepsOf(span).get(step);
        count = seen == null ? count : seen[slot(series)];
        counts.add(count);
      }
    }
    return json;
  }

  private void note(Span span, long step, Series series, int count) {
    NavigableMap<Long, int[]> steps = stepsOf(span);
    int[] counts = steps.computeIfAbsent(step, key -> new int[Series.values().length]);
    counts[slot(series)] = Math.max(counts[slot(series)], count);
    steps.headMap(step - STEPS).clear();
  }

  private NavigableMap<Long, int[]> stepsOf(Span span) {
    return peaks.computeIfAbsent(span, key -> new TreeMap<>());
  }

  @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
  private static int slot(Series series) {
    return series.ordinal();
  }
}
