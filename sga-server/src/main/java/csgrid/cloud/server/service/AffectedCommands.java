package csgrid.cloud.server.service;

import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.StoredCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Gathers the answer of one call that changes commands. */
final class AffectedCommands {
  final List<String> warnings = new ArrayList<>();
  final Set<String> problems = new LinkedHashSet<>();
  private final Filter filter;
  private final Map<Long, Affected.Entry> entries = new TreeMap<>();

  AffectedCommands(Filter filter) {
    this.filter = filter;
  }

  boolean names(CommandRow row) {
    return filter.commands().contains(row.command().id());
  }

  /**
   * The commands to act on, by submission. The answer also lists the others that were named by id.
   */
  Map<String, List<CommandRow>> pick(List<CommandRow> page, Predicate<CommandRow> applies) {
    page.stream()
        .filter(applies.or(this::names))
        .forEach(
            row ->
                entries.putIfAbsent(
                    row.command().number(), new Affected.Entry(row.command().id(), false)));
    return page.stream()
        .filter(applies)
        .collect(
            Collectors.groupingBy(
                row -> row.command().submission(), LinkedHashMap::new, Collectors.toList()));
  }

  void changed(StoredCommand command) {
    entries.put(command.number(), new Affected.Entry(command.id(), true));
  }

  Affected toAnswer() {
    return new Affected(
        List.copyOf(entries.values()),
        warnings.stream().distinct().toList(),
        List.copyOf(problems));
  }
}
