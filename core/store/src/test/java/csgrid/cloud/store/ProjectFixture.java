package csgrid.cloud.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A project, and commands that run on real copies of its snapshots. */
abstract class ProjectFixture extends StoreFixture {
  private final AtomicInteger commands = new AtomicInteger();

  final Path project() {
    return local("project");
  }

  final Path aside() {
    return local("aside");
  }

  /** Runs a line in the project, as its user would. */
  final String user(String line) throws IOException, InterruptedException {
    return Trees.shell(project(), line);
  }

  final String snapshot() throws IOException {
    return store.trees().snapshot(project(), PathFilter.all()).hash();
  }

  /** Adds enough files for their statuses to be worth trusting, and waits until they can be. */
  static void crowd(Path folder, int files) throws IOException {
    for (int i = 0; i < files; i++) {
      Trees.write(folder.resolve("crowd/" + i), "x");
    }
    Path last = folder.resolve("crowd/" + (files - 1));
    await().until(() -> FileStatus.of(last).showsWritesAfter(System.currentTimeMillis()));
  }

  /** Runs a line on a node, and returns the key of its stored result. */
  final String attempt(String tree, String line) throws IOException, InterruptedException {
    String key = "attempt" + commands.incrementAndGet();
    try (FileStore node = new FileStore(files, results)) {
      TreeCheckout checkout = node.trees().checkout(tree, local(key), (hash, fetch) -> fetch.get());
      Trees.shell(local(key), line);
      node.saveResult(key, new byte[0], checkout.storeChanges(local("no-logs")));
    }
    return key;
  }

  final ChangeSet resultOf(String key) throws IOException {
    return store.loadResult(key).orElseThrow().changes();
  }

  final Changes run(String tree, String line) throws IOException, InterruptedException {
    return store.trees().changes(tree, resultOf(attempt(tree, line)), TreeStore.PROJECT);
  }

  final ApplyReport apply(Changes changes) throws IOException {
    return changes.applyTo(project(), aside());
  }

  static List<String> clashes(ApplyReport report) {
    assertThat(report.failures()).isEmpty();
    return report.clashes().keySet().stream().map(TreePath::toString).toList();
  }

  /** Every path with its kind, mode and content, but no times. Names are spelt as in a URI. */
  static Map<String, String> state(Path folder) throws IOException {
    Map<String, String> state = new TreeMap<>();
    int start = folder.toUri().getRawPath().length();
    for (Path path : Trees.walk(folder)) {
      if (!path.equals(folder)) {
        String mode =
            Integer.toOctalString((Integer) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS));
        String content =
            Files.isSymbolicLink(path)
                ? Files.readSymbolicLink(path).toString()
                : Files.isDirectory(path) ? "" : new String(Files.readAllBytes(path), UTF_8);
        state.put(
            path.toUri().getRawPath().substring(start).replaceAll("/$", ""), mode + " " + content);
      }
    }
    return state;
  }
}
