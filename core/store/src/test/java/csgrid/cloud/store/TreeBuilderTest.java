package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ChangeSetBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeBuilderTest extends ProjectFixture {
  private final TreeStore trees = store.trees();

  @Test
  void randomEditsGiveTheTreeThatBuildingAfreshDoes() throws IOException {
    Random random = new Random(1);
    NavigableMap<TreePath, Entry> model = new TreeMap<>();
    String tree = null;
    for (int round = 0; round < 40; round++) {
      TreeBuilder edit = trees.newTree(tree);
      for (int i = round % 10 == 0 ? 1500 : 3; i > 0; i--) {
        TreePath path = TreePath.of("d" + random.nextInt(6), "e" + random.nextInt(9), "f" + i);
        if (random.nextInt(round % 10 == 0 ? 2000 : 2) == 0) {
          TreePath top = path.prefix(1 + random.nextInt(3));
          edit.remove(top);
          top.removeSubtreeFrom(model.navigableKeySet());
        } else {
          Entry link = Entry.link(path, "x".repeat(1 + random.nextInt(900)), round);
          edit.add(link);
          model.put(path, link);
          path.ancestors().forEach(folder -> model.put(folder, Entry.folder(folder, 0755, 0)));
        }
      }
      tree = edit.save();

      assertThat(entries(tree, ".")).isEqualTo(List.copyOf(model.values()));
      assertThat(entries(tree, "d[12]/e?/f1*", "d3/e4"))
          .isEqualTo(
              model.values().stream()
                  .filter(entry -> entry.path().toString().matches("d[12]/e./f1.*|d3/e4.*"))
                  .toList());
    }
    TreeBuilder afresh = fresh().trees().newTree(null);
    for (Entry entry : model.values()) {
      afresh.add(entry);
    }
    assertThat(afresh.save()).isEqualTo(tree);
  }

  @Test
  void aChangeToALargeTreeCostsAFewPages() throws IOException {
    TreeBuilder large = trees.newTree(null);
    for (int i = 0; i < 50_000; i++) {
      large.add(Entry.link(TreePath.of("d", "link" + i), "target".repeat(20), 0));
    }
    String base = large.save();
    long whole = files.bytesWritten();
    files.resetCounters();

    TreeStore cold = fresh().trees();
    String next = cold.newTree(base).add(Entry.link(TreePath.of("d/link7x"), "new", 0)).save();

    assertThat(cold.find(next, TreePath.of("d/link7x"))).isPresent();
    assertThat(cold.describe(next).files()).isEqualTo(50_001);
    assertThat(files.requests()).hasSizeLessThan(10);
    assertThat(files.bytesWritten() + files.bytesRead()).isLessThan(whole / 10);
  }

  @Test
  void aResultBecomesTheTreeThatTheNextCommandSeesWithNoContentMoved() throws Exception {
    user("mkdir d; echo a >d/a; echo b >gone; seq 9000 >kept");
    String first = snapshot();
    String line = "rm -r gone d; echo file >d; seq 1000 >mid; seq 100000 >big; chmod 700 kept";
    ChangeSet result = resultOf(attempt(first, line));
    results.resetCounters();

    String second = trees.newTree(first).apply(first, result).save();

    assertThat(results.bytesRead()).isZero();
    fresh().trees().checkout(second, local("next"));
    assertThat(state(local("next"))).isEqualTo(state(local("attempt1")));
  }

  @Test
  void aTinyResultIsOneObject() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "echo cmd >out");
    apply(changes);

    assertThat(project().resolve("out")).hasContent("cmd");
    assertThat(results.requests()).containsExactly("put", "read");
  }

  @Test
  void aSelectionKeepsItsFoldersAndItsKeyIgnoresTimesAndOtherFiles() throws Exception {
    user("mkdir -m 700 d; echo a >d/a.txt; echo b >d/b.csv; echo c >c.txt");
    PathPatterns texts = PathPatterns.of(List.of("**/*.txt", "none"));
    String tree = snapshot();
    String key = trees.contentKey(tree, texts);

    assertThat(entries(trees.select(tree, texts), "."))
        .map(entry -> entry.path() + " " + (entry.mode() == 0700))
        .containsExactly("c.txt false", "d true", "d/a.txt false");
    assertThat(trees.unmatched(tree, texts)).containsExactly("none");
    assertThat(trees.changesAdding(tree, texts).paths()).hasSize(3);
    user("touch -d 2001-01-01 c.txt; echo z >d/b.csv");
    assertThat(trees.contentKey(snapshot(), texts)).isEqualTo(key);
    for (String change : List.of("chmod +x c.txt", "echo z >c.txt", "mv c.txt e.txt")) {
      user(change);
      String next = trees.contentKey(snapshot(), texts);
      assertThat(next).as(change).isNotEqualTo(key);
      key = next;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5, 300_000, CHUNK, 2 * CHUNK + 1})
  void aStreamOfUnknownSizeIsTheFileThatASnapshotStores(int size) throws IOException {
    byte[] bytes = Arrays.copyOf(Trees.random(1, 3), size);
    TreePath path = TreePath.of("f");
    Trees.write(project().resolve("f"), bytes);

    String tree =
        trees.newTree(null).addFile(path, 0644, 0, new ByteArrayInputStream(bytes)).save();
    String moved = trees.newTree(null).copy(tree, path, TreePath.of("in/g")).save();

    assertThat(
            Arrays.equals(fresh().trees().open(moved, TreePath.of("in/g")).readAllBytes(), bytes))
        .isTrue();
    assertThat(trees.find(tree, path).orElseThrow().hash())
        .isEqualTo(trees.find(snapshot(), path).orElseThrow().hash());
    assertThatThrownBy(
            () ->
                trees
                    .newTree(null)
                    .addFile(Entry.file(path, size + 1, 0644, 0), new ByteArrayInputStream(bytes)))
        .hasMessageContaining("ends before");
  }

  @Test
  void layersHideOnlyWhatLiesBelowThemAndHardLinksStayOneFile() throws Exception {
    Trees.shell(local("low"), "mkdir d o; touch d/a d/b o/old; ln -s /etc l; seq 99999 >big");
    Trees.shell(local("top"), "mkdir d o l; touch d/.wh.a o/.wh..wh..opq o/-new l/f .wh... d/.wh.");
    String low =
        trees
            .newTree(null)
            .addLocal(local("low"), TreePath.ROOT)
            .addHardLink(TreePath.of("twin"), TreePath.of("big"))
            .save();
    String top = trees.newTree(null).addLocal(local("top"), TreePath.ROOT).save();

    trees.unpack(trees.stack(List.of(low, top)), local("root"), (hash, fetch) -> fetch.get());

    assertThat(state(local("root")))
        .containsOnlyKeys("big", "twin", "d", "d/b", "o", "o/-new", "l", "l/f");
    assertThat(Files.isSameFile(local("root/big"), local("root/twin"))).isTrue();
  }

  @Test
  void freeingATemporaryOutputSparesEqualContentElsewhere() throws Exception {
    Trees.shell(local("out"), "seq 99999 >temp; cp temp other; cp temp kept");
    ChangeSetBuilder node = trees.newChanges();
    node.temporary(path -> path.name().equals("kept") ? null : path.name());
    node.addLocal(local("out"), TreeStore.PROJECT);
    String tree = trees.newTree(null).apply(null, node.build()).save();
    PathPatterns temp = PathPatterns.of(List.of("temp"));

    trees.freeTemporary(tree, temp);

    assertThat(results.names("")).hasSize(2);

    assertThat(
            trees
                .changesAdding(tree, PathPatterns.all())
                .without(temp)
                .writeInto(local("into"))
                .isComplete())
        .isTrue();
    assertThat(state(local("into"))).containsOnlyKeys("kept", "other");
  }

  private List<Entry> entries(String tree, String... patterns) throws IOException {
    return trees.list(tree, PathPatterns.of(List.of(patterns))).stream()
        .map(FileVersion::entry)
        .toList();
  }
}
