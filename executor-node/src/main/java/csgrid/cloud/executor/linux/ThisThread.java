package csgrid.cloud.executor.linux;

import static csgrid.cloud.executor.linux.Libc.CLOSE_ON_EXEC;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What root can change for the calling thread alone, and so for the processes that it starts. None
 * can be undone, so the thread must serve one command, and start no other thread.
 */
public final class ThisThread {
  private static final Logger LOG = LoggerFactory.getLogger(ThisThread.class);
  private static final int NEW_MOUNT_NAMESPACE = 0x20000;
  private static final long BIND = 0x1000;
  private static final long RECURSIVE = 0x4000;
  private static final long PRIVATE = 1 << 18;
  private static final long NO_SETUID_OR_DEVICES = 2 | 4;
  private static final long NO_SETUID_OR_PROGRAMS = 2 | 8;

  private static final int SETGROUPS = Platform.isARM() ? 159 : 116;
  private static final int OPEN_TREE = 428;
  private static final int MOVE_MOUNT = 429;
  private static final int MOUNT_SETATTR = 442;
  private static final int LANDLOCK_CREATE_RULESET = 444;
  private static final int LANDLOCK_RESTRICT_SELF = 446;

  private static final int HERE = -100;
  private static final int COPY = 1;
  private static final int EMPTY_PATH = 0x1000;
  private static final int FROM_EMPTY_PATH = 4;
  private static final long READ_ONLY_WITH_MAPPED_IDS = 0x10_0001;
  private static final long SCOPE_ABSTRACT_SOCKETS = 1;

  private ThisThread() {}

  /** Its further mounts show to no other thread, and go when it ends or the executor is killed. */
  public static void takeOwnMounts() throws IOException {
    Libc.call("make a mount namespace", () -> Libc.unshare(NEW_MOUNT_NAMESPACE));
    byte[] root = Libc.text("/");
    Libc.call("keep mounts private", () -> Libc.mount(root, root, null, RECURSIVE | PRIVATE, null));
  }

  public static void mount(String type, Path target, String options) throws IOException {
    byte[] name = Libc.text(type);
    Libc.call(
        "mount " + type,
        () -> Libc.mount(name, Libc.text(target), name, NO_SETUID_OR_DEVICES, Libc.text(options)));
  }

  /** A new set of pseudo-terminals, which any user may add to. */
  public static void mountTerminals(Path target) throws IOException {
    byte[] type = Libc.text("devpts");
    byte[] options = Libc.text("newinstance,ptmxmode=0666,mode=620");
    Libc.call(
        "mount devpts",
        () -> Libc.mount(type, Libc.text(target), type, NO_SETUID_OR_PROGRAMS, options));
  }

  public static void bind(Path source, Path target) throws IOException {
    Libc.call(
        "mount " + source,
        () -> Libc.mount(Libc.text(source), Libc.text(target), null, BIND | RECURSIVE, null));
  }

  /** Shows a folder read-only, with its owners changed as the user namespace {@code ids} says. */
  public static void bindMapped(Path source, Path target, Descriptor ids) throws IOException {
    String action = "map the owners of " + source;
    try (Memory from = memory(Libc.text(source));
        Memory to = memory(Libc.text(target));
        Memory none = memory(Libc.text(""));
        Memory terms = memory(READ_ONLY_WITH_MAPPED_IDS, 0, 0, ids.number());
        Descriptor tree =
            new Descriptor(call(action, OPEN_TREE, HERE, at(from), COPY | CLOSE_ON_EXEC, 0, 0))) {
      call(action, MOUNT_SETATTR, tree.number(), at(none), EMPTY_PATH, at(terms), terms.size());
      call(action, MOVE_MOUNT, tree.number(), at(none), HERE, at(to), FROM_EMPTY_PATH);
    }
  }

  /** The C library's own function would change every thread. */
  public static void setGroups(Collection<Integer> groups) throws IOException {
    int[] ids = groups.stream().mapToInt(Integer::intValue).toArray();
    try (Memory list = new Memory(4L * ids.length + 4)) {
      list.write(0, ids, 0, ids.length);
      call("set the command's groups", SETGROUPS, ids.length, at(list), 0, 0, 0);
    }
  }

  /** Cuts it off from the abstract Unix sockets of others, from Linux 6.12. */
  public static void leaveAbstractSockets() {
    String action = "restrict abstract sockets";
    try (Memory scope = memory(0, 0, SCOPE_ABSTRACT_SOCKETS);
        Descriptor rules =
            new Descriptor(
                call(action, LANDLOCK_CREATE_RULESET, at(scope), scope.size(), 0, 0, 0))) {
      call(action, LANDLOCK_RESTRICT_SELF, rules.number(), 0, 0, 0, 0);
    } catch (IOException e) {
      LOG.debug("The command shares this machine's abstract sockets: {}", e.getMessage());
    }
  }

  private static long call(String action, int number, long a, long b, long c, long d, long e)
      throws IOException {
    return Libc.call(action, () -> Libc.syscall(number, a, b, c, d, e));
  }

  private static Memory memory(byte[] bytes) {
    Memory memory = new Memory(bytes.length);
    memory.write(0, bytes, 0, bytes.length);
    return memory;
  }

  private static Memory memory(long... fields) {
    Memory memory = new Memory(8L * fields.length);
    memory.write(0, fields, 0, fields.length);
    return memory;
  }

  private static long at(Memory memory) {
    return Pointer.nativeValue(memory);
  }
}
