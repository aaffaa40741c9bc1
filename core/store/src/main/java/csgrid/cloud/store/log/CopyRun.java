package csgrid.cloud.store.log;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Speeds up a host that copies one small file after another in one log's folder. After a few such
 * calls it <em>holds</em> the log: every other process then waits, so copies down need not ask what
 * has changed, and copies up can return at once and be stored together. The hold ends when the
 * calls pause and all is stored. If this process dies first, the hold stays and says so.
 */
public final class CopyRun {
  private static final int CALLS_BEFORE_HOLD = 8;
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int MAX_UNSENT_BYTES = 4 << 20;
  private static final int READ_AHEAD_BYTES = 8 << 20;
  private static final int BYTES_OF_A_RECORD = 128;

  /** Stores files that were accepted earlier. It is safe to repeat. */
  public interface Sender {
    void send(List<Item> files) throws IOException;
  }

  private enum State {
    FREE,
    /** Held, and taking calls. */
    OPEN,
    /** Held until what was taken is stored. */
    CLOSING,
    /** Held, with nobody storing the rest, because that has failed. */
    STALLED
  }

  private final LogTree tree;
  private final TreePath folder;
  private final Sender sender;
  private final NavigableMap<TreePath, Item> unsent = new TreeMap<>();
  private volatile FolderLog log;
  private volatile State state = State.FREE;
  private @Nullable IOException failure;
  private long unsentBytes;
  private int calls;
  private final AtomicInteger activeCalls = new AtomicInteger();
  private long pauseNanos;
  private long lastCallAt = System.nanoTime();
  private long heldAt;
  private TreePath readUpTo = TreePath.ROOT;

  public CopyRun(LogTree tree, TreePath folder, Sender sender) {
    this.tree = tree;
    this.folder = folder;
    this.sender = sender;
    this.log = tree.log(folder);
    this.pauseNanos = tree.rules.pause().toNanos();
  }

  /** It never waits. */
  public boolean isIdle() {
    return state == State.FREE && activeCalls.get() == 0;
  }

  public synchronized boolean isOpen() {
    return state == State.OPEN;
  }

  /** Runs any call in the folder, so that its time is not taken for a pause. */
  public <T> T during(boolean isSmallCopy, Workers.Mapping<CopyRun, T> call) throws IOException {
    long start = System.nanoTime();
    try {
      enter(isSmallCopy);
      return call.apply(this);
    } finally {
      leave(start);
    }
  }

  /** Takes an entry to be stored later, unless there is no hold or it might meet a conflict. */
  public synchronized boolean defer(Item item) throws IOException {
    while (state == State.OPEN && unsentBytes > MAX_UNSENT_BYTES) {
      pause(0);
    }
    if (state != State.OPEN || !fits(item)) {
      return false;
    }
    Item old = unsent.put(item.path(), item);
    unsentBytes += weight(item) - (old == null ? 0 : weight(old));
    notifyAll();
    return true;
  }

  /** Whether a path exists, if that is known without a request. */
  public synchronized Optional<Boolean> exists(TreePath path) {
    return state == State.OPEN && log.latest().isLive()
        ? Optional.of(hasUnsentAtOrBelow(path) || log.latest().find(path).isPresent())
        : Optional.empty();
  }

  /** The stored file or link at a path, if that is known without a request. */
  public synchronized Optional<Item> file(TreePath path) {
    return state == State.OPEN && !unsent.containsKey(path)
        ? log.latest().find(path).filter(item -> !item.isFolder())
        : Optional.empty();
  }

  /**
   * The files that the host will probably ask for after this one. None is named twice, so a host
   * that asks in another order costs little.
   */
  public synchronized List<Item> filesAhead(Item file) {
    TreePath path = file.path();
    if (state != State.OPEN || !Listing.isSmall(file) || path.compareTo(readUpTo) <= 0) {
      return Collections.emptyList();
    }
    List<Item> files = log.latest().smallFilesFrom(path, READ_AHEAD_BYTES);
    readUpTo = files.isEmpty() ? path : files.get(files.size() - 1).path();
    return files;
  }

  /** Returns once nothing at, above or below a path is waiting to be stored. */
  public synchronized void awaitStored(TreePath path) throws IOException {
    awaitUntil(
        () -> !hasUnsentAtOrBelow(path) && Collections.disjoint(unsent.keySet(), path.ancestors()));
  }

  /** Stores the rest and ends the hold. */
  public synchronized void finish() throws IOException {
    if (state == State.OPEN) {
      state = State.CLOSING;
      notifyAll();
    }
    awaitUntil(() -> false);
  }

  private synchronized void enter(boolean isSmallCopy) throws IOException {
    long now = System.nanoTime();
    calls =
        (activeCalls.getAndIncrement() > 0 || now - lastCallAt < pauseNanos ? calls : 0)
            + (isSmallCopy ? 1 : 0);
    if (state != State.OPEN) {
      awaitUntil(() -> state == State.OPEN);
    }
    if (state == State.FREE && isSmallCopy && calls > CALLS_BEFORE_HOLD) {
      log = tree.log(folder);
      if (hold()) {
        tree.held.put(folder, log);
        heldAt = System.nanoTime();
        start(State.OPEN);
      } else {
        calls = 0;
      }
    }
  }

  private boolean hold() throws IOException {
    try {
      return log.hold();
    } catch (IOException e) {
      // The request may have succeeded and lost its answer.
      log.abandonHold();
      throw e;
    }
  }

  private synchronized void leave(long start) {
    activeCalls.decrementAndGet();
    lastCallAt = System.nanoTime();
    if (state == State.FREE) {
      pauseNanos =
          Math.max(tree.rules.pause().toNanos(), Math.min(lastCallAt - start, LONGEST_PAUSE_NANOS));
    }
  }

  /** Also returns when the hold has ended. It tries a stalled one once more. */
  private void awaitUntil(BooleanSupplier done) throws IOException {
    if (state == State.STALLED && !(failure instanceof StoreException)) {
      start(State.CLOSING);
    }
    while (state != State.FREE && !done.getAsBoolean()) {
      if (state == State.STALLED) {
        throw giveUp(requireNonNull(failure));
      }
      pause(0);
    }
  }

  private IOException giveUp(IOException cause) {
    String message =
        "Files that were copied to '" + folder + "' are not stored: " + FileFaults.describe(cause);
    if (!(cause instanceof StoreException)) {
      return new IOException(message, cause);
    }
    log.abandonHold();
    free();
    return new StoreException(message, cause);
  }

  private void free() {
    unsent.clear();
    unsentBytes = 0;
    readUpTo = TreePath.ROOT;
    tree.held.remove(folder);
    state = State.FREE;
    notifyAll();
  }

  private boolean fits(Item item) {
    Listing listing = log.latest();
    TreePath path = item.path();
    for (TreePath at = path.parent(); at.depth() > folder.depth(); at = at.parent()) {
      Item parent = unsent.getOrDefault(at, listing.find(at).orElse(null));
      if (parent != null && !parent.isFolder()) {
        return false;
      }
    }
    Item old = unsent.getOrDefault(path, listing.find(path).orElse(null));
    if (old == null
        ? !item.isFolder() && hasUnsentAtOrBelow(path)
        : old.isFolder() != item.isFolder()) {
      return false;
    }
    // The ordinary way does not send equal content again, and knows what to do if it is damaged.
    boolean isRepeat = old != null && !old.content.objects().isEmpty() && old.hasContentOf(item);
    return !isRepeat
        && listing.isLive()
        && listing.size() + (long) (unsent.size() + 1) * (path.depth() - folder.depth())
            < Layout.MAX_ENTRIES;
  }

  private boolean hasUnsentAtOrBelow(TreePath path) {
    TreePath first = unsent.ceilingKey(path);
    return first != null && first.startsWith(path);
  }

  private static long weight(Item item) {
    return BYTES_OF_A_RECORD + item.path().toString().length() + item.entry.size();
  }

  /** The thread is no daemon, and a JVM that is told to exit waits for it too. */
  private void start(State first) {
    state = first;
    Thread worker = new Thread(this::storeUntilDone, "sga-transfer-run");
    worker.setDaemon(false);
    worker.setContextClassLoader(CopyRun.class.getClassLoader());
    worker.start();
  }

  private void storeUntilDone() {
    Thread atExit = new Thread(this::finishQuietly, "sga-transfer-exit");
    try {
      unlessExiting(() -> Runtime.getRuntime().addShutdownHook(atExit));
      for (List<Item> files = next(); !files.isEmpty(); files = next()) {
        sender.send(files);
        stored(files);
      }
      log.release();
      synchronized (this) {
        free();
      }
    } catch (IOException | RuntimeException | Error e) {
      stall(e instanceof IOException ? (IOException) e : new IOException(e.toString(), e));
    } finally {
      unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(atExit));
    }
  }

  /** Waits for files to store. None means that the hold is to end. */
  private synchronized List<Item> next() throws IOException {
    while (state == State.OPEN) {
      long now = System.nanoTime();
      long idleLeft = pauseNanos - (activeCalls.get() > 0 ? 0 : now - lastCallAt);
      long left = Math.min(idleLeft, tree.rules.longestHold().toNanos() - (now - heldAt));
      if (left <= 0) {
        state = State.CLOSING;
      } else if (unsent.isEmpty()) {
        pause(left);
      } else {
        break;
      }
    }
    return new ArrayList<>(unsent.values());
  }

  private synchronized void stored(List<Item> files) {
    for (Item file : files) {
      // A path that was copied again meanwhile has another item, which stays.
      if (unsent.remove(file.path(), file)) {
        unsentBytes -= weight(file);
      }
    }
    notifyAll();
  }

  private synchronized void stall(IOException cause) {
    failure = cause;
    state = State.STALLED;
    notifyAll();
  }

  private void finishQuietly() {
    try {
      finish();
    } catch (IOException e) {
      // The hold stays in the store, so no command starts without the files.
    }
  }

  private void unlessExiting(Runnable hookChange) {
    try {
      hookChange.run();
    } catch (IllegalStateException exiting) {
      // As in a crash, the hold says what was not stored.
    }
  }

  /** Zero waits until something changes. */
  @SuppressWarnings("WaitNotInLoop") // Each caller loops.
  private void pause(long nanos) throws InterruptedIOException {
    try {
      wait(nanos == 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The transfer was interrupted");
    }
  }
}
