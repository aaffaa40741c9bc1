package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.accounting.Account;
import csgrid.cloud.core.scheduler.settings.Sharing;
import csgrid.cloud.core.scheduler.timing.ClockAndNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The queued commands, and whose turn it is. */
public final class WaitingLine {
  private final Sharing sharing;
  private final ClockAndNames clock;
  private final Function<Needs, List<Group>> groupsFor;
  private final Map<List<Object>, Lane> byKey = new HashMap<>();
  private final Map<String, Account> accounts = new HashMap<>();

  /** Kept from one ranking to the next, since a list that is nearly sorted sorts quickly. */
  private final List<Lane> lanes = new ArrayList<>();

  private int size;
  private int gangs;
  private long sequence;

  public WaitingLine(Sharing sharing, ClockAndNames clock, Function<Needs, List<Group>> groupsFor) {
    this.sharing = sharing;
    this.clock = clock;
    this.groupsFor = groupsFor;
  }

  public int size() {
    return size;
  }

  public boolean hasGangs() {
    return gangs > 0;
  }

  public List<Group> groupsFor(Needs needs) {
    return groupsFor.apply(needs);
  }

  /** In no particular order. */
  public List<Lane> lanes() {
    return lanes;
  }

  public Account accountOf(Needs needs) {
    return accountOf(needs.user());
  }

  public Account accountOf(String user) {
    Account account = accounts.get(user);
    if (account == null) {
      account = new Account(sharing.maxCoresOf(user), sharing.halfLife());
      accounts.put(user, account);
    }
    return account;
  }

  public Collection<Account> accounts() {
    return accounts.values();
  }

  /** The command joins the end. */
  public void add(Command command) {
    command.sequence = ++sequence;
    command.since =
        command.record.attempts().isEmpty() && command.needs().after().isEmpty()
            ? command.record.submittedAt()
            : clock.now();
    file(command);
  }

  /** The command takes the place that it had, if it has had one since the SGA started. */
  public void putBack(Command command) {
    if (command.sequence == 0) {
      add(command);
    } else {
      command.since = command.record.submittedAt();
      file(command);
    }
  }

  /** Moves a waiting command to the place that a new path gives it. Says if its lane changed. */
  boolean reorder(Command command, long path) {
    Lane lane = command.lane;
    if (lane == null || path == command.path) {
      command.path = path;
      return false;
    }
    if (lane.inGraph == (path > 0)) {
      lane.remove(command);
      command.path = path;
      lane.add(command);
      return false;
    }
    remove(command);
    command.path = path;
    file(command);
    return true;
  }

  private void file(Command command) {
    Lane lane = byKey.get(Lane.keyOf(command));
    if (lane == null) {
      lane = new Lane(command, accountOf(command.needs()), groupsFor(command.needs()));
      byKey.put(lane.key, lane);
      lanes.add(lane);
    }
    command.lane = lane;
    // A long queue then holds one copy.
    command.capabilities = lane.capabilities;
    lane.add(command);
    gangs += lane.needs.spansNodes() ? 1 : 0;
    size++;
  }

  public void remove(Command command) {
    Lane lane = command.lane;
    if (lane == null) {
      return;
    }
    command.lane = null;
    command.endLease();
    lane.remove(command);
    gangs -= lane.needs.spansNodes() ? 1 : 0;
    size--;
    if (lane.size() == 0) {
      byKey.remove(lane.key);
      lanes.remove(lane);
    }
  }

  /** Next first. The list changes with the line. */
  public List<Lane> ranked() {
    long now = clock.now();
    for (Lane lane : lanes) {
      Command first = lane.first();
      // Only a lane that is getting nothing ages, or a long backlog would outrank every newcomer.
      long unserved = Math.max(0, now - Math.max(first.since, lane.servedAt));
      lane.level = lane.needs.priority() + unserved / sharing.ageing();
      lane.use = sharing.fairShare() ? lane.account.use(now) : 0;
    }
    lanes.sort(WaitingLine::compare);
    return lanes;
  }

  private static int compare(Lane one, Lane other) {
    if (one.needs.interactive() != other.needs.interactive()) {
      return one.needs.interactive() ? -1 : 1;
    }
    if (one.level != other.level) {
      return Long.compare(other.level, one.level);
    }
    if (one.retries != other.retries) {
      return one.retries ? -1 : 1;
    }
    int byUse = Double.compare(one.use, other.use);
    if (byUse != 0) {
      return byUse;
    }
    int byPath = Long.compare(other.first().path, one.first().path);
    return byPath != 0 ? byPath : Long.compare(one.first().sequence, other.first().sequence);
  }
}
