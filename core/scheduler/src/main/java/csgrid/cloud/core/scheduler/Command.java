package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.policy.Experience;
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
import csgrid.cloud.core.policy.Job;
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
final class Command implements Job {
  private static final ResourceVector NOTHING = ResourceVector.ofCores(0);

  /** What an unpacked image or mount is taken to weigh against cached inputs. */
  private static final long TREE_BYTES = 256 << 20;

  private static final long BRIEF_MILLIS = 2000;

  CommandRecord record;
  Set<String> capabilities;
  @Nullable Usage usage;
  @Nullable Lane lane;
  @Nullable Machine machine;

  /** While it has an attempt that spans nodes. Its parts are then placed in its place. */
  @Nullable Gang gang;

  /** Set if it is no command of the host's, but stands for one node of a gang. */
  @Nullable Part part;

  private @Nullable Lease lease;
  double share = 1;
  long since;
  long sequence;

  /** The expected time from its start to the end of its graph. Zero if it is in none. */
  long path;

  /** The commands that must succeed first and have not ended. */
  Set<String> awaited = Collections.emptySet();

  /** Its machine's meter when it was given its room. */
  double meterAtStart;

  /** The time that it is expected to take, while it waits on its machine. */
  long millisAhead;

  private @Nullable Pool reservedIn;
  private ResourceVector reservation = NOTHING;

  /** Until when its placement waits to learn its inputs. */
  long surveyDeadline;

  /** Its largest stored objects, with their sizes, if they were looked up. */
  Map<String, Long> inputs = Collections.emptyMap();

  /** When its node last spoke of it, or was last sent it. */
  long lastNews;

  /** Whether the link has taken an order that the node has not answered. */
  boolean orderLeft;

  /** The latest revision of its attempt that the node has said it has. */
  int revisionTaken = -1;

  /** When its node was first seen to have missed a deadline. */
  long overdueSince = Machine.NEVER;

  /** Why its results are not yet published, once a try has failed. */
  String publishingTrouble = "";

  final Stopwatch ignored = new Stopwatch();
  final Stopwatch inPhase = new Stopwatch();

  Command(CommandRecord record) {
    this.record = record;
    this.capabilities = CapabilityRules.required(record.task(), record.needs());
  }

  CommandPhase phase() {
    return record.phase();
  }

  Attempt attempt() {
    return record.attempts().get(record.attempts().size() - 1);
  }

  boolean isOn(String attemptKey) {
    return phase().isOnNode() && attempt().key().equals(attemptKey);
  }

  void enter(CommandPhase phase) {
    record = record.enter(phase);
  }

  /** A part of a gang has nothing of its own to publish, so it ends with its attempt. */
  void finishPart() {
    record = ImmutableCommandRecord.copyOf(record).withPhase(CommandPhase.FINISHED);
  }

  void changeAttempt(UnaryOperator<ImmutableAttempt> change) {
    List<Attempt> attempts = new ArrayList<>(record.attempts());
    attempts.set(attempts.size() - 1, change.apply(ImmutableAttempt.copyOf(attempt())));
    record = ImmutableCommandRecord.copyOf(record).withAttempts(attempts);
  }

  Needs needs() {
    return record.needs();
  }

  void changeNeeds(Needs needs) {
    record = ImmutableCommandRecord.copyOf(record).withNeeds(needs);
    reservedIn = null;
  }

  /** Every placing asks for it, so the latest answer is kept. */
  @SuppressWarnings("ReferenceEquality")
  ResourceVector reservationIn(Pool pool) {
    if (pool != reservedIn) {
      reservation = pool.reservationFor(needs());
      reservedIn = pool;
    }
    return reservation;
  }

  /** What its attempt has cost since it was given its room. */
  double costSoFar(Machine on, long now) {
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
  String handle() {
    return part == null ? record.id() : part.key();
  }

  boolean isPeer() {
    return part != null && part.rank > 0;
  }

  boolean isPartOf(Gang other) {
    return part != null && part.gang.equals(other);
  }

  /** For the wait that it is in. */
  Lease lease(long term) {
    if (lease == null) {
      lease = new Lease(term);
    }
    return lease;
  }

  void endLease() {
    lease = null;
  }

  boolean hasGivenWay() {
    return phase().isOnNode() && attempt().gaveWay();
  }

  /** Whether its program usually ends so soon that it may be sent to wait on a busy machine. */
  boolean isBrief(Experience experience) {
    return experience.runsOf(program()).filter(runs -> runs.median() <= BRIEF_MILLIS).isPresent();
  }

  /** The objects that it is known to need, with their sizes. */
  Map<String, Long> objects() {
    Map<String, Long> objects = new HashMap<>();
    record.task().trees().forEach(tree -> objects.put(tree, 1L));
    record.task().sharedTrees().forEach(tree -> objects.put(tree, TREE_BYTES));
    objects.putAll(inputs);
    return objects;
  }

  CommandView view() {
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
