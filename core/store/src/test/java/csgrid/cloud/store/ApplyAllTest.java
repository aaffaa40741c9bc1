package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApplyAllTest extends ProjectFixture {
  @Test
  void manyResultsEndAsIfEachWereAppliedInTurn() throws Exception {
    user("echo head >all; echo old >gone; cp -a . ../single");
    String tree = snapshot();
    List<Changes> all = new ArrayList<>();
    for (String line :
        List.of(
            "mkdir out; echo 1 >out/1",
            "mkdir out; echo 2 >out/2; echo 2 >>all",
            "true",
            "mkdir out; echo 3 >out/3; echo 3 >>all",
            "echo file >out",
            "rm gone",
            "mkdir d; echo 4 >d/4")) {
      all.add(run(tree, line));
    }
    String later = store.trees().newTree(tree).apply(tree, resultOf("attempt7")).save();
    all.add(run(later, "echo 5 >d/5"));
    all.add(run(later, "echo 6 >d/4"));

    List<ApplyReport> reports =
        Changes.applyAll(all, project(), Collections.nCopies(all.size(), aside()));

    for (int i = 0; i < all.size(); i++) {
      assertThat(clashes(reports.get(i)))
          .isEqualTo(clashes(all.get(i).applyTo(local("single"), aside())));
    }
    assertThat(reports).flatMap(ProjectFixture::clashes).containsExactly("all", "out");
    assertThat(state(project())).isEqualTo(state(local("single"))).hasSize(8);
  }

  @Test
  void nothingIsPlacedOnceTheProjectHasBecomeALink() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "mkdir made; seq 9000 >out");
    Path elsewhere = local("elsewhere");
    results.beforeEachRequest(
        (operation, name) -> {
          Files.move(project(), elsewhere);
          Files.createSymbolicLink(project(), elsewhere);
        });

    assertThat(apply(changes).describe()).singleElement().asString().endsWith("is not a folder");
    assertThat(elsewhere).isEmptyDirectory();
  }

  @Test
  void anOutputOfTheLastRunGoesAsideButANewerFileStays() throws Exception {
    user("true");
    Changes changes = run(snapshot(), "echo cmd >out");
    user("echo last >out");
    long written = FileStatus.of(project().resolve("out")).changed().toMillis();

    assertThat(clashes(apply(changes.replacingOlderThan(written - 1)))).containsExactly("out");
    assertThat(clashes(apply(changes.replacingOlderThan(written)))).isEmpty();
    assertThat(project().resolve("out")).hasContent("cmd");
    assertThat(aside().resolve("out")).hasContent("last");
  }
}
