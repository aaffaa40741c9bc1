package csgrid.cloud.core.journal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.files.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * The durable record of commands and machines, in SQLite. One SGA at a time may open it. Its
 * threads take turns on the one connection, so none sees half of a write.
 */
public final class Journal implements Records, AutoCloseable {
  private static final int EXPIRED_AT_ONCE = 1000;
  private static final long DAY = 86_400_000;

  private final Path file;
  private final Connection connection;
  private final String owner;

  /** Preparing a statement costs more than running it. */
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  /** Every status asks for them, and must not wait for a write. Null until they are read again. */
  private volatile @Nullable List<MachineRecord> openMachines;

  Journal(Path file, Connection connection) throws SQLException, IOException {
    this.file = file;
    this.connection = connection;
    this.owner = Schema.takeUp(connection, file);
  }

  /** Creates it if there is none. A damaged one is refused and left as it is. */
  public static Journal open(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    SqliteLibrary.load();
    try {
      if (!Files.exists(file)) {
        create(file);
      } else if (Files.size(file) == 0) {
        throw Schema.damaged(file, "it is empty");
      }
      Connection connection = connect(file);
      try {
        return new Journal(file, connection);
      } catch (SQLException | IOException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw failure("open", file, e);
    }
  }

  /** A random id, fixed for the journal's life, that marks the machines it answers for. */
  public String owner() {
    return owner;
  }

  @Override
  public List<CommandRecord> openCommands() throws IOException {
    List<CommandRecord> commands =
        select(CommandRecord.class, "SELECT record FROM commands WHERE open ORDER BY sequence");
    // A sweep's commands share these, as they did when they were submitted.
    Map<Needs, Needs> needs = new HashMap<>();
    commands.replaceAll(
        command ->
            ImmutableCommandRecord.copyOf(command)
                .withNeeds(needs.computeIfAbsent(command.needs(), first -> first)));
    return commands;
  }

  @Override
  public List<MachineRecord> openMachines() throws IOException {
    List<MachineRecord> known = openMachines;
    return known != null ? known : readOpenMachines();
  }

  private synchronized List<MachineRecord> readOpenMachines() throws IOException {
    List<MachineRecord> machines =
        Collections.unmodifiableList(
            select(
                MachineRecord.class, "SELECT record FROM machines WHERE open ORDER BY sequence"));
    openMachines = machines;
    return machines;
  }

  @Override
  public List<CommandRecord> reportedCommands(int most) throws IOException {
    return select(
        CommandRecord.class,
        "SELECT record FROM (SELECT * FROM commands WHERE NOT open ORDER BY sequence DESC LIMIT ?)"
            + " ORDER BY sequence",
        most);
  }

  @Override
  public List<MachineRecord> deletedMachines(long since, int latest) throws IOException {
    return select(
        MachineRecord.class,
        "SELECT record FROM machines WHERE NOT open AND sequence IN (SELECT sequence FROM machines"
            + " WHERE sequence > (SELECT max(sequence) FROM machines) - ? UNION SELECT sequence"
            + " FROM machines INDEXED BY deleted_machines WHERE NOT open AND record ->> 'deletedAt'"
            + " >= ?) ORDER BY sequence",
        latest,
        since);
  }

  @Override
  public Optional<CommandRecord> findCommand(String id) throws IOException {
    return select(CommandRecord.class, "SELECT record FROM commands WHERE id = ?", id).stream()
        .findFirst();
  }

  @Override
  public Map<String, Double> spentSince(long midnight) throws IOException {
    String sums =
        "SELECT json_group_object(user, cost) FROM (SELECT user, sum(cost) AS cost FROM spending"
            + " WHERE day >= ? GROUP BY user)";
    return Json.MAPPER.readValue(
        texts(sums, midnight / DAY).get(0), new TypeReference<Map<String, Double>>() {});
  }

  @Override
  public synchronized void save(
      Collection<CommandRecord> commands, Collection<MachineRecord> machines) throws IOException {
    if (commands.isEmpty() && machines.isEmpty()) {
      return;
    }
    try {
      run("BEGIN", PreparedStatement::execute);
      try {
        for (CommandRecord command : commands) {
          if (upsert("commands", command.id(), !command.reported(), command)
              && command.reported()) {
            addSpending(command);
          }
        }
        for (MachineRecord machine : machines) {
          openMachines = null;
          upsert(
              "machines", machine.name(), machine.state() != MachineRecord.State.DELETED, machine);
        }
        run("COMMIT", PreparedStatement::execute);
      } catch (SQLException | IOException | RuntimeException | Error e) {
        rollBack(e);
        throw e;
      }
    } catch (SQLException e) {
      throw failure("write", file, e);
    }
  }

  /** Removes some of the oldest records that were closed before a time, and says how many. */
  synchronized int expire(long before) throws IOException {
    try {
      return expire(
              "commands",
              "coalesce(record ->> '$.attempts[#-1].endedAt', record ->> 'submittedAt')",
              before)
          + expire("machines", "record ->> 'deletedAt'", before);
    } catch (SQLException e) {
      throw failure("write", file, e);
    }
  }

  /** The last row stays, or SQLite would give out its number again. */
  private int expire(String table, String closedAt, long before) throws SQLException {
    return run(
        String.format(
            "DELETE FROM %1$s WHERE sequence IN (SELECT sequence FROM %1$s WHERE NOT open ORDER BY"
                + " sequence LIMIT ?) AND sequence < (SELECT max(sequence) FROM %1$s) AND %2$s < ?",
            table, closedAt),
        PreparedStatement::executeUpdate,
        EXPIRED_AT_ONCE,
        before);
  }

  @Override
  public synchronized void close() throws IOException {
    openMachines = null;
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure("close", file, e);
    }
  }

  /** The journal appears whole or not at all, so an empty one is known to be damaged. */
  private static void create(Path file) throws SQLException, IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), "journal-", ".new");
    try {
      try (Connection connection = connect(draft)) {
        Schema.create(connection);
      }
      Files.move(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Connection connect(Path file) throws SQLException {
    return connect(file.toUri().toString());
  }

  static Connection connect(String database) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(0);
    // Otherwise the driver follows each insert with a query.
    config.setGetGeneratedKeys(false);
    return config.createConnection("jdbc:sqlite:" + database);
  }

  /** Says whether it was written. A closed record is not. */
  private boolean upsert(String table, String id, boolean open, Object record)
      throws SQLException, IOException {
    String sql =
        "INSERT INTO "
            + table
            + " (id, open, record) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET open ="
            + " excluded.open, record = excluded.record WHERE open";
    return run(
            sql, PreparedStatement::executeUpdate, id, open, Json.MAPPER.writeValueAsString(record))
        > 0;
  }

  private void addSpending(CommandRecord command) throws SQLException {
    for (Attempt attempt : command.attempts()) {
      Long endedAt = attempt.endedAt();
      if (attempt.cost() > 0 && endedAt != null) {
        run(
            "INSERT INTO spending VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET cost = cost +"
                + " excluded.cost",
            PreparedStatement::executeUpdate,
            endedAt / DAY,
            command.needs().user(),
            attempt.cost());
      }
    }
  }

  <T> List<T> select(Class<T> type, String query, Object... arguments) throws IOException {
    List<T> records = new ArrayList<>();
    // Each text is let go once it is read, so a long queue is never in memory twice.
    Queue<String> texts = new ArrayDeque<>(texts(query, arguments));
    try {
      while (!texts.isEmpty()) {
        records.add(Json.MAPPER.readValue(texts.remove(), type));
      }
    } catch (JsonProcessingException e) {
      throw Schema.damaged(file, "a record is unreadable (" + e.getOriginalMessage() + ")");
    }
    return records;
  }

  /** The first column of each row. */
  synchronized List<String> texts(String query, Object... arguments) throws IOException {
    try {
      return run(query, Journal::firstColumn, arguments);
    } catch (SQLException e) {
      throw failure("read", file, e);
    }
  }

  private static List<String> firstColumn(PreparedStatement query) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        texts.add(rows.getString(1));
      }
    }
    return texts;
  }

  private <T> T run(String sql, Execution<T> execution, Object... arguments) throws SQLException {
    PreparedStatement statement = prepared.remove(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
    }
    try {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      T result = execution.of(statement);
      prepared.put(sql, statement);
      return result;
    } catch (SQLException e) {
      // The driver may have ended a statement that failed, so it is not kept.
      statement.close();
      throw e;
    }
  }

  private interface Execution<T> {
    T of(PreparedStatement statement) throws SQLException;
  }

  private void rollBack(Throwable cause) {
    try {
      run("ROLLBACK", PreparedStatement::execute);
    } catch (SQLException e) {
      // SQLite rolls back by itself on a full disk, and then refuses to do so again.
      cause.addSuppressed(e);
    }
  }

  private static IOException failure(String action, Path file, SQLException cause) {
    int code = cause.getErrorCode();
    if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
      return Schema.damaged(file, String.valueOf(cause.getMessage()));
    }
    String advice =
        code == SQLiteErrorCode.SQLITE_BUSY.code
            ? "Another SGA is using it: stop that one, or give this one its own"
                + " csbase_persistence_path"
            : "Check the disk's space and the folder's permissions";
    return new IOException(
        "Cannot " + action + " the journal " + file + ": " + cause.getMessage() + ". " + advice,
        cause);
  }
}
