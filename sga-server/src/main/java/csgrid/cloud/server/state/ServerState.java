package csgrid.cloud.server.state;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** The server's database, table by table. Nothing but a few submissions is held in memory. */
public final class ServerState implements Closeable {
  private static final int MICROS = 1_000;

  private final Database database;
  private final Clock clock;
  private final SubmissionTable submissions;
  private final CommandTable commands;
  private long lastMark;

  /** Changes that take effect together. */
  public interface Transaction<E extends Exception> {
    void run() throws IOException, E;
  }

  private ServerState(Database database, Clock clock) throws IOException {
    this.database = database;
    this.clock = clock;
    lastMark =
        Math.max(
            database.number("SELECT max(number) FROM commands"),
            database.number("SELECT max(ended) FROM commands WHERE ended IS NOT NULL"));
    commands = new CommandTable(database, this::mark);
    submissions = new SubmissionTable(database, commands, this::mark);
  }

  public static ServerState open(Path file, Clock clock) throws IOException {
    return new ServerState(Database.open(file), clock);
  }

  /** The time in microseconds, made to rise with every call, so that it also gives an order. */
  public synchronized long mark() {
    lastMark = Math.max(lastMark + 1, clock.millis() * MICROS);
    return lastMark;
  }

  /** The mark of some time ago. */
  public long before(Duration age) {
    return (clock.millis() - age.toMillis()) * MICROS;
  }

  public static Instant timeOf(long mark) {
    return Instant.ofEpochMilli(mark / MICROS);
  }

  /** The changes outlast the process at once, and a power cut after the next {@link #sync}. */
  public <E extends Exception> void transact(Transaction<E> work) throws IOException, E {
    database.transact(work);
  }

  /** Long work asks this within a transaction, and if it is so goes on in another. */
  public boolean isTurnOver() {
    return database.isTurnOver();
  }

  /**
   * Returns once every change so far is on the disk. Threads that call it together share the wait.
   */
  public void sync() throws IOException {
    database.sync();
  }

  public SubmissionTable submissions() {
    return submissions;
  }

  public CommandTable commands() {
    return commands;
  }

  public EdgeTable edges() {
    return new EdgeTable(database);
  }

  public DeclaredOutputs declared() {
    return new DeclaredOutputs(database);
  }

  public TempTable temps() {
    return new TempTable(database);
  }

  public WrittenPaths written() {
    return new WrittenPaths(database);
  }

  public Attachments attachments() {
    return new Attachments(database);
  }

  @Override
  public void close() throws IOException {
    database.close();
  }
}
