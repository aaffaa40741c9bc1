package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.graph.Lifecycle;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.sga.Progress;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.Lanes;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes each task that ends to its command's ending. A result of a graph is first made known to its
 * readers, and then goes to the project in the order of that first step.
 */
public final class Deliveries implements AutoCloseable {
  private static final int BATCH = 64;
  private static final int WORKERS_PER_PROJECT = 4;
  private static final int STAGERS = 8;
  private static final int READERS_PER_BATCH = 8;

  /** A node's results come together but are announced one by one. This lets the rest arrive. */
  private static final long GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

  private final ServerState state;
  private final SgaRegistry sgas;
  private final Lifecycle lifecycle;
  private final ResultReader reader;
  private final ProjectWriter writer;
  private final Observer observer;
  private final DeliveryRetries retries;
  private final Lanes<Report> intake;
  private final Lanes<StoredCommand> reading;
  private final Lanes<StoredCommand> staging;
  private final Lanes<StoredCommand> ordered;
  private final Workers readers = new Workers();
  private final Object producing = new Object();
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();

  /** Hears what no command's ending tells. */
  public interface Observer {
    void vanished();

    /** The server cannot go on in this process. */
    void halted(String reason);

    void failed(Throwable cause);
  }

  private record Report(Sga sga, String taskId, boolean ran) {}

  public Deliveries(
      ServerState state,
      SgaRegistry sgas,
      Lifecycle lifecycle,
      ResultReader reader,
      ProjectWriter writer,
      Observer observer) {
    this.state = state;
    this.sgas = sgas;
    this.lifecycle = lifecycle;
    this.reader = reader;
    this.writer = writer;
    this.observer = observer;
    this.retries = new DeliveryRetries(sgas);
    intake = new Lanes<>("intake", 1, BATCH, this::route, observer::failed);
    reading = new Lanes<>("delivery", WORKERS_PER_PROJECT, BATCH, this::read, observer::failed);
    staging = new Lanes<>("delivery", STAGERS, 1, this::read, observer::failed);
    ordered = new Lanes<>("delivery", 1, BATCH, this::deliverInOrder, observer::failed);
  }

  /** The listener for one SGA. */
  public Sga.Listener listenerFor(Sga sga) {
    return new Sga.Listener() {
      @Override
      public void ended(String taskId) {
        if (underWay.add(taskId)) {
          intake.add("", List.of(new Report(sga, taskId, true)));
        }
      }

      @Override
      public void neverAccepted(String taskId) {
        intake.add("", List.of(new Report(sga, taskId, false)));
      }

      @Override
      public void halted(String reason) {
        observer.halted(reason);
      }
    };
  }

  /** Settles commands that an SGA had, or was being offered, when the server last stopped. */
  public void takeUp(List<CommandRow> rows) throws IOException {
    lifecycle.change(
        change -> {
          for (CommandRow row : rows) {
            StoredCommand command = row.command();
            Sga sga = sgas.find(command.sga()).orElse(null);
            Progress progress = sga == null ? null : sga.progress(command.taskId()).orElse(null);
            if (sga != null && progress != null) {
              state.commands().move(command.number(), row.state(), CommandState.OPEN);
              if (progress.hasEnded()) {
                listenerFor(sga).ended(command.taskId());
              }
            } else if (row.state() == CommandState.OPEN) {
              String summary =
                  "The SGA %s no longer knows it. Was its journal removed?"
                      .formatted(command.sga());
              change.finish(command.endedWith(Ending.without(Ending.Reason.LOST, summary)), false);
            } else {
              takeBack(command, change);
            }
          }
        });
  }

  /** What an SGA has said while it started is dealt with from now on. */
  public void begin() throws IOException {
    for (CommandRow row : state.commands().delivering()) {
      ordered.add(state.submissions().of(row.command()).project(), List.of(row.command()));
    }
    List.of(ordered, reading, staging, intake).forEach(Lanes::begin);
  }

  /** Gives ready commands the outputs of earlier ones. */
  public void reuse(StoredSubmission submission, Map<StoredCommand, Reuse.Match> matches)
      throws IOException {
    List<ReadResult> results = new ArrayList<>();
    for (Map.Entry<StoredCommand, Reuse.Match> match : matches.entrySet()) {
      results.add(
          retries.call(
              List.of(match.getValue().command().sga()),
              () -> reader.reused(submission, match.getKey(), match.getValue())));
    }
    produce(submission, results);
  }

  @Override
  public void close() {
    List.of(intake, reading, staging, ordered).forEach(Lanes::close);
    readers.close();
  }

  private void route(List<Report> reports) throws IOException {
    Map<String, List<StoredCommand>> byLane = new LinkedHashMap<>();
    for (Report report : reports) {
      CommandRow row = state.commands().task(report.taskId()).orElse(null);
      boolean open = row != null && row.state().isWithSga();
      if (row != null && open && !report.ran()) {
        lifecycle.change(change -> takeBack(row.command(), change));
        observer.vanished();
      } else if (row != null && open) {
        // A graph's readers must not wait while other results are written to the same project.
        String lane =
            state.submissions().of(row.command()).project() + row.command().view().isPresent();
        byLane.computeIfAbsent(lane, key -> new ArrayList<>()).add(row.command());
      } else {
        if (row == null || (row.state().hasEnded() && !row.due())) {
          report.sga().release(List.of(report.taskId()));
        }
        underWay.remove(report.taskId());
      }
    }
    byLane.forEach(
        (lane, commands) ->
            (commands.get(0).spec().document() != null ? staging : reading).add(lane, commands));
    if (reports.size() < BATCH) {
      LockSupport.parkNanos(GATHERING_NANOS);
    }
  }

  /** Its SGA never had it. One whose id no user has seen leaves no trace. */
  private void takeBack(StoredCommand command, Lifecycle.Change change) throws IOException {
    if (command.launch() != null) {
      change.requeue(command.offeredTo("", Map.of()));
    } else {
      state.commands().remove(command.number());
    }
  }

  private void read(List<StoredCommand> commands) throws IOException {
    List<ReadResult> results = readAll(commands);
    if (reading.isClosed()) {
      return;
    }
    List<ReadResult> produced = new ArrayList<>();
    List<ReadResult> others = new ArrayList<>();
    List<StoredCommand> handedBack = new ArrayList<>();
    for (int place = 0; place < results.size(); place++) {
      ReadResult result = results.get(place);
      if (result.command().ending() == null) {
        lifecycle.changeWithoutWaiting(change -> change.requeue(result.command()));
        handedBack.add(commands.get(place));
      } else {
        (result.layer() != null ? produced : others).add(result);
      }
    }
    if (!handedBack.isEmpty()) {
      state.sync();
      writer.release(handedBack);
    }
    if (!produced.isEmpty()) {
      produce(state.submissions().of(commands.get(0)), produced);
    }
    if (!others.isEmpty()) {
      writer.deliver(others);
    }
    commands.forEach(command -> underWay.remove(command.taskId()));
  }

  /** Most results are in memory already, and cost less to read than to hand to a thread. */
  private List<ReadResult> readAll(List<StoredCommand> commands) throws IOException {
    ReadResult[] results = new ReadResult[commands.size()];
    AtomicInteger next = new AtomicInteger();
    readers.forEach(
        Collections.nCopies(Math.min(results.length, READERS_PER_BATCH), next),
        counter -> {
          for (int place; (place = counter.getAndIncrement()) < results.length; ) {
            results[place] = readOne(commands.get(place));
          }
        });
    return List.of(results);
  }

  private ReadResult readOne(StoredCommand command) throws IOException {
    StoredSubmission submission = state.submissions().of(command);
    try {
      return retries.call(List.of(command.sga()), () -> reader.read(submission, command));
    } catch (StoreException e) {
      return ReadResult.of(command.endedWith(ResultReader.unread(e)));
    }
  }

  /** The results are of one project. */
  private void produce(StoredSubmission submission, List<ReadResult> results) throws IOException {
    synchronized (producing) {
      List<StoredCommand> produced = new ArrayList<>();
      lifecycle.changeWithoutWaiting(
          change -> {
            for (ReadResult result : results) {
              StoredCommand command = result.command();
              boolean reused = requireNonNull(command.ending()).reason() == Ending.Reason.REUSED;
              if (!reused || state.commands().is(command, CommandState.READY)) {
                result.saveAttachments(state);
                change.produce(command, requireNonNull(result.layer()));
                produced.add(command);
              }
            }
          });
      ordered.add(submission.project(), produced);
    }
  }

  /** The order must be on the disk first, so that the next start would repeat the same steps. */
  private void deliverInOrder(List<StoredCommand> commands) throws IOException {
    state.sync();
    writer.deliverInOrder(commands);
  }
}
