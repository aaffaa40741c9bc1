package csgrid.cloud.link;

import csgrid.cloud.link.attempt.LinkSettings;
import csgrid.cloud.link.attempt.MachineSession;
import csgrid.cloud.link.attempt.RemoteAttempt;
import csgrid.cloud.link.attempt.StepThread;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.NodeFigures;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.ssh.HostKeyException;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands in for one machine's executor. It sends a heartbeat only when the machine has answered.
 */
final class RemoteNode {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteNode.class);
  private static final long FIRST_KNOCK_MILLIS = 50;
  private static final long LONGEST_KNOCK_MILLIS = 2000;

  /** An ended attempt is remembered in case its news was missed. The SGA asks within minutes. */
  private static final int REMEMBERED_ATTEMPTS = 1000;

  final CompletableFuture<Void> firstAnswer = new CompletableFuture<>();

  private final String name;
  private final MachineDirectory directory;
  private final LinkStorage storage;
  private final LinkSettings settings;
  private final Consumer<NodeStatus> statuses;
  private final StepThread worker = new StepThread("node", this::beat);
  private final Queue<Runnable> pending = new ConcurrentLinkedQueue<>();
  private final Map<String, RemoteAttempt> attempts = new LinkedHashMap<>();
  private volatile String trouble = "it has not answered";
  private @Nullable MachineSession session;
  private long knockMillis = FIRST_KNOCK_MILLIS;
  private boolean closed;

  RemoteNode(
      String name,
      MachineDirectory directory,
      LinkStorage storage,
      LinkSettings settings,
      Consumer<NodeStatus> statuses) {
    this.name = name;
    this.directory = directory;
    this.storage = storage;
    this.settings = settings;
    this.statuses = statuses;
  }

  RemoteNode start() {
    worker.start();
    return this;
  }

  /** Why the last try at reaching it failed. */
  String trouble() {
    return trouble;
  }

  void probe() {
    worker.stir();
  }

  synchronized void assign(Assignment assignment) {
    MachineSession known = session;
    RemoteAttempt attempt = attempts.get(assignment.attemptKey());
    if (attempt != null) {
      attempt.hear(assignment);
    } else if (known == null) {
      later(() -> assign(assignment));
    } else if (!closed) {
      if (attempts.size() >= REMEMBERED_ATTEMPTS) {
        attempts.values().stream()
            .filter(old -> old.status().filter(RemoteNode::hasEnded).isPresent())
            .findFirst()
            .ifPresent(attempts.values()::remove);
      }
      RemoteAttempt fresh = new RemoteAttempt(known, assignment);
      attempts.put(assignment.attemptKey(), fresh);
      fresh.worker.start();
    }
  }

  synchronized Optional<SshHost> host() {
    return Optional.ofNullable(session).map(known -> known.host);
  }

  /** Commands on the machine carry on. */
  void close() {
    List<StepThread> workers = new ArrayList<>();
    synchronized (this) {
      closed = true;
      workers.add(worker);
      attempts.values().forEach(attempt -> workers.add(attempt.worker));
    }
    workers.forEach(StepThread::end);
    host().ifPresent(SshHost::close);
    workers.forEach(StepThread::join);
    firstAnswer.completeExceptionally(new IOException("Machine " + name + " was given up"));
  }

  private long beat() {
    try {
      Optional<String> leaving = directory.whyLeaving(name);
      SshHost host = leaving.isPresent() ? null : connect();
      if (host == null) {
        leave(leaving.orElse("its order was cut short"));
        return settings.heartbeatInterval().toMillis();
      }
      for (int left = pending.size(); left > 0; left--) {
        pending.remove().run();
      }
      NodeFigures figures = MachineFigures.read(host);
      directory.answered(name, host);
      firstAnswer.complete(null);
      trouble = "";
      statuses.accept(status().figures(figures).attempts(inProgress()).build());
      return settings.heartbeatInterval().toMillis();
    } catch (IOException e) {
      return unanswered(e);
    }
  }

  private long unanswered(IOException cause) {
    String text = String.valueOf(cause.getMessage());
    // While it boots, sshd may run with other keys for a moment.
    if (cause instanceof HostKeyException && firstAnswer.isDone()) {
      LOG.error("Machine {} is refused: {}", name, text);
      leave(text);
    } else if (firstAnswer.isDone() && !worker.isEnding() && !text.equals(trouble)) {
      LOG.warn("Machine {} does not answer: {}", name, text);
    }
    trouble = text;
    knockMillis = Math.min(knockMillis * 3 / 2, LONGEST_KNOCK_MILLIS);
    return Math.min(knockMillis, settings.heartbeatInterval().toMillis());
  }

  private @Nullable SshHost connect() throws IOException {
    Optional<SshHost> known = host();
    if (known.isPresent()) {
      return known.get();
    }
    Optional<SshTarget> target = directory.of(name);
    synchronized (this) {
      if (closed) {
        throw new IOException("The link is closed");
      }
      session =
          target
              .map(
                  found ->
                      new MachineSession(
                          new SshHost(found), storage, settings, this::tell, this::later))
              .orElse(null);
    }
    return host().orElse(null);
  }

  private void later(Runnable action) {
    pending.add(action);
    worker.stir();
  }

  private void leave(String reason) {
    firstAnswer.completeExceptionally(new IOException(reason));
    statuses.accept(status().leaving(reason).build());
  }

  private void tell(AttemptStatus news) {
    statuses.accept(status().addAttempts(news).build());
  }

  private synchronized List<AttemptStatus> inProgress() {
    List<AttemptStatus> all = new ArrayList<>();
    attempts.values().forEach(attempt -> attempt.status().ifPresent(all::add));
    all.removeIf(RemoteNode::hasEnded);
    return all;
  }

  private ImmutableNodeStatus.Builder status() {
    return ImmutableNodeStatus.builder().node(name).capabilities(SshLink.CAPABILITIES);
  }

  private static boolean hasEnded(AttemptStatus status) {
    return status.phase() == AttemptStatus.Phase.ENDED;
  }
}
