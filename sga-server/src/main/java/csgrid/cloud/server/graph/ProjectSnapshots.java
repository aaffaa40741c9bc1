package csgrid.cloud.server.graph;

import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.ProjectSelection;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.SnapshotTime;
import csgrid.cloud.server.sga.Sender;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.state.WrittenPaths.Written;
import csgrid.cloud.server.work.KeyedLocks;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.StoredTree;
import csgrid.cloud.store.TreeBuilder;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.BoundedCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes each submission's snapshot when an SGA first needs it, and copies trees between SGAs. */
public final class ProjectSnapshots {
  private static final int SNAPSHOTS_REMEMBERED = 16;

  private final BoundedCache<Object, ProjectSnapshot> retaken =
      new BoundedCache<>(SNAPSHOTS_REMEMBERED, snapshot -> 1);
  private final ServerState state;
  private final SgaRegistry sgas;
  private final Supplies supplies;
  private final ProjectLocks locks;
  private final Path serverFolder;
  private final KeyedLocks taking = new KeyedLocks();

  public ProjectSnapshots(
      ServerState state,
      SgaRegistry sgas,
      Supplies supplies,
      ProjectLocks locks,
      Path serverFolder) {
    this.state = state;
    this.sgas = sgas;
    this.supplies = supplies;
    this.locks = locks;
    this.serverFolder = serverFolder;
  }

  /** The snapshot of a generation. If it has to be taken now, it goes to this SGA's store. */
  public ProjectSnapshot get(
      StoredSubmission submission, long generation, Sga sga, Consumer<String> warnings)
      throws IOException {
    Optional<ProjectSnapshot> known = state.submissions().snapshot(submission.id(), generation);
    if (known.isPresent()) {
      return known.get();
    }
    return taking.holding(
        submission.id(),
        () -> {
          ProjectSnapshot snapshot =
              state.submissions().snapshot(submission.id(), generation).orElse(null);
          if (snapshot == null) {
            snapshot =
                generation == 0
                    ? take(submission, sga, warnings)
                    : locks.inStep(submission, () -> retake(submission, generation, sga, warnings));
            state.submissions().saveSnapshot(submission.id(), generation, snapshot);
          }
          return snapshot;
        });
  }

  /** Makes sure that an SGA's store has a tree, and starts its retention there again. */
  public String bring(PlacedTree tree, Sga sga) throws IOException {
    FileStore store = storeOf(sga);
    if (!store.trees().keep(tree.hash())) {
      TreeStore home = trees(tree);
      if (!home.keep(tree.hash())) {
        throw new StoreException("Its files are older than sga_storage_retention, and are gone");
      }
      home.copyTo(tree.hash(), store);
    }
    return tree.hash();
  }

  /** The store that has a tree. */
  public TreeStore trees(PlacedTree tree) throws IOException {
    return storeOf(sgas.get(tree.sga())).trees();
  }

  static FileStore storeOf(Sga sga) throws StoreException {
    return sga.store()
        .orElseThrow(
            () -> new StoreException("The SGA " + sga.identity().name() + " has no store"));
  }

  /**
   * The submissions of one retry that select the same files share one look, until a result comes.
   */
  private ProjectSnapshot retake(
      StoredSubmission submission, long generation, Sga sga, Consumer<String> warnings)
      throws IOException {
    Submission request = submission.request();
    Object key =
        List.of(
            generation,
            submission.project(),
            request.inputs(),
            request.excludes(),
            String.valueOf(request.upload()));
    ProjectSnapshot now = retaken.find(key);
    if (now == null || !state.written().since(submission.project(), now.takenAt()).isEmpty()) {
      now = retaken.keep(key, take(submission, sga, warnings));
    }
    Optional<ProjectSnapshot> first = state.submissions().snapshot(submission.id(), 0);
    return first.isPresent() ? withoutLaterResults(submission, now, first.get(), sga) : now;
  }

  private ProjectSnapshot take(StoredSubmission submission, Sga sga, Consumer<String> warnings)
      throws IOException {
    Submission request = submission.request();
    Sender sender = supplies.senderOf(submission);
    FileStore store = storeOf(sga);
    SnapshotTime time =
        sender.sentAt().orElseGet(() -> new SnapshotTime(state.mark(), System.currentTimeMillis()));
    String tree = sender.sentTree(request.project(), store).orElse(null);
    if (tree == null) {
      Path project = sender.open(request.project()).toRealPath();
      StoredTree stored =
          locks.reading(
              project,
              () -> {
                // During the wait, a result may have put a link in the project's place.
                RealPath now = RealPath.of(sender.open(request.project()));
                return store.trees().snapshot(now, selection(now.path(), request));
              });
      stored.warnings().forEach(warnings);
      tree = stored.hash();
    }
    PlacedTree placed = new PlacedTree(tree, sga.identity().name());
    return new ProjectSnapshot(time.serverMicros(), time.clientMillis(), placed, placed, Map.of());
  }

  private PathFilter selection(Path project, Submission request) throws IOException {
    PathFilter chosen = ProjectSelection.of(project, request);
    Path own = serverFolder.toRealPath();
    if (own.equals(project)) {
      throw new StoreException(project + " is the server's own folder. Give another --project");
    }
    // It holds the token and other commands' output.
    return own.startsWith(project)
        ? chosen.without(TreePath.of(project.relativize(own).toString()))
        : chosen;
  }

  /**
   * A retry gets what its user has mended, but not what it or later commands have written since it
   * was submitted. What earlier ones have written comes from their layers, as it did the first
   * time.
   */
  private ProjectSnapshot withoutLaterResults(
      StoredSubmission submission, ProjectSnapshot now, ProjectSnapshot first, Sga sga)
      throws IOException {
    List<Written> results = state.written().since(submission.project(), first.takenAt());
    if (results.isEmpty() || !trees(first.held()).keep(first.held().hash())) {
      return now;
    }
    TreeStore trees = storeOf(sga).trees();
    String held = now.held().hash();
    String old = bring(first.held(), sga);
    Set<Long> own = new HashSet<>(state.commands().numbersOf(submission.id()));
    // A command that names no inputs may have failed for want of a file that another has made
    // since.
    Predicate<Long> undoesNew =
        submission.request().inputs().isEmpty() ? own::contains : number -> true;
    TreeBuilder given = trees.newTree(held);
    Set<TreePath> undone = new HashSet<>();
    Map<String, Long> edited = new HashMap<>();
    Collections.reverse(results);
    for (Written result : results) {
      TreePath path = result.path();
      FileVersion found = trees.find(held, path).orElse(null);
      FileVersion before = trees.find(old, path).orElse(null);
      FileVersion written = result.version();
      if (!isAsWritten(found, written)) {
        if (found != null) {
          edited.put(path.toString(), result.number());
        }
      } else if (before != null && !(before.isFolder() && found != null && found.isFolder())) {
        given.copy(old, path, path);
      } else if (before == null
          && undoesNew.test(result.number())
          && holdsOnly(trees, held, path, undone)) {
        given.remove(path);
        undone.add(path);
      }
    }
    return new ProjectSnapshot(
        now.takenAt(),
        now.diskMillis(),
        now.held(),
        new PlacedTree(given.save(), now.held().sga()),
        edited);
  }

  private static boolean isAsWritten(@Nullable FileVersion found, @Nullable FileVersion written) {
    return written == null ? found == null : written.hasContentOf(found);
  }

  private static boolean holdsOnly(TreeStore trees, String tree, TreePath top, Set<TreePath> paths)
      throws IOException {
    return trees.list(tree, PathPatterns.of(List.of("./" + top))).stream()
        .map(version -> version.entry().path())
        .allMatch(path -> path.equals(top) || paths.contains(path));
  }
}
