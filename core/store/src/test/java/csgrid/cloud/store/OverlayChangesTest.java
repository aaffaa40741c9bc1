package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A result made from an upper folder, in which "a" was made anew and "b" became a file. */
class OverlayChangesTest {
  private static final Set<TreePath> HIDDEN = Set.of(TreePath.of("a/deep"), TreePath.of("a"));

  @TempDir Path temp;
  private final FileStore store =
      new FileStore(new InMemoryObjectStore(), new InMemoryObjectStore());
  private TreeCheckout upper;

  @BeforeEach
  void run() throws IOException {
    Path project = temp.resolve("project");
    for (String name : List.of("a/deep/1", "a/same", "a/z", "b/1", "c/untouched")) {
      Files.createDirectories(project.resolve(name).getParent());
      Files.writeString(project.resolve(name), name);
    }
    Path added = temp.resolve("upper");
    Files.createDirectories(added.resolve("a"));
    Files.copy(
        project.resolve("a/same"), added.resolve("a/same"), StandardCopyOption.COPY_ATTRIBUTES);
    Files.writeString(added.resolve("b"), "a file now");
    String tree = store.trees().snapshot(project, PathFilter.all()).hash();
    upper = store.trees().at(tree, added, (hash, fetch) -> fetch.get());
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void itListsWhatAWholeCopyWould() throws IOException {
    StoredOutputs stored =
        upper.storeAdditions(HIDDEN, temp.resolve("logs"), OutputFilter.EVERYTHING);

    assertThat(stored.changes().changed()).map(Entry::path).containsExactly(inProject("b"));
    assertThat(stored.changes().removed())
        .containsExactly(
            inProject("a/deep"), inProject("a/deep/1"), inProject("a/z"), inProject("b/1"));
    assertThat(stored.left().map(TreePath::toString))
        .containsOnly("a", "a/same", "b", "c", "c/untouched");
  }

  @Test
  void aDeclaredOutputInAFolderThatBecameAFileIsGone() throws IOException {
    TreePath output = TreePath.of("b/1");
    OutputFilter declared =
        new OutputFilter() {
          @Override
          public boolean covers(TreePath path) {
            return path.startsWith(output);
          }

          @Override
          public boolean reaches(TreePath folder) {
            return covers(folder) || output.startsWith(folder);
          }
        };

    StoredOutputs stored = upper.storeAdditions(HIDDEN, temp.resolve("logs"), declared);

    assertThat(stored.changes().changed()).isEmpty();
    assertThat(stored.changes().removed()).containsExactly(inProject("b/1"));
    assertThat(stored.left()).doesNotContain(output);
  }

  private static TreePath inProject(String path) {
    return TreeStore.PROJECT.resolve(path);
  }
}
