package csgrid.cloud.server.state;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Which commands wait for which. A parent's number is always lower than its child's. */
public final class EdgeTable {
  /** A reader needs only its parent's outputs to be stored. */
  static final int OUTPUTS = 1;

  /** A command that comes after another needs that one's end to be recorded. */
  static final int END = 2;

  private final Database database;

  /**
   * One edge, seen from its child.
   *
   * @param reads whether the child declares an input that the parent may write
   * @param follows whether the child names the parent in its {@code after}
   */
  public record Edge(long parent, String parentTask, boolean reads, boolean follows, boolean met) {}

  EdgeTable(Database database) {
    this.database = database;
  }

  /** Adds an edge, or adds to what an edge stands for. */
  public void add(long child, long parent, boolean reads) throws IOException {
    database.update(
        "INSERT INTO edges SELECT ?1, number, ?3, ?4, gives >= ?4 FROM commands WHERE number = ?2"
            + " ON CONFLICT DO UPDATE SET reads = max(reads, excluded.reads),"
            + " needs = max(needs, excluded.needs), met = min(met, excluded.met)",
        child,
        parent,
        reads,
        reads ? OUTPUTS : END);
  }

  /** Oldest first. */
  public List<Edge> parentsOf(long child) throws IOException {
    return database.select(
        row ->
            new Edge(
                row.getLong(1),
                Ids.ofTask(row.getString(2), row.getInt(3)),
                row.getBoolean(4),
                row.getInt(5) == END,
                row.getBoolean(6)),
        "SELECT parent, id, run, reads, needs, met FROM edges JOIN commands ON number = parent"
            + " WHERE child = ? ORDER BY parent",
        child);
  }

  public List<Long> waitingFor(Collection<Long> parents) throws IOException {
    return database.numbers(
        "SELECT child FROM json_each(?) given CROSS JOIN edges ON edges.parent = given.value CROSS"
            + " JOIN commands ON number = child WHERE +state = 'WAITING'",
        Database.json(parents));
  }

  public List<Long> childrenOf(long parent, CommandState state) throws IOException {
    return database.numbers(
        "SELECT child FROM edges JOIN commands ON number = child WHERE parent = ? AND +state = ?",
        parent,
        state.name());
  }

  public List<CommandRow> readersOf(long parent) throws IOException {
    return database.select(
        CommandRow::read,
        CommandRow.COLUMNS
            + " WHERE number IN (SELECT child FROM edges WHERE parent = ? AND reads)",
        parent);
  }

  /** Meets the edges for which a parent has now given enough, and returns their children. */
  public List<Long> meet(long parent) throws IOException {
    String which =
        " WHERE parent = ?1 AND NOT +met AND needs <= (SELECT gives FROM commands WHERE number ="
            + " ?1)";
    List<Long> children = database.numbers("SELECT child FROM edges" + which, parent);
    if (!children.isEmpty()) {
      database.update("UPDATE edges SET met = 1" + which, parent);
    }
    return children;
  }

  /** The parent is to run again. */
  public void reset(long parent) throws IOException {
    database.update("UPDATE edges SET met = 0 WHERE parent = ?", parent);
  }

  /** Some parents that have not given enough yet, oldest first. */
  public List<Long> awaited(long child, int most) throws IOException {
    return database.numbers(
        "SELECT parent FROM edges INDEXED BY unmet_edges WHERE child = ? AND NOT met LIMIT ?",
        child,
        most);
  }

  /** A parent that has ended without giving enough. */
  public Optional<CommandRow> blocker(long child) throws IOException {
    return database.first(
        CommandRow::read,
        CommandRow.COLUMNS
            + " WHERE number = (SELECT parent FROM edges INDEXED BY unmet_edges CROSS JOIN commands"
            + " ON number = parent WHERE child = ? AND NOT met AND ended IS NOT NULL LIMIT 1)",
        child);
  }

  /** The waiting commands that have such a parent, or none left to wait for. */
  public List<Long> waitingInVain() throws IOException {
    return database.numbers(
        "SELECT number FROM commands own WHERE state = 'WAITING' AND (SELECT"
            + " coalesce(max(earlier.ended IS NOT NULL), 1) FROM edges INDEXED BY unmet_edges CROSS"
            + " JOIN commands earlier ON earlier.number = parent WHERE child = own.number AND NOT"
            + " met)");
  }

  /** Those of some commands that have such a parent. */
  public List<Long> blockedAmong(Collection<Long> numbers) throws IOException {
    return database.numbers(
        "SELECT DISTINCT child FROM json_each(?) own CROSS JOIN edges INDEXED BY unmet_edges ON"
            + " child = own.value CROSS JOIN commands ON number = edges.parent"
            + " WHERE NOT met AND ended IS NOT NULL",
        Database.json(numbers));
  }

  /** The blocked commands that can be reached from some, through blocked ones. */
  public List<Long> blockedBelow(Collection<Long> numbers) throws IOException {
    return database.numbers(
        "WITH RECURSIVE below (found) AS (SELECT value FROM json_each(?1) UNION SELECT child FROM"
            + " below CROSS JOIN edges ON parent = found CROSS JOIN commands ON number = child"
            + " WHERE state = 'BLOCKED') SELECT found FROM below EXCEPT SELECT value FROM"
            + " json_each(?1)",
        Database.json(numbers));
  }

  /** The commands whose failures block some, and that are not blocked themselves. */
  public List<CommandRow> causesOf(Collection<Long> blocked) throws IOException {
    return database.select(
        CommandRow::read,
        "WITH RECURSIVE above (found) AS (SELECT value FROM json_each(?) UNION SELECT parent FROM"
            + " above CROSS JOIN edges ON child = found CROSS JOIN commands ON number = parent"
            + " WHERE NOT met AND ended IS NOT NULL) "
            + CommandRow.COLUMNS
            + " WHERE number IN (SELECT found FROM above) AND +state <> 'BLOCKED' ORDER BY number",
        Database.json(blocked));
  }

  /** All that edges connect with a command, among its owner's commands. Oldest first. */
  public List<Long> component(long number) throws IOException {
    return database.numbers(
        "WITH RECURSIVE near (found) AS (SELECT ?1"
            + " UNION SELECT parent FROM near CROSS JOIN edges ON child = found"
            + " UNION SELECT child FROM near CROSS JOIN edges ON parent = found)"
            + " SELECT found FROM near CROSS JOIN commands ON number = found"
            + " WHERE +state <> 'DRAFT' AND +owner = (SELECT owner FROM commands WHERE number = ?1)"
            + " ORDER BY found",
        number);
  }
}
