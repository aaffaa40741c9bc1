package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileTree;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import csgrid.cloud.server.graph.Layers;
import csgrid.cloud.server.graph.ProjectSnapshots;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.state.WrittenPaths.Written;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out what an ended command's result changes in its project. The results of a graph come in
 * any order, so each path is compared with what the last command to be delivered put there.
 */
public final class ProjectChanges {
  private final ServerState state;
  private final SgaRegistry sgas;
  private final Layers layers;
  private final ProjectSnapshots snapshots;

  public ProjectChanges(
      ServerState state, SgaRegistry sgas, Layers layers, ProjectSnapshots snapshots) {
    this.state = state;
    this.sgas = sgas;
    this.layers = layers;
    this.snapshots = snapshots;
  }

  /**
   * All that it made, but for its temps. Empty if it never ran, or worked in the project itself.
   */
  public Optional<Changes> all(StoredCommand command) throws IOException {
    if (command.view().isEmpty()) {
      return command.sga().isEmpty()
          ? Optional.empty()
          : sgas.get(command.sga()).result(command.taskId()).changes();
    }
    PlacedTree tree = state.attachments().layer(command.number()).map(Layer::tree).orElse(null);
    return tree == null
        ? Optional.empty()
        : Optional.of(
            snapshots
                .trees(tree)
                .changesAdding(tree.hash(), PathPatterns.all())
                .without(PathPatterns.of(command.spec().temps())));
  }

  /** What the project still lacks. What was applied before is the user's now, and is left alone. */
  public Optional<Changes> owed(StoredSubmission submission, StoredCommand command)
      throws IOException {
    Optional<Changes> all = all(command);
    if (all.isEmpty()) {
      return all;
    }
    Changes changes =
        command.view().isPresent() ? rebase(submission, command, all.get()) : all.get();
    List<PathProblem> left = requireNonNull(command.ending()).unfetched();
    return Optional.of(
        left.isEmpty() || left.get(0).path().equals(PathProblems.WHOLE)
            ? changes
            : changes.within(left.stream().map(problem -> TreePath.of(problem.path())).toList()));
  }

  /**
   * The paths that it writes or deletes, but for the folders that it only leads through or makes.
   */
  Set<TreePath> claims(StoredCommand command) throws IOException {
    Set<TreePath> paths = new HashSet<>();
    Changes all = all(command).orElse(null);
    if (all != null) {
      all.paths().stream()
          .filter(path -> !all.written(path).orElseThrow().isFolder())
          .forEach(paths::add);
      layers.of(command).removed().forEach(path -> paths.add(TreePath.parse(path)));
    }
    return paths;
  }

  /**
   * Notes what has been written to the project, in the transaction that records the command's end.
   */
  void note(StoredSubmission submission, StoredCommand command, Changes applied)
      throws IOException {
    if (command.view().isEmpty()) {
      return;
    }
    Set<TreePath> left = new HashSet<>();
    requireNonNull(command.ending())
        .unfetched()
        .forEach(problem -> left.add(TreePath.parse(problem.path())));
    long now = state.mark();
    for (TreePath path : left.contains(TreePath.ROOT) ? Set.<TreePath>of() : applied.paths()) {
      if (!left.contains(path) && Collections.disjoint(left, path.ancestors())) {
        state
            .written()
            .note(
                submission.project(),
                new Written(path, command.number(), now, applied.written(path).orElse(null)));
      }
    }
  }

  private Changes rebase(StoredSubmission submission, StoredCommand command, Changes made)
      throws IOException {
    ProjectSnapshot snapshot =
        state
            .submissions()
            .snapshot(submission.id(), command.run().generation())
            .orElseThrow(() -> new StoreException("Its snapshot is no longer known"));
    Layer layer = layers.of(command);
    Project project = new Project(submission, command, snapshot, layer);
    PathPatterns temps = PathPatterns.of(command.spec().temps());
    Set<TreePath> paths = new TreeSet<>(made.paths());
    layer.removed().stream()
        .map(TreePath::parse)
        .filter(path -> !temps.matches(path))
        .forEach(paths::add);
    List<FileVersion> before = new ArrayList<>();
    List<FileVersion> written = new ArrayList<>();
    List<TreePath> removed = new ArrayList<>();
    for (TreePath path : paths) {
      FileVersion after = made.written(path).orElse(null);
      if (project.hasLater(path)) {
        continue;
      } else if (after == null) {
        removed.add(path);
      } else {
        written.add(after);
      }
      project.expected(path, after).ifPresent(before::add);
    }
    Changes changes = Changes.of(new FileTree(before), written, removed, made.contents());
    return project.declared ? changes.replacingOlderThan(snapshot.diskMillis()) : changes;
  }

  /** What the server knows of a project when one command's files are due in it. */
  private final class Project {
    final boolean declared;
    private final StoredSubmission submission;
    private final StoredCommand command;
    private final ProjectSnapshot snapshot;
    private final PathPatterns replaced;
    private final Map<TreePath, Optional<Written>> known = new HashMap<>();

    Project(
        StoredSubmission submission, StoredCommand command, ProjectSnapshot snapshot, Layer layer) {
      this.submission = submission;
      this.command = command;
      this.snapshot = snapshot;
      this.declared = !command.spec().writes().isEmpty();
      this.replaced = PathPatterns.of(layer.replaced());
    }

    /** Whether a later command has settled the path. One that declares nothing clashes instead. */
    boolean hasLater(TreePath path) throws IOException {
      if (!declared) {
        return false;
      }
      for (TreePath at = path; at.depth() > 0; at = at.parent()) {
        Written last = last(at).filter(each -> each.number() > command.number()).orElse(null);
        if (last != null
            && (at.equals(path) || last.version() == null || !last.version().isFolder())) {
          return true;
        }
      }
      return false;
    }

    /** What the project has at a path, unless its user has been there. */
    Optional<FileVersion> expected(TreePath path, @Nullable FileVersion after) throws IOException {
      Optional<Written> last = last(path).filter(each -> each.at() > snapshot.takenAt());
      Optional<FileVersion> version =
          declared && last.isPresent() ? last.map(Written::version) : atSubmission(path);
      // A folder that it only wrote in keeps its mode, and is made again if it has gone.
      boolean passesThrough =
          declared && after != null && after.isFolder() && !replaced.matches(path);
      return version.filter(found -> !(passesThrough && found.isFolder()));
    }

    /** What it was given counts where that came from commands whose files are in the project. */
    private Optional<FileVersion> atSubmission(TreePath path) throws IOException {
      // A retry's tree leaves out results that the project does hold.
      boolean undone =
          command.run().generation() != 0
              && last(path).filter(each -> each.at() <= snapshot.takenAt()).isPresent();
      if (undone || (declared && requireNonNull(command.launch()).lineage().isEmpty())) {
        return find(snapshot.held(), path);
      }
      Optional<FileVersion> given = find(command.view().orElseThrow(), path);
      return given.isEmpty() && declared ? find(snapshot.held(), path) : given;
    }

    private Optional<FileVersion> find(PlacedTree tree, TreePath path) throws IOException {
      return snapshots.trees(tree).find(tree.hash(), path);
    }

    private Optional<Written> last(TreePath path) throws IOException {
      if (!known.containsKey(path)) {
        known.put(path, state.written().find(submission.project(), path));
      }
      return requireNonNull(known.get(path));
    }
  }
}
