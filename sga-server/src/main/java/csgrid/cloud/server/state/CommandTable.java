package csgrid.cloud.server.state;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The commands. Whoever changes one that others may change too does so in a transaction. */
public final class CommandTable {
  /** A search for text looks at no more of a command than this. */
  private static final int SEARCHED_CHARACTERS = 1_000;

  private static final String ACCEPTED = "+state NOT IN ('DRAFT', 'OFFERED')";

  private final Database database;
  private final LongSupplier marks;

  CommandTable(Database database, LongSupplier marks) {
    this.database = database;
    this.marks = marks;
  }

  public void insert(StoredCommand command, Submission submission, CommandState state)
      throws IOException {
    CommandSpec spec = command.spec();
    database.update(
        "INSERT INTO commands (number, token, id, run, submission, owner, program, name,"
            + " documented, state, words, record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        command.number(),
        Ids.token(command.id()),
        command.id(),
        command.run().count(),
        command.submission(),
        submission.user(),
        spec.program().isEmpty() ? submission.program() : spec.program(),
        spec.name().isEmpty() ? null : spec.name(),
        spec.document() != null,
        state.name(),
        searchedText(command),
        Database.json(command));
    for (Map.Entry<String, String> tag : spec.tags().entrySet()) {
      database.update(
          "INSERT INTO tags VALUES (?, ?, ?)", command.number(), tag.getKey(), tag.getValue());
    }
  }

  /** Writes a run that has no result, in the place of whatever run was there. */
  public void save(StoredCommand command, CommandState state) throws IOException {
    database.update(
        "UPDATE commands SET state = ?, run = ?, record = ?, gives = 0, produced = NULL, ended ="
            + " NULL, delivered = NULL, due = 0, given_up = 0 WHERE number = ?",
        state.name(),
        command.run().count(),
        Database.json(command),
        command.number());
  }

  /** Returns whether the command was in the first state. */
  public boolean move(long number, CommandState from, CommandState to) throws IOException {
    return database.update(
            "UPDATE commands SET state = ? WHERE number = ? AND +state = ?",
            to.name(),
            number,
            from.name())
        > 0;
  }

  /** Whether this run is the command's latest, and is in this state. */
  public boolean is(StoredCommand command, CommandState state) throws IOException {
    return database.number(
            "SELECT count(*) FROM commands WHERE number = ? AND run = ? AND +state = ?",
            command.number(),
            command.run().count(),
            state.name())
        > 0;
  }

  /** A submission's drafts from a number on, oldest first. */
  public List<Long> drafts(String submission, long from) throws IOException {
    return database.numbers(
        "SELECT number FROM commands WHERE submission = ? AND number >= ? AND +state = 'DRAFT'"
            + " ORDER BY number",
        submission,
        from);
  }

  /** Makes a draft ready, or has it wait for its parents. */
  public void acceptDraft(long number) throws IOException {
    database.update(
        "UPDATE commands SET state = CASE WHEN EXISTS (SELECT 1 FROM edges INDEXED BY unmet_edges"
            + " WHERE child = number AND NOT met) THEN 'WAITING' ELSE 'READY' END"
            + " WHERE number = ? AND +state = 'DRAFT'",
        number);
  }

  /** Removes a submission's drafts from a number on. Its accepted commands stay. */
  public void removeDrafts(String submission, long from) throws IOException {
    for (List<Long> slice : Slices.of(drafts(submission, from))) {
      database.transact(
          () -> {
            for (long number : slice) {
              remove(number);
            }
          });
    }
  }

  /**
   * Notes a result whose files have yet to go to the project. They go in the order of these calls.
   */
  public void produce(StoredCommand command) throws IOException {
    database.update(
        "UPDATE commands SET state = 'DELIVERING', gives = ?, given_up = given_up AND NOT ?1,"
            + " produced = ?, record = ? WHERE number = ?",
        requireNonNull(command.ending()).succeeded() ? EdgeTable.OUTPUTS : 0,
        marks.getAsLong(),
        Database.json(command),
        command.number());
  }

  /**
   * Records a run's ending, or a change to it. It keeps its first place among the ended ones.
   *
   * @param owed whether a remote client has yet to write its files
   */
  public void finish(StoredCommand command, boolean owed) throws IOException {
    Ending ending = requireNonNull(command.ending());
    boolean due = owed || !ending.unfetched().isEmpty();
    long now = marks.getAsLong();
    database.update(
        "UPDATE commands SET state = ?, gives = ?, ended = coalesce(ended, ?), delivered = ?, due ="
            + " ?, given_up = given_up AND NOT ?2, machines = ?, record = ? WHERE number = ?",
        ending.state().name(),
        ending.succeeded() ? EdgeTable.END : 0,
        now,
        due ? null : now,
        due,
        command.history(ending.history()).stream()
            .flatMap(attempt -> attempt.machines().stream())
            .distinct()
            .collect(Collectors.joining(" ", " ", " ")),
        Database.json(command),
        command.number());
  }

  /** Lets later commands with the same recipe reuse this one. */
  public void addRecipe(long number, String recipe) throws IOException {
    database.update("INSERT OR IGNORE INTO recipes VALUES (?, ?)", number, recipe);
  }

  /** Commands that are submitted from now on no longer count on its outputs. A retry undoes it. */
  public void giveUp(long number) throws IOException {
    database.update("UPDATE commands SET given_up = 1 WHERE number = ? AND gives = 0", number);
  }

  public boolean isGivenUp(long number) throws IOException {
    return database.number("SELECT count(*) FROM commands WHERE number = ? AND given_up", number)
        > 0;
  }

  public void remove(long number) throws IOException {
    database.update("DELETE FROM commands WHERE number = ?", number);
  }

  public Optional<CommandRow> find(long number) throws IOException {
    return database.first(CommandRow::read, CommandRow.COLUMNS + " WHERE number = ?", number);
  }

  /** The run with this task id, even if it has only been offered. */
  public Optional<CommandRow> task(String taskId) throws IOException {
    String id = Ids.commandOf(taskId);
    return database
        .first(
            CommandRow::read, CommandRow.COLUMNS + " WHERE token = ? AND id = ?", Ids.token(id), id)
        .filter(row -> row.command().taskId().equals(taskId));
  }

  /** The accepted command with this whole id. */
  public Optional<CommandRow> find(String id) throws IOException {
    return database.first(
        CommandRow::read,
        CommandRow.COLUMNS + " WHERE token = ? AND id = ? AND " + ACCEPTED,
        Ids.token(id),
        id);
  }

  /** A few ids of a user's accepted commands, or of anybody's, whose token starts so. */
  public List<String> ids(String tokenStart, @Nullable String user, int most) throws IOException {
    return database.texts(
        "SELECT id FROM commands WHERE token >= ?1 AND token < ?1 || '~' AND (?2 IS NULL OR +owner"
            + " = ?2) AND "
            + ACCEPTED
            + " LIMIT ?3",
        tokenStart,
        user,
        most);
  }

  /** Those of these commands that are a user's. */
  public Set<String> ownedBy(String user, Set<String> ids) throws IOException {
    return Set.copyOf(
        database.texts(
            "SELECT commands.id FROM json_each(?) wanted CROSS JOIN commands ON token ="
                + " wanted.value WHERE +owner = ?",
            Filter.tokens(ids),
            user));
  }

  /** The numbers of a submission's commands that have this name and come before a command. */
  public List<Long> named(String name, StoredCommand later) throws IOException {
    return database.numbers(
        "SELECT number FROM commands INDEXED BY commands_by_name WHERE name = ?1 AND number < ?3"
            + " AND number >= (SELECT min(number) FROM commands WHERE submission = ?2) AND"
            + " submission = ?2",
        name,
        later.submission(),
        later.number());
  }

  public List<Long> numbersOf(String submission) throws IOException {
    return database.numbers(
        "SELECT number FROM commands WHERE submission = ? AND " + ACCEPTED, submission);
  }

  /** The latest few successes that had this recipe. */
  public List<CommandRow> succeededWith(String recipe, int most) throws IOException {
    return database.select(
        CommandRow::read,
        CommandRow.COLUMNS
            + " WHERE number IN (SELECT number FROM recipes WHERE recipe = ?"
            + " ORDER BY number DESC LIMIT ?) AND gives > 0 ORDER BY number DESC",
        recipe,
        most);
  }

  public List<CommandRow> ready(String submission, long after, int most) throws IOException {
    return database.select(
        CommandRow::read,
        CommandRow.COLUMNS
            + " INDEXED BY sweep_ready WHERE submission = ? AND state = 'READY' AND number > ?"
            + " ORDER BY number LIMIT ?",
        submission,
        after,
        most);
  }

  /** The command at a place among a submission's open ones, counted from 1 at their end. */
  public Optional<CommandRow> openFromLast(String submission, int place) throws IOException {
    long open = count(submission, CommandState.OPEN);
    return open < place
        ? Optional.empty()
        : database.first(
            CommandRow::read,
            CommandRow.COLUMNS
                + " WHERE number = (SELECT number FROM commands INDEXED BY commands_by_state WHERE"
                + " state = 'OPEN' AND +submission = ? ORDER BY number LIMIT 1 OFFSET ?)",
            submission,
            open - place);
  }

  /** In the order in which their files must go to their projects. */
  public List<CommandRow> delivering() throws IOException {
    return database.select(
        CommandRow::read, CommandRow.COLUMNS + " WHERE state = 'DELIVERING' ORDER BY produced");
  }

  public List<CommandRow> page(Filter filter, CommandQuery.Order order, long after, int limit)
      throws IOException {
    boolean byEnd =
        order == CommandQuery.Order.ENDED || order == CommandQuery.Order.LAST_ENDED_FIRST;
    boolean backwards =
        order == CommandQuery.Order.NEWEST_FIRST || order == CommandQuery.Order.LAST_ENDED_FIRST;
    List<Object> arguments = new ArrayList<>();
    String where = filter.where(byEnd, arguments);
    arguments.add(backwards && after == 0 ? Long.MAX_VALUE : after);
    arguments.add(limit);
    String rest =
        (backwards
                ? " AND %1$s < ? ORDER BY %1$s DESC LIMIT ?"
                : " AND %1$s > ? ORDER BY %1$s LIMIT ?")
            .formatted(byEnd ? "ended" : "number");
    return database.select(
        CommandRow::read, CommandRow.COLUMNS + where + rest, arguments.toArray());
  }

  public long count(String submission, CommandState state) throws IOException {
    return database.number(
        "SELECT sum(total) FROM sweep_totals WHERE submission = ? AND state = ?",
        submission,
        state.name());
  }

  /** How many are in each state. */
  public Map<CommandState, Long> count(Filter filter) throws IOException {
    List<Object> arguments = new ArrayList<>();
    String query;
    if (!filter.hasTotals()) {
      query =
          "SELECT state, count(*) FROM commands"
              + filter.where(false, arguments)
              + " GROUP BY +state";
    } else if (!filter.sweeps().isEmpty()) {
      query =
          "SELECT state, total FROM sweep_totals WHERE submission IN (SELECT value FROM"
              + " json_each(?))";
      arguments.add(Database.json(filter.sweeps()));
    } else if (filter.search().user() != null) {
      query = "SELECT state, total FROM owner_totals WHERE owner = ?";
      arguments.add(filter.search().user());
    } else {
      query = "SELECT state, total FROM owner_totals";
    }
    Map<CommandState, Long> counts = new EnumMap<>(CommandState.class);
    for (Map.Entry<CommandState, Long> count :
        database.select(
            row -> Map.entry(CommandState.valueOf(row.getString(1)), row.getLong(2)),
            query,
            arguments.toArray())) {
      if (filter.states().isEmpty() || filter.states().contains(count.getKey())) {
        counts.merge(count.getKey(), count.getValue(), Long::sum);
      }
    }
    return counts;
  }

  /**
   * Some commands that ended before a time, and whose files neither a user nor a command awaits.
   */
  public List<CommandRow> expired(long before, int most) throws IOException {
    return database.select(
        CommandRow::read,
        CommandRow.COLUMNS
            + " WHERE ended < ? AND NOT due AND NOT EXISTS (SELECT 1 FROM edges JOIN commands later"
            + " ON later.number = child WHERE parent = commands.number AND later.ended IS NULL)"
            + " ORDER BY ended LIMIT ?",
        before,
        most);
  }

  /** The commands with a result from before a time that a user or a later command still needs. */
  public List<Long> stillNeeded(long before) throws IOException {
    return database.numbers(
        "SELECT number FROM commands WHERE coalesce(produced, ended) < ? AND number IN ("
            + "SELECT parent FROM commands later JOIN edges ON child = later.number"
            + " WHERE later.state IN "
            + CommandState.list(EnumSet.complementOf(EnumSet.of(CommandState.SUCCEEDED)))
            + " AND met UNION SELECT number FROM temps WHERE NOT freed"
            + " UNION SELECT number FROM commands WHERE due AND produced IS NOT NULL"
            + " UNION SELECT number FROM commands WHERE state = 'DELIVERING')",
        before);
  }

  private static String searchedText(StoredCommand command) {
    CommandSpec spec = command.spec();
    StringJoiner text = new StringJoiner(" ").add(command.id()).add(spec.name());
    spec.values().forEach((name, value) -> text.add(name + "=" + value));
    spec.command().forEach(text::add);
    return text.toString()
        .substring(0, Math.min(text.length(), SEARCHED_CHARACTERS))
        .toLowerCase(Locale.ROOT);
  }
}
