package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.policy.PoolView;
import csgrid.cloud.core.scheduler.accounting.Meter;
import csgrid.cloud.core.scheduler.timing.Stopwatch;
import csgrid.cloud.protocol.message.CacheSummary;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.NodeFigures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One machine's record, and what is known of it only since the SGA started. */
public final class Machine implements PoolView.Member {
  public static final long NEVER = Long.MAX_VALUE;

  /** A machine on which no command has taken room for this long has stalled. */
  public static final long STALL_MILLIS = 3000;

  public static final int MOST_AHEAD = 128;
  private static final long WORK_AHEAD_PER_CORE = 3000;

  public final Group group;
  final Meter meter;

  /** The commands that hold its room. */
  public final List<Command> commands = new ArrayList<>();

  /** Those that wait on it for their turn, first sent first. There are none if it is empty. */
  public final List<Command> ahead = new ArrayList<>();

  /** How long it has ignored probes while the link worked. */
  public final Stopwatch unanswered = new Stopwatch();

  public MachineRecord record;
  public @Nullable NodeFigures figures;
  public @Nullable CacheSummary cache;

  /** What its executor has declared. Null until it has spoken. */
  public @Nullable Set<String> capabilities;

  /** Whether it is known to have spoken since the SGA started. Until then it gets no new work. */
  public boolean heard;

  /** It takes no more commands, and goes when it has none. */
  public boolean draining;

  /** Whether this run of the SGA asked for it, and so can time its boot. */
  public boolean timed;

  /** Whether the cloud has taken it back, or is about to. */
  public boolean evicted;

  /** Whether its room is passing quickly from one command to the next. */
  public boolean turnsOver;

  /** When a command last took room on it. */
  long movedAt;

  /** The expected work of the commands ahead, in milliseconds of one core. */
  public long workAhead;

  /** When it is given up, if it has been left time to save checkpoints. */
  public long givenUpAt = NEVER;

  /** The keys of its latest attempts begin with this, so that their results can share an object. */
  public String keyGroup = "";

  public int keysInGroup;

  /** Whether a gang counts on it in this decision. */
  public boolean awaitsGang;

  public long lastHeard;
  public long idleSince;
  public long lastProbeAt;

  /** When its latest echo was sent. Whatever it said before then has been read. */
  public long readUpTo = Long.MIN_VALUE;

  /** It is probed until an echo that was sent at this time or later has come back. */
  public long echoWantedFrom = Long.MIN_VALUE;

  /** When this run of the SGA took it up. */
  public final long knownSince;

  /** When its create call ended, after which a listing must show it. */
  public long existsSince = NEVER;

  public long deleteDueAt = NEVER;
  public long deleteBeganAt;
  public int failedDeletes;

  /** A delete that began before the create ended may have missed it, and is repeated. */
  public boolean deleteIsFinal;

  private ResourceVector free;

  public Machine(MachineRecord record, Group group, long now) {
    this.record = record;
    this.group = group;
    this.meter = new Meter(record.price());
    this.knownSince = now;
    this.lastHeard = now;
    this.idleSince = now;
    this.free = group.pool.resources();
  }

  public String name() {
    return record.name();
  }

  public boolean is(MachineRecord.State state) {
    return record.state() == state;
  }

  public boolean isCreating() {
    return existsSince == NEVER;
  }

  public int freeCores() {
    return free.cores();
  }

  /** Whether all that it said before a time has been read. If not, an echo is sent to find out. */
  public boolean confirmReadUpTo(long time) {
    echoWantedFrom = Math.max(echoWantedFrom, time);
    return readUpTo >= time;
  }

  public boolean lacksAnyOf(Set<String> wanted) {
    return capabilities != null && !capabilities.containsAll(wanted);
  }

  /** Whether its executor lets commands wait for their turn. */
  public boolean keepsQueue() {
    return capabilities != null && capabilities.contains(Capability.QUEUE);
  }

  /** Whether it would take another command to wait on it. */
  boolean wantsMore() {
    return turnsOver
        && keepsQueue()
        && !commands.isEmpty()
        && ahead.size() < MOST_AHEAD
        && workAhead < WORK_AHEAD_PER_CORE * group.pool.cores();
  }

  public boolean hasStalled(long now) {
    return now - movedAt >= STALL_MILLIS;
  }

  public boolean fits(Command command) {
    return free.covers(command.reservationIn(group.pool)) && !lacksAnyOf(command.capabilities);
  }

  /** Those that wait come first. The list is a copy. */
  public List<Command> allCommands() {
    List<Command> all = new ArrayList<>(ahead);
    all.addAll(commands);
    return all;
  }

  public long bytesCached(Map<String, Long> objects) {
    CacheSummary summary = cache;
    return summary == null
        ? 0
        : objects.entrySet().stream()
            .filter(object -> summary.mightHold(object.getKey()))
            .mapToLong(Map.Entry::getValue)
            .sum();
  }

  public boolean fitsBoth(Needs one, Needs other) {
    return free.minus(group.pool.reservationFor(one)).covers(group.pool.reservationFor(other));
  }

  public void take(Command command, long at) {
    command.machine = this;
    command.share = group.pool.shareOf(command.needs());
    command.since = at;
    command.meterAtStart = meter.change(command.needs().cores(), at);
    movedAt = at;
    turnsOver = command.isBrief(group.experience());
    draining |= group.pool.singleUse();
    commands.add(command);
    group.began(command);
    recount();
  }

  public void part(Command command, long now) {
    command.machine = null;
    commands.remove(command);
    meter.change(-command.needs().cores(), now);
    idleSince = now;
    group.ended(command);
    recount();
  }

  /** Call it when a command gives way or resumes. */
  public void recount() {
    free = group.pool.resources();
    for (Command command : commands) {
      ResourceVector held = command.reservationIn(group.pool);
      free = free.minus(command.hasGivenWay() ? held.withCores(0) : held);
    }
    group.file(this);
  }

  double cpuLoad() {
    return figures == null || figures.loadPercent() < 0
        ? 0
        : Math.min(1, figures.loadPercent() / 100);
  }

  @Override
  public long since() {
    return is(MachineRecord.State.STARTING) ? record.requestedAt() : idleSince;
  }
}
