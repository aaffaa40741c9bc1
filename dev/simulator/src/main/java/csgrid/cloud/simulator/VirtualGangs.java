package csgrid.cloud.simulator;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.scheduler.Scheduler;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.AttemptStatus.Phase;
import csgrid.cloud.protocol.message.ImmutableAttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableUsage;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.protocol.message.Peer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plays the nodes of parallel commands. They have a load only if they run a program. */
final class VirtualGangs {
  private static final long HEARTBEAT_MILLIS = 10_000;

  private final Timeline timeline;
  private final Scheduler scheduler;
  private final @Nullable IterativeProgram program;
  private final Set<String> begun = new HashSet<>();
  private final Set<String> consents = new HashSet<>();
  private String firstNode = "";
  private @Nullable Assignment first;

  VirtualGangs(Timeline timeline, Scheduler scheduler, @Nullable IterativeProgram program) {
    this.timeline = timeline;
    this.scheduler = scheduler;
    this.program = program;
  }

  /** Answers a member's order. Says whether it is the one that starts the command's process. */
  boolean begins(String node, Assignment order) {
    String key = order.attemptKey();
    boolean isFirst = requireNonNull(order.membership()).rank() == 0;
    if (order.wish() == Wish.TERMINATE || order.wish() == Wish.WITHDRAW) {
      Reason reason = order.wish() == Wish.TERMINATE ? Reason.TERMINATED : Reason.WITHDRAWN;
      tell(node, news(key, Phase.ENDED).outcome(ImmutableOutcome.builder().reason(reason).build()));
    } else if (order.wish() == Wish.RUN) {
      tell(
          node, news(key, Phase.RUNNING).revision(order.revision()).contact(isFirst ? null : node));
    }
    if (isFirst) {
      firstNode = node;
      first = order;
    }
    return isFirst && order.wish() == Wish.RUN && begun.add(key);
  }

  /** Starts the program, if there is one. */
  boolean runsProgram(Runnable atEnd) {
    if (program != null) {
      iterate(program, atEnd);
      beat(program);
    }
    return program != null;
  }

  /** The master reads its notices between iterations. */
  private void iterate(IterativeProgram running, Runnable atEnd) {
    if (running.isDone()) {
      atEnd.run();
      return;
    }
    for (Peer peer : peers()) {
      if (peer.askedToGo() && consents.add(peer.attemptKey())) {
        tell(firstNode, news(requireNonNull(first).attemptKey(), Phase.RUNNING).consents(consents));
      }
    }
    timeline.after(running.iterate(1 + peers().size()), () -> iterate(running, atEnd));
  }

  private void beat(IterativeProgram running) {
    if (running.isDone()) {
      return;
    }
    ImmutableUsage usage =
        ImmutableUsage.builder()
            .cpuPercent(100 * IterativeProgram.WORKERS_PER_NODE * running.computingShare())
            .build();
    tell(firstNode, news(requireNonNull(first).attemptKey(), Phase.RUNNING).usage(usage));
    peers().forEach(peer -> tell(peer.node(), news(peer.attemptKey(), Phase.RUNNING).usage(usage)));
    timeline.after(HEARTBEAT_MILLIS, () -> beat(running));
  }

  private List<Peer> peers() {
    return requireNonNull(requireNonNull(first).membership()).peers().stream()
        .filter(peer -> !consents.contains(peer.attemptKey()))
        .toList();
  }

  private static ImmutableAttemptStatus.Builder news(String key, Phase phase) {
    return ImmutableAttemptStatus.builder().attemptKey(key).phase(phase);
  }

  private void tell(String node, ImmutableAttemptStatus.Builder news) {
    ImmutableNodeStatus status =
        ImmutableNodeStatus.builder()
            .node(node)
            .capabilities(SimulatedRecords.CAPABILITIES)
            .addAttempts(news.build())
            .build();
    timeline.after(0, () -> scheduler.statusReceived(status));
  }
}
