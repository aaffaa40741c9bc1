package csgrid.cloud.files.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.TreePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealPathTest {
  @TempDir Path dir;

  @Test
  void anOpenFolderStaysTheSameAndALaterUseIsRefused() throws IOException {
    RealPath file = RealPath.of(dir).resolve(TreePath.of("a/b")).makeFolders().child(Path.of("f"));
    Path outside = Files.createDirectories(dir.resolve("outside/b"));

    file.inFolder(
        here -> {
          Files.move(dir.resolve("a"), dir.resolve("moved"));
          Files.createSymbolicLink(dir.resolve("a"), dir.resolve("outside"));
          return Files.createFile(here);
        });

    assertThat(dir.resolve("moved/b/f")).exists();
    assertThat(outside).isEmptyDirectory();
    Files.createFile(outside.resolve("f"));
    assertThatThrownBy(file::read).isInstanceOf(Handle.LinkException.class);
    assertThatThrownBy(file::delete).hasMessageStartingWith(dir.resolve("a") + ": it is a link");
    assertThatThrownBy(file.parent().child(Path.of("new"))::makeFolders)
        .isInstanceOf(Handle.LinkException.class);
    assertThat(RealPath.beneath(dir.resolve("moved"), file.path())).isEmpty();
  }

  @Test
  void eachOfManyThreadsGetsItsOwnFolder() {
    IntStream.range(0, 200)
        .parallel()
        .forEach(
            number -> {
              try {
                RealPath folder = RealPath.of(dir).resolve(TreePath.of("d" + number)).makeFolders();
                folder.inside(here -> Files.createFile(here.resolve("f" + number)));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              assertThat(dir.resolve("d" + number + "/f" + number)).exists();
            });
  }

  @Test
  void aFaultNamesTheRealPath() {
    assertThatThrownBy(RealPath.exact(dir.resolve("absent"))::read)
        .isInstanceOf(NoSuchFileException.class)
        .hasMessage(dir.resolve("absent").toString());
  }

  @Test
  void deletingFollowsNoLinkAndWorksOnAnInterruptedThread() throws IOException {
    Path kept = Files.createFile(Files.createDirectory(dir.resolve("kept")).resolve("f"));
    Files.createSymbolicLink(
        Files.createDirectories(dir.resolve("a/b")).resolve("l"), kept.getParent());

    Thread.currentThread().interrupt();
    try {
      RealPath.exact(dir.resolve("a")).delete();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(dir.resolve("a")).doesNotExist();
    assertThat(kept).exists();
  }
}
