package csgrid.cloud.files.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.files.TreePath;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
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
  void aFifoThatAnotherAccountCouldHaveSwappedInIsGivenUp() throws Exception {
    Path fifo = dir.resolve("fifo");
    assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor()).isZero();
    Path file = Files.writeString(dir.resolve("file"), "text");
    FileMetadata.setMode(dir, 0777);

    // Holding both ends afterwards lets the spare thread go.
    try {
      assertThatThrownBy(() -> FileOpener.read(fifo, Duration.ofMillis(100)))
          .hasMessageContaining("may have become a FIFO");
    } finally {
      new RandomAccessFile(fifo.toFile(), "rw").close();
    }
    try (InputStream in = RealPath.of(file).read()) {
      assertThat(in).hasContent("text");
    }
    assertThatThrownBy(() -> FileOpener.read(dir.resolve("absent")))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void anOpenFolderStaysTheSameOnJava8() throws Exception {
    String home = System.getenv().getOrDefault("JAVA8_HOME", "");
    assumeTrue(
        !home.isEmpty() || System.getenv("CI") != null, "Set JAVA8_HOME to a Java 8 runtime");
    Path outside = Files.createDirectory(dir.resolve("outside"));
    String classes = Files.createDirectory(dir.resolve("classes")).toString();
    String libraries = System.getProperty("java.class.path");
    String source = "src/test/java/" + SwapOnJava8.class.getName().replace('.', '/') + ".java";
    String[] options = {
      "--release", "8", "-proc:none", "-nowarn", "-cp", libraries, "-d", classes, source
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();

    Process java =
        new ProcessBuilder(
                home + "/bin/java",
                "-cp",
                classes + File.pathSeparator + libraries,
                SwapOnJava8.class.getName(),
                dir.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(java.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo("1.8 read 7\nrefused\n");
    assertThat(outside).isEmptyDirectory();
    assertThat(FileStatus.of(dir.resolve("moved/f")).mode()).isEqualTo(0604);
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
