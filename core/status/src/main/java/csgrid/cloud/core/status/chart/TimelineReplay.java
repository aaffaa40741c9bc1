package csgrid.cloud.core.status.chart;

import csgrid.cloud.core.journal.History;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Fills a timeline from the journal, so that a restart does not blank the chart. */
public final class TimelineReplay {
  private final Map<Timeline.Series, TreeMap<Long, Integer>> changes =
      new EnumMap<>(Timeline.Series.class);
  private final long end;

  private TimelineReplay(long end) {
    this.end = end;
  }

  public static void fill(Timeline timeline, History history, List<CommandView> open, long end)
      throws IOException {
    TimelineReplay past = new TimelineReplay(end);
    long since = end - Timeline.LONGEST_MILLIS;
    history.forEachMachine(
        since,
        machine -> past.add(Timeline.Series.MACHINES, machine.requestedAt(), machine.deletedAt()));
    Set<String> untried = new HashSet<>();
    for (CommandView view : open) {
      if (view.command().attempts().isEmpty()) {
        untried.add(view.command().id());
        past.add(view.command());
      }
    }
    Consumer<CommandRecord> unseen =
        command -> {
          if (!untried.contains(command.id())) {
            past.add(command);
          }
        };
    history.forEachTriedCommand(since, unseen);
    history.forEachUntriedEnd(since, unseen);
    past.changes.forEach((series, times) -> timeline.recall(series, times, end));
  }

  private void add(CommandRecord command) {
    long free = command.submittedAt();
    for (Attempt attempt : command.attempts()) {
      add(Timeline.Series.WAITING, free, attempt.assignedAt());
      add(Timeline.Series.ACTIVE, attempt.assignedAt(), attempt.endedAt());
      free = Optional.ofNullable(attempt.endedAt()).orElse(end);
    }
    if (command.phase().isWaiting() || command.endedAt() != null) {
      add(Timeline.Series.WAITING, free, command.endedAt());
    }
  }

  /** Whole seconds keep a busy week small in memory. */
  private void add(Timeline.Series series, long from, @Nullable Long to) {
    TreeMap<Long, Integer> times = changes.computeIfAbsent(series, key -> new TreeMap<>());
    times.merge(from - from % 1000, 1, Integer::sum);
    if (to != null) {
      times.merge(to - to % 1000, -1, Integer::sum);
    }
  }
}
