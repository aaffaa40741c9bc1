package csgrid.cloud.server.graph;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.object.BoundedCache;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Recognises a command that has been run before, by a hash of all that can change its result. */
public final class Reuse {
  private static final int MOST_CANDIDATES = 3;
  private static final int TREES_REMEMBERED = 256;

  private final ServerState state;
  private final Supplies supplies;
  private final ProjectSnapshots snapshots;
  private final Layers layers;
  private final BoundedCache<String, BigInteger> sums =
      new BoundedCache<>(TREES_REMEMBERED, sum -> 1);

  /** An earlier success, and what it left. */
  public record Match(StoredCommand command, Layer layer) {}

  public Reuse(ServerState state, Supplies supplies, ProjectSnapshots snapshots, Layers layers) {
    this.state = state;
    this.supplies = supplies;
    this.snapshots = snapshots;
    this.layers = layers;
  }

  /**
   * The latest success that a command on this tree would only repeat, if its files are still
   * stored.
   */
  public Optional<Match> find(
      StoredSubmission submission, StoredCommand command, PlacedTree view, Sga sga)
      throws IOException {
    for (String recipe : recipes(submission, command, view, null, sga)) {
      for (CommandRow row : state.commands().succeededWith(recipe, MOST_CANDIDATES)) {
        try {
          Layer layer = layers.of(row.command());
          PlacedTree tree = layer.tree();
          if (tree != null && snapshots.trees(tree).keep(tree.hash())) {
            return Optional.of(new Match(row.command(), layer));
          }
        } catch (IOException gone) {
          // Running the command again is always right.
        }
      }
    }
    return Optional.empty();
  }

  /**
   * The hashes by which a success is found. A command that gets the whole project finds its own
   * outputs there the next time, so with its layer it has a second hash, for that project.
   */
  public List<String> recipes(
      StoredSubmission submission,
      StoredCommand command,
      PlacedTree view,
      @Nullable Layer layer,
      Sga sga)
      throws IOException {
    CommandSpec spec = command.spec();
    Submission request = submission.request();
    if (spec.document() != null
        || (sga.opened().isEmpty() && Supplies.bringsSoftware(request, spec))) {
      return List.of();
    }
    TreeStore trees = snapshots.trees(view);
    List<String> contents = new ArrayList<>();
    if (spec.inputs().isEmpty()) {
      BigInteger sum = sumOf(trees, view.hash());
      contents.add(sum.toString());
      if (layer != null && !spec.outputs().isEmpty()) {
        contents.add(sum.add(change(trees, view.hash(), spec, layer)).toString());
      }
    } else {
      contents.add(trees.contentKey(view.hash(), PathPatterns.of(spec.inputs())));
    }
    String software = supplies.softwareIdentity(submission, command, sga);
    List<String> recipes = new ArrayList<>();
    for (String content : contents) {
      List<Object> facts =
          List.of(
              request.user(),
              requireNonNullElse(request.sender(), ""),
              spec.command(),
              new TreeMap<>(Supplies.variables(spec)),
              software,
              new TreeSet<>(spec.outputs()),
              new TreeSet<>(spec.temps()),
              content);
      recipes.add(Hash.of(ApiJson.MAPPER.writeValueAsBytes(facts)).toString());
    }
    return recipes;
  }

  /** A sum of one hash for each path, so that a few changes to a large tree cost little. */
  private BigInteger sumOf(TreeStore trees, String tree) throws IOException {
    BigInteger sum = sums.find(tree);
    return sum != null
        ? sum
        : sums.keep(
            tree,
            trees.list(tree, PathPatterns.all()).stream()
                .map(Reuse::term)
                .reduce(BigInteger.ZERO, BigInteger::add));
  }

  private BigInteger change(TreeStore trees, String view, CommandSpec spec, Layer layer)
      throws IOException {
    PlacedTree made = requireNonNull(layer.tree());
    Changes written =
        snapshots.trees(made).changesAdding(made.hash(), PathPatterns.of(spec.outputs()));
    Set<TreePath> paths = new HashSet<>(written.paths());
    layer.removed().forEach(path -> paths.add(TreePath.parse(path)));
    BigInteger change = BigInteger.ZERO;
    for (TreePath path : paths) {
      change =
          change
              .add(written.written(path).map(Reuse::term).orElse(BigInteger.ZERO))
              .subtract(trees.find(view, path).map(Reuse::term).orElse(BigInteger.ZERO));
    }
    return change;
  }

  private static BigInteger term(FileVersion version) {
    Entry entry = version.entry();
    String facts =
        version.isFolder()
            ? ""
            : entry.kind() + " " + entry.mode() + " " + version.hash() + entry.linkTarget();
    return new BigInteger(
        1, Hash.newDigest().digest(FileNames.toBytes(entry.path() + "\0" + facts)));
  }
}
