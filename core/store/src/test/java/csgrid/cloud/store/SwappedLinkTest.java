package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The folder {@code d} becomes a link to another with the same names, just after it was seen. */
class SwappedLinkTest extends ProjectFixture {
  private final AtomicBoolean swapped = new AtomicBoolean();

  @BeforeEach
  void makeTwinFolders() throws Exception {
    Trees.write(project().resolve("d/f"), "own");
    Trees.write(local("outside/f"), "not");
  }

  /** The first is asked before the folder is listed, and the second before its file is read. */
  @ParameterizedTest
  @ValueSource(strings = {"d", "d/f"})
  void aSnapshotIsRefused(String moment) {
    PathFilter swapping =
        (path, isFolder) -> {
          if (path.toString().equals(moment)) {
            swap();
          }
          return true;
        };

    assertThatThrownBy(() -> store.trees().snapshot(project(), swapping))
        .hasMessageContaining(project().resolve("d") + ": it is a link");
    assertThat(files.bytesWritten()).isZero();
  }

  @Test
  void aFolderThatWasCheckedEarlierIsNotResolvedAgain() throws Exception {
    RealPath checked = RealPath.beneath(project(), project().resolve("d")).orElseThrow();
    Changes changes = run(snapshot(), "echo new >made");
    swap();

    assertThatThrownBy(() -> store.trees().snapshot(checked, PathFilter.all()))
        .hasMessageContaining("is not a folder");
    assertThat(changes.applyTo(checked, aside()).isComplete()).isFalse();
    assertOutsideIsUntouched();
  }

  @Test
  void aDeliveryEndsInAClash() throws Exception {
    Changes changes = run(snapshot(), "seq 9000 >d/f; seq 9000 >d/g; chmod 777 d/f");
    // Whoever swaps the folder can copy the name of the hidden one, too.
    results.beforeEachRequest(
        (operation, name) -> {
          for (RealPath child : RealPath.of(project().resolve("d")).list()) {
            if (child.status().isFolder() && !swapped.get()) {
              Files.createDirectory(local("outside").resolve(child.name()));
            }
          }
          swap();
        });

    assertThatThrownBy(() -> apply(changes)).hasMessageContaining("it is a link");
    assertThat(clashes(apply(changes))).containsExactly("d");
    assertThat(Trees.walk(local("outside")))
        .filteredOn(Files::isRegularFile)
        .containsExactly(local("outside/f"));
    assertThat(local("outside/f")).hasContent("not");
  }

  @ParameterizedTest
  @ValueSource(ints = {300_000, CHUNK + 1})
  void aCopyDownWritesNothingElsewhere(int size) throws Exception {
    Trees.write(local("source/d/f"), Trees.random(1, size));
    Trees.write(local("source/d/g"), Trees.random(2, size));
    Trees.link(local("source/d/l"), "f");
    store.upload(local("source"), SANDBOX);
    onceBefore("read", "content", this::swap);

    // Another thread may look while the folder is gone and the link is not yet there.
    assertThatThrownBy(() -> store.download(SANDBOX, project())).isInstanceOf(IOException.class);
    assertOutsideIsUntouched();
  }

  @Test
  void aCopyUpFollowsNoLinkOutThatAnotherAccountCouldHaveMade() throws Exception {
    swap();
    user("ln -s moved inside; chmod 777 .");

    assertThatThrownBy(() -> store.upload(project().resolve("d/f"), SANDBOX.resolve("d/f")))
        .hasMessageContaining("leads out of the project");
    store.upload(project().resolve("inside/f"), SANDBOX.resolve("inside/f"));
    assertThat(text(SANDBOX.resolve("inside/f"))).isEqualTo("own");

    user("chmod 755 .");
    store.upload(project().resolve("d/f"), SANDBOX.resolve("d/f"));
    assertThat(text(SANDBOX.resolve("d/f"))).isEqualTo("not");
  }

  private void swap() throws IOException {
    if (!swapped.getAndSet(true)) {
      Path folder = project().resolve("d");
      Files.move(folder, project().resolve("moved"));
      Files.createSymbolicLink(folder, local("outside"));
    }
  }

  private void assertOutsideIsUntouched() throws IOException {
    assertThat(Trees.walk(local("outside"))).containsExactly(local("outside"), local("outside/f"));
    assertThat(local("outside/f")).hasContent("not");
  }
}
