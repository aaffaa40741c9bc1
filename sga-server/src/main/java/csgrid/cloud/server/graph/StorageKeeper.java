package csgrid.cloud.server.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.Threads;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.TempTable;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.Pin;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pins the trees that commands will still need, and frees temporary outputs that have served. */
public final class StorageKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StorageKeeper.class);
  private static final int ROUNDS_PER_RETENTION = 20;
  private static final long SHORTEST_PAUSE_MILLIS = 100;
  private static final long TEMP_PAUSE_MILLIS = 1_000;

  /** The retention alone protects a young tree, so a short graph costs no pin. */
  private static final int PINNED_AT_PART_OF_RETENTION = 4;

  /**
   * Commands that are submitted one by one may not all have come when the first reader succeeds.
   */
  private static final Duration LATE_READERS = Duration.ofMinutes(10);

  /** More would hold up the server's end. The next start pins the rest. */
  private static final int MOST_PINS_AT_THE_END = 1_000;

  private final ServerState state;
  private final SgaRegistry sgas;
  private final Layers layers;
  private final ProjectSnapshots snapshots;
  private final String owner;
  private final Map<String, Pins> pins = new HashMap<>();
  private final Threads threads = new Threads("keeper", 2);
  private volatile boolean started;

  private interface Chore {
    void run() throws IOException;
  }

  public StorageKeeper(
      ServerState state,
      SgaRegistry sgas,
      Layers layers,
      ProjectSnapshots snapshots,
      Path serverFolder) {
    this.state = state;
    this.sgas = sgas;
    this.layers = layers;
    this.snapshots = snapshots;
    this.owner = "server-" + Hash.of(serverFolder.toString().getBytes(UTF_8)).leadingBits();
  }

  public void start() {
    Duration retention =
        sgas.all().stream().map(Sga::storageRetention).min(Comparator.naturalOrder()).orElseThrow();
    long pause = Math.max(SHORTEST_PAUSE_MILLIS, retention.toMillis() / ROUNDS_PER_RETENTION);
    Runnable pin =
        () ->
            attempt(
                () ->
                    pin(
                        state.before(retention.dividedBy(PINNED_AT_PART_OF_RETENTION)),
                        Integer.MAX_VALUE));
    started = true;
    threads.run(pin);
    threads.repeat(() -> pause, pin);
    threads.repeat(() -> TEMP_PAUSE_MILLIS, () -> attempt(this::freeTemps));
  }

  /** Nobody knows for how long the server will be down, and 'sga gc' may run meanwhile. */
  @Override
  public void close() {
    threads.end();
    if (started) {
      attempt(() -> pin(Long.MAX_VALUE, MOST_PINS_AT_THE_END));
    }
  }

  private synchronized void pin(long madeBefore, int most) throws IOException {
    Set<PlacedTree> trees = new HashSet<>();
    Set<CommandState> mayRun =
        EnumSet.complementOf(
            EnumSet.of(CommandState.SUCCEEDED, CommandState.FAILED, CommandState.CANCELLED));
    Set<String> submissions = new HashSet<>(state.submissions().having(mayRun));
    List<Long> needed = state.commands().stillNeeded(madeBefore);
    for (long number : needed.subList(0, Math.min(most, needed.size()))) {
      StoredCommand command = state.commands().find(number).map(CommandRow::command).orElse(null);
      if (command != null && command.ending() != null) {
        submissions.add(command.submission());
        command.view().ifPresent(trees::add);
        layerTree(command).ifPresent(trees::add);
      }
    }
    for (String submission : submissions) {
      trees.addAll(state.submissions().trees(submission));
    }
    for (Sga sga : sgas.all()) {
      String name = sga.identity().name();
      FileStore store = sga.store().orElse(null);
      List<Pin> wanted =
          trees.stream()
              .filter(tree -> tree.sga().equals(name))
              .map(tree -> Pin.ofTree(tree.hash()))
              .toList();
      // A list that has been cut short would let go of the pins that it leaves out.
      if (store != null && needed.size() <= most) {
        pins.computeIfAbsent(name, key -> new Pins(store.files(), owner)).holdOnly(wanted);
      }
    }
  }

  private Optional<PlacedTree> layerTree(StoredCommand command) throws IOException {
    try {
      return Optional.ofNullable(layers.of(command).tree());
    } catch (StoreException gone) {
      return Optional.empty();
    }
  }

  private void freeTemps() throws IOException {
    for (TempTable.Read read : state.temps().recentlyRead()) {
      List<StoredCommand> free = new ArrayList<>();
      state.transact(() -> decide(read).ifPresent(free::add));
      for (StoredCommand maker : free) {
        // After a power cut, no new reader may count on what is about to go.
        state.sync();
        PlacedTree tree = requireNonNull(layers.of(maker).tree());
        snapshots.trees(tree).freeTemporary(tree.hash(), PathPatterns.of(maker.spec().temps()));
      }
    }
  }

  /**
   * Marks a command's temps as freed if they have served, and returns it if they can be deleted
   * now.
   */
  private Optional<StoredCommand> decide(TempTable.Read read) throws IOException {
    CommandRow maker =
        state.commands().find(read.number()).filter(row -> row.state().hasEnded()).orElse(null);
    if (maker == null || state.temps().setAsideIfNeeded(read.number())) {
      return Optional.empty();
    }
    CommandSpec spec = maker.command().spec();
    DeclaredPaths temps = new DeclaredPaths(spec.temps());
    // A layer that holds part of a temp as it came shares its content, which the retention then
    // frees.
    boolean shared = !temps.overlapping(spec.inputs()).isEmpty();
    for (CommandRow reader : state.edges().readersOf(read.number())) {
      if (!reader.command().submission().equals(maker.command().submission())
          && read.at() > state.before(LATE_READERS)) {
        return Optional.empty();
      }
      List<String> writes = reader.command().spec().writes();
      shared |= writes.isEmpty() || !temps.overlapping(writes).isEmpty();
    }
    state.temps().add(read.number(), true);
    return shared ? Optional.empty() : Optional.of(maker.command());
  }

  private static void attempt(Chore chore) {
    try {
      chore.run();
    } catch (IOException e) {
      LOG.warn("The upkeep of graphs' files failed, and will be repeated: {}", e.getMessage());
    }
  }
}
