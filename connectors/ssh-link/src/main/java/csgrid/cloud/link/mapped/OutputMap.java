package csgrid.cloud.link.mapped;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.FileMaps;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Says where on the server a path of the machine belongs. The most specific entry decides. */
public final class OutputMap {
  private static final Path ROOT = Paths.get("/");

  private final TreeMap<TreePath, Path> serverPaths = new TreeMap<>();

  private OutputMap(Map<String, TreePath> entries) {
    entries.forEach((server, remote) -> serverPaths.put(remote, real(Paths.get(server))));
  }

  public static OutputMap of(Task task) {
    return new OutputMap(requireNonNull(task.fileMaps()).outputs());
  }

  /** For the logs and the result. A host may name their folder only among the inputs. */
  public static Optional<OutputMap> holdingLogsOf(Task task) {
    FileMaps maps = requireNonNull(task.fileMaps());
    OutputMap outputs = new OutputMap(maps.outputs());
    OutputMap chosen =
        outputs.treeOf(task.outputFolder()).isPresent() ? outputs : new OutputMap(maps.inputs());
    return chosen.treeOf(task.outputFolder()).map(tree -> chosen);
  }

  /** The entries that no other one contains. */
  public List<TreePath> outermost() {
    List<TreePath> trees = new ArrayList<>();
    for (TreePath tree : serverPaths.keySet()) {
      if (trees.isEmpty() || !tree.startsWith(trees.get(trees.size() - 1))) {
        trees.add(tree);
      }
    }
    return trees;
  }

  Optional<TreePath> treeOf(TreePath path) {
    TreePath tree = path;
    while (!serverPaths.containsKey(tree) && tree.depth() > 0) {
      tree = tree.parent();
    }
    return Optional.of(tree).filter(serverPaths::containsKey);
  }

  /** For a path that some entry covers. */
  public Path serverPathOf(TreePath path) {
    TreePath tree = treeOf(path).orElseThrow(IllegalStateException::new);
    return requireNonNull(serverPaths.get(tree)).resolve(FileNames.toPath(path.below(tree)));
  }

  Collection<Path> serverPaths() {
    return serverPaths.values();
  }

  /** The deepest folder that exists and holds every entry. */
  Path commonFolder() {
    Path folder = serverPaths.isEmpty() ? ROOT : serverPaths.firstEntry().getValue();
    while (!Files.isDirectory(folder) || !holdsAll(folder)) {
      folder = requireNonNull(folder.getParent());
    }
    return folder;
  }

  private boolean holdsAll(Path folder) {
    return serverPaths.values().stream().allMatch(path -> path.startsWith(folder));
  }

  /** The host may name a folder through links. No other link is followed. */
  private static Path real(Path named) {
    Path parent = named.getParent();
    try {
      return Files.isDirectory(named) || parent == null
          ? named.toRealPath()
          : real(parent).resolve(named.getFileName()).normalize();
    } catch (IOException goneMeanwhile) {
      return named.normalize();
    }
  }
}
