package csgrid.cloud.simulator;

import csgrid.cloud.core.graph.Upcoming;
import csgrid.cloud.core.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Submits a workload as the server would: a graph's future at once, and each command when ready.
 */
final class VirtualServer {
  private final Workload work;
  private final Timeline timeline;
  private final Map<String, List<Submission>> children = new HashMap<>();
  private final Map<String, Integer> parentsLeft = new LinkedHashMap<>();

  VirtualServer(Workload work, Timeline timeline) {
    this.work = work;
    this.timeline = timeline;
  }

  void start(Scheduler scheduler, Consumer<Submission> submit) {
    if (!work.parents().isEmpty()) {
      scheduler
          .graphs()
          .expect(
              work.commands().stream()
                  .map(
                      command ->
                          Upcoming.of(command.id(), command.needs(), work.parentsOf(command)))
                  .toList());
    }
    for (Submission command : work.commands()) {
      List<String> parents = work.parentsOf(command);
      parents.forEach(
          parent -> children.computeIfAbsent(parent, id -> new ArrayList<>()).add(command));
      if (parents.isEmpty()) {
        timeline.after(command.atMillis(), () -> submit.accept(command));
      } else {
        parentsLeft.put(command.id(), parents.size());
      }
    }
  }

  void succeeded(String id, Consumer<Submission> submit) {
    for (Submission child : children.getOrDefault(id, List.of())) {
      if (parentsLeft.merge(child.id(), -1, Integer::sum) == 0) {
        parentsLeft.remove(child.id());
        timeline.after(
            0, () -> submit.accept(child.shifted(timeline.elapsed() - child.atMillis())));
      }
    }
  }

  /** The commands that come after one that has not succeeded. */
  Set<String> unsubmitted() {
    return parentsLeft.keySet();
  }
}
