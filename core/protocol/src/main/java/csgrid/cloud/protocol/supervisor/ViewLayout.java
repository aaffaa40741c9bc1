package csgrid.cloud.protocol.supervisor;

import static csgrid.cloud.files.Shell.quote;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.view.RootFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the calls of view.sh that each put something at a path of one step's view.
 *
 * <p>Bubblewrap makes mount points from outside the view, and follows links as it does. Those of
 * the image are resolved here. The others, such as one that an earlier step has left, are known
 * only on the machine. So each call comes with a test of the folders that are shown above its path.
 */
final class ViewLayout {
  private static final String PROJECT = "\"$files\"";

  private final List<Placement> placements = new ArrayList<>();
  private final StringBuilder shared = new StringBuilder();
  private final @Nullable RootFiles root;

  /** Without a root, the paths are the machine's. */
  ViewLayout(@Nullable RootFiles root) {
    this.root = root;
  }

  void makeFolder(String path) throws IOException {
    add("make_folder", path, null);
  }

  /** The script shows this folder by itself, and it lasts from step to step. */
  void noteHome(String path) throws IOException {
    add(":", path, "\"$scratch/home\" ''");
  }

  void showNames(String file) throws IOException {
    add("show_names " + file, "/etc/" + file, null);
  }

  /** The source is a word of shell. */
  void showReadOnly(String source, String path) throws IOException {
    add("show ro " + source, path, source + " ''");
  }

  void showProject(String path) throws IOException {
    add("show rw " + PROJECT, path, PROJECT + " ''");
  }

  void share(String path) throws IOException {
    String target = add("share " + quote(path), path, PROJECT + " " + quote(path));
    shared.append("\"$1\" ").append(quote(path)).append(' ').append(target).append('\n');
  }

  /** Outer paths come first, so that none is hidden. */
  String functions() {
    placements.sort(Comparator.comparingInt(placement -> placement.path.depth()));
    Map<TreePath, List<String>> testsAt = new HashMap<>();
    StringBuilder calls = new StringBuilder();
    StringBuilder targets = new StringBuilder();
    for (Placement next : placements) {
      List<String> tests = new ArrayList<>();
      for (int depth = 0; depth <= next.path.depth(); depth++) {
        tests.addAll(testsAt.getOrDefault(next.path.prefix(depth), Collections.emptyList()));
      }
      calls.append("is_clear() { ").append(String.join("", tests)).append(":; }\n");
      calls.append(next.call).append(' ').append(next.target).append('\n');
      targets.append("\"$1\" ").append(quote("/" + next.path)).append('\n');
      if (next.content != null) {
        testsAt
            .computeIfAbsent(next.path, path -> new ArrayList<>())
            .add("shows_no_link " + next.content + " " + next.target + " \"$1\" && ");
      }
    }
    return "show_files() {\n"
        + calls
        + "}\neach_target() {\n"
        + targets
        + "}\neach_shared() {\n:\n"
        + shared
        + "}\n";
  }

  /** Returns the word for the path, with its links followed. */
  private String add(String call, String path, @Nullable String content) throws IOException {
    String real = root == null ? "/" + TreePath.parse(path) : root.mountPoint(path);
    String target = root == null ? "\"$(on_machine " + quote(real) + ")\"" : quote(real);
    placements.add(new Placement(call, TreePath.parse(real), target, content));
    return target;
  }

  private static final class Placement {
    final String call;
    final TreePath path;
    final String target;

    /** The words for what then shows at the path: a folder of the machine, and a path in that. */
    final @Nullable String content;

    Placement(String call, TreePath path, String target, @Nullable String content) {
      this.call = call;
      this.path = path;
      this.target = target;
      this.content = content;
    }
  }
}
