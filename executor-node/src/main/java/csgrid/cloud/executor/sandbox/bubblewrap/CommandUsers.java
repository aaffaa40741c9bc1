package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.linux.Descriptor;
import csgrid.cloud.executor.linux.UserNamespaces;
import csgrid.cloud.executor.network.Firewall;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.executor.sandbox.CommandUser;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The user ids that root's commands run as: one each, or the one that the administrator named.
 * Bubblewrap takes such an id in a user namespace that maps all of them to themselves. Thread-safe.
 */
public final class CommandUsers {
  /** An empty folder, but for the locks by which a machine's executors share the ids out. */
  static final Path STAGE = Path.of("/run/sga-sandbox");

  /** Above systemd's ids and below the subordinate ones, and small enough for any archive. */
  private static final int FIRST = 90_000;

  private static final int COUNT = 10_000;

  /** An id rests until this many others have been used. */
  private static final int FEWEST_IN_TURN = 8;

  private static @Nullable CommandUsers ownIds;

  private final Descriptor namespace;
  private final @Nullable CommandUser named;
  private final @Nullable FileChannel locks;
  private final Deque<CommandUser> free = new ArrayDeque<>();
  private final Map<CommandUser, Descriptor> owners = new HashMap<>();
  private int next;

  private CommandUsers(@Nullable CommandUser named) throws IOException {
    this.named = named;
    String users = named == null ? range(FIRST, COUNT) : range(named.uid(), 1);
    String groups = named == null ? range(FIRST, COUNT) : range(named.gid(), 1);
    if (Firewall.hasGroups()) {
      groups += range(Firewall.FIRST_GROUP, Firewall.GROUPS);
    }
    namespace = UserNamespaces.create(Programs.find("unshare"), users, groups);
    Files.setAttribute(Files.createDirectories(STAGE), "unix:mode", 0755);
    locks =
        named != null
            ? null
            : FileChannel.open(
                STAGE.resolve("users.lock"),
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  /** There is one in a process, since closing any descriptor of a file drops all its locks. */
  public static synchronized CommandUsers ownIds() throws IOException {
    if (ownIds == null) {
      ownIds = new CommandUsers(null);
    }
    return ownIds;
  }

  public static CommandUsers only(CommandUser user) throws IOException {
    return new CommandUsers(user);
  }

  Descriptor namespace() {
    return namespace;
  }

  synchronized Loan borrow() throws IOException {
    if (named != null) {
      return new Loan(named);
    }
    while (free.size() < FEWEST_IN_TURN && next < COUNT) {
      int id = FIRST + next++;
      FileLock lock = requireNonNull(locks).tryLock(id, 1, false);
      if (lock != null) {
        free.addFirst(new CommandUser("sga", id, id));
      }
    }
    if (free.isEmpty()) {
      throw new IOException("all " + COUNT + " user ids for commands are in use");
    }
    return new Loan(free.removeFirst());
  }

  private synchronized Descriptor asOwner(CommandUser user) throws IOException {
    Descriptor mapping = owners.get(user);
    if (mapping == null) {
      CommandUser executor = CommandUser.executor();
      mapping =
          UserNamespaces.create(
              Programs.find("unshare"),
              executor.uid() + " " + Integer.toUnsignedString(user.uid()) + " 1\n",
              executor.gid() + " " + Integer.toUnsignedString(user.gid()) + " 1\n");
      owners.put(user, mapping);
    }
    return mapping;
  }

  private synchronized void takeBack(CommandUser user) {
    if (named == null) {
      free.addLast(user);
    }
  }

  private static String range(int first, int count) {
    String id = Integer.toUnsignedString(first);
    return id + " " + id + " " + count + "\n";
  }

  /** One attempt's hold on a user. It ends when the attempt's processes have. */
  final class Loan implements AutoCloseable {
    private final CommandUser user;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Loan(CommandUser user) {
      this.user = user;
    }

    CommandUser user() {
      return user;
    }

    /** A user namespace by which a mount shows the executor's files as this user's. */
    Descriptor asOwner() throws IOException {
      return CommandUsers.this.asOwner(user);
    }

    @Override
    public void close() {
      if (closed.compareAndSet(false, true)) {
        takeBack(user);
      }
    }
  }
}
