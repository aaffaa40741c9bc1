package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.graph.Edges;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.ImmutableCommandView;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.policy.Experience;
import csgrid.cloud.core.policy.PoolCommand;
import csgrid.cloud.core.rules.CapabilityRules;
import csgrid.cloud.core.scheduler.timing.Lease;
import csgrid.cloud.core.scheduler.timing.Stopwatch;
import csgrid.cloud.protocol.message.Usage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One unreported command's record, and what is known of it only since the SGA started. */
public final class Command implements PoolCommand {
  private static final ResourceVector NOTHING = ResourceVector.ofCores(0);

  /** What an unpacked image or mount is taken to weigh against cached inputs. */
  private static final long TREE_BYTES = 256 << 20;

  private static final long BRIEF_MILLIS = 2000;

  public CommandRecord record;
  public Set<String> capabilities;
  public @Nullable Usage usage;
  public @Nullable Lane lane;
  public @Nullable Machine machine;

  /** While it has an attempt that spans nodes. Its parts are then placed in its place. */
  public @Nullable Gang gang;

  /** Set if it is no command of the host's, but stands for one node of a gang. */
  public @Nullable GangPart part;

  private @Nullable Lease lease;
  public double share = 1;
  long since;
  long sequence;

  /** The expected time from its start to the end of its graph. Zero if it is in none. */
  long path;

  /** The commands that must succeed first and have not ended. */
  public Set<String> awaited = Collections.emptySet();

  /** Its machine's meter when it was given its room. */
  double meterAtStart;

  /** The time that it is expected to take, while it waits on its machine. */
  public long millisAhead;

  private @Nullable Pool reservedIn;
  private ResourceVector reservation = NOTHING;

  /** Until when its placement waits to learn its inputs. */
  public long surveyDeadline;

  /** Its largest stored objects, with their sizes, if they were looked up. */
  public Map<String, Long> inputs = Collections.emptyMap();

  /** When its node last spoke of it, or was last sent it. */
  public long lastNews;

  /** Whether the link has taken an order that the node has not answered. */
  public boolean orderLeft;

  /** The latest revision of its attempt that the node has said it has. */
  public int revisionTaken = -1;

  /** When its node was first seen to have missed a deadline. */
  public long overdueSince = Machine.NEVER;

  /** Why its results are not yet published, once a try has failed. */
  public String publishingTrouble = "";

  public final Stopwatch ignored = new Stopwatch();
  public final Stopwatch inPhase = new Stopwatch();

  public Command(CommandRecord record) {
    this.record = record;
    this.capabilities = CapabilityRules.required(record.task(), record.needs());
  }

  public CommandPhase phase() {
    return record.phase();
  }

  public Attempt attempt() {
    return record.attempts().get(record.attempts().size() - 1);
  }

  public boolean isOn(String attemptKey) {
    return phase().isOnNode() && attempt().key().equals(attemptKey);
  }

  public void enter(CommandPhase phase) {
    record = record.enter(phase);
  }

  /** A part of a gang has nothing of its own to publish, so it ends with its attempt. */
  public void finishPart() {
    record = ImmutableCommandRecord.copyOf(record).withPhase(CommandPhase.FINISHED);
  }

  public void changeAttempt(UnaryOperator<ImmutableAttempt> change) {
    List<Attempt> attempts = new ArrayList<>(record.attempts());
    attempts.set(attempts.size() - 1, change.apply(ImmutableAttempt.copyOf(attempt())));
    record = ImmutableCommandRecord.copyOf(record).withAttempts(attempts);
  }

  public Needs needs() {
    return record.needs();
  }

  public void changeNeeds(Needs needs) {
    record = ImmutableCommandRecord.copyOf(record).withNeeds(needs);
    reservedIn = null;
  }

  /** Every placing asks for it, so the latest answer is kept. */
  @SuppressWarnings("ReferenceEquality")
  public ResourceVector reservationIn(Pool pool) {
    if (pool != reservedIn) {
      reservation = pool.reservationFor(needs());
      reservedIn = pool;
    }
    return reservation;
  }

  /** What its attempt has cost since it was given its room. */
  public double costSoFar(Machine on, long now) {
    return needs().cores() * (on.meter.read(now) - meterAtStart);
  }

  /** The host's command, with any change to this part of it written in. */
  Command whole() {
    Gang own = part == null ? gang : part.gang;
    if (own == null) {
      return this;
    }
    own.fold();
    return own.whole;
  }

  /** What the store's answers about it are addressed to. */
  public String handle() {
    return part == null ? record.id() : part.key();
  }

  public boolean isPeer() {
    return part != null && part.rank > 0;
  }

  public boolean isPartOf(Gang other) {
    return part != null && part.gang.equals(other);
  }

  /** For the wait that it is in. */
  public Lease lease(long term) {
    if (lease == null) {
      lease = new Lease(term);
    }
    return lease;
  }

  void endLease() {
    lease = null;
  }

  public boolean hasGivenWay() {
    return phase().isOnNode() && attempt().gaveWay();
  }

  /** Whether its program usually ends so soon that it may be sent to wait on a busy machine. */
  public boolean isBrief(Experience experience) {
    return experience.runsOf(program()).filter(runs -> runs.median() <= BRIEF_MILLIS).isPresent();
  }

  /** The objects that it is known to need, with their sizes. */
  public Map<String, Long> objects() {
    Map<String, Long> objects = new HashMap<>();
    record.task().trees().forEach(tree -> objects.put(tree, 1L));
    record.task().sharedTrees().forEach(tree -> objects.put(tree, TREE_BYTES));
    objects.putAll(inputs);
    return objects;
  }

  public CommandView view() {
    if (part != null) {
      return part.gang.whole.view();
    }
    ImmutableCommandView view = ImmutableCommandView.copyOf(CommandView.atRest(record));
    if (gang != null) {
      Usage first = gang.head().command.usage;
      return view.withUsage(first == null ? view.usage() : first).withPeerUsage(gang.peerUsage());
    }
    String trouble = publishingTrouble;
    if (phase() == CommandPhase.PUBLISHING && !trouble.isEmpty()) {
      return view.withWhyWaiting(() -> trouble);
    }
    Lane waitingIn = lane;
    if (waitingIn != null) {
      return view.withWhyWaiting(() -> waitingIn.whyWaiting(this));
    }
    if (phase() == CommandPhase.QUEUED && !awaited.isEmpty()) {
      String why = Edges.whyWaiting(awaited.iterator().next());
      return view.withWhyWaiting(() -> why);
    }
    return usage == null ? view : view.withUsage(usage);
  }

  @Override
  public String program() {
    return needs().program();
  }

  @Override
  public double share() {
    return share;
  }

  @Override
  public long since() {
    return since;
  }
}
