package csgrid.cloud.executor.process;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.cgroup.Cgroups;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a cgroup for each command. Its name says whose it is, so that none outlasts its maker. */
public final class CommandGroups {
  private static final Logger LOG = LoggerFactory.getLogger(CommandGroups.class);
  private static final Path SELF = Path.of("/proc/self");
  private static final Pattern MAKER = Pattern.compile("(\\d{1,9})-(\\d{1,18})-\\d+");
  private static final AtomicLong SERIAL = new AtomicLong();

  /** Bubblewrap has two in the group. */
  private static final int OWN_PROCESSES = 2;

  private record Spare(Cgroup group, Cgroup.Limits limits) {}

  private final Queue<Spare> spares = new ConcurrentLinkedQueue<>();
  private final Cgroups cgroups;
  private final String prefix;
  private final ProcessStat executor = ProcessStat.self();

  private CommandGroups(Cgroups cgroups, String prefix) {
    this.cgroups = cgroups;
    this.prefix = prefix;
  }

  /** Also empties and removes the groups of executors that have died. */
  public static CommandGroups open() throws IOException {
    // A process id means something only within its namespace.
    String namespace = Files.readSymbolicLink(SELF.resolve("ns/pid")).toString();
    CommandGroups groups =
        new CommandGroups(
            Cgroups.find(SELF, ProcessHandle.current().pid()),
            "sga-command-" + namespace.replaceAll("\\D", "") + "-");
    groups.clearOrphans();
    return groups;
  }

  /** An empty group with these limits. */
  public Cgroup create(Cgroup.Limits limits) throws IOException {
    for (Spare spare = spares.poll(); spare != null; spare = spares.poll()) {
      if (spare.limits().equals(limits)) {
        return spare.group();
      }
      remove(spare.group());
    }
    Cgroup group =
        cgroups.named(
            prefix + executor.pid() + "-" + executor.startTicks() + "-" + SERIAL.incrementAndGet());
    try {
      group.create(
          new Cgroup.Limits(
              limits.memoryBytes(), limits.processes() + OWN_PROCESSES, limits.cores()));
      return group;
    } catch (IOException e) {
      remove(group);
      throw e;
    }
  }

  /**
   * Keeps the group of an ended command for the next, which saves the kernel much work. Returns
   * false if it is still the caller's to remove.
   */
  public boolean keep(CommandProcess ended, Cgroup.Limits limits) throws IOException {
    Cgroup group = ended.group();
    Cgroup.Account last = ended.account().orElse(null);
    return group != null
        && last != null
        && last.oomKills() == 0
        && last.refusedProcesses() == 0
        && group.renew()
        && spares.add(new Spare(group, limits));
  }

  public void removeSpares() {
    for (Spare spare = spares.poll(); spare != null; spare = spares.poll()) {
      remove(spare.group());
    }
  }

  public static void remove(Cgroup group) {
    try {
      group.remove();
    } catch (IOException e) {
      LOG.warn("Cannot remove a command's cgroup: {}", e.toString());
    }
  }

  static List<Long> pids(Cgroup group) {
    try {
      return group.pids();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void clearOrphans() throws IOException {
    for (String name : cgroups.namesStartingWith(prefix)) {
      Matcher maker = MAKER.matcher(name.substring(prefix.length()));
      if (maker.matches()
          && ProcessStat.of(Long.parseLong(maker.group(1)))
              .filter(process -> process.startTicks() == Long.parseLong(maker.group(2)))
              .isEmpty()) {
        Cgroup orphan = cgroups.named(name);
        try {
          Signals.kill(() -> pids(orphan));
          remove(orphan);
        } catch (UncheckedIOException e) {
          LOG.debug("Another executor is clearing {} away", name, e);
        }
      }
    }
  }
}
