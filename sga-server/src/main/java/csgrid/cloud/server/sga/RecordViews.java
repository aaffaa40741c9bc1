package csgrid.cloud.server.sga;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.status.MachineInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows a back end's records in the terms of the server's API. */
final class RecordViews {
  private RecordViews() {}

  static List<AttemptInfo> history(CommandRecord command, String sga) {
    List<AttemptInfo> history = new ArrayList<>();
    for (Attempt attempt : command.attempts()) {
      Optional<Outcome> outcome = Optional.ofNullable(attempt.outcome());
      history.add(
          new AttemptInfo(
              history.size() + 1,
              sga,
              attempt.stays().stream()
                  .flatMap(stay -> stay.placements().stream())
                  .distinct()
                  .toList(),
              attempt.pool(),
              command.needs().cores(),
              attempt.memoryMb(),
              time(attempt.assignedAt()),
              time(attempt.startedAt()),
              time(attempt.endedAt()),
              attempt.ending(),
              outcome.map(Outcome::exitCode).orElse(null),
              outcome.map(Outcome::detail).orElse(""),
              attempt.cost()));
    }
    return history;
  }

  static List<MachineInfo> machines(
      List<MachineRecord> machines, Collection<CommandRecord> placed) {
    Map<String, List<String>> guests = new HashMap<>();
    for (CommandRecord command : placed) {
      for (String node : command.currentNodes()) {
        guests.computeIfAbsent(node, name -> new ArrayList<>()).add(command.id());
      }
    }
    return machines.stream()
        .map(
            machine ->
                new MachineInfo(
                    machine.name(),
                    machine.pool(),
                    machine.state().name().toLowerCase(Locale.ROOT),
                    machine.price(),
                    time(machine.requestedAt()),
                    time(machine.readyAt()),
                    guests.getOrDefault(machine.name(), List.of())))
        .toList();
  }

  static Progress progress(CommandView view) {
    CommandRecord command = view.command();
    String node =
        command.phase().isWaiting() ? "" : command.lastAttempt().map(Attempt::node).orElse("");
    return new Progress(
        command.standing(), view.whyWaiting().get(), node, command.attempts().size());
  }

  private static @Nullable String time(@Nullable Long millis) {
    return millis == null ? null : Instant.ofEpochMilli(millis).toString();
  }
}
