package csgrid.cloud.server.state;

import csgrid.cloud.server.api.Search;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Some accepted commands, in terms that the database can search by.
 *
 * @param commands whole ids; with no sweeps either, every command is meant
 * @param states none means any
 * @param due whether only those are meant whose files are not all in the project
 * @param onMachine the open commands that the search's machine has now
 */
public record Filter(
    Set<String> commands,
    Set<String> sweeps,
    Set<CommandState> states,
    boolean due,
    @Nullable Long openAt,
    Search search,
    Set<String> onMachine) {
  public static final Filter ALL =
      new Filter(Set.of(), Set.of(), Set.of(), false, null, Search.ANY, Set.of());

  public static Filter ofSweep(String id) {
    return new Filter(Set.of(), Set.of(id), Set.of(), false, null, Search.ANY, Set.of());
  }

  public Filter in(Set<CommandState> wanted) {
    return new Filter(commands, sweeps, wanted, due, openAt, search, onMachine);
  }

  /** Whether the totals by sweep or by owner can count it. */
  boolean hasTotals() {
    Search ownerOnly =
        new Search(
            sweeps.isEmpty() ? search.user() : null, null, null, null, Map.of(), null, false);
    return commands.isEmpty() && !due && openAt == null && search.equals(ownerOnly);
  }

  /** The condition in SQL. Its values are added to {@code arguments}. */
  String where(boolean byEnd, List<Object> arguments) throws IOException {
    boolean named = !commands.isEmpty() || !sweeps.isEmpty();
    StringJoiner all = new StringJoiner(" AND ", index(byEnd) + " WHERE ", "");
    if (commands.isEmpty() && sweeps.size() == 1) {
      // On its own, a sweep is read in the order of its index.
      add(all, arguments, "submission = ?", sweeps.iterator().next());
    } else if (named) {
      add(
          all,
          arguments,
          "number IN (SELECT number FROM commands WHERE token IN (SELECT value FROM json_each(?))"
              + " UNION SELECT number FROM commands"
              + " WHERE submission IN (SELECT value FROM json_each(?)))",
          tokens(commands),
          Database.json(sweeps));
    }
    if (openAt != null) {
      addOpenAt(all, arguments, openAt, byEnd);
    }
    if (due) {
      all.add(
          named
              ? "+due"
              : "number IN (SELECT number FROM commands INDEXED BY due_commands WHERE due)");
    }
    // A plus keeps SQLite from preferring a wide index to a narrower one.
    addSearch(all, arguments, isNarrow() ? "+" : "");
    all.add(
        states.isEmpty()
            ? "+state NOT IN ('DRAFT', 'OFFERED')"
            : (isNarrow() || byEnd ? "+state IN " : "state IN ") + CommandState.list(states));
    return all.toString();
  }

  /** Whether some condition finds its commands sooner than their owner or state would. */
  private boolean isNarrow() {
    return !commands.isEmpty()
        || !sweeps.isEmpty()
        || due
        || openAt != null
        || search.namePrefix() != null
        || search.tags().values().stream().anyMatch(value -> !value.isEmpty());
  }

  /** SQLite would read all of a user's past to find a few open commands. */
  private String index(boolean byEnd) {
    return search.user() != null && !states.isEmpty() && !byEnd && !isNarrow()
        ? " INDEXED BY owner_by_state"
        : "";
  }

  private static void addOpenAt(
      StringJoiner all, List<Object> arguments, long time, boolean byEnd) {
    add(all, arguments, "+number <= ?", time);
    add(
        all,
        arguments,
        byEnd
            ? "ended > ?"
            : "number IN (SELECT number FROM commands WHERE ended > ? UNION ALL"
                + " SELECT number FROM commands WHERE state IN "
                + CommandState.list(CommandState.UNDER_WAY)
                + ")",
        time);
  }

  private void addSearch(StringJoiner all, List<Object> arguments, String wide) throws IOException {
    if (search.user() != null) {
      add(all, arguments, wide + "owner = ?", search.user());
    }
    if (search.withDocument()) {
      all.add("documented = 1");
    }
    if (search.program() != null) {
      add(all, arguments, "program = ?", search.program());
    }
    if (search.machine() != null) {
      add(
          all,
          arguments,
          "(instr(machines, ?) OR +token IN (SELECT value FROM json_each(?)))",
          " " + search.machine() + " ",
          tokens(onMachine));
    }
    if (search.namePrefix() != null) {
      add(
          all,
          arguments,
          "number IN (SELECT number FROM commands WHERE name >= ? AND name < ?)",
          search.namePrefix(),
          search.namePrefix() + Character.toString(Character.MAX_CODE_POINT));
    }
    if (search.text() != null) {
      add(all, arguments, "instr(words, ?)", search.text().toLowerCase(Locale.ROOT));
    }
    if (!search.tags().isEmpty()) {
      addTags(all, arguments);
    }
  }

  /**
   * One tag with a value finds the candidates. The statement is the same for any number of tags.
   */
  private void addTags(StringJoiner all, List<Object> arguments) throws IOException {
    search.tags().entrySet().stream()
        .filter(tag -> !tag.getValue().isEmpty())
        .findFirst()
        .ifPresent(
            tag ->
                add(
                    all,
                    arguments,
                    "number IN (SELECT number FROM tags WHERE key = ? AND value = ?)",
                    tag.getKey(),
                    tag.getValue()));
    add(
        all,
        arguments,
        "NOT EXISTS (SELECT 1 FROM json_each(?) wanted WHERE NOT EXISTS (SELECT 1 FROM tags"
            + " WHERE tags.number = commands.number AND tags.key = wanted.key"
            + " AND wanted.value IN ('', tags.value)))",
        Database.json(search.tags()));
  }

  static String tokens(Set<String> ids) throws IOException {
    return Database.json(ids.stream().map(Ids::token).toList());
  }

  private static void add(
      StringJoiner all, List<Object> arguments, String condition, Object... values) {
    all.add(condition);
    Collections.addAll(arguments, values);
  }
}
