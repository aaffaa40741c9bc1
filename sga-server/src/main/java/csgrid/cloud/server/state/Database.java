package csgrid.cloud.server.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectWriter;
import csgrid.cloud.core.journal.SqliteLibrary;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.server.api.ApiJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;

/**
 * One SQLite file. Writers take turns, and readers do not wait for them. A write outlasts the
 * process at once, and a power cut after the next {@link #sync}, which many writers can share.
 */
final class Database implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);
  private static final int VERSION = 1;

  /** Ids are random, so each batch of a sweep touches the whole index of them. */
  private static final int CACHE_KILOBYTES = 16_000;

  /** Each checkpoint waits for the disk twice, and copies again what every batch touches. */
  private static final int CHECKPOINT_PAGES = 8_000;

  /** A transaction with this many statements is part of some large work. */
  private static final int LARGE_TRANSACTION = 40;

  /**
   * Large work changes about a page with each statement, so this comes before SQLite's own turn.
   */
  private static final int STATEMENTS_PER_CHECKPOINT = CHECKPOINT_PAGES / 2;

  /** Enough that a few long searches leave room for everybody else. They open when needed. */
  private static final int READERS = 16;

  private static final int READER_CACHE_KILOBYTES = 2_000;
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** A file's name may hold halves of surrogate pairs, which UTF-8 would lose. */
  private static final ObjectWriter RECORDS =
      ApiJson.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private final Path file;
  private final Session writer;
  private final ReentrantLock writing = new ReentrantLock(true);
  private final Semaphore reading = new Semaphore(READERS, true);
  private final Deque<Session> idleReaders = new ConcurrentLinkedDeque<>();
  private final AtomicLong updates = new AtomicLong();
  private final Object syncing = new Object();
  private long synced;
  private long checkpointed;
  private long turnBegan;
  private volatile boolean closed;

  /** Makes a value of the current row. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException, IOException;
  }

  private Database(Path file) throws IOException {
    this.file = file;
    this.writer = new Session(CACHE_KILOBYTES);
  }

  static Database open(Path file) throws IOException {
    SqliteLibrary.load();
    Database database = new Database(file);
    try {
      database.createOrCheck();
      return database;
    } catch (IOException e) {
      database.close();
      throw e;
    }
  }

  static String json(Object record) throws IOException {
    return RECORDS.writeValueAsString(record);
  }

  /** Reads the first column as a record. */
  static <T> RowReader<T> record(Class<T> type) {
    return row -> ApiJson.MAPPER.readValue(row.getBytes(1), type);
  }

  /** Within another transaction of the same thread, the work becomes part of that one. */
  <E extends Exception> void transact(ServerState.Transaction<E> work) throws IOException, E {
    if (writing.isHeldByCurrentThread()) {
      work.run();
      return;
    }
    writing.lock();
    turnBegan = System.nanoTime();
    long first = updates.get();
    boolean committed = false;
    boolean checkpoints;
    try {
      update("BEGIN IMMEDIATE");
      work.run();
      update("COMMIT");
      committed = true;
      long last = updates.get();
      checkpoints =
          last - first >= LARGE_TRANSACTION && last - checkpointed >= STATEMENTS_PER_CHECKPOINT;
      checkpointed = checkpoints ? last : checkpointed;
    } finally {
      if (!committed) {
        writer.rollBack();
      }
      writing.unlock();
    }
    if (checkpoints) {
      checkpoint();
    }
  }

  /** Whether this thread's transaction has had its turn, and another writer waits. */
  boolean isTurnOver() {
    return writing.hasQueuedThreads() && System.nanoTime() - turnBegan > TURN_NANOS;
  }

  int update(String sql, @Nullable Object... arguments) throws IOException {
    writing.lock();
    try {
      return writer.bind(sql, arguments).executeUpdate();
    } catch (SQLException e) {
      throw writer.forget(sql, e);
    } finally {
      updates.incrementAndGet();
      writing.unlock();
    }
  }

  /** Returns once all that has been committed is on the disk. */
  void sync() throws IOException {
    long wanted = updates.get();
    synchronized (syncing) {
      if (synced < wanted) {
        long covered = updates.get();
        // SQLite keeps no lock on its log, so closing the file here takes none away.
        try (RandomAccessFile log = new RandomAccessFile(file + "-wal", "r")) {
          log.getFD().sync();
        }
        synced = covered;
      }
    }
  }

  /** Within a transaction it sees that transaction's writes. */
  <T> List<T> select(RowReader<T> reader, String sql, @Nullable Object... arguments)
      throws IOException {
    if (writing.isHeldByCurrentThread()) {
      return writer.select(reader, sql, arguments);
    }
    reading.acquireUninterruptibly();
    try {
      if (closed) {
        throw new IOException("The server has stopped");
      }
      Session idle = idleReaders.poll();
      Session session = idle != null ? idle : new Session(READER_CACHE_KILOBYTES);
      try {
        return session.select(reader, sql, arguments);
      } finally {
        idleReaders.push(session);
      }
    } finally {
      reading.release();
    }
  }

  <T> Optional<T> first(RowReader<T> reader, String sql, @Nullable Object... arguments)
      throws IOException {
    return select(reader, sql, arguments).stream().findFirst();
  }

  List<Long> numbers(String sql, @Nullable Object... arguments) throws IOException {
    return select(row -> row.getLong(1), sql, arguments);
  }

  long number(String sql, @Nullable Object... arguments) throws IOException {
    return numbers(sql, arguments).get(0);
  }

  List<String> texts(String sql, @Nullable Object... arguments) throws IOException {
    return select(row -> row.getString(1), sql, arguments);
  }

  @Override
  public void close() throws IOException {
    writing.lock();
    closed = true;
    reading.acquireUninterruptibly(READERS);
    try {
      for (Session reader : idleReaders) {
        reader.connection.close();
      }
      writer.connection.close();
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      reading.release(READERS);
      writing.unlock();
    }
  }

  /** Large work empties the log itself, since SQLite would do so while it keeps writers out. */
  private void checkpoint() {
    try {
      numbers("PRAGMA wal_checkpoint(PASSIVE)");
    } catch (IOException e) {
      LOG.debug("The log of {} stays as it is until the next checkpoint", file, e);
    }
  }

  private void createOrCheck() throws IOException {
    long version = writer.select(row -> row.getLong(1), "PRAGMA user_version").get(0);
    if (version > VERSION) {
      throw new IOException(file + " was written by a later release. Use the sga that wrote it");
    }
    try (InputStream schema = requireNonNull(Database.class.getResourceAsStream("schema.sql"));
        Statement script = writer.connection.createStatement()) {
      script.execute("PRAGMA wal_autocheckpoint = " + CHECKPOINT_PAGES);
      if (version == 0) {
        script.executeUpdate(new String(schema.readAllBytes(), UTF_8));
      }
    } catch (SQLException e) {
      throw failure(e);
    }
    // The log is made anew at each start, and its name must be on the disk too.
    DurableFiles.sync(requireNonNull(file.toAbsolutePath().getParent()));
  }

  private IOException failure(SQLException cause) {
    return new IOException(
        "Cannot use the server's state in %s: %s. Check the disk's space and the folder's permissions"
            .formatted(file, cause.getMessage()),
        cause);
  }

  /** A connection with its prepared statements, for one thread at a time. */
  private final class Session {
    final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    Session(int cacheKilobytes) throws IOException {
      SQLiteConfig config = new SQLiteConfig();
      config.setJournalMode(SQLiteConfig.JournalMode.WAL);
      config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
      config.setTempStore(SQLiteConfig.TempStore.MEMORY);
      config.setGetGeneratedKeys(false);
      config.setCacheSize(-cacheKilobytes);
      try {
        connection = config.createConnection("jdbc:sqlite:" + file.toUri());
      } catch (SQLException e) {
        throw failure(e);
      }
    }

    <T> List<T> select(RowReader<T> reader, String sql, @Nullable Object... arguments)
        throws IOException {
      try (ResultSet rows = bind(sql, arguments).executeQuery()) {
        List<T> values = new ArrayList<>();
        while (rows.next()) {
          values.add(reader.read(rows));
        }
        return values;
      } catch (SQLException e) {
        throw forget(sql, e);
      }
    }

    PreparedStatement bind(String sql, @Nullable Object[] arguments) throws SQLException {
      PreparedStatement statement = statements.get(sql);
      if (statement == null) {
        statement = connection.prepareStatement(sql);
        statements.put(sql, statement);
      }
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      return statement;
    }

    /** The driver may have closed a statement that failed. */
    IOException forget(String sql, SQLException cause) {
      statements.remove(sql);
      return failure(cause);
    }

    void rollBack() {
      try (Statement statement = connection.createStatement()) {
        statement.execute("ROLLBACK");
      } catch (SQLException alreadyRolledBack) {
        // SQLite does so by itself on a full disk, and then refuses to do so again.
      }
    }
  }
}
