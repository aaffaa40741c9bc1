package csgrid.cloud.server.graph;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.sga.TaskResult;
import csgrid.cloud.server.state.Layer;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.store.TreeBuilder;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Makes and keeps what each command leaves for later ones. */
public final class Layers {
  private final ServerState state;
  private final SgaRegistry sgas;

  /** A layer, and the declared outputs that the command did not leave. */
  public record Made(Layer layer, List<String> missing) {}

  public Layers(ServerState state, SgaRegistry sgas) {
    this.state = state;
    this.sgas = sgas;
  }

  /**
   * For a command that has a result. One that is in no graph gets its layer when it is first asked
   * for.
   */
  public Layer of(StoredCommand command) throws IOException {
    Optional<Layer> known = state.attachments().layer(command.number());
    if (known.isPresent()) {
      return known.get();
    }
    Layer layer = make(command, sgas.get(command.sga()).result(command.taskId())).layer();
    state.transact(
        () -> {
          if (state.commands().task(command.taskId()).isPresent()) {
            state.attachments().saveLayer(command.number(), layer);
          }
        });
    return layer;
  }

  /** Reads no file's content: a layer only names what the result and the command's tree hold. */
  public static Made make(StoredCommand command, TaskResult result) throws IOException {
    TaskResult.Stored stored = result.stored().orElse(null);
    if (stored == null) {
      return new Made(Layer.IN_PLACE, List.of());
    }
    TreeStore trees = stored.store().trees();
    List<String> writes = command.spec().writes();
    PathPatterns declared = writes.isEmpty() ? PathPatterns.all() : PathPatterns.of(writes);
    Changes all = result.changes().orElseThrow();
    Changes changes = all.within(declared);
    DeclaredPaths inputs = new DeclaredPaths(command.spec().inputs());
    List<String> replaced = new ArrayList<>();
    List<String> merged = new ArrayList<>();
    for (String path : writes) {
      (inputs.include(path) || isFile(path, changes, stored) ? replaced : merged).add(path);
    }
    TreeBuilder builder = trees.newTree(null);
    addFoldersOnTheWay(builder, changes, stored);
    String tree =
        builder
            .copy(stored.tree(), PathPatterns.of(replaced))
            .apply(stored.tree(), stored.changes())
            .save();
    if (changes.paths().size() < all.paths().size()) {
      tree = trees.select(tree, declared);
    }
    List<String> removed =
        changes.paths().stream()
            .filter(path -> changes.written(path).isEmpty())
            .map(TreePath::toString)
            .toList();
    // A folder or pattern to which it added nothing is still there if it was given it.
    Set<String> absent = new HashSet<>(trees.unmatched(stored.tree(), PathPatterns.of(merged)));
    absent.addAll(replaced);
    List<String> missing =
        trees.unmatched(tree, declared).stream().filter(absent::contains).toList();
    boolean blank = changes.isEmpty() && replaced.isEmpty();
    return new Made(
        new Layer(new PlacedTree(tree, command.sga()), replaced, removed, merged, blank), missing);
  }

  private static boolean isFile(String text, Changes changes, TaskResult.Stored stored)
      throws IOException {
    TreePath path = TreePath.parse(text);
    Optional<FileVersion> version =
        changes.paths().contains(path)
            ? changes.written(path)
            : stored.store().trees().find(stored.tree(), path);
    return !PathPatterns.isPattern(text) && version.filter(found -> !found.isFolder()).isPresent();
  }

  /** So that they keep their modes. */
  private static void addFoldersOnTheWay(
      TreeBuilder builder, Changes changes, TaskResult.Stored stored) throws IOException {
    Set<TreePath> folders = new TreeSet<>();
    changes.paths().stream()
        .filter(path -> changes.written(path).isPresent())
        .forEach(path -> folders.addAll(path.ancestors()));
    for (TreePath path : folders) {
      Entry folder =
          stored.store().trees().find(stored.tree(), path).map(FileVersion::entry).orElse(null);
      if (folder != null && folder.kind() == Entry.Kind.FOLDER) {
        builder.add(folder);
      }
    }
  }
}
