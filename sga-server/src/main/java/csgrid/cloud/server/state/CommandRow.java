package csgrid.cloud.server.state;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A command, with what the database has noted of it. A time is 0 until it has come.
 *
 * @param delivered when all its files were in the project
 * @param due whether it has ended, and some of its files are not in the project
 */
public record CommandRow(
    StoredCommand command, CommandState state, long ended, long delivered, boolean due) {
  static final String COLUMNS = "SELECT record, state, ended, delivered, due FROM commands";

  static CommandRow read(ResultSet row) throws SQLException, IOException {
    return new CommandRow(
        Database.record(StoredCommand.class).read(row),
        CommandState.valueOf(row.getString(2)),
        row.getLong(3),
        row.getLong(4),
        row.getBoolean(5));
  }

  /** Whether a snapshot that was begun at this time has all its files. */
  public boolean wasDeliveredBefore(long time) {
    return delivered != 0 && delivered < time;
  }
}
