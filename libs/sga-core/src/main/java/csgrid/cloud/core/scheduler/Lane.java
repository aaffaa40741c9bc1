package csgrid.cloud.core.scheduler;

import csgrid.cloud.core.model.Needs;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Waiting commands with the same user, program and needs, in order of arrival. Decisions look only
 * at lanes, so their cost does not grow with the queue.
 */
final class Lane {
  final Needs needs;

  /** Whether its commands have lost a machine, and so go ahead of newer ones. */
  final boolean retries;

  final Account account;

  /** Best first. */
  final List<Group> groups;

  final Set<Command> commands = new LinkedHashSet<>();

  /** Read by the host's threads. */
  volatile String whyWaiting = "";

  long servedAt;
  boolean stuck;
  long level;
  double use;
  long firstSequence;

  Lane(Needs needs, boolean retries, Account account, List<Group> groups) {
    this.needs = needs;
    this.retries = retries;
    this.account = account;
    this.groups = groups;
  }

  Command first() {
    return commands.iterator().next();
  }
}
