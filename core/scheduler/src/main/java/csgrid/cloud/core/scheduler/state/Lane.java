package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.rules.RetryRules;
import csgrid.cloud.core.scheduler.accounting.Account;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Waiting commands with the same user, program and needs: the longest path first, and then in order
 * of arrival. Decisions look only at lanes, so their cost does not grow with the queue.
 */
public final class Lane {
  private static final Comparator<Command> NEXT_FIRST =
      (one, other) ->
          one.path != other.path
              ? Long.compare(other.path, one.path)
              : Long.compare(one.sequence, other.sequence);

  /** What commands share if they wait in the same lane. */
  final List<Object> key;

  public final Needs needs;
  public final Set<String> capabilities;

  /** Whether its commands have lost a machine, and so go ahead of newer ones. */
  final boolean retries;

  public final boolean inGraph;
  public final Account account;

  /** Best first. A pool whose machines turn out to lack a capability is taken out. */
  public final List<Group> groups;

  /** How many of its commands no cap holds back, as of the latest decision. */
  public int allotted;

  public boolean capabilitiesChecked;
  public long servedAt;
  public boolean stuck;
  long level;
  double use;

  private final NavigableSet<Command> commands = new TreeSet<>(NEXT_FIRST);

  /** Every decision asks every lane for it. */
  private @Nullable Command first;

  /** Read by the host's threads. */
  private volatile Reasons reasons = new Reasons(null, "", "");

  private int explainedAsFirst;
  private boolean changedSinceExplained;

  /** One reason for the commands up to a certain one, and another for the rest. */
  private static final class Reasons {
    final @Nullable Command last;
    final String ofFirst;
    final String ofRest;

    Reasons(@Nullable Command last, String ofFirst, String ofRest) {
      this.last = last;
      this.ofFirst = ofFirst;
      this.ofRest = ofRest;
    }
  }

  Lane(Command command, Account account, List<Group> groups) {
    this.key = keyOf(command);
    this.needs = sharedPartOf(command.needs());
    this.capabilities = command.capabilities;
    this.retries = RetryRules.faults(command.record) > 0;
    this.inGraph = command.path > 0;
    this.account = account;
    this.groups = new ArrayList<>(groups);
  }

  static List<Object> keyOf(Command command) {
    return Arrays.asList(
        sharedPartOf(command.needs()),
        command.capabilities,
        RetryRules.faults(command.record) > 0,
        command.path > 0);
  }

  private static Needs sharedPartOf(Needs needs) {
    ImmutableNeeds shared = ImmutableNeeds.copyOf(needs).withWallLimitMillis(0);
    return needs.after().isEmpty() ? shared : shared.withAfter();
  }

  public Command first() {
    if (first == null) {
      first = commands.first();
    }
    return first;
  }

  public Command last() {
    return commands.last();
  }

  public int size() {
    return commands.size();
  }

  void add(Command command) {
    commands.add(command);
    first = null;
    changedSinceExplained = true;
  }

  void remove(Command command) {
    commands.remove(command);
    first = null;
    changedSinceExplained = true;
  }

  String whyWaiting(Command command) {
    Reasons now = reasons;
    return now.last != null && NEXT_FIRST.compare(command, now.last) <= 0
        ? now.ofFirst
        : now.ofRest;
  }

  public void explain(String reason) {
    explain(0, reason, reason);
  }

  /** Gives its first few commands one reason, and the rest another. */
  public void explain(int few, String ofFirst, String ofRest) {
    Command last = reasons.last;
    if (few <= 0 || few >= size()) {
      last = few <= 0 ? null : last();
    } else if (changedSinceExplained || few != explainedAsFirst) {
      Iterator<Command> inTurn = commands.iterator();
      for (int i = 0; i < few; i++) {
        last = inTurn.next();
      }
    }
    explainedAsFirst = few;
    changedSinceExplained = false;
    reasons = new Reasons(last, ofFirst, ofRest);
  }
}
