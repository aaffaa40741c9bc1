package csgrid.cloud.core.journal;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.sqlite.SQLiteConfig;

/** The durable record of commands and machines, in SQLite. One SGA at a time may open it. */
public final class Journal implements AutoCloseable {
  static final int SCHEMA_VERSION = 1;

  private static final String[] SCHEMA = {
    "CREATE TABLE owner (id TEXT NOT NULL)",
    "CREATE TABLE commands (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, open INTEGER NOT"
        + " NULL, record TEXT NOT NULL)",
    "CREATE INDEX open_commands ON commands (sequence) WHERE open",
    "CREATE TABLE machines (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, open INTEGER NOT"
        + " NULL, record TEXT NOT NULL)",
    "CREATE INDEX open_machines ON machines (sequence) WHERE open",
    "INSERT INTO owner VALUES (lower(hex(randomblob(6))))",
    "PRAGMA user_version = " + SCHEMA_VERSION
  };

  private final Path file;
  private final Connection connection;
  private final String owner;

  private Journal(Path file, Connection connection) throws SQLException, IOException {
    this.file = file;
    this.connection = connection;
    this.owner = prepare(connection, file);
  }

  public static Journal open(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    SqliteLibrary.load();
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(0);
    try {
      Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri());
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

  /** The commands not yet reported, oldest first. */
  public List<CommandRecord> openCommands() throws IOException {
    return select(CommandRecord.class, "SELECT record FROM commands WHERE open ORDER BY sequence");
  }

  /** The machines not yet deleted. */
  public List<MachineRecord> openMachines() throws IOException {
    return select(MachineRecord.class, "SELECT record FROM machines WHERE open ORDER BY sequence");
  }

  public Optional<CommandRecord> findCommand(String id) throws IOException {
    return select(CommandRecord.class, "SELECT record FROM commands WHERE id = ?", id).stream()
        .findFirst();
  }

  /** Saves all the records or none, and returns once they are on disk. */
  public void save(Collection<CommandRecord> commands, Collection<MachineRecord> machines)
      throws IOException {
    if (commands.isEmpty() && machines.isEmpty()) {
      return;
    }
    try (Statement transaction = connection.createStatement()) {
      transaction.execute("BEGIN");
      try {
        for (CommandRecord command : commands) {
          upsert("commands", command.id(), !command.reported(), command);
        }
        for (MachineRecord machine : machines) {
          upsert(
              "machines", machine.name(), machine.state() != MachineRecord.State.DELETED, machine);
        }
        transaction.execute("COMMIT");
      } catch (SQLException | IOException e) {
        rollBack(transaction, e);
        throw e;
      }
    } catch (SQLException e) {
      throw failure("write", file, e);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure("close", file, e);
    }
  }

  private static String prepare(Connection connection, Path file) throws SQLException, IOException {
    try (Statement statement = connection.createStatement()) {
      // The lock lasts as long as the connection, and the system drops it if the process dies.
      statement.execute("PRAGMA locking_mode = EXCLUSIVE");
      statement.execute("PRAGMA journal_mode = WAL");
      statement.execute("PRAGMA synchronous = FULL");
      statement.execute("BEGIN EXCLUSIVE");
      int version = Integer.parseInt(single(statement, "PRAGMA user_version"));
      if (version > SCHEMA_VERSION) {
        throw new IOException(
            String.format(
                "The journal %s has schema version %d, but this release reads up to %d. Install the"
                    + " newer release again",
                file, version, SCHEMA_VERSION));
      }
      if (version == 0) {
        for (String definition : SCHEMA) {
          statement.execute(definition);
        }
      }
      statement.execute("COMMIT");
      return single(statement, "SELECT id FROM owner");
    }
  }

  private static String single(Statement statement, String query) throws SQLException {
    try (ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  private void upsert(String table, String id, boolean open, Object record)
      throws SQLException, IOException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "INSERT INTO "
                + table
                + " (id, open, record) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET open ="
                + " excluded.open, record = excluded.record")) {
      statement.setString(1, id);
      statement.setBoolean(2, open);
      statement.setString(3, Json.MAPPER.writeValueAsString(record));
      statement.executeUpdate();
    }
  }

  private <T> List<T> select(Class<T> type, String query, String... arguments) throws IOException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setString(i + 1, arguments[i]);
      }
      List<T> records = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          records.add(Json.MAPPER.readValue(rows.getString(1), type));
        }
      }
      return records;
    } catch (SQLException e) {
      throw failure("read", file, e);
    }
  }

  private static void rollBack(Statement transaction, Exception cause) {
    try {
      transaction.execute("ROLLBACK");
    } catch (SQLException e) {
      // SQLite rolls back by itself on a full disk, and then refuses to do so again.
      cause.addSuppressed(e);
    }
  }

  private static IOException failure(String action, Path file, SQLException cause) {
    String advice =
        cause.getErrorCode() == org.sqlite.SQLiteErrorCode.SQLITE_BUSY.code
            ? "Another SGA is using it: stop that one, or give this one its own"
                + " csbase_persistence_path"
            : "Check the disk's space and the folder's permissions, or restore the file from a"
                + " backup";
    return new IOException(
        "Cannot " + action + " the journal " + file + ": " + cause.getMessage() + ". " + advice,
        cause);
  }
}
