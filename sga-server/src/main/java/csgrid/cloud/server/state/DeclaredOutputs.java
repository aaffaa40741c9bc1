package csgrid.cloud.server.state;

import csgrid.cloud.files.pattern.PathPatterns;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Which commands have said that they write which paths of a project. */
public final class DeclaredOutputs {
  private static final String SELECT =
      "SELECT path, temporary, whole, folder, number, submission, gives > 0, ended, delivered,"
          + " given_up, (SELECT freed FROM temps WHERE temps.number = declared.number) FROM"
          + " declared INDEXED BY sqlite_autoindex_declared_1 CROSS JOIN commands USING (number)"
          + " WHERE project = ?1 AND number < ?2 AND (state <> 'DRAFT' OR submission = ?3)";

  private static final String LAST = Character.toString(Character.MAX_CODE_POINT);

  private final Database database;

  /**
   * One declared path or pattern.
   *
   * @param whole whether its command also reads all of it, and so leaves all that there then is
   * @param folder whether it has turned out to be a folder
   */
  public record Declaration(
      String path, boolean temporary, boolean whole, boolean folder, Writer writer) {}

  /** The command of a declaration. A time is 0 until it has come. */
  public record Writer(
      long number,
      String submission,
      boolean succeeded,
      long ended,
      long delivered,
      boolean givenUp,
      boolean freed) {}

  DeclaredOutputs(Database database) {
    this.database = database;
  }

  public void add(String project, long number, String path, boolean temporary, boolean whole)
      throws IOException {
    database.update(
        "INSERT OR IGNORE INTO declared VALUES (?, ?, ?, ?, ?, ?, 0)",
        project,
        (PathPatterns.isPattern(path) ? "*" : "/") + start(path),
        number,
        path,
        temporary,
        whole);
  }

  public void noteFolder(long number, String path) throws IOException {
    database.update("UPDATE declared SET folder = 1 WHERE number = ? AND path = ?", number, path);
  }

  /** All that one command declares. */
  public List<String> pathsOf(long number) throws IOException {
    return database.texts("SELECT path FROM declared WHERE number = ?", number);
  }

  /** The last declaration of just this path before a command, among those not given up. */
  public Optional<Declaration> last(String project, String path, StoredCommand reader)
      throws IOException {
    return database.first(
        DeclaredOutputs::read,
        SELECT + " AND key = ?4 AND path = ?5 AND NOT given_up ORDER BY number DESC LIMIT 1",
        project,
        reader.number(),
        reader.submission(),
        (PathPatterns.isPattern(path) ? "*" : "/") + start(path),
        path);
  }

  /**
   * All before a command, from a number on, that could overlap a path; and some more, a few twice.
   * Newest first.
   */
  public List<Declaration> near(String project, String path, StoredCommand reader, long from)
      throws IOException {
    String start = start(path);
    boolean wild = PathPatterns.isPattern(path);
    String below = wild || start.isEmpty() ? start : start + "/";
    List<String> keys = new ArrayList<>(List.of("/"));
    boolean anyPatterns =
        !database
            .numbers("SELECT 1 FROM declared WHERE project = ? AND key < '/' LIMIT 1", project)
            .isEmpty();
    for (int length = 0; length <= start.length(); length++) {
      if (length == start.length() || start.charAt(length) == '/') {
        keys.add("/" + start.substring(0, length));
      }
      if (anyPatterns) {
        keys.add("*" + start.substring(0, length));
      }
    }
    String recent = SELECT + " AND number >= ?4";
    return database.select(
        DeclaredOutputs::read,
        recent
            + " AND key IN (SELECT value FROM json_each(?5)) UNION ALL "
            + recent
            + " AND key > '/' || ?6 AND key < '/' || ?7 UNION ALL "
            + recent
            + " AND key >= '*' || ?6 AND key < '*' || ?7 ORDER BY 5 DESC",
        project,
        reader.number(),
        reader.submission(),
        from,
        Database.json(keys),
        below,
        below + LAST);
  }

  /** Whether a command before this one, whose files a snapshot lacks, writes in a folder. */
  public boolean makesFolder(String project, String folder, StoredCommand later, long snapshotTime)
      throws IOException {
    String lacking = SELECT + " AND (ended IS NULL OR ended > ?6 OR due)";
    return database
        .first(
            DeclaredOutputs::read,
            lacking
                + " AND key > '/' || ?4 AND key < '/' || ?5 UNION ALL "
                + lacking
                + " AND key >= '*' || ?4 AND key < '*' || ?5 LIMIT 1",
            project,
            later.number(),
            later.submission(),
            folder + "/",
            folder + "/" + LAST,
            snapshotTime)
        .isPresent();
  }

  /** The text that every path which it covers starts with. The whole project has none. */
  private static String start(String path) {
    return path.equals(".")
        ? ""
        : PathPatterns.isPattern(path) ? path.split("[*?\\[\\\\]", 2)[0] : path;
  }

  private static Declaration read(ResultSet row) throws SQLException {
    return new Declaration(
        row.getString(1),
        row.getBoolean(2),
        row.getBoolean(3),
        row.getBoolean(4),
        new Writer(
            row.getLong(5),
            row.getString(6),
            row.getBoolean(7),
            row.getLong(8),
            row.getLong(9),
            row.getBoolean(10),
            row.getBoolean(11)));
  }
}
