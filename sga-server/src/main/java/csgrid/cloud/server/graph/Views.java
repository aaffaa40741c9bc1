package csgrid.cloud.server.graph;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.EdgeTable.Edge;
import csgrid.cloud.server.state.Launch;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.store.TreeBuilder;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Composes the tree that a command starts on, from its snapshot and earlier commands' layers. */
public final class Views {
  private final ServerState state;
  private final ProjectSnapshots snapshots;
  private final Layers layers;

  /**
   * A composed tree.
   *
   * @param freed the commands whose temporary outputs it names, but whose content is gone
   */
  public record View(Launch launch, List<StoredCommand> freed) {}

  /** An earlier command, and whether the first snapshot has its outputs already. */
  private record Source(CommandRow row, Layer layer, boolean delivered) {
    long number() {
      return row.command().number();
    }
  }

  public Views(ServerState state, ProjectSnapshots snapshots, Layers layers) {
    this.state = state;
    this.snapshots = snapshots;
    this.layers = layers;
  }

  /** Whether only an SGA that runs commands on trees can run it. */
  public boolean needsStore(StoredSubmission submission, StoredCommand command) throws IOException {
    return submission.remote()
        || submission.request().mode().reuse()
        || command.spec().document() != null
        || !command.spec().writes().isEmpty()
        || state.edges().parentsOf(command.number()).stream().anyMatch(Edge::reads);
  }

  /** Whether it comes after a command whose changes only a new snapshot can have. */
  public boolean followsWorkInPlace(StoredSubmission submission, StoredCommand command)
      throws IOException {
    long taken =
        state
            .submissions()
            .snapshot(submission.id(), command.run().generation())
            .map(ProjectSnapshot::takenAt)
            .orElse(0L);
    for (Edge edge : state.edges().parentsOf(command.number())) {
      CommandRow parent =
          edge.follows() && edge.met() ? state.commands().find(edge.parent()).orElse(null) : null;
      if (parent != null && !parent.wasDeliveredBefore(taken) && isInProject(parent, submission)) {
        if (layers.of(parent.command()).tree() == null) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Empty if some command before it has no layer yet.
   *
   * @param shared the trees that like commands were given a moment ago
   */
  public Optional<View> compose(
      StoredSubmission submission, StoredCommand command, Sga sga, Map<Object, String> shared)
      throws IOException {
    CommandSpec spec = command.spec();
    List<Edge> edges = state.edges().parentsOf(command.number());
    boolean takesAll =
        spec.inputs().isEmpty() || spec.inputs().equals(submission.request().inputs());
    if (edges.isEmpty()
        && spec.writes().isEmpty()
        && takesAll
        && !submission.request().mode().reuse()) {
      return Optional.of(new View(Launch.PLAIN, List.of()));
    }
    ProjectSnapshot snapshot =
        snapshots.get(submission, command.run().generation(), sga, warning -> {});
    ProjectSnapshot first = state.submissions().snapshot(submission.id(), 0).orElse(snapshot);
    Map<Long, Source> sources = readFrom(submission, command, first).orElse(null);
    List<Long> lineage =
        sources == null ? null : lineage(submission, command, first, snapshot).orElse(null);
    if (sources == null || lineage == null) {
      return Optional.empty();
    }
    List<StoredCommand> freed = freedAmong(sources.values(), new DeclaredPaths(spec.inputs()));
    if (freed.stream()
        .anyMatch(parent -> isElsewhere(requireNonNull(sources.get(parent.number())), sga))) {
      // What is gone cannot be copied to this SGA's store, not even to look for a match.
      return Optional.of(new View(Launch.PLAIN, freed));
    }
    addLineage(lineage, sources);
    boolean linked = !edges.isEmpty() || !spec.writes().isEmpty();
    PlacedTree base = linked ? snapshot.given() : snapshot.held();
    Object key =
        List.of(
            base,
            spec.inputs(),
            spec.folders(),
            List.copyOf(sources.keySet()),
            sources.values().stream().map(Source::layer).toList());
    String tree = shared.get(key);
    if (tree == null) {
      tree = build(submission, spec, snapshot, snapshots.bring(base, sga), sources.values(), sga);
      refuseMissingInputs(spec, ProjectSnapshots.storeOf(sga).trees(), tree);
      shared.put(key, tree);
    }
    return Optional.of(
        new View(new Launch(new PlacedTree(tree, sga.identity().name()), lineage), freed));
  }

  /**
   * A parent that has written a folder leaves earlier writers' files in it, so those are linked
   * too.
   */
  private Optional<Map<Long, Source>> readFrom(
      StoredSubmission submission, StoredCommand command, ProjectSnapshot first)
      throws IOException {
    Map<Long, Source> sources = new TreeMap<>();
    for (boolean relink = true; relink; ) {
      relink = false;
      for (Edge edge : state.edges().parentsOf(command.number())) {
        CommandRow row =
            !edge.reads() || sources.containsKey(edge.parent())
                ? null
                : state.commands().find(edge.parent()).orElse(null);
        if (row != null && !hasGiven(edge)) {
          return Optional.empty();
        } else if (row != null && !isSpent(row, first)) {
          Layer layer = layers.of(row.command());
          sources.put(
              edge.parent(), new Source(row, layer, row.wasDeliveredBefore(first.takenAt())));
          relink |= layer.merged().stream().anyMatch(path -> !PathPatterns.isPattern(path));
        }
      }
      if (relink) {
        Linker linker = new Linker(state, submission, ProjectContents.of(first, snapshots));
        state.transact(() -> linker.link(command));
      }
    }
    return Optional.of(sources);
  }

  private void addLineage(List<Long> lineage, Map<Long, Source> sources) throws IOException {
    for (long number : lineage) {
      CommandRow row = state.commands().find(number).orElse(null);
      if (row != null) {
        sources.putIfAbsent(number, new Source(row, layers.of(row.command()), false));
      }
    }
  }

  /** Whether its layer has expired, which does no harm since the snapshot has its files. */
  private boolean isSpent(CommandRow row, ProjectSnapshot first) throws IOException {
    if (!row.wasDeliveredBefore(first.takenAt()) || !row.command().spec().temps().isEmpty()) {
      return false;
    }
    PlacedTree tree = layers.of(row.command()).tree();
    return tree == null || !snapshots.trees(tree).keep(tree.hash());
  }

  /** In a dry run, a draft that would be reused has a layer. */
  private boolean hasGiven(Edge edge) throws IOException {
    return edge.met()
        || (state
                .commands()
                .find(edge.parent())
                .filter(row -> row.state() == CommandState.DRAFT)
                .isPresent()
            && state.attachments().layer(edge.parent()).isPresent());
  }

  /**
   * The commands whose changes it gets because it comes after them. With inputs of its own those
   * are its parents that declare nothing. With none they are all its ancestors.
   */
  private Optional<List<Long>> lineage(
      StoredSubmission submission,
      StoredCommand command,
      ProjectSnapshot first,
      ProjectSnapshot latest)
      throws IOException {
    boolean deep = command.spec().inputs().isEmpty();
    Deque<Long> next = new ArrayDeque<>();
    for (Edge edge : state.edges().parentsOf(command.number())) {
      if (!hasGiven(edge)) {
        return Optional.empty();
      } else if (edge.follows()) {
        next.add(edge.parent());
      }
    }
    Set<Long> seen = new HashSet<>();
    Set<Long> inherited = new HashSet<>();
    Set<Long> lineage = new TreeSet<>();
    while (!next.isEmpty()) {
      long number = next.remove();
      CommandRow row = seen.add(number) ? state.commands().find(number).orElse(null) : null;
      if (row == null || !isLacking(row, submission, first, latest)) {
        continue;
      }
      StoredCommand earlier = row.command();
      if ((deep || earlier.spec().writes().isEmpty()) && changesSomething(earlier)) {
        lineage.add(number);
      }
      if (deep && !inherited.contains(number)) {
        addAncestors(earlier, next, inherited);
      }
    }
    return Optional.of(List.copyOf(lineage));
  }

  /**
   * One that got the whole project has done this walk already, so a long chain is not walked again.
   */
  private void addAncestors(StoredCommand command, Deque<Long> next, Set<Long> inherited)
      throws IOException {
    Launch launch = command.launch();
    if (launch != null && launch.view() != null && command.spec().inputs().isEmpty()) {
      inherited.addAll(launch.lineage());
      next.addAll(launch.lineage());
    } else {
      state.edges().parentsOf(command.number()).forEach(edge -> next.add(edge.parent()));
    }
  }

  /** A retry's snapshot leaves out the results of graphs' commands, but has those of others. */
  private boolean isLacking(
      CommandRow row, StoredSubmission submission, ProjectSnapshot first, ProjectSnapshot latest)
      throws IOException {
    long taken = (row.command().view().isPresent() ? first : latest).takenAt();
    boolean hasResult = row.command().ending() != null || row.state() == CommandState.DRAFT;
    return hasResult && !row.wasDeliveredBefore(taken) && isInProject(row, submission);
  }

  private boolean changesSomething(StoredCommand command) throws IOException {
    Layer layer = layers.of(command);
    return layer.tree() != null && !layer.blank();
  }

  private boolean isInProject(CommandRow row, StoredSubmission submission) throws IOException {
    return state.submissions().of(row.command()).project().equals(submission.project());
  }

  private List<StoredCommand> freedAmong(Collection<Source> sources, DeclaredPaths inputs)
      throws IOException {
    List<StoredCommand> freed = new ArrayList<>();
    for (Source source : sources) {
      StoredCommand parent = source.row().command();
      if (!inputs.overlapping(parent.spec().temps()).isEmpty()
          && state.temps().isFreed(parent.number())) {
        freed.add(parent);
      }
    }
    return freed;
  }

  private String build(
      StoredSubmission submission,
      CommandSpec spec,
      ProjectSnapshot snapshot,
      String base,
      Collection<Source> sources,
      Sga sga)
      throws IOException {
    TreeStore trees = ProjectSnapshots.storeOf(sga).trees();
    boolean whole = spec.inputs().isEmpty();
    TreeBuilder view = trees.newTree(whole ? base : null);
    boolean changed = !whole || !sources.isEmpty();
    for (String folder : spec.folders()) {
      TreePath path = TreePath.parse(folder);
      if (!whole || trees.find(base, path).isEmpty()) {
        view.add(Entry.folder(path, 0777 & ~submission.request().umask(), snapshot.diskMillis()));
        changed = true;
      }
    }
    if (!whole) {
      view.copy(base, PathPatterns.of(spec.inputs()));
    }
    DeclaredPaths inputs = new DeclaredPaths(whole ? List.of(".") : spec.inputs());
    DeclaredPaths laid = new DeclaredPaths(List.of());
    for (Source source : sources) {
      List<String> paths = toLay(source, whole, inputs, laid);
      laid.addAll(paths);
      lay(view, source, paths, whole ? paths : inputs.overlapping(paths), sga);
      for (Map.Entry<String, Long> edit : snapshot.edited().entrySet()) {
        if (edit.getValue() == source.number() && inputs.include(edit.getKey())) {
          view.copy(base, TreePath.parse(edit.getKey()), TreePath.parse(edit.getKey()));
        }
      }
    }
    return changed ? view.save() : base;
  }

  /** Which of a source's declared paths are taken from its layer. */
  private static List<String> toLay(
      Source source, boolean whole, DeclaredPaths inputs, DeclaredPaths laid) {
    CommandSpec writer = source.row().command().spec();
    if (writer.writes().isEmpty()) {
      return List.of(".");
    } else if (whole) {
      // Temps are freed once their readers have succeeded, and one that names no input is no
      // reader.
      return writer.outputs();
    }
    // The snapshot has a delivered output with its user's edits, unless something covers it.
    boolean inSnapshot =
        source.delivered()
            && laid.overlapping(writer.outputs()).isEmpty()
            && Collections.disjoint(
                inputs.overlapping(writer.temps()), inputs.overlapping(writer.outputs()));
    return inSnapshot ? writer.temps() : writer.writes();
  }

  private void lay(
      TreeBuilder view, Source source, List<String> paths, List<String> wanted, Sga sga)
      throws IOException {
    Layer layer = source.layer();
    Set<String> declared = Set.copyOf(paths);
    for (String path : layer.replaced().stream().filter(declared::contains).toList()) {
      if (PathPatterns.isPattern(path)) {
        view.remove(PathPatterns.of(List.of(path)));
      } else {
        view.remove(TreePath.parse(path));
      }
    }
    PathPatterns covered = PathPatterns.of(paths);
    for (TreePath path :
        layer.removed().stream().map(TreePath::parse).filter(covered::matches).toList()) {
      view.remove(path);
    }
    PathPatterns taken = PathPatterns.of(wanted);
    PlacedTree tree = requireNonNull(layer.tree());
    if (isElsewhere(source, sga)) {
      // Only what is read travels. The rest may be large, or a temp that has been freed.
      tree = new PlacedTree(snapshots.trees(tree).select(tree.hash(), taken), tree.sga());
    }
    view.copy(snapshots.bring(tree, sga), taken);
  }

  private static boolean isElsewhere(Source source, Sga sga) {
    return !requireNonNull(source.layer().tree()).sga().equals(sga.identity().name());
  }

  private static void refuseMissingInputs(CommandSpec spec, TreeStore trees, String tree)
      throws IOException {
    List<String> missing = trees.unmatched(tree, PathPatterns.of(spec.inputs()));
    if (!missing.isEmpty()) {
      throw new CannotStartException(
          "Its input %s is not in the project, and the commands before it did not leave it"
              .formatted(missing.get(0)),
          true);
    }
  }
}
